//! Files that both the user and the agent have changed, in ways that do not merge.
//!
//! Settling one writes only to the copy. The user's version becomes the file's base, so that what
//! is left is an ordinary change.

use super::{
    Context, Forbids, Reviewed, UNREADABLE, UNWRITABLE, WorkingCopy,
    comparison::{Change, Comparison},
    merge::{is_small_text, merge},
    open,
    tree::{self, Content, bytes_of},
    write,
};
use paddock_core::{diff::Diff, prelude::*};
use similar::{MergeResolution, TextMergeConfig};

/// The labels of the markers, which both the user and the agent read.
const MINE: &str = "user";
const AGENTS: &str = "agent";

/// Each side's change to the version that both began with.
#[derive(Debug, PartialEq, Serialize, TS)]
pub struct ConflictSides {
    pub mine: Diff,
    pub agents: Diff,
    /// Whether both can be kept, between markers.
    pub is_text: bool,
}

/// For the lines that both have changed. All other changes of both are kept.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    Mine,
    Agents,
    Both,
}

struct Conflict {
    agents: Change,
    mine: Option<Content>,
}

pub(super) fn has_markers(content: &Option<Content>) -> bool {
    memchr::memmem::find(bytes_of(content), format!("<<<<<<< {MINE}").as_bytes()).is_some()
}

impl WorkingCopy {
    pub fn conflict(&self, path: &str, forbids: Forbids<'_>) -> Result<ConflictSides> {
        let conflict = self.compare(forbids).context(UNREADABLE)?.conflict(path)?;
        let is_text = conflict.is_text();
        let agents = conflict.agents.diff();
        let mine = Change {
            new: conflict.mine,
            ..conflict.agents
        }
        .diff();
        Ok(ConflictSides {
            mine,
            agents,
            is_text,
        })
    }

    /// Nothing may be running in the copy.
    pub fn resolve_conflict(
        &self,
        file: &Reviewed,
        resolution: Resolution,
        forbids: Forbids<'_>,
    ) -> Result<()> {
        self.as_users_edit(|| {
            let mut comparison = self.compare(forbids).context(UNREADABLE)?;
            let conflict = comparison.conflict(&file.path)?;
            if !file.digest.starts_with(&conflict.agents.digest()) {
                return Err(Problem::new(
                    Code::Settled,
                    "This file has changed since the review was made.",
                ));
            }
            let settled = conflict.settled(resolution)?;
            let base = comparison
                .blobs
                .store(&conflict.mine, None)
                .context(UNWRITABLE)?;
            // The other way round, a crash in between would leave a change that wipes the user's.
            if settled != conflict.agents.new {
                write::put(&comparison.files, &file.path, &settled).context(UNWRITABLE)?;
            }
            comparison.set_base(&file.path, base);
            comparison.save().context(UNWRITABLE)
        })
    }
}

impl Comparison<'_> {
    fn conflict(&self, path: &str) -> Result<Conflict> {
        let none = || {
            Problem::new(
                Code::NotFound,
                "This file has no conflict between two versions.",
            )
        };
        let folder = open(&self.copy.folder).context("Cannot open your folder")?;
        if let Some(mismatch) = self.mismatch(&folder) {
            return Err(Problem::new(Code::Workspace, mismatch));
        }
        // Only a path that the scan finds is taken, which rules out `..` and `.git`.
        if !self.scan().context(UNREADABLE)?.suspects.contains_key(path)
            || self.was_kept_from_agent(path)
            || tree::is_spelt_otherwise(&folder, path)
        {
            return Err(none());
        }
        let agents = self.change(path).context(UNREADABLE)?.ok_or_else(none)?;
        let mine = tree::look_past_replacements(&folder, path).map_err(|_| none())?;
        match merge(&agents.base, &agents.new, &mine) {
            Ok(_) => Err(none()),
            Err(_) => Ok(Conflict { agents, mine }),
        }
    }

    /// Settling it would put the user's version where the agent can read it.
    fn was_kept_from_agent(&self, path: &str) -> bool {
        let is_forbidden = (self.forbids)(paddock_core::tool_kind::ToolKind::Read, path).is_some();
        is_forbidden || self.copy.is_protected(path)
    }
}

impl Conflict {
    fn is_text(&self) -> bool {
        let mut versions = [&self.agents.base, &self.agents.new, &self.mine]
            .into_iter()
            .flatten();
        versions.all(|version| !version.is_link() && is_small_text(&version.bytes))
    }

    fn settled(&self, resolution: Resolution) -> Result<Option<Content>> {
        let are_both_text = self.is_text() && self.mine.is_some() && self.agents.new.is_some();
        let bytes = match resolution {
            Resolution::Both if !self.is_text() => {
                return Err(Problem::new(
                    Code::Usage,
                    "Only text can hold both sides of a conflict.",
                ));
            }
            Resolution::Mine if !are_both_text => return Ok(self.mine.clone()),
            Resolution::Agents if !are_both_text => return Ok(self.agents.new.clone()),
            _ => self.merged_text(resolution).context(UNWRITABLE)?,
        };
        Ok(self
            .agents
            .new
            .clone()
            .or(self.mine.clone())
            .map(|file| Content { bytes, ..file }))
    }

    fn merged_text(&self, resolution: Resolution) -> std::io::Result<Vec<u8>> {
        let [base, mine, agents] = [&self.agents.base, &self.mine, &self.agents.new].map(bytes_of);
        let mut merged = TextMergeConfig::default().merge_lines(base, mine, agents);
        let mut bytes = Vec::new();
        if resolution == Resolution::Both {
            merged
                .labels("before", MINE, AGENTS)
                .to_writer(&mut bytes)?;
            return Ok(bytes);
        }
        for region in merged.regions() {
            let takes_agents = region.resolution() == MergeResolution::Theirs
                || (region.is_conflict() && resolution == Resolution::Agents);
            let lines: Vec<_> = if takes_agents {
                region
                    .theirs_range()
                    .filter_map(|index| merged.theirs_line(index))
                    .collect()
            } else {
                region
                    .ours_range()
                    .filter_map(|index| merged.ours_line(index))
                    .collect()
            };
            bytes.extend(lines.concat());
        }
        Ok(bytes)
    }
}
