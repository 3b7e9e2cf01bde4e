//! The ways in which something does not pass the gate.

use crate::{
    Problem,
    event::Ending,
    message::{Outcome, ToolOutput},
    tool::ToolError,
};

pub(crate) enum Refusal {
    /// The call is over, with this result.
    Refused(ToolOutput),
    /// The call is over, and so is the invocation.
    Aborted(ToolOutput, Box<Ending>),
    /// The invocation ends with the call still open.
    Postponed(Ending),
}

impl Refusal {
    pub(super) fn prefaced(mut self, remark: Option<&str>) -> Self {
        if let Self::Refused(output) | Self::Aborted(output, _) = &mut self {
            output.preface(remark);
        }
        self
    }
}

pub(super) fn denial(why: &str) -> ToolOutput {
    ToolOutput::ended(Outcome::Denied, format!("DENIED: {why}"))
}

impl From<Ending> for Refusal {
    fn from(ending: Ending) -> Self {
        Self::Postponed(ending)
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Postponed(problem.into())
    }
}

impl From<ToolError> for Refusal {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::SandboxDown(problem) => problem.into(),
            error => Self::Refused(ToolOutput::ended(Outcome::Failed, error.to_string())),
        }
    }
}
