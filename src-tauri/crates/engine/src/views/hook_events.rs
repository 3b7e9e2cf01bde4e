//! A run as one row for each event.

use super::{describe_input, describe_usage, one_line};
use paddock_core::Timestamp;
use paddock_core::event::{Body, Ending, Event};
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
        let (hook, (name, text)) = match hook_row(&event.body) {
            Some(row) => (true, row),
            None => (false, other_row(&event.body)),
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

fn hook_row(body: &Body) -> Option<(&'static str, String)> {
    Some(match body {
        Body::AgentInitialized { tools, plugins, .. } => (
            "agent_initialized",
            format!(
                "{} · {}",
                count(tools.len(), "tool", "tools"),
                plugins.join(", ")
            ),
        ),
        Body::BeforeInvocation { prompt } => (
            "before_invocation",
            prompt.clone().unwrap_or_else(|| "resumed".into()),
        ),
        Body::AfterInvocation { ending } => ("after_invocation", describe_ending(ending)),
        Body::MessageAdded { message, .. } => ("message_added", describe_message(message)),
        Body::BeforeModelCall {
            attempt,
            max_output_tokens,
            ..
        } => (
            "before_model_call",
            format!("attempt {attempt} · up to {max_output_tokens} tokens out"),
        ),
        Body::AfterModelCall { usage, error, .. } => (
            "after_model_call",
            error
                .clone()
                .or(usage.as_ref().map(describe_usage))
                .unwrap_or_default(),
        ),
        Body::BeforeToolCall { tool, input, .. } => (
            "before_tool_call",
            format!("{tool} {}", describe_input(input)),
        ),
        Body::AfterToolCall {
            outcome, summary, ..
        } => ("after_tool_call", format!("{} {summary}", word(outcome))),
        _ => return None,
    })
}

fn other_row(body: &Body) -> (&'static str, String) {
    match body {
        Body::RunCreated { setup } => ("run_created", setup.workspace.clone()),
        Body::ImageChanged { image } => ("image_changed", image.clone()),
        Body::SandboxStarting => ("sandbox_starting", String::new()),
        Body::SandboxReady { container, .. } => ("sandbox_ready", container.clone()),
        Body::BudgetChanged { budget_usd } => ("budget_changed", budget_usd.to_string()),
        Body::ModelChanged { model_id, .. } => ("model_changed", model_id.clone()),
        Body::BudgetReserved { amount_usd, .. } => ("budget_reserved", amount_usd.to_string()),
        Body::BudgetSettled { cost_usd, .. } => ("budget_settled", cost_usd.to_string()),
        Body::ModelRetry { delay_ms } => ("model_retry", format!("after {delay_ms} ms")),
        Body::GateVerdict {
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
        Body::PolicyLoaded { policy } => (
            "policy_loaded",
            format!(
                "{} · {}",
                count(policy.rules.len(), "rule", "rules"),
                policy.version
            ),
        ),
        Body::PolicyVerdict { judgement, .. } => ("policy_verdict", judgement.reason.clone()),
        Body::ApprovalRequested { approval } => ("approval_requested", approval.title()),
        Body::ApprovalAnswered { answer, .. } => (
            "approval_answered",
            format!(
                "{} by {} ({})",
                word(&answer.decision),
                answer.by,
                answer.via
            ),
        ),
        Body::ApprovalWithdrawn { reason, .. } => ("approval_withdrawn", reason.clone()),
        Body::ToolStarted { input, .. } => ("tool_started", describe_input(input)),
        Body::NetworkRequested { host, port, .. } => {
            ("network_requested", format!("{host}:{port}"))
        }
        Body::NetworkDecided {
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
        Body::ChangesMeasured { changes, .. } => (
            "changes_measured",
            count(changes.files as usize, "file", "files"),
        ),
        Body::ChangesApplied { paths } => ("changes_applied", paths.join(", ")),
        Body::CheckpointTaken { changes, .. } => (
            "checkpoint_taken",
            count(changes.files as usize, "file", "files"),
        ),
        Body::Rewound { changes, .. } => {
            ("rewound", count(changes.files as usize, "file", "files"))
        }
        Body::NoticeQueued { text } => ("notice_queued", text.clone()),
        Body::ApplyUndone { paths } => ("apply_undone", paths.join(", ")),
        Body::HookActed { hook, text } => ("hook_acted", format!("{hook}: {text}")),
        Body::PromptRefused { reason, .. } => ("prompt_refused", reason.clone()),
        Body::Warned { text, .. } => ("warned", text.clone()),
        Body::Compacted { .. } => ("compacted", String::new()),
        Body::Renamed { title } => ("renamed", title.clone()),
        Body::ChangesDiscarded => ("changes_discarded", String::new()),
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
