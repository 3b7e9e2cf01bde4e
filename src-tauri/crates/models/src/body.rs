//! Writing a request's body. Each step sends the whole conversation, and encodes only what is new.

use crate::Server;
use paddock_core::{
    lock,
    message::{Message, tool_calls},
    model::Request,
    prelude::*,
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

/// The parts of the last request that the next one is likely to share.
#[derive(Default)]
pub(crate) struct Encoded {
    edition: Option<u64>,
    /// With the output cap that is among them.
    fields: Option<(u64, String)>,
    /// How many messages `items` stands for. A seam follows them.
    messages: usize,
    /// Each has a comma after it.
    items: String,
}

impl Server {
    pub fn body(&self, layout: &Layout, request: Request<'_>) -> String {
        let Request { edition, .. } = request;
        if edition.is_none() {
            return self.body_after(&mut Encoded::default(), layout, request);
        }
        let mut encoded = lock(&self.encoded);
        if encoded.edition != edition {
            *encoded = Encoded {
                edition,
                ..Encoded::default()
            };
        }
        self.body_after(&mut encoded, layout, request)
    }

    fn body_after(&self, encoded: &mut Encoded, layout: &Layout, request: Request<'_>) -> String {
        let extras = &self.connection.extra_body;
        encoded
            .fields
            .take_if(|(cap, _)| *cap != request.max_output_tokens);
        let (_, fields) = encoded.fields.get_or_insert_with(|| {
            let fields =
                paddock_core::merged([(layout.fields)(self, request), extras.clone().into()]);
            (request.max_output_tokens, fields.to_string())
        });
        // The user's extra fields take the place of any of the same name.
        if extras.contains_key(layout.list) {
            return fields.clone();
        }

        let items = |from: usize, to: usize| {
            let stretch = Stretch {
                system: (from == 0).then_some(request.system),
                messages: request.messages.get(from..to).unwrap_or_default(),
                is_last: to == request.messages.len(),
            };
            String::from_iter(
                (layout.items)(self, stretch)
                    .iter()
                    .map(|item| item.to_string() + ","),
            )
        };
        let mut places = encoded.messages + 1..request.messages.len();
        if let Some(seam) = places.rfind(|&place| is_seam(request.messages, place)) {
            encoded.items += &items(encoded.messages, seam);
            encoded.messages = seam;
        }
        let latest = items(encoded.messages, request.messages.len());
        let opening = fields.strip_suffix('}').unwrap_or_default();
        [
            opening,
            ",\"",
            layout.list,
            "\":[",
            &encoded.items,
            latest.trim_end_matches(','),
            "]}",
        ]
        .concat()
    }

    /// The same, for showing.
    pub fn body_as_value(&self, layout: &Layout, request: Request<'_>) -> Value {
        paddock_core::json::read_stored(&self.body(layout, request)).unwrap_or_default()
    }
}

/// Between a result and a reply with a call. Every format sends both, under different roles.
fn is_seam(messages: &[Message], index: usize) -> bool {
    match messages.get(index.saturating_sub(1)..=index) {
        Some([Message::Tool { .. }, Message::Assistant { blocks }]) => {
            tool_calls(blocks).next().is_some()
        }
        _ => false,
    }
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
            let model = connection.model().unwrap();
            let (mut messages, mut edition) = (Vec::new(), 0);
            for _ in 0..300 {
                if random.u8(..30) == 0 {
                    messages.drain(..random.usize(..=messages.len()));
                    edition += 1;
                }
                messages.push(any_message(&mut random));
                let request = Request {
                    system: "system",
                    tools: &[],
                    messages: &messages,
                    edition: Some(edition),
                    max_output_tokens: 9 + random.u64(..9) / 8,
                };
                let body = model.body(request);
                assert!(body.is_object());
                assert_eq!(
                    body,
                    model.body(Request {
                        edition: None,
                        ..request
                    }),
                    "{api:?}"
                );
            }
        }
    }
}
