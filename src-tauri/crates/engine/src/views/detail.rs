//! Everything about one step.

use super::{
    EventRow,
    conversation::{text_of, thinking_in},
};
use paddock_core::{
    approval::Preview,
    event::{Ending, Event, EventKind},
    line_part::LinePart,
    model::Usage,
    policy::{Rule, Rulebook},
    prelude::*,
};

#[derive(Debug, Default, PartialEq, Serialize, TS)]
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
    /// For a shell line of several commands.
    pub parts: Vec<LinePart>,
    pub thinking: String,
    pub usage: Option<Usage>,
    pub events: Vec<EventRow>,
}

impl StepDetail {
    pub(crate) fn of(events: &[Event]) -> Self {
        use EventKind::*;
        let mut detail = Self::default();
        let mut rulebook = &Rulebook::default();
        for event in events {
            match &event.kind {
                PolicyLoaded { policy } => {
                    rulebook = policy;
                    continue;
                }
                PolicyVerdict { judgement, .. } | ChangeVerdict { judgement, .. } => {
                    detail.rules = rulebook.named(&judgement.rules)
                }
                BeforeToolCall { input, .. } => detail.proposed = Some(input.clone()),
                ToolStarted { input, .. } => detail.executed = Some(input.clone()),
                AfterToolCall { parts, .. } => detail.parts.clone_from(parts),
                ApprovalRequested { approval } => detail.preview = Some(approval.preview.clone()),
                AfterModelCall { usage, error, .. } => {
                    detail.usage = *usage;
                    detail.text = error.clone().unwrap_or_default();
                }
                MessageAdded { message, .. } => {
                    detail.text = text_of(message);
                    detail.thinking = thinking_in(message);
                }
                SandboxReady { left_out, .. } if !left_out.is_empty() => {
                    detail.text = format!("Left out of the copy:\n{}", left_out.join("\n"));
                }
                SetUpFinished { output: text, .. }
                | HookActed { text, .. }
                | Warned { text, .. }
                | Compacted { text }
                | PromptRefused { reason: text, .. } => detail.text.clone_from(text),
                Rewound { kept, .. } if !kept.is_empty() => {
                    detail.text = format!(
                        "Not taken back, since their content is not recorded \
                         or their old place is taken:\n{}",
                        kept.join("\n")
                    );
                }
                ChangesApplied { paths }
                | ApplyUndone { paths }
                | BranchCommitted { paths, .. } => detail.text = paths.join("\n"),
                AfterInvocation {
                    ending: Ending::Failed { problem },
                } => detail.text = problem.to_string(),
                AfterInvocation {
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
        EventKind::PolicyVerdict { judgement, .. } | EventKind::ChangeVerdict { judgement, .. } => {
            &judgement.grants
        }
        EventKind::ApprovalAnswered { answer, .. } => answer.grant.as_slice(),
        _ => &[],
    }
}
