//! The fold of a run's log that the model is sent.

use crate::{
    event::{Ending, Event, EventKind, Pause},
    message::{Message, ToolCall, spoken_text, tool_calls},
    model::{Request, SideRequest, StopReason, Usage},
    text::{abridged, one_line},
    tool_kind::{ToolKind, ToolSpec},
};
use std::collections::{BTreeSet, HashSet, VecDeque};

/// Covers what a server wraps around the system prompt and the tools.
const PREAMBLE_TOKENS: u64 = 600;
/// A little less than is usual for prose and code, so that an estimate errs on the high side.
pub(crate) const BYTES_PER_TOKEN: u64 = 3;

/// Servers scale an image down, so that its tokens do not follow its bytes.
const MOST_IMAGE_TOKENS: u64 = 8_000;
const LIKELY_IMAGE_TOKENS: u64 = 1_600;

#[derive(Debug, Clone, Default)]
pub struct Conversation {
    /// `None` until the agent has been initialised.
    pub system_prompt: Option<String>,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Message>,
    /// The last event that did more than add to the messages. `None` for a copy that was altered.
    pub edition: Option<u64>,
    /// Everything that the user has said, also before a compaction.
    pub asked: Vec<String>,
    /// The skills that the model has asked for, also before a compaction.
    pub skills: BTreeSet<String>,
    /// What the model has yet to be told.
    pub notices: VecDeque<String>,
    pub call_ids: HashSet<String>,
    /// Whether a person has denied something since the last reply, whose other calls must not
    /// start.
    pub denied_by_person: bool,
    /// Why the user's last message was kept from the model, until something follows it.
    pub refused_prompt: Option<String>,
    /// Whether it ends with an answer that no invocation has finished on yet.
    pub fresh_answer: bool,
    /// How many replies in a row were cut off or came to nothing.
    pub unfinished_replies: u32,
    pub size: Size,
    /// The ids of the open model calls that are no part of it.
    side_requests: HashSet<String>,
}

/// What is known of the next request's input. A compaction starts it afresh.
#[derive(Debug, Clone, Copy, Default)]
pub struct Size {
    /// The last reported count, plus a token for each byte since.
    pub most_tokens: u64,
    pub likely_tokens: u64,
    /// What the server reported for the last reply, or 0.
    pub reported_tokens: u64,
    /// Of the messages but for the model's own, whose reasoning is not always sent again.
    pub bytes: u64,
    /// How many tokens the server was found to read at most.
    pub truncated_at: Option<u64>,
}

impl Size {
    fn grow(&mut self, bytes: u64) {
        self.most_tokens = self.most_tokens.saturating_add(bytes);
        self.likely_tokens = self.likely_tokens.saturating_add(bytes / BYTES_PER_TOKEN);
    }
}

impl From<&SideRequest> for Conversation {
    fn from(request: &SideRequest) -> Self {
        let most_tokens = PREAMBLE_TOKENS + (request.system.len() + request.prompt.len()) as u64;
        Self {
            system_prompt: Some(request.system.clone()),
            messages: vec![Message::user(&request.prompt)],
            size: Size {
                most_tokens,
                likely_tokens: most_tokens / 2,
                ..Size::default()
            },
            ..Self::default()
        }
    }
}

impl Conversation {
    pub fn fold(events: &[Event]) -> Self {
        let mut conversation = Self::default();
        for event in events {
            conversation.apply(event);
        }
        conversation
    }

    pub fn request(&self, max_output_tokens: u64) -> Request<'_> {
        Request {
            system: self.system_prompt.as_deref().unwrap_or_default(),
            tools: &self.tools,
            messages: &self.messages,
            edition: self.edition,
            max_output_tokens,
        }
    }

    /// Whether it ends with something that the model has not answered.
    pub fn awaits_reply(&self) -> bool {
        self.messages.last().is_some_and(|last| !last.is_reply())
    }

    /// The messages from the model's last reply on, or all of them if there is none.
    pub fn last_turn(&self) -> &[Message] {
        let start = self.messages.iter().rposition(Message::is_reply);
        self.messages.split_at(start.unwrap_or(0)).1
    }

    /// About how much of the next request a summary could replace.
    pub fn replaceable_tokens(&self) -> u64 {
        let opening = self
            .messages
            .iter()
            .take_while(|message| !message.is_reply());
        let opening = opening.filter(|message| message.images().is_empty());
        let staying = self.preamble_bytes() + opening.map(json_bytes).sum::<u64>();
        self.size
            .likely_tokens
            .saturating_sub(staying / BYTES_PER_TOKEN)
    }

    pub fn apply(&mut self, event: &Event) {
        match &event.kind {
            EventKind::AgentInitialized {
                system_prompt,
                tools,
                ..
            } => {
                self.edition = Some(event.seq);
                self.system_prompt = Some(system_prompt.clone());
                self.tools.clone_from(tools);
                self.size.grow(self.preamble_bytes());
            }
            EventKind::Compacted { text } => {
                self.edition = Some(event.seq);
                self.messages.clear();
                self.size = Size::default();
                self.size.grow(self.preamble_bytes());
                self.add(&Message::Notice { text: text.clone() });
            }
            EventKind::MessageAdded { message, .. } => self.add(message),
            EventKind::AfterInvocation { ending } => self.end(ending),
            EventKind::PromptRefused { reason, .. } => self.refused_prompt = Some(reason.clone()),
            EventKind::ModelChanged { .. } => {
                self.edition = Some(event.seq);
                for message in &mut self.messages {
                    message.drop_reasoning();
                }
                self.size.truncated_at = None;
                self.size.reported_tokens = 0;
            }
            EventKind::NoticeQueued { text } => self.notices.push_back(text.clone()),
            EventKind::BeforeModelCall {
                model_call,
                side_request: Some(_),
                ..
            } => {
                self.side_requests.insert(model_call.clone());
            }
            EventKind::AfterModelCall {
                model_call,
                usage,
                stop,
                ..
            } => {
                let was_side_request = self.side_requests.remove(model_call);
                if !was_side_request && let Some(stop) = stop {
                    self.take_reply(usage.unwrap_or_default(), *stop);
                }
            }
            EventKind::ApprovalAnswered { answer, .. } => {
                self.denied_by_person |= answer.is_a_persons_denial()
            }
            _ => {}
        }
    }

    fn end(&mut self, ending: &Ending) {
        self.unfinished_replies = 0;
        match ending {
            Ending::Done => self.fresh_answer = false,
            Ending::Paused {
                pause: Pause::Truncated { tokens },
            } => self.size.truncated_at = Some(*tokens),
            _ => {}
        }
    }

    fn take_reply(&mut self, usage: Usage, stop: StopReason) {
        match stop {
            StopReason::CutOff | StopReason::Unfinished => self.unfinished_replies += 1,
            _ => self.unfinished_replies = 0,
        }
        self.size.reported_tokens = usage.all_input();
        if usage.all_input() > 0 {
            self.size.most_tokens = usage.all_input().saturating_add(usage.output);
            self.size.likely_tokens = self.size.most_tokens;
        }
    }

    fn preamble_bytes(&self) -> u64 {
        PREAMBLE_TOKENS + json_bytes(&self.system_prompt) + json_bytes(&self.tools)
    }

    fn add(&mut self, message: &Message) {
        let mut bytes = json_bytes(message);
        for image in message.images() {
            bytes = bytes.saturating_sub(image.base64.len() as u64);
            self.size.most_tokens = self.size.most_tokens.saturating_add(MOST_IMAGE_TOKENS);
            self.size.likely_tokens = self.size.likely_tokens.saturating_add(LIKELY_IMAGE_TOKENS);
        }
        self.size.grow(bytes);
        if !message.is_reply() {
            self.size.bytes += bytes;
        }
        self.fresh_answer = false;
        match message {
            Message::Assistant { blocks } => {
                self.call_ids
                    .extend(tool_calls(blocks).map(|call| call.id.clone()));
                self.skills.extend(tool_calls(blocks).filter_map(skill_of));
                self.fresh_answer = tool_calls(blocks).next().is_none();
                self.denied_by_person = false;
                self.refused_prompt = None;
            }
            Message::Notice { text } => self.notices.retain(|queued| queued != text),
            Message::User { text, .. } => {
                self.asked.push(text.clone());
                self.refused_prompt = None;
            }
            Message::Tool { .. } => {}
        }
        self.messages.push(message.clone());
    }
}

fn skill_of(call: &ToolCall) -> Option<String> {
    let name = call.input.get("skill_name")?.as_str()?;
    (ToolKind::of_released(&call.name) == ToolKind::Lookup).then(|| one_line(name))
}

/// Messages as plain text, with each call and result cut to `most_bytes`.
pub fn transcript(messages: &[Message], most_bytes: usize) -> String {
    let mut lines = Vec::new();
    for message in messages {
        match message {
            Message::User { text, .. } => lines.push(format!("User: {text}")),
            Message::Notice { text } => lines.push(format!("Notice: {text}")),
            Message::Tool { content, .. } => {
                lines.push(format!("Result: {}", abridged(content, most_bytes)))
            }
            Message::Assistant { blocks } => {
                lines.push(format!("Agent: {}", spoken_text(blocks)));
                for call in tool_calls(blocks) {
                    let input = abridged(&call.input.to_string(), most_bytes);
                    lines.push(format!("Call: {} {input}", call.name));
                }
            }
        }
    }
    lines.join("\n")
}

pub(crate) fn json_bytes(value: &impl serde::Serialize) -> u64 {
    serde_json::to_vec(value).map_or(0, |json| json.len() as u64)
}
