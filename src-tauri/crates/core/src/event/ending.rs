//! How an invocation ends.

use crate::{Money, prelude::*, text::count};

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
    /// Several replies in a row were empty, given up by the server, or a call written as text.
    NoAnswer,
    /// The model or its provider's filter refused to finish a reply.
    Filtered,
    /// The server read only about `tokens` of the conversation, and dropped the rest without a
    /// word.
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
                    count(*steps as usize, "step", "steps")
                )
            }
            Self::UnknownOutcome { tool, subject } => {
                let subject = if subject.is_empty() {
                    String::new()
                } else {
                    format!(" ({subject})")
                };
                format!(
                    "Paddock ended while {tool} was running{subject}. \
                     Its outcome is unknown, and it will not be repeated."
                )
            }
            Self::Interrupted => "Paddock ended while this run was going.".into(),
            Self::Answered => "The request was answered while the run was not going.".into(),
            Self::TimedOut => "Nobody answered in time, so the call is denied.".into(),
            Self::Unanswered => {
                "The agent needs an approval, and nobody was there to give it.".into()
            }
            Self::CutOff => "The model's answer keeps being cut off at its output limit.".into(),
            Self::NoAnswer => "The model keeps giving neither an answer nor a tool call.".into(),
            Self::Filtered => {
                "The model, or its provider's filter, refused to finish the reply.".into()
            }
            Self::Truncated { tokens } => format!(
                "The server read only {tokens} tokens and dropped the start of the conversation, \
                 so its reply was not used. Raise its context length, and set context_window to \
                 match. Resuming summarises the conversation."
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
