//! A run's work as a branch of the user's repository, ready for a pull request.

use super::Runs;
use crate::{background::blocking, config::filled, views::Digest};
use paddock_core::{
    conversation::Conversation,
    event::{Event, EventKind},
    message::{Message, spoken_text, tool_calls},
    prelude::*,
    summary::{RunSummary, Status},
    text::{first_line, listed, visible},
};
use paddock_sandbox::copy::{BranchTarget, Reviewed};

const MOST_SUBJECT_CHARS: usize = 71;
const MOST_NAME_WORDS: usize = 6;

#[derive(Debug, Default, PartialEq, Serialize, TS)]
pub struct BranchOutlook {
    /// Why this run can have no branch.
    pub refusal: Option<String>,
    /// The run's own branch, or else a free name.
    pub name: String,
    pub message: String,
    pub made: Option<MadeBranch>,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct MadeBranch {
    pub name: String,
    pub commit: String,
    pub push_command: String,
    /// For the pull request, in Markdown.
    pub description: String,
    /// How it differs from what the user would expect.
    pub note: Option<String>,
}

impl Runs {
    pub async fn branch_outlook(&self, run: &str) -> Result<BranchOutlook> {
        let summary = self.log.run(run).await?;
        let copy = self.workspaces.working_copy(&summary);
        let target = match blocking(move || copy.branch_target()).await {
            Ok(target) => target,
            Err(problem) => {
                return Ok(BranchOutlook {
                    refusal: Some(problem.message),
                    ..Default::default()
                });
            }
        };
        // The window asks at every step, and nothing can be committed before the run is at rest.
        if summary.status == Status::Running && summary.branch.is_none() {
            return Ok(BranchOutlook::default());
        }
        let events = self.log.events(run, 0).await?;
        let digest = Digest::fold(&summary, &events);
        // All of this is written to be published.
        let masker = self.log.config()?.export_masker();
        let publish = |text: &str| visible(&masker.mask(text));
        let mut asked = summary.name().to_owned();
        if summary.branch.is_some() {
            asked = Conversation::fold(&events).asked.pop().unwrap_or(asked);
        }
        let made = events.iter().rev().find_map(|event| match &event.kind {
            EventKind::BranchCommitted { branch, commit, .. } => Some(MadeBranch {
                name: branch.clone(),
                commit: commit.clone(),
                push_command: push_command(&target, branch),
                description: publish(&description(&summary, &events, &digest)),
                note: target
                    .signs
                    .then(|| "Paddock does not sign commits, so this one is unsigned.".into()),
            }),
            _ => None,
        });
        Ok(BranchOutlook {
            refusal: None,
            name: summary
                .branch
                .clone()
                .unwrap_or_else(|| free_name(&publish(summary.name()), run, &target)),
            message: format!(
                "{}\n\n{}",
                subject(&publish(&asked)),
                publish(&digest.summary)
            )
            .trim_end()
            .into(),
            made: made.filter(|made| target.branches.contains(&made.name)),
        })
    }

    /// Without a message, the one that the outlook proposes.
    pub async fn create_branch(
        &self,
        run: &str,
        files: Vec<Reviewed>,
        name: &str,
        message: Option<String>,
    ) -> Result<MadeBranch> {
        let journal = self.workspaces.claim_at_rest(run).await?;
        let message = match message {
            Some(typed) => filled(Some(&typed))
                .filter(|text| !text.contains('\0'))
                .ok_or_else(|| Problem::new(Code::Usage, "The commit needs a message."))?,
            None => self.branch_outlook(run).await?.message,
        };
        let state = journal.state();
        let delivery = self
            .workspaces
            .delivery(&state.summary, &state.unjudged)
            .await?;
        if !delivery.copy.exists() {
            return Err(Problem::new(
                Code::Usage,
                "This run has no working copy, so there is nothing to commit.",
            ));
        }
        let branch = name.trim().to_owned();
        let name = branch.clone();
        let commit = move || {
            delivery
                .copy
                .commit_to_branch(&files, &name, &message, &delivery.forbids())
        };
        let committed = blocking(commit).await?;
        journal.record(EventKind::BranchCommitted {
            branch,
            commit: committed.commit,
            paths: committed.paths,
        });
        self.workspaces.mark_reviewed(&state.summary).await;
        self.workspaces.commit_measured(&journal).await?;
        let made = self.branch_outlook(run).await?.made;
        let mut made = made.ok_or_else(|| {
            Problem::new(Code::Workspace, "The branch is made, but cannot be read.")
        })?;
        if !committed.left_out.is_empty() {
            let note = format!(
                "These applied changes do not fit the branch, and are not on it: {}.",
                listed(&committed.left_out)
            );
            made.note = Some(
                format!("{note} {}", made.note.unwrap_or_default())
                    .trim_end()
                    .into(),
            );
        }
        Ok(made)
    }
}

fn subject(asked: &str) -> String {
    first_line(
        asked.trim().lines().next().unwrap_or_default(),
        MOST_SUBJECT_CHARS,
    )
}

fn free_name(task: &str, run: &str, target: &BranchTarget) -> String {
    let line = first_line(task, 60).to_lowercase();
    let words = line
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let words = words.take(MOST_NAME_WORDS).collect::<Vec<_>>().join("-");
    let name = format!("paddock/{}", if words.is_empty() { run } else { &words });
    if target.branches.contains(&name) {
        format!("{name}-{run:.4}")
    } else {
        name
    }
}

fn push_command(target: &BranchTarget, branch: &str) -> String {
    let remote = target.remote.as_deref().unwrap_or("origin");
    shlex::try_join(["git", "push", "-u", remote, branch]).unwrap_or_default()
}

/// What is said of commands comes from the log, and not from the agent.
fn description(run: &RunSummary, events: &[Event], digest: &Digest) -> String {
    let mut text = format!("## Task\n\n{}", run.setup.task);
    text += "\n\n## The agent's account";
    // Each round ends with a reply that calls no tool.
    for event in events {
        if let EventKind::MessageAdded {
            message: Message::Assistant { blocks },
            ..
        } = &event.kind
            && tool_calls(blocks).next().is_none()
        {
            text += &format!("\n\n{}", spoken_text(blocks).trim());
        }
    }
    if !digest.failed.is_empty() {
        text += "\n\n## Commands that failed\n";
    }
    for failure in &digest.failed {
        let since = if failure.passed_later {
            "passed later"
        } else {
            "**has not passed since**"
        };
        text += &format!(
            "\n- `{}`: {}, {since}",
            failure.command.replace('`', "'"),
            failure.result
        );
    }
    text
}
