//! How each command of a shell line came out. The line's own status is only that of its last.

use crate::prelude::*;

const SIGPIPE_STATUS: i32 = 141;
/// Python's, when it cannot flush its output.
const UNFLUSHED_STATUS: i32 = 120;
/// Programs whose status 1 is the answer "no".
const ASKING_PROGRAMS: [&str; 12] = [
    "test", "[", "grep", "egrep", "fgrep", "rg", "pgrep", "which", "command", "type", "diff", "cmp",
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LinePart {
    pub command: String,
    pub status: i32,
    /// False for a status that only answers a question, or that comes of a closed pipe.
    pub failed: bool,
}

impl LinePart {
    pub fn new(command: String, status: i32) -> Self {
        let program = command.split_whitespace().next().unwrap_or_default();
        let says_no = status == 1 && ASKING_PROGRAMS.contains(&program);
        Self {
            failed: status != 0 && !says_no,
            command,
            status,
        }
    }

    /// The commands of one pipeline, each with its status. `output` is that of the whole line.
    pub fn of_pipeline(commands: Vec<(String, i32)>, output: &str) -> Vec<Self> {
        // Some programs catch the signal, complain, and exit with a status of their own.
        let has_complaint = output.contains("Broken pipe") || output.contains("EPIPE");
        let mut parts = Vec::new();
        let mut feeds_head = false;
        for (command, status) in commands.into_iter().rev() {
            let mut part = Self::new(command, status);
            let was_signalled = status == SIGPIPE_STATUS && !parts.is_empty();
            // With `2>&1`, its own complaint would have gone into the closed pipe.
            let has_complained = has_complaint && !part.command.contains("2>&1");
            if was_signalled || (feeds_head && (status == UNFLUSHED_STATUS || has_complained)) {
                part.failed = false;
            }
            feeds_head |= part.command.split_whitespace().next() == Some("head");
            parts.push(part);
        }
        parts.reverse();
        parts
    }
}

/// The failures that the line's own status does not stand for, in words.
pub fn hidden_failures(parts: &[LinePart], exit_code: i32) -> Option<String> {
    let shown = match parts.split_last() {
        Some((last, earlier)) if last.status == exit_code => earlier,
        _ => parts,
    };
    let failures = shown.iter().filter(|part| part.failed);
    let words: Vec<_> = failures
        .map(|part| format!("`{}` exit {}", part.command, part.status))
        .collect();
    (!words.is_empty()).then(|| words.join(", "))
}
