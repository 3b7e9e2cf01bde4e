//! The stored format of a run. Later versions may add types and fields, and must read all of these.
//!
//! A new field needs a default. A new type needs a migration of the database, even an empty one, so
//! that older versions refuse the file instead of passing over the event.

use crate::approval::{Answer, Approval};
use crate::diff::Diff;
use crate::message::{Message, Outcome};
use crate::model::{StopReason, Usage};
use crate::policy::{Judgement, PolicyRequest, Rulebook};
use crate::sandbox::{Place, Protection};
use crate::tool::ToolSpec;
use crate::{Money, Problem, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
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
    BeforeModelCall {
        attempt: u32,
        max_output_tokens: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        aside: Option<SideRequest>,
    },
    AfterModelCall {
        usage: Option<Usage>,
        stop: Option<StopReason>,
        error: Option<String>,
    },
    BeforeToolCall {
        call: String,
        tool: String,
        input: Value,
    },
    AfterToolCall {
        call: String,
        outcome: Outcome,
        summary: String,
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
    BudgetChanged {
        budget_usd: Money,
    },
    BudgetReserved {
        amount_usd: Money,
        /// The part of it that is for the input.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input_usd: Option<Money>,
    },
    /// `estimated` means that no usage was reported: see [`crate::money::Reservation`].
    BudgetSettled {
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

    /// The running call wants to reach a host. `call` is the request's own id, which its verdicts carry.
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

    /// What a call changed in the working copy.
    CheckpointTaken {
        call: String,
        changes: ChangeCount,
    },
    /// The copy was put back to before the checkpoint `to`. `call` names the rewind's own checkpoint.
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

/// A question to the model that is no part of the conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SideRequest {
    /// A word for the timeline.
    pub purpose: String,
    pub system: String,
    pub prompt: String,
}

impl SideRequest {
    pub fn question(&self) -> Message {
        Message::User {
            text: self.prompt.clone(),
        }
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

/// What was chosen for a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Setup {
    pub task: String,
    pub workspace: String,
    /// The model's name in the configuration.
    pub model: String,
    /// The model's name at its server.
    pub model_id: String,
    /// Preset names and absolute paths.
    pub policies: Vec<String>,
    #[ts(type = "Record<string, JsonValue>")]
    pub context: Map<String, Value>,
    #[serde(default)]
    pub place: Place,
    pub image: String,
    /// Whether a person chose the image, so that the folder's next run gets it too.
    pub own_image: bool,
    /// Whether the sandbox's home is the one that this folder's runs share.
    pub keep_home: bool,
    /// Whether the copy has what git ignores.
    pub with_ignored: bool,
    /// Whether the copy has the history although that reveals a file which was left out.
    pub with_history: bool,
    pub budget_usd: Money,
    /// The bundled sample with the scripted model. Its costs are pretend.
    pub tour: bool,
    /// The run whose conversation and files this one started with.
    #[serde(default)]
    pub forked_from: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending {
    Done,
    Stopped,
    Paused { pause: Pause },
    Failed { problem: Problem },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Pause {
    /// `needed_usd` is the least total that lets the next call go ahead.
    Budget {
        needed_usd: Money,
    },
    DayBudget {
        limit_usd: Money,
    },
    MonthBudget {
        limit_usd: Money,
    },
    /// These calls were made `repeats` times in a row, with the same results.
    Loop {
        calls: Vec<RepeatedCall>,
        repeats: u32,
    },
    /// The agent did not heed this guidance in the tries that it had.
    Steering {
        guidance: String,
    },
    UnknownPrice {
        model: String,
    },
    StepLimit {
        steps: u32,
    },
    /// The process ended while a call was running.
    UnknownOutcome {
        tool: String,
        /// The argument that says most about the call.
        #[serde(default)]
        subject: String,
    },
    /// The process ended between calls.
    Interrupted,
    /// An answer was left while no process owned the run.
    Answered,
    /// A question's time ran out while no process owned the run.
    TimedOut,
    /// A question came up in a process in which nobody can answer.
    Unanswered,
    /// Several replies in a row ended at the output limit.
    CutOff,
    /// The model or its provider's filter refused to finish a reply.
    Filtered,
    /// The server read only about `tokens` of the conversation, and dropped the rest without a word.
    Truncated {
        tokens: u64,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RepeatedCall {
    pub tool: String,
    pub input: String,
    pub result: String,
}

impl Pause {
    pub fn describe(&self) -> String {
        match self {
            Self::Budget { needed_usd } => {
                format!("The budget is used up. The next step needs a total of {needed_usd}.")
            }
            Self::DayBudget { limit_usd } => {
                format!("The next step could go over today's budget of {limit_usd}.")
            }
            Self::MonthBudget { limit_usd } => {
                format!("The next step could go over this month's budget of {limit_usd}.")
            }
            Self::Loop { calls, repeats } => {
                let calls: Vec<_> = calls
                    .iter()
                    .map(|call| format!("{} {} ({})", call.tool, call.input, call.result))
                    .collect();
                format!(
                    "The agent is going in circles. {repeats} times, with the same results: {}.",
                    calls.join(", then ")
                )
            }
            Self::Steering { guidance } => {
                format!("The agent keeps going against this guidance: {guidance}")
            }
            Self::UnknownPrice { model } => {
                format!("The price of the model \"{model}\" is not known.")
            }
            Self::StepLimit { steps } => {
                format!(
                    "The agent has reached its limit of {}.",
                    crate::text::count(*steps as usize, "step", "steps")
                )
            }
            Self::UnknownOutcome { tool, subject } => {
                let subject = if subject.is_empty() {
                    String::new()
                } else {
                    format!(" ({subject})")
                };
                format!(
                    "Paddock ended while {tool} was running{subject}. Its outcome is unknown, and it will not be repeated."
                )
            }
            Self::Interrupted => "Paddock ended while this run was going.".into(),
            Self::Answered => "The request was answered while the run was not going.".into(),
            Self::TimedOut => "Nobody answered in time, so the call is denied.".into(),
            Self::Unanswered => {
                "The agent needs an approval, and nobody was there to give it.".into()
            }
            Self::CutOff => "The model's answer keeps being cut off at its output limit.".into(),
            Self::Filtered => {
                "The model, or its provider's filter, refused to finish the reply.".into()
            }
            Self::Truncated { tokens } => format!(
                "The server read only {tokens} tokens and dropped the start of the conversation, so its reply was \
                 not used. Raise its context length, and set context_window to match. Resuming summarises the conversation."
            ),
        }
    }
}

impl From<Problem> for Ending {
    fn from(problem: Problem) -> Self {
        Self::Failed { problem }
    }
}

impl From<Pause> for Ending {
    fn from(pause: Pause) -> Self {
        Self::Paused { pause }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ChangeCount {
    pub files: u64,
    pub added: u64,
    pub removed: u64,
}

impl FromIterator<Diff> for ChangeCount {
    fn from_iter<I: IntoIterator<Item = Diff>>(diffs: I) -> Self {
        let add = |sum: Self, diff: Diff| Self {
            files: sum.files + 1,
            added: sum.added + diff.added,
            removed: sum.removed + diff.removed,
        };
        diffs.into_iter().fold(Self::default(), add)
    }
}
