//! The fold of a run's log that the loop goes on from.

use crate::approval::{Approval, Decision, Preview};
use crate::event::{Body, Ending, Event};
use crate::message::{Message, ToolCall, spoken_text, tool_calls};
use crate::model::Usage;
use crate::network::NETWORK_CONNECT;
use crate::summary::RunSummary;
use crate::tool::ToolSpec;
use std::collections::{HashMap, HashSet, VecDeque};

/// Covers what a server wraps around the system prompt and the tools.
pub(crate) const PREAMBLE_TOKENS: u64 = 600;
/// A little less than is usual for prose and code, so that an estimate errs on the high side.
pub(crate) const BYTES_PER_TOKEN: u64 = 3;

#[derive(Debug, Clone, Default)]
pub struct RunState {
    pub summary: RunSummary,
    /// `None` until the agent has been initialised.
    pub system_prompt: Option<String>,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Message>,
    /// Calls of the last reply that have no result yet, in order.
    pub open_calls: VecDeque<ToolCall>,
    pub pending_approval: Option<Approval>,
    /// The arguments that the open call was first asked about, before any edit.
    pub first_asked: Option<serde_json::Value>,
    pub model_call_open: bool,
    /// How often each tool has been executed.
    pub executions: HashMap<String, u64>,
    /// The hosts and ports that a person has approved for this run. A grant is not counted, since it can be revoked.
    pub approved_hosts: HashSet<(String, u16)>,
    /// What the model has yet to be told.
    pub notices: VecDeque<String>,
    pub call_ids: HashSet<String>,
    /// What the model said aloud in its last reply.
    pub last_said: String,
    /// Whether the conversation ends with an answer that no invocation has finished on yet.
    pub fresh_answer: bool,
    pub policy_version: Option<String>,
    /// A bound on the next request's input: the last reported count, plus a token for each byte since.
    pub input_token_bound: u64,
    /// What that input will more likely be.
    pub input_token_estimate: u64,
    /// The size of the messages but for the model's own, whose reasoning is not always sent again.
    pub conversation_bytes: u64,
    /// Everything that the user has said, also before a compaction.
    pub asked: Vec<String>,
    /// Of all model calls together.
    pub usage: Usage,
    /// Whether the open model call is apart from the conversation.
    aside_open: bool,
}

impl RunState {
    pub fn fold<'a>(events: impl IntoIterator<Item = &'a Event>) -> Self {
        let mut state = Self::default();
        events.into_iter().for_each(|event| state.apply(event));
        state
    }

    pub fn apply(&mut self, event: &Event) {
        self.summary.apply(event);
        match &event.body {
            Body::AgentInitialized {
                system_prompt,
                tools,
                ..
            } => {
                self.system_prompt = Some(system_prompt.clone());
                self.tools.clone_from(tools);
                self.grow(self.preamble_bytes());
            }
            Body::Compacted { text } => {
                self.messages.clear();
                (
                    self.input_token_bound,
                    self.input_token_estimate,
                    self.conversation_bytes,
                ) = (0, 0, 0);
                self.grow(self.preamble_bytes());
                self.add(&Message::Notice { text: text.clone() });
            }
            Body::MessageAdded { message, .. } => self.add(message),
            Body::AfterInvocation {
                ending: Ending::Done,
            } => self.fresh_answer = false,
            Body::NoticeQueued { text } => self.notices.push_back(text.clone()),
            Body::BeforeModelCall { aside, .. } => {
                (self.model_call_open, self.aside_open) = (true, aside.is_some())
            }
            Body::AfterModelCall { usage, .. } => {
                self.model_call_open = false;
                self.usage += usage.unwrap_or_default();
                // A call that was refused reports nothing about the conversation's size.
                if let Some(usage) = usage.filter(|usage| !self.aside_open && usage.all_input() > 0)
                {
                    self.input_token_bound = usage.all_input().saturating_add(usage.output);
                    self.input_token_estimate = self.input_token_bound;
                }
            }
            Body::PolicyLoaded { policy } => self.policy_version = Some(policy.version.clone()),
            Body::ApprovalRequested { approval } => {
                self.first_asked
                    .get_or_insert_with(|| approval.input.clone());
                self.pending_approval = Some(Approval::clone(approval));
            }
            Body::ApprovalAnswered { answer, .. } => {
                if let Some(Preview::Connection { host, port }) = self
                    .pending_approval
                    .take()
                    .map(|approval| approval.preview)
                    && answer.decision == Decision::Approve
                    && answer.grant.is_none()
                {
                    self.approved_hosts.insert((host, port));
                }
            }
            Body::ApprovalWithdrawn { .. } => self.pending_approval = None,
            Body::NetworkDecided { allowed: true, .. } => {
                *self.executions.entry(NETWORK_CONNECT.into()).or_default() += 1
            }
            Body::ToolStarted { .. } => {
                if let Some(call) = self.open_calls.front() {
                    *self.executions.entry(call.name.clone()).or_default() += 1;
                }
            }
            _ => {}
        }
    }

    /// Whether the conversation ends with something that the model has not answered.
    pub fn awaits_reply(&self) -> bool {
        self.messages
            .last()
            .is_some_and(|message| !matches!(message, Message::Assistant { .. }))
    }

    fn preamble_bytes(&self) -> u64 {
        PREAMBLE_TOKENS + json_bytes(&self.system_prompt) + json_bytes(&self.tools)
    }

    fn grow(&mut self, bytes: u64) {
        self.input_token_bound = self.input_token_bound.saturating_add(bytes);
        self.input_token_estimate = self
            .input_token_estimate
            .saturating_add(bytes / BYTES_PER_TOKEN);
    }

    fn add(&mut self, message: &Message) {
        let bytes = json_bytes(message);
        self.grow(bytes);
        self.conversation_bytes += if matches!(message, Message::Assistant { .. }) {
            0
        } else {
            bytes
        };
        match message {
            Message::Assistant { blocks } => {
                self.open_calls = tool_calls(blocks).cloned().collect();
                self.call_ids
                    .extend(self.open_calls.iter().map(|call| call.id.clone()));
                self.last_said = spoken_text(blocks);
            }
            Message::Tool { call, .. } => {
                self.open_calls.retain(|open| open.id != *call);
                self.first_asked = None;
            }
            Message::Notice { text } => self.notices.retain(|queued| queued != text),
            Message::User { text } => self.asked.push(text.clone()),
        }
        self.fresh_answer =
            matches!(message, Message::Assistant { .. }) && self.open_calls.is_empty();
        self.messages.push(message.clone());
    }
}

fn json_bytes(value: &impl serde::Serialize) -> u64 {
    serde_json::to_vec(value).map_or(0, |json| json.len() as u64)
}
