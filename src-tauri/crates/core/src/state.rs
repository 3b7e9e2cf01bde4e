//! The fold of a run's log that the loop goes on from.

use crate::Code;
use crate::approval::{Approval, Decision, Preview};
use crate::event::{Ending, Event, EventKind, Pause};
use crate::message::{Message, ToolCall, spoken_text, tool_calls};
use crate::model::{StopReason, Usage};
use crate::money::Reservation;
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
    /// Whether a person has denied something since the last reply, so that the rest of it must not start.
    pub denied_by_person: bool,
    /// Whether a hook ended the last invocation, and nothing has been done since.
    pub objected: bool,
    /// Why the user's last message was kept from the model, until something follows it.
    pub refused_prompt: Option<String>,
    /// How many replies in a row the output limit has cut off.
    pub cut_off_replies: u32,
    /// How many tokens the server was found to read at most, until the conversation is compacted.
    pub truncated_at: Option<u64>,
    /// Set while a model call is open.
    pub reservation: Option<Reservation>,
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
    /// The input that the server reported for the last reply, or 0.
    pub reported_input: u64,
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
        match &event.kind {
            EventKind::AgentInitialized {
                system_prompt,
                tools,
                ..
            } => {
                self.system_prompt = Some(system_prompt.clone());
                self.tools.clone_from(tools);
                self.grow(self.preamble_bytes());
            }
            EventKind::Compacted { text } => {
                self.messages.clear();
                self.truncated_at = None;
                self.reported_input = 0;
                self.input_token_bound = 0;
                self.input_token_estimate = 0;
                self.conversation_bytes = 0;
                self.grow(self.preamble_bytes());
                self.add(&Message::Notice { text: text.clone() });
            }
            EventKind::MessageAdded { message, .. } => self.add(message),
            EventKind::AfterInvocation { ending } => self.end(ending),
            EventKind::PromptRefused { reason, .. } => self.refused_prompt = Some(reason.clone()),
            EventKind::ModelChanged { .. } => {
                self.messages.iter_mut().for_each(Message::drop_reasoning);
                self.truncated_at = None;
                self.reported_input = 0;
            }
            EventKind::NoticeQueued { text } => self.notices.push_back(text.clone()),
            EventKind::BeforeModelCall {
                aside,
                max_output_tokens,
                ..
            } => {
                let max_output_tokens = *max_output_tokens;
                let since = event.at;
                self.reservation = Some(Reservation {
                    max_output_tokens,
                    since,
                    ..Reservation::default()
                });
                self.aside_open = aside.is_some();
                self.objected = false;
            }
            EventKind::BudgetReserved {
                amount_usd,
                input_usd,
            } => {
                if let Some(reservation) = &mut self.reservation {
                    reservation.amount = *amount_usd;
                    reservation.input = input_usd.unwrap_or(*amount_usd);
                }
            }
            EventKind::AfterModelCall { usage, stop, .. } => {
                self.reservation = None;
                self.usage += usage.unwrap_or_default();
                if let Some(stop) = stop.filter(|_| !self.aside_open) {
                    self.take_reply(usage.unwrap_or_default(), stop);
                }
            }
            EventKind::PolicyLoaded { policy } => {
                self.policy_version = Some(policy.version.clone())
            }
            EventKind::ApprovalRequested { approval } => {
                self.pending_approval = Some(Approval::clone(approval))
            }
            EventKind::ApprovalAnswered { answer, .. } => {
                self.denied_by_person |= answer.is_a_persons_denial();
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
            EventKind::ApprovalWithdrawn { .. } => self.pending_approval = None,
            EventKind::NetworkDecided { allowed: true, .. } => {
                *self.executions.entry(NETWORK_CONNECT.into()).or_default() += 1
            }
            EventKind::ToolStarted { .. } => {
                self.objected = false;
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

    /// The messages from the model's last reply on.
    pub fn last_turn(&self) -> &[Message] {
        let start = self
            .messages
            .iter()
            .rposition(|message| matches!(message, Message::Assistant { .. }));
        self.messages.split_at(start.unwrap_or(0)).1
    }

    fn end(&mut self, ending: &Ending) {
        self.cut_off_replies = 0;
        match ending {
            Ending::Done => {
                self.fresh_answer = false;
                self.objected = false;
            }
            Ending::Failed { problem } if problem.code == Code::Hook => self.objected = true,
            Ending::Paused {
                pause: Pause::Truncated { tokens },
            } => self.truncated_at = Some(*tokens),
            _ => {}
        }
    }

    fn take_reply(&mut self, usage: Usage, stop: StopReason) {
        self.cut_off_replies = if stop == StopReason::CutOff {
            self.cut_off_replies + 1
        } else {
            0
        };
        self.reported_input = usage.all_input();
        if usage.all_input() > 0 {
            self.input_token_bound = usage.all_input().saturating_add(usage.output);
            self.input_token_estimate = self.input_token_bound;
        }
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
                self.denied_by_person = false;
                self.refused_prompt = None;
            }
            Message::Tool { call, .. } => self.open_calls.retain(|open| open.id != *call),
            Message::Notice { text } => self.notices.retain(|queued| queued != text),
            Message::User { text } => {
                self.asked.push(text.clone());
                self.refused_prompt = None;
            }
        }
        self.fresh_answer =
            matches!(message, Message::Assistant { .. }) && self.open_calls.is_empty();
        self.messages.push(message.clone());
    }
}

pub(crate) fn json_bytes(value: &impl serde::Serialize) -> u64 {
    serde_json::to_vec(value).map_or(0, |json| json.len() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::summary::Status;
    use serde_json::{Value, json};

    fn event(seq: usize, body: &Value) -> serde_json::Result<Event> {
        let head = json!({ "run": "r", "seq": seq, "at": "2026-01-01T00:00:00Z", "v": 1 });
        serde_json::from_value(crate::merged([head, body.clone()]))
    }

    fn fold(bodies: &[Value]) -> RunState {
        let events: Vec<_> = (1..)
            .zip(bodies)
            .map(|(seq, body)| event(seq, body).unwrap())
            .collect();
        RunState::fold(&events)
    }

    fn ended(ending: Value) -> Value {
        json!({ "type": "after_invocation", "ending": ending })
    }

    #[test]
    fn a_hooks_objection_outlasts_other_endings_until_work_goes_on() {
        let objection =
            ended(json!({ "kind": "failed", "problem": { "code": "hook", "message": "no" } }));
        let mut log = vec![
            objection,
            json!({ "type": "sandbox_starting" }),
            ended(json!({ "kind": "stopped" })),
        ];
        assert!(fold(&log).objected);
        log.push(json!({ "type": "before_model_call", "attempt": 1, "max_output_tokens": 9 }));
        assert!(!fold(&log).objected);
    }

    #[test]
    fn only_a_persons_denial_holds_up_the_rest_of_a_reply() {
        let denial = |by| json!({ "type": "approval_answered", "call": "c", "id": "i", "answer": { "decision": "deny", "by": by, "via": "" } });
        let reply =
            json!({ "type": "message_added", "message": { "role": "assistant", "blocks": [] } });
        assert!(fold(&[denial("someone")]).denied_by_person);
        assert!(!fold(&[denial("Paddock")]).denied_by_person);
        assert!(!fold(&[denial("someone"), reply]).denied_by_person);
    }

    #[test]
    fn the_summary_adds_up_costs_and_drops_passing_warnings() {
        let summary = fold(&[
            json!({ "type": "budget_settled", "cost_usd": 0.25, "estimated": true }),
            json!({ "type": "budget_settled", "cost_usd": 0.5, "estimated": false }),
            json!({ "type": "warned", "text": "stays" }),
            json!({ "type": "warned", "text": "lapses", "passing": true }),
            ended(json!({ "kind": "done" })),
            json!({ "type": "sandbox_starting" }),
        ])
        .summary;
        assert_eq!(
            (
                summary.cost_usd.to_string(),
                summary.estimated_usd.to_string()
            ),
            ("$0.75".into(), "$0.25".into())
        );
        assert_eq!(
            (summary.status, summary.warnings),
            (Status::Running, vec!["stays".to_owned()])
        );
    }

    #[test]
    fn an_event_of_a_later_format_is_refused() {
        let refusal = event(1, &json!({ "type": "sandbox_starting", "v": 2 })).unwrap_err();
        assert!(refusal.to_string().contains("newer Paddock"));
    }
}
