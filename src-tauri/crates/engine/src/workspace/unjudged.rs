//! Changes that the gate has not got to, because the run ended or waits. Policy holds for them
//! all the same.

use super::{Workspaces, terminal::take_users_changes};
use crate::{background::blocking, policy::RunPolicy};
use paddock_core::{
    changes::UnjudgedStep, event::EventKind, journal::Journal, policy::Verdict, prelude::*,
    state::RunState, summary::RunSummary, tool_kind::ToolKind,
};
use paddock_sandbox::copy::WorkingCopy;
use std::collections::HashMap;

/// A run's copy, with all that policy has to say about delivering it.
pub(crate) struct Delivery {
    pub copy: WorkingCopy,
    policy: RunPolicy,
    /// With the reason for each path.
    denied: HashMap<String, String>,
}

impl Delivery {
    pub fn forbids(&self) -> impl Fn(ToolKind, &str) -> Option<String> + Sync + '_ {
        let by_rules = self.policy.forbids();
        move |kind, path| by_rules(kind, path).or_else(|| self.denied.get(path).cloned())
    }
}

impl Workspaces {
    pub(crate) async fn delivery(
        &self,
        run: &RunSummary,
        unjudged: &[UnjudgedStep],
    ) -> Result<Delivery> {
        let mut copy = self.working_copy(run);
        let policy = self.policies.of(run)?;
        let mut denied = HashMap::new();
        for step in unjudged {
            let judgement = policy.judge_step(step).await;
            // A denial marks only the files that it denies, and others may need approval.
            let paths = match judgement.verdict {
                Verdict::Deny => step.files.iter().map(|file| file.path.clone()).collect(),
                _ => step.marked_paths(&judgement),
            };
            copy.unapproved.extend(paths);
            if judgement.verdict == Verdict::Deny {
                for path in step.marked_paths(&judgement) {
                    denied.insert(path, judgement.reason.clone());
                }
            }
        }
        Ok(Delivery {
            copy,
            policy,
            denied,
        })
    }

    pub(crate) async fn unjudged_steps(&self, run: &RunSummary) -> Result<Vec<UnjudgedStep>> {
        let Some((_, since)) = run.unjudged.first() else {
            return Ok(Vec::new());
        };
        let mut state = RunState::default();
        for event in self.log.events(&run.id, since - 1).await? {
            state.apply(&event);
        }
        Ok(state.unjudged)
    }

    /// Whether policy would let all of these steps pass.
    pub(crate) async fn would_keep(
        &self,
        run: &RunSummary,
        steps: &[UnjudgedStep],
    ) -> Result<bool> {
        Ok(steps.is_empty() || self.delivery(run, steps).await?.copy.unapproved.is_empty())
    }

    /// Records what the last step has no checkpoint for: the call during which the process died, or
    /// else a process in the background.
    pub(crate) async fn take_late_checkpoint(&self, journal: &Journal) {
        let summary = journal.summary();
        let copy = self.working_copy(&summary);
        let running = summary.running_calls.first().cloned();
        if running.is_none()
            && let Err(problem) = take_users_changes(&copy, None, journal, true).await
        {
            tracing::warn!(%problem, "what was done in a terminal has no checkpoint");
        }
        let call = running.unwrap_or_else(|| format!("late_{}", paddock_core::new_id()));
        let id = call.clone();
        if copy.exists()
            && !copy.has_absent_files()
            && let Ok(effects) = blocking(move || copy.checkpoints()?.take_late(&id)).await
            && effects.changes.files > 0
        {
            journal.record(EventKind::CheckpointTaken {
                call,
                changes: effects.changes,
                files: effects.files,
            });
        }
    }
}
