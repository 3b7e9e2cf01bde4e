//! Writing a request's body. Each step sends the whole conversation, and encodes only what is new.

use crate::Server;
use paddock_core::{
    lock,
    message::{Message, tool_calls},
    model::Request,
    prelude::*,
    tool_kind::ToolSpec,
};

/// Where a format puts what.
pub(crate) struct Layout {
    /// The name of the list that holds the conversation.
    pub list: &'static str,
    /// All other fields.
    pub fields: fn(&Server, Request<'_>) -> Value,
    pub items: fn(&Server, Stretch<'_>) -> Vec<Value>,
}

/// A part of the conversation. No format joins anything across its ends.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    /// The system prompt, if this is the first part.
    pub system: Option<&'a str>,
    pub messages: &'a [Message],
    pub is_last: bool,
}

/// The parts of the last request, each with what it was encoded as.
#[derive(Default)]
pub(crate) struct Encoded {
    fields: Fields,
    earlier: Earlier,
}

#[derive(Default)]
struct Fields {
    system: String,
    tools: Vec<ToolSpec>,
    max_output_tokens: u64,
    json: String,
}

/// The conversation up to its last seam.
#[derive(Default)]
struct Earlier {
    system: String,
    messages: Vec<Message>,
    /// Each item has a comma after it.
    items: String,
}

impl Server {
    pub fn body(&self, layout: &Layout, request: Request<'_>) -> String {
        let extras = &self.connection.extra_body;
        let mut encoded = lock(&self.encoded);
        let mut body = encoded.fields.of(request, || {
            paddock_core::merged([(layout.fields)(self, request), extras.clone().into()])
        });
        // The user's extra fields take the place of any of the same name.
        if extras.contains_key(layout.list) {
            return body;
        }
        body.pop();
        body += &format!(",\"{}\":[", layout.list);

        let (earlier, latest) = request.messages.split_at(last_seam(request.messages));
        // A side request has no seam, and so leaves what is kept for the conversation alone.
        if !earlier.is_empty() {
            encoded
                .earlier
                .bring_up_to(request.system, earlier, |stretch| {
                    self.items(layout, stretch)
                });
            body += &encoded.earlier.items;
        }
        let system = earlier.is_empty().then_some(request.system);
        body += &self.items(
            layout,
            Stretch {
                system,
                messages: latest,
                is_last: true,
            },
        );
        body.truncate(body.trim_end_matches(',').len());
        body + "]}"
    }

    /// The same, for showing.
    pub fn body_as_value(&self, layout: &Layout, request: Request<'_>) -> Value {
        paddock_core::json::read_stored(&self.body(layout, request)).unwrap_or_default()
    }

    fn items(&self, layout: &Layout, stretch: Stretch<'_>) -> String {
        (layout.items)(self, stretch)
            .iter()
            .map(|item| item.to_string() + ",")
            .collect()
    }
}

impl Fields {
    fn of(&mut self, request: Request<'_>, make: impl FnOnce() -> Value) -> String {
        let Request {
            system,
            tools,
            max_output_tokens,
            messages: _,
        } = request;
        let is_same = (&*self.system, &*self.tools, self.max_output_tokens)
            == (system, tools, max_output_tokens);
        if !is_same || self.json.is_empty() {
            *self = Self {
                system: system.into(),
                tools: tools.into(),
                max_output_tokens,
                json: make().to_string(),
            };
        }
        self.json.clone()
    }
}

impl Earlier {
    fn bring_up_to(
        &mut self,
        system: &str,
        messages: &[Message],
        encode: impl Fn(Stretch<'_>) -> String,
    ) {
        let known = self.messages.len();
        let goes_on = self.system == system
            && messages.starts_with(&self.messages)
            && (known == messages.len() || is_seam(messages, known));
        if !goes_on {
            *self = Self {
                system: system.into(),
                ..Self::default()
            };
        }
        let (old, new) = messages.split_at(self.messages.len());
        let system = old.is_empty().then_some(system);
        self.items += &encode(Stretch {
            system,
            messages: new,
            is_last: false,
        });
        self.messages.extend_from_slice(new);
    }
}

/// Or 0, if there is none.
fn last_seam(messages: &[Message]) -> usize {
    (1..messages.len())
        .rfind(|&index| is_seam(messages, index))
        .unwrap_or(0)
}

/// Between a result and a reply with a call. Every format sends both, under different roles.
fn is_seam(messages: &[Message], index: usize) -> bool {
    matches!(
        messages.get(index.saturating_sub(1)..=index),
        Some([Message::Tool { .. }, Message::Assistant { blocks }]) if tool_calls(blocks).next().is_some()
    )
}

#[cfg(test)]
mod tests {
    use crate::{Api, Connection};
    use paddock_core::{
        message::{Block, Image, Message, Outcome, ToolCall},
        model::Request,
        prelude::*,
    };

    fn any_message(random: &mut fastrand::Rng) -> Message {
        let text = ["", " ", "one", "two"][random.usize(..4)].to_owned();
        let image = Image {
            name: "a".into(),
            media_type: "image/png".into(),
            base64: "AA==".into(),
        };
        let images = vec![image; random.usize(..4) / 3];
        let call = ToolCall {
            id: "c".into(),
            name: "tool".into(),
            input: json!({}),
            ..ToolCall::default()
        };
        match random.u8(..8) {
            0 => Message::User { text, images },
            1 => Message::Assistant {
                blocks: vec![Block::Text { text }],
            },
            2..5 => Message::Assistant {
                blocks: vec![Block::Text { text }, Block::ToolCall(call)],
            },
            _ => Message::Tool {
                call: "c".into(),
                outcome: Outcome::Done,
                content: text,
                images,
            },
        }
    }

    #[test]
    fn a_body_is_the_same_whatever_was_sent_before() {
        let mut random = fastrand::Rng::with_seed(1);
        for &api in Api::ALL {
            let connection = Connection {
                base_url: "http://127.0.0.1".into(),
                model: "anthropic.mistral".into(),
                ..Connection::new(api)
            };
            let model = connection.clone().model().unwrap();
            let (mut messages, mut system) = (Vec::new(), String::new());
            for _ in 0..300 {
                let place = random.usize(..=messages.len());
                match random.u8(..30) {
                    0 => messages.truncate(place),
                    1 => messages.insert(place, any_message(&mut random)),
                    2 => messages.iter_mut().for_each(Message::drop_images),
                    3 => system.push('s'),
                    _ => messages.push(any_message(&mut random)),
                }
                let request = Request {
                    system: &system,
                    tools: &[],
                    messages: &messages,
                    max_output_tokens: 9 + random.u64(..9) / 8,
                };
                let body = model.body(request);
                assert!(body.is_object());
                assert_eq!(
                    body,
                    connection.clone().model().unwrap().body(request),
                    "{api:?}"
                );
            }
        }
    }
}
