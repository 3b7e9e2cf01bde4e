//! A run as one row for each event.

use super::{describe_input, describe_usage, one_line};
use paddock_core::Timestamp;
use paddock_core::event::{Ending, Event, EventKind};
use paddock_core::message::{Message, spoken_text, tool_calls};
use paddock_core::text::count;
use serde::Serialize;
use ts_rs::TS;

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
        let (hook, (name, text)) = match hook_row(&event.kind) {
            Some(row) => (true, row),
            None => (false, other_row(&event.kind)),
        };
        Self {
            seq: event.seq,
            at: event.at,
            name,
            hook,
            text: one_line(&text),
        }
    }
}

fn hook_row(kind: &EventKind) -> Option<(&'static str, String)> {
    Some(match kind {
        EventKind::AgentInitialized { tools, plugins, .. } => (
            "agent_initialized",
            format!(
                "{} · {}",
                count(tools.len(), "tool", "tools"),
                plugins.join(", ")
            ),
        ),
        EventKind::BeforeInvocation { prompt } => (
            "before_invocation",
            prompt.clone().unwrap_or_else(|| "resumed".into()),
        ),
        EventKind::AfterInvocation { ending } => ("after_invocation", describe_ending(ending)),
        EventKind::MessageAdded { message, .. } => ("message_added", describe_message(message)),
        EventKind::BeforeModelCall {
            attempt,
            max_output_tokens,
            ..
        } => (
            "before_model_call",
            format!("attempt {attempt} · up to {max_output_tokens} tokens out"),
        ),
        EventKind::AfterModelCall { usage, error, .. } => (
            "after_model_call",
            error
                .clone()
                .or(usage.as_ref().map(describe_usage))
                .unwrap_or_default(),
        ),
        EventKind::BeforeToolCall { tool, input, .. } => (
            "before_tool_call",
            format!("{tool} {}", describe_input(input)),
        ),
        EventKind::AfterToolCall {
            outcome, summary, ..
        } => ("after_tool_call", format!("{} {summary}", word(outcome))),
        _ => return None,
    })
}

fn other_row(kind: &EventKind) -> (&'static str, String) {
    match kind {
        EventKind::RunCreated { setup } => ("run_created", setup.workspace.clone()),
        EventKind::ImageChanged { image } => ("image_changed", image.clone()),
        EventKind::SandboxStarting => ("sandbox_starting", String::new()),
        EventKind::SandboxReady { container, .. } => ("sandbox_ready", container.clone()),
        EventKind::BudgetChanged { budget_usd } => ("budget_changed", budget_usd.to_string()),
        EventKind::ModelChanged { model_id, .. } => ("model_changed", model_id.clone()),
        EventKind::BudgetReserved { amount_usd, .. } => ("budget_reserved", amount_usd.to_string()),
        EventKind::BudgetSettled { cost_usd, .. } => ("budget_settled", cost_usd.to_string()),
        EventKind::ModelRetry { delay_ms } => ("model_retry", format!("after {delay_ms} ms")),
        EventKind::GateVerdict {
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
            (
                "gate_verdict",
                format!("{}: {}", word(gate), reason.as_deref().unwrap_or(passed)),
            )
        }
        EventKind::PolicyLoaded { policy } => (
            "policy_loaded",
            format!(
                "{} · {}",
                count(policy.rules.len(), "rule", "rules"),
                policy.version
            ),
        ),
        EventKind::PolicyVerdict { judgement, .. } => ("policy_verdict", judgement.reason.clone()),
        EventKind::ApprovalRequested { approval } => ("approval_requested", approval.title()),
        EventKind::ApprovalAnswered { answer, .. } => (
            "approval_answered",
            format!(
                "{} by {} ({})",
                word(&answer.decision),
                answer.by,
                answer.via
            ),
        ),
        EventKind::ApprovalWithdrawn { reason, .. } => ("approval_withdrawn", reason.clone()),
        EventKind::ToolStarted { input, .. } => ("tool_started", describe_input(input)),
        EventKind::NetworkRequested { host, port, .. } => {
            ("network_requested", format!("{host}:{port}"))
        }
        EventKind::NetworkDecided {
            host,
            port,
            allowed,
            ..
        } => (
            "network_decided",
            format!(
                "{host}:{port} {}",
                if *allowed { "allowed" } else { "refused" }
            ),
        ),
        EventKind::ChangesMeasured { changes, .. } => (
            "changes_measured",
            count(changes.files as usize, "file", "files"),
        ),
        EventKind::ChangesApplied { paths } => ("changes_applied", paths.join(", ")),
        EventKind::CheckpointTaken { changes, .. } => (
            "checkpoint_taken",
            count(changes.files as usize, "file", "files"),
        ),
        EventKind::Rewound { changes, .. } => {
            ("rewound", count(changes.files as usize, "file", "files"))
        }
        EventKind::NoticeQueued { text } => ("notice_queued", text.clone()),
        EventKind::ApplyUndone { paths } => ("apply_undone", paths.join(", ")),
        EventKind::HookActed { hook, text } => ("hook_acted", format!("{hook}: {text}")),
        EventKind::PromptRefused { reason, .. } => ("prompt_refused", reason.clone()),
        EventKind::Warned { text, .. } => ("warned", text.clone()),
        EventKind::Compacted { .. } => ("compacted", String::new()),
        EventKind::Renamed { title } => ("renamed", title.clone()),
        EventKind::ChangesDiscarded => ("changes_discarded", String::new()),
        _ => ("event", String::new()),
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
        Message::User { text } => format!("user: {text}"),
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
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(str::to_owned))
        .unwrap_or_default()
}
