//! What a step has changed in the working copy, as policy sees it.

use crate::{approval::ChangeKind, prelude::*};

/// The action that policy sees. It is not a tool.
pub const CHANGE_FILE: &str = "change_file";

/// How the ids of the checkpoints begin that hold what the user did in a terminal.
pub const IN_TERMINAL: &str = "you_";

/// One file of a step, and `context.input` for the rules on it.
///
/// The original is the file as it is in the user's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChangedFile {
    pub path: String,
    pub kind: ChangeKind,
    pub lines_added: u64,
    pub lines_removed: u64,
    /// Whether it has an original.
    pub tracked: bool,
    /// Whether the step has made it as its original is again, or has removed a file that has none.
    pub restored: bool,
    /// The lines of text that are not blank, after the step, before it, and in the original.
    pub lines: u64,
    pub lines_before: u64,
    pub original_lines: u64,
    /// Whether it is a `package.json` whose `scripts` the step has changed.
    pub scripts_changed: bool,
}

/// A step that has changed files, and has yet to be kept or taken back.
#[derive(Debug, Clone, PartialEq)]
pub struct UnjudgedStep {
    pub checkpoint: String,
    pub files: Vec<ChangedFile>,
}

impl UnjudgedStep {
    /// What its verdicts and its question carry in place of a call's id.
    pub fn id(&self) -> String {
        format!("{}/changes", self.checkpoint)
    }

    /// The input of the one request in which all its files are judged.
    pub fn input(&self) -> Value {
        let deleted = self
            .files
            .iter()
            .filter(|file| file.kind == ChangeKind::Deleted);
        json!({
            "files": self.files,
            "step": {
                "files": self.files.len(),
                "deleted": deleted.clone().count(),
                "deleted_tracked": deleted.filter(|file| file.tracked).count(),
            },
        })
    }

    /// The paths that a judgement asks about or denies. Its marks count files.
    pub fn marked_paths(&self, judgement: &crate::policy::Judgement) -> Vec<String> {
        let files = judgement
            .marks
            .iter()
            .filter_map(|mark| self.files.get(mark.from));
        files.map(|file| file.path.clone()).collect()
    }
}

/// Whether a step is still to be judged once the step `decided` has been kept or taken back. Taking
/// one back takes the later ones with it, but for the user's own.
pub(crate) fn stays_unjudged(checkpoint: &str, decided: &str, kept: bool) -> bool {
    checkpoint != decided && (kept || checkpoint.starts_with(IN_TERMINAL))
}
