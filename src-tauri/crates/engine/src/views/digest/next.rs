//! What is left for a person to do.

use super::FailedCommand;
use paddock_core::{
    event::{Ending, Pause},
    prelude::*,
    summary::RunSummary,
    text::{count, one_line},
};

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct NextStep {
    pub kind: NextKind,
    pub text: String,
    pub step: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NextKind {
    Answer,
    Resume,
    /// Look at a failure.
    Check,
    Review,
}

pub(super) fn steps(run: &RunSummary, failed: &[FailedCommand]) -> Vec<NextStep> {
    let mut steps = Vec::new();
    let mut add = |kind, text, step| steps.push(NextStep { kind, text, step });
    let is_settled = matches!(
        run.ending,
        Some(Ending::Paused {
            pause: Pause::Answered | Pause::TimedOut
        })
    );
    if !run.approvals.is_empty() && !is_settled {
        let questions = count(run.approvals.len(), "question", "questions");
        add(NextKind::Answer, format!("Answer {questions}."), None);
    } else if let Some(text) = how_to_go_on(
        run.ending
            .as_ref()
            .filter(|_| !run.setup.place.is_connected()),
    ) {
        add(NextKind::Resume, text, None);
    }
    let failing = failed.iter().filter(|failure| !failure.passed_later);
    if let Some(last) = failing.max_by_key(|failure| failure.step) {
        let text = format!(
            "Check `{}`, which failed and has not passed since.",
            last.command
        );
        add(NextKind::Check, text, Some(last.step));
    }
    if run.changes.files > 0 {
        let files = count(run.changes.files as usize, "changed file", "changed files");
        add(NextKind::Review, format!("Review {files}."), None);
    }
    steps
}

fn how_to_go_on(ending: Option<&Ending>) -> Option<String> {
    Some(match ending? {
        Ending::Done => return None,
        Ending::Stopped => "The run was stopped. Send a message to go on.".into(),
        Ending::Paused { pause } => format!("{} Resume the run.", pause.describe()),
        Ending::Failed { problem } => format!(
            "The run failed: {} Resume it to try again.",
            one_line(&problem.message)
        ),
    })
}
