//! A run as one row for each event.

use super::describe_usage;
use paddock_core::{
    event::{Ending, Event, EventKind},
    message::{Message, spoken_text, tool_calls},
    prelude::*,
    text::{count, describe_input, one_line},
};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct EventRow {
    pub seq: u64,
    pub at: Timestamp,
    /// The event's type.
    pub name: &'static str,
    /// Whether it is one of the eight that hooks receive.
    pub hook: bool,
    pub text: String,
}

impl EventRow {
    pub fn of(event: &Event) -> Self {
        let of_hook = describe_hook_event(&event.kind);
        Self {
            seq: event.seq,
            at: event.at,
            name: (&event.kind).into(),
            hook: of_hook.is_some(),
            text: one_line(&of_hook.unwrap_or_else(|| describe_other_event(&event.kind))),
        }
    }
}

fn describe_hook_event(kind: &EventKind) -> Option<String> {
    use EventKind::*;
    Some(match kind {
        AgentInitialized { tools, plugins, .. } => format!(
            "{} · {}",
            count(tools.len(), "tool", "tools"),
            plugins.join(", ")
        ),
        BeforeInvocation { prompt } => prompt.as_deref().unwrap_or("resumed").into(),
        AfterInvocation { ending } => describe_ending(ending),
        MessageAdded { message, .. } => describe_message(message),
        BeforeModelCall {
            attempt,
            max_output_tokens,
            ..
        } => format!("attempt {attempt} · up to {max_output_tokens} tokens out"),
        AfterModelCall {
            error: Some(error), ..
        } => error.clone(),
        AfterModelCall { usage, .. } => usage.as_ref().map(describe_usage).unwrap_or_default(),
        BeforeToolCall { tool, input, .. } => format!("{tool} {}", describe_input(input)),
        AfterToolCall {
            outcome, summary, ..
        } => format!("{} {summary}", word(outcome)),
        _ => return None,
    })
}

fn describe_other_event(kind: &EventKind) -> String {
    use EventKind::*;
    match kind {
        RunCreated { setup } => setup.workspace.clone(),
        ImageChanged { image: text }
        | SetUpStarted { command: text }
        | BranchCommitted { branch: text, .. }
        | SandboxReady {
            container: text, ..
        }
        | ModelChanged { model_id: text, .. }
        | ApprovalWithdrawn { reason: text, .. }
        | PromptRefused { reason: text, .. }
        | NoticeQueued { text }
        | Warned { text, .. }
        | Renamed { title: text } => text.clone(),
        BudgetChanged { budget_usd: money }
        | BudgetReserved {
            amount_usd: money, ..
        }
        | BudgetSettled {
            cost_usd: money, ..
        } => money.to_string(),
        ModelRetry { delay_ms } => format!("after {delay_ms} ms"),
        GateVerdict {
            gate,
            reason,
            input,
            ..
        } => {
            let passed = if input.is_some() {
                "rewritten"
            } else {
                "passed"
            };
            format!("{}: {}", word(gate), reason.as_deref().unwrap_or(passed))
        }
        PolicyLoaded { policy } => format!(
            "{} · {}",
            count(policy.rules.len(), "rule", "rules"),
            policy.version
        ),
        PolicyVerdict { judgement, .. } | ChangeVerdict { judgement, .. } => {
            judgement.reason.clone()
        }
        ChangesDecided { kept: true, .. } => "kept".into(),
        ChangesDecided { kept: false, .. } => "taken back".into(),
        PlanUpdated { steps } => count(steps.len(), "step", "steps"),
        ApprovalRequested { approval } => approval.title(),
        ApprovalAnswered { answer, .. } => format!(
            "{} by {} ({})",
            word(&answer.decision),
            answer.by,
            answer.via
        ),
        ToolStarted { input, .. } => describe_input(input),
        NetworkRequested { host, port, .. } | HostApproved { host, port } => {
            format!("{host}:{port}")
        }
        NetworkDecided {
            host,
            port,
            allowed,
            ..
        } => {
            let verdict = if *allowed { "allowed" } else { "refused" };
            format!("{host}:{port} {verdict}")
        }
        ChangesMeasured { changes, .. }
        | CheckpointTaken { changes, .. }
        | UserChanged { changes, .. }
        | Rewound { changes, .. } => count(changes.files as usize, "file", "files"),
        ChangesApplied { paths } | ApplyUndone { paths } => paths.join(", "),
        HookActed { hook, text } => format!("{hook}: {text}"),
        _ => String::new(),
    }
}

fn describe_ending(ending: &Ending) -> String {
    match ending {
        Ending::Done => "done".into(),
        Ending::Stopped => "stopped".into(),
        Ending::Paused { pause } => pause.describe(),
        Ending::Failed { problem } => problem.message.clone(),
    }
}

fn describe_message(message: &Message) -> String {
    match message {
        Message::User { text, .. } => format!("user: {text}"),
        Message::Notice { text } => format!("notice: {text}"),
        Message::Tool { content, .. } => format!("tool: {content}"),
        Message::Assistant { blocks } => {
            let calls: Vec<_> = tool_calls(blocks)
                .map(|call| format!("[{}] ", call.name))
                .collect();
            format!("assistant: {}{}", calls.concat(), spoken_text(blocks))
        }
    }
}

/// An enum value as the log spells it.
fn word(value: &impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}
