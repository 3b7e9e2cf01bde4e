//! The stored format of a run. Later versions may add types and fields, and must read all of these.
//!
//! A new field needs a default. A new type needs a migration of the database, even an empty one, so
//! that older versions refuse the file instead of passing over the event.

mod ending;
mod setup;

use crate::{changes::ChangedFile, line_part::LinePart, plan::PlanStep};
pub use ending::{Ending, Pause, RepeatedCall};
pub use setup::Setup;

use crate::{
    Money,
    approval::{Answer, Approval},
    diff::Diff,
    message::{Message, Outcome},
    model::{SideRequest, StopReason, Usage},
    policy::{Judgement, PolicyRequest, Rulebook},
    prelude::*,
    sandbox::Protection,
    tool_kind::{ToolKind, ToolSpec},
};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub run: String,
    /// Counts from 1, without gaps.
    pub seq: u64,
    pub at: Timestamp,
    #[serde(deserialize_with = "known_version")]
    pub v: u32,
    #[serde(flatten)]
    pub kind: EventKind,
}

fn known_version<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<u32, D::Error> {
    match u32::deserialize(reader)? {
        ..=FORMAT_VERSION => Ok(FORMAT_VERSION),
        _ => Err(serde::de::Error::custom(
            "an event was written by a newer Paddock",
        )),
    }
}

/// Links an event's stored JSON to the hash of the event before it (empty for the first).
pub fn chain(previous_hash: &str, json: &str) -> String {
    crate::digest(format!("{previous_hash}\n{json}"))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "type", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EventKind {
    // The eight hook events.
    /// Freezes what signed reasoning depends on: the system prompt and the tools.
    AgentInitialized {
        system_prompt: String,
        tools: Vec<ToolSpec>,
        plugins: Vec<String>,
    },
    BeforeInvocation {
        prompt: Option<String>,
    },
    AfterInvocation {
        ending: Ending,
    },
    MessageAdded {
        message: Message,
        /// The inbox entry that this message takes out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        queued: Option<i64>,
    },
    /// `model_call` ties one call's events together. It is empty in older logs, where no two
    /// overlap.
    BeforeModelCall {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        model_call: String,

        attempt: u32,
        max_output_tokens: u64,
        #[serde(rename = "aside", default, skip_serializing_if = "Option::is_none")]
        side_request: Option<SideRequest>,
    },
    AfterModelCall {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        model_call: String,

        usage: Option<Usage>,
        stop: Option<StopReason>,
        error: Option<String>,
    },
    BeforeToolCall {
        call: String,
        tool: String,
        #[serde(default, skip_serializing_if = "ToolKind::is_unknown")]
        tool_kind: ToolKind,
        input: Value,
    },
    AfterToolCall {
        call: String,
        outcome: Outcome,
        summary: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        exit_code: Option<i32>,
        /// For a shell line of several commands.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        parts: Vec<LinePart>,
    },

    RunCreated {
        setup: Setup,
    },
    ImageChanged {
        image: String,
    },
    ModelChanged {
        model: String,
        model_id: String,
    },
    SandboxStarting,
    SandboxReady {
        container: String,
        left_out: Vec<String>,
        /// Whether the relay is running.
        network: bool,
        /// What holds in this sandbox, and what does not.
        #[serde(default)]
        protections: Vec<Protection>,
    },
    /// The folder's own command, before the first step in a copy.
    SetUpStarted {
        command: String,
    },
    /// `reused` means that an earlier run's result was unpacked instead.
    SetUpFinished {
        succeeded: bool,
        reused: bool,
        output: String,
    },
    BudgetChanged {
        budget_usd: Money,
    },
    BudgetReserved {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        model_call: String,

        amount_usd: Money,
        /// The part of it that is for the input.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input_usd: Option<Money>,
    },
    /// `estimated` means that no usage was reported: see [`crate::money::Reservation`].
    BudgetSettled {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        model_call: String,

        cost_usd: Money,
        estimated: bool,
        /// What the cache saved.
        #[serde(default)]
        saved_usd: Money,
    },
    ModelRetry {
        delay_ms: u64,
    },

    /// The verdict of the argument check, the hooks or the plugins. `input` is a rewritten call.
    GateVerdict {
        call: String,
        gate: GateStage,
        passed: bool,
        reason: Option<String>,
        input: Option<Value>,
    },
    PolicyLoaded {
        policy: Rulebook,
    },
    PolicyVerdict {
        call: String,
        request: PolicyRequest,
        judgement: Judgement,
        policy_version: String,
    },
    ApprovalRequested {
        approval: Box<Approval>,
    },
    ApprovalAnswered {
        call: String,
        id: String,
        answer: Answer,
    },
    ApprovalWithdrawn {
        call: String,
        id: String,
        reason: String,
    },
    /// The intent. It is on disk before the call has any effect.
    ToolStarted {
        call: String,
        input: Value,
    },

    /// The running call wants to reach a host. `call` is the request's own id, which its verdicts
    /// carry.
    NetworkRequested {
        call: String,
        host: String,
        port: u16,
    },
    NetworkDecided {
        call: String,
        host: String,
        port: u16,
        allowed: bool,
    },

    /// An approval for a whole command has come to cover this host, for the rest of the run.
    HostApproved {
        host: String,
        port: u16,
    },
    /// What a call changed in the working copy.
    CheckpointTaken {
        call: String,
        changes: ChangeCount,
        /// They are unjudged until `ChangesDecided`. Older logs list none.
        #[serde(default)]
        files: Vec<ChangedFile>,
    },
    /// Policy on the files of a checkpoint. `call` is an id of its own, which a question carries.
    ChangeVerdict {
        call: String,
        checkpoint: String,
        request: PolicyRequest,
        judgement: Judgement,
        policy_version: String,
    },
    /// Changes that are not kept have been taken back, in a checkpoint named `call`.
    ChangesDecided {
        call: String,
        checkpoint: String,
        kept: bool,
    },
    PlanUpdated {
        steps: Vec<PlanStep>,
    },
    /// What the user changed in a terminal. `call` names its checkpoint.
    UserChanged {
        call: String,
        changes: ChangeCount,
        files: Vec<ChangedFile>,
        /// If so, a process of the agent's may have had a part in it, and it is judged like a step.
        beside_agent: bool,
    },
    /// The copy was put back to before the checkpoint `to`. `call` names the rewind's own
    /// checkpoint.
    Rewound {
        to: String,
        call: String,
        changes: ChangeCount,
        /// What could not be taken back.
        #[serde(default)]
        kept: Vec<String>,
    },
    /// Something to tell the model as soon as its open calls have their results.
    NoticeQueued {
        text: String,
    },

    ChangesMeasured {
        changes: ChangeCount,
        /// New paths that the review leaves out because they are ignored, but for caches.
        #[serde(default)]
        ignored: u64,
    },
    ChangesApplied {
        paths: Vec<String>,
    },
    ApplyUndone {
        paths: Vec<String>,
    },
    BranchCommitted {
        branch: String,
        commit: String,
        paths: Vec<String>,
    },
    ChangesDiscarded,
    Renamed {
        title: String,
    },
    /// A hook did something short of objecting, such as masking a result.
    HookActed {
        hook: String,
        text: String,
    },
    /// A person's message was kept from the model. `queued` is its inbox entry.
    PromptRefused {
        queued: i64,
        reason: String,
    },
    /// Something that a person should know while the run goes on.
    Warned {
        text: String,
        /// Whether it lapses when the run is next resumed, since its cause may be gone by then.
        #[serde(default)]
        passing: bool,
    },
    /// From here on the model is sent this message in place of all earlier ones.
    Compacted {
        text: String,
    },
}

impl EventKind {
    /// The exit code of the command whose call this event ends.
    pub fn exit_code(&self) -> Option<i32> {
        let Self::AfterToolCall {
            summary, exit_code, ..
        } = self
        else {
            return None;
        };
        // Older logs have it only in words.
        exit_code.or_else(|| summary.strip_prefix("exit ")?.parse().ok())
    }
}

/// The checks that come before policy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GateStage {
    Arguments,
    Hooks,
    Plugins,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ChangeCount {
    pub files: u64,
    pub added: u64,
    pub removed: u64,
}

impl FromIterator<Diff> for ChangeCount {
    fn from_iter<I: IntoIterator<Item = Diff>>(diffs: I) -> Self {
        let mut sum = Self::default();
        for diff in diffs {
            sum.files += 1;
            sum.added += diff.added;
            sum.removed += diff.removed;
        }
        sum
    }
}
