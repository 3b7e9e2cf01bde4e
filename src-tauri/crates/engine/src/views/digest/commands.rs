//! The commands that a run has executed, and what became of those that failed.

use crate::views::{Step, StepState};
use paddock_core::{
    event::{Event, EventKind},
    line_part::LinePart,
    message::Outcome,
    prelude::*,
    text::one_line,
    tool_kind::ToolKind,
};
use std::collections::HashMap;

/// These change what a command prints, and not what it checks.
const DISPLAY_FLAGS: [&str; 7] = ["-q", "-qq", "-v", "-vv", "-x", "--quiet", "--verbose"];

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct DigestCommand {
    pub command: String,
    /// Such as "exit 0".
    pub result: String,
    pub step: usize,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct FailedCommand {
    /// Only the part of the line that failed.
    pub command: String,
    /// Such as "exit 1" or "timed out".
    pub result: String,
    pub step: usize,
    pub passed_later: bool,
    /// The step at which it did.
    pub passed_step: Option<usize>,
}

#[derive(Default)]
pub(super) struct Commands {
    all: Vec<DigestCommand>,
    /// By what identifies the command.
    failed: HashMap<String, FailedCommand>,
    /// The source of each call that is running.
    running: HashMap<String, String>,
}

impl Commands {
    pub fn apply(&mut self, event: &Event, step: &Step) {
        if !matches!(step.tool_kind, Some(ToolKind::Shell | ToolKind::Code)) {
            return;
        }
        match &event.kind {
            EventKind::ToolStarted { call, input } => {
                let source = input
                    .get("command")
                    .or(input.get("code"))
                    .and_then(Value::as_str);
                self.running
                    .insert(call.clone(), source.unwrap_or_default().into());
            }
            EventKind::AfterToolCall {
                call,
                outcome,
                parts,
                ..
            } => {
                let Some(source) = self.running.remove(call) else {
                    return;
                };
                self.all.push(DigestCommand {
                    command: step.subject.clone(),
                    result: step.result.clone(),
                    step: step.index,
                });
                for part in parts {
                    self.take_part(part, step.index);
                }
                match event.kind.exit_code() {
                    Some(code) if parts.last().is_none_or(|last| last.status != code) => {
                        self.take_part(&LinePart::new(source, code), step.index)
                    }
                    None if *outcome == Outcome::Failed => {
                        self.fail(&source, step.result.clone(), step.index)
                    }
                    _ if step.state == StepState::Done => self.pass(&source, step.index),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn take_part(&mut self, part: &LinePart, step: usize) {
        if part.failed {
            self.fail(&part.command, format!("exit {}", part.status), step);
        } else if part.status == 0 {
            self.pass(&part.command, step);
        }
    }

    fn fail(&mut self, command: &str, result: String, step: usize) {
        let failure = FailedCommand {
            command: one_line(command),
            result,
            step,
            passed_later: false,
            passed_step: None,
        };
        self.failed.insert(identity(command), failure);
    }

    /// A pass within the same line does not count: in a loop it may be that of another file.
    fn pass(&mut self, command: &str, step: usize) {
        if let Some(failure) = self.failed.get_mut(&identity(command))
            && failure.step < step
        {
            failure.passed_later = true;
            failure.passed_step.get_or_insert(step);
        }
    }

    pub fn finish(self) -> (Vec<DigestCommand>, Vec<FailedCommand>) {
        let mut failed: Vec<_> = self.failed.into_values().collect();
        failed.sort_by_key(|failure| (failure.passed_later, failure.step, failure.command.clone()));
        (self.all, failed)
    }
}

/// The command without what only decides where its output goes, and how much of it there is.
fn identity(command: &str) -> String {
    let words = command.split_whitespace();
    let before_redirection =
        words.take_while(|word| !word.trim_start_matches(['1', '2', '&']).starts_with('>'));
    let telling = before_redirection
        .filter(|word| !DISPLAY_FLAGS.contains(word) && !word.starts_with("--tb"));
    telling.collect::<Vec<_>>().join(" ")
}
