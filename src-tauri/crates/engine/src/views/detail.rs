//! Everything about one step.

use super::EventRow;
use paddock_core::approval::Preview;
use paddock_core::event::{Ending, Event, EventKind};
use paddock_core::message::{Message, spoken_text};
use paddock_core::model::Usage;
use paddock_core::policy::{Rule, Rulebook};
use paddock_core::prelude::*;

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct StepDetail {
    /// The arguments that the model gave.
    pub proposed: Option<Value>,
    /// The arguments that the tool ran with.
    pub executed: Option<Value>,
    /// What a person was shown.
    pub preview: Option<Preview>,
    /// The deciding rules, as they read at the time.
    pub rules: Vec<Rule>,
    /// A message, a tool's result or an error, in full.
    pub text: String,
    pub thinking: String,
    pub usage: Option<Usage>,
    pub events: Vec<EventRow>,
}

impl StepDetail {
    pub(crate) fn of(events: &[Event]) -> Self {
        let mut detail = Self::default();
        let mut rulebook = &Rulebook::default();
        for event in events {
            match &event.kind {
                EventKind::PolicyLoaded { policy } => {
                    rulebook = policy;
                    continue;
                }
                EventKind::PolicyVerdict { judgement, .. } => {
                    detail.rules = rulebook.named(&judgement.rules)
                }
                EventKind::BeforeToolCall { input, .. } => detail.proposed = Some(input.clone()),
                EventKind::ToolStarted { input, .. } => detail.executed = Some(input.clone()),
                EventKind::ApprovalRequested { approval } => {
                    detail.preview = Some(approval.preview.clone())
                }
                EventKind::AfterModelCall { usage, error, .. } => {
                    detail.usage = *usage;
                    detail.text = error.clone().unwrap_or_default();
                }
                EventKind::MessageAdded {
                    message: Message::Assistant { blocks },
                    ..
                } => {
                    detail.text = spoken_text(blocks);
                    detail.thinking = super::conversation::thinking(blocks);
                }
                EventKind::MessageAdded {
                    message:
                        Message::User { text }
                        | Message::Notice { text }
                        | Message::Tool { content: text, .. },
                    ..
                } => detail.text.clone_from(text),
                EventKind::SandboxReady { left_out, .. } if !left_out.is_empty() => {
                    detail.text = format!("Left out of the copy:\n{}", left_out.join("\n"));
                }
                EventKind::HookActed { text, .. }
                | EventKind::Warned { text, .. }
                | EventKind::Compacted { text }
                | EventKind::PromptRefused { reason: text, .. } => detail.text.clone_from(text),
                EventKind::Rewound { kept, .. } if !kept.is_empty() => {
                    detail.text = format!(
                        "Not taken back, since their content is not recorded or their old place is taken:\n{}",
                        kept.join("\n")
                    );
                }
                EventKind::ChangesApplied { paths } | EventKind::ApplyUndone { paths } => {
                    detail.text = paths.join("\n")
                }
                EventKind::AfterInvocation {
                    ending: Ending::Failed { problem },
                } => detail.text = problem.to_string(),
                EventKind::AfterInvocation {
                    ending: Ending::Paused { pause },
                } => detail.text = pause.describe(),
                _ => {}
            }
            detail.events.push(EventRow::of(event));
        }
        detail
    }
}

/// The grants that an event used or saved.
pub(super) fn grants_in(event: &Event) -> &[String] {
    match &event.kind {
        EventKind::PolicyVerdict { judgement, .. } => &judgement.grants,
        EventKind::ApprovalAnswered { answer, .. } => answer.grant.as_slice(),
        _ => &[],
    }
}
