//! The fold of a run's log that supervision goes on from. Hooks get a snapshot of it.

use crate::{
    approval::{Answer, Approval, Decision},
    changes::{UnjudgedStep, stays_unjudged},
    event::{Ending, Event, EventKind},
    message::{Message, ToolCall, spoken_text, tool_calls},
    model::Usage,
    network::{Endpoint, NETWORK_CONNECT},
    prelude::*,
    summary::RunSummary,
    tool_kind::ToolKind,
};
use std::collections::{HashMap, HashSet};

#[derive(Debug, Clone, Default)]
pub struct RunState {
    pub summary: RunSummary,
    /// The calls that have no result yet, in order.
    pub open_calls: Vec<OpenCall>,
    /// The questions that the run has yet to take an answer to.
    pub questions: Vec<Approval>,
    /// Whether a hook ended the last invocation, and nothing has been done since.
    pub objected: bool,
    /// How often each tool has been executed.
    pub executions: HashMap<String, u64>,
    /// The hosts and ports that a person has approved for this run. A grant is not counted, since
    /// it can be revoked.
    pub approved_hosts: HashSet<Endpoint>,
    /// The answers to the connections of the call that is running.
    pub host_answers: Vec<(Vec<Endpoint>, Answer)>,
    /// The oldest first.
    pub unjudged: Vec<UnjudgedStep>,
    pub set_up: SetUp,
    /// What the model said aloud in its last reply.
    pub last_said: String,
    pub policy_version: Option<String>,
    /// Of all model calls together.
    pub usage: Usage,
}

/// How far the folder's set-up command has come in the present copy.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum SetUp {
    #[default]
    NotBegun,
    Unfinished,
    /// It has succeeded, or the agent has begun without it.
    Over,
}

#[derive(Debug, Clone, Default)]
pub struct OpenCall {
    pub call: ToolCall,
    /// Whether it has reached the gate in this invocation.
    pub proposed: bool,
    /// Unknown until the call reaches the gate.
    pub kind: ToolKind,
    /// The arguments that it was started with, once it has been.
    pub executed: Option<Value>,
}

impl RunState {
    pub fn open_call(&self, id: &str) -> Option<&OpenCall> {
        self.open_calls.iter().find(|open| open.call.id == id)
    }

    pub fn question_about(&self, call: &str) -> Option<&Approval> {
        self.questions.iter().find(|question| question.call == call)
    }

    /// The question that the run cannot go on without. The others are about calls still to come.
    pub fn awaited_question(&self) -> Option<&Approval> {
        // Another agent's calls do not wait for one another.
        if self.summary.setup.agent.is_some() {
            return self.questions.first();
        }
        let is_about_no_call = |question: &&Approval| self.open_call(&question.call).is_none();
        let about_next_call = || self.question_about(&self.open_calls.first()?.call.id);
        self.questions
            .iter()
            .find(is_about_no_call)
            .or_else(about_next_call)
    }

    pub fn apply(&mut self, event: &Event) {
        self.summary.apply(event);
        match &event.kind {
            EventKind::MessageAdded { message, .. } => self.add(message),
            EventKind::AfterInvocation { ending } => self.end(ending),
            EventKind::BeforeModelCall { .. } => self.objected = false,
            EventKind::AfterModelCall { usage, .. } => self.usage += usage.unwrap_or_default(),
            EventKind::BeforeToolCall {
                call,
                tool,
                tool_kind,
                input,
            } => {
                self.open(ToolCall {
                    id: call.clone(),
                    name: tool.clone(),
                    input: input.clone(),
                    ..ToolCall::default()
                });
                if let Some(open) = self
                    .open_calls
                    .iter_mut()
                    .find(|open| open.call.id == *call)
                {
                    open.proposed = true;
                    open.kind = tool_kind.or_released(tool);
                }
            }
            EventKind::PolicyLoaded { policy } => {
                self.policy_version = Some(policy.version.clone())
            }
            EventKind::ApprovalRequested { approval } => self.questions.push(*approval.clone()),
            EventKind::ApprovalAnswered { id, answer, .. } => self.close_question(id, Some(answer)),
            EventKind::ApprovalWithdrawn { id, .. } => self.close_question(id, None),
            EventKind::NetworkDecided { allowed: true, .. } => {
                *self.executions.entry(NETWORK_CONNECT.into()).or_default() += 1
            }
            EventKind::AfterToolCall { .. } => self.host_answers.clear(),
            EventKind::CheckpointTaken { call, files, .. }
            | EventKind::UserChanged {
                call,
                files,
                beside_agent: true,
                ..
            } if !files.is_empty() => self.unjudged.push(UnjudgedStep {
                checkpoint: call.clone(),
                files: files.clone(),
            }),
            EventKind::ChangesDecided {
                checkpoint, kept, ..
            } => self
                .unjudged
                .retain(|step| stays_unjudged(&step.checkpoint, checkpoint, *kept)),
            EventKind::Rewound { .. } => self.unjudged.clear(),
            EventKind::ChangesDiscarded => {
                self.unjudged.clear();
                self.set_up = SetUp::NotBegun;
            }
            EventKind::SetUpStarted { .. } => self.set_up = SetUp::Unfinished,
            EventKind::SetUpFinished {
                succeeded: true, ..
            }
            | EventKind::BeforeInvocation { .. } => self.set_up = SetUp::Over,
            EventKind::HostApproved { host, port } => {
                self.approved_hosts.insert(Endpoint {
                    host: host.clone(),
                    port: *port,
                });
            }
            EventKind::ToolStarted { call, input } => {
                self.host_answers.clear();
                self.objected = false;
                if let Some(open) = self
                    .open_calls
                    .iter_mut()
                    .find(|open| open.call.id == *call)
                {
                    open.executed = Some(input.clone());
                    *self.executions.entry(open.call.name.clone()).or_default() += 1;
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, ending: &Ending) {
        for open in &mut self.open_calls {
            open.proposed = false;
        }
        match ending {
            Ending::Done => self.objected = false,
            Ending::Failed { problem } if problem.code == Code::Hook => self.objected = true,
            _ => {}
        }
    }

    fn add(&mut self, message: &Message) {
        match message {
            Message::Assistant { blocks } => {
                self.last_said = spoken_text(blocks);
                for call in tool_calls(blocks) {
                    self.open(call.clone());
                }
            }
            Message::Tool { call, .. } => self.open_calls.retain(|open| open.call.id != *call),
            Message::User { .. } | Message::Notice { .. } => {}
        }
    }

    /// A call is known from the model's reply, or else from when it reaches the gate.
    fn open(&mut self, call: ToolCall) {
        if self.open_call(&call.id).is_none() {
            self.open_calls.push(OpenCall {
                call,
                ..OpenCall::default()
            });
        }
    }

    fn close_question(&mut self, id: &str, answer: Option<&Answer>) {
        for question in self.questions.extract_if(.., |question| question.id == id) {
            let hosts = question.endpoints();
            let Some(answer) = answer.filter(|_| !hosts.is_empty()) else {
                continue;
            };
            if answer.decision == Decision::Approve && answer.grant.is_none() {
                self.approved_hosts.extend(hosts.clone());
            }
            self.host_answers.push((hosts, answer.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{conversation::Conversation, summary::Status};
    use serde_json::{Value, json};

    fn event(seq: usize, body: &Value) -> serde_json::Result<Event> {
        let head = json!({ "run": "r", "seq": seq, "at": "2026-01-01T00:00:00Z", "v": 1 });
        serde_json::from_value(crate::merged([head, body.clone()]))
    }

    fn folded<T: Default>(bodies: &[Value], apply: fn(&mut T, &Event)) -> T {
        let mut state = T::default();
        for (seq, body) in (1..).zip(bodies) {
            apply(&mut state, &event(seq, body).unwrap());
        }
        state
    }

    fn fold(bodies: &[Value]) -> RunState {
        folded(bodies, RunState::apply)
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
        let denial = |by, source| {
            let answer =
                json!({ "decision": "deny", "by": by, "via": "terminal", "source": source });
            json!({ "type": "approval_answered", "call": "c", "id": "i", "answer": answer })
        };
        let reply =
            json!({ "type": "message_added", "message": { "role": "assistant", "blocks": [] } });
        let holds_up = |log: &[Value]| folded(log, Conversation::apply).denied_by_person;
        assert!(holds_up(&[denial("someone", None)]));
        assert!(holds_up(&[denial("Paddock", Some("person"))]));
        assert!(!holds_up(&[denial("Paddock", None)]));
        assert!(!holds_up(&[denial("someone", None), reply]));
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
