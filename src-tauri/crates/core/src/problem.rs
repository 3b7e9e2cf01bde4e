//! The one error type that reaches people: a code to branch on, the cause, and the remedy.

use serde::{Deserialize, Serialize};
use std::fmt;
use ts_rs::TS;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The request itself is wrong.
    Usage,
    NotFound,
    Config,
    Policy,
    /// A key is missing or was refused.
    Key,
    Keyring,
    Model,
    Docker,
    /// A sandbox other than a managed container cannot be used.
    Sandbox,
    Workspace,
    Storage,
    /// A hook or plugin ended the run.
    Hook,
    /// The run is live, and this needs it to be at rest.
    Busy,
    /// The approval has been answered or withdrawn.
    Settled,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
pub struct Problem {
    pub code: Code,
    pub message: String,
    pub remedy: Option<String>,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            remedy: None,
        }
    }

    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.remedy {
            Some(remedy) => write!(f, "\n{remedy}"),
            None => Ok(()),
        }
    }
}

/// Turns a library's error into a [`Problem`] that says what was being done.
pub trait Explain<T> {
    fn explain(self, code: Code, doing: impl fmt::Display) -> Result<T>;
}

impl<T, E: std::error::Error> Explain<T> for Result<T, E> {
    fn explain(self, code: Code, doing: impl fmt::Display) -> Result<T> {
        self.map_err(|error| Problem::new(code, format!("{doing}: {}", root_cause(&error))))
    }
}

/// The innermost message of an error chain, which is the one that names the cause.
pub fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    let message = error.to_string();
    message
        .rsplit_once(" (os error ")
        .map_or(message.as_str(), |(words, _)| words)
        .to_owned()
}
