//! Work that the agent has left in a stash or on another branch, where the review would not see it.

use crate::background::blocking;
use paddock_core::{
    event::{Ending, Pause},
    hooks::{AdvicePoint, Flow, HookProvider, Plugin, PluginContext},
    message::Message,
    prelude::*,
    sandbox::{Command, Sandbox},
    text::listed,
};
use paddock_sandbox::copy::WorkingCopy;
use tokio_util::sync::CancellationToken;

/// A plumbing command, which runs no program that the repository's settings name.
const UNMERGED: &str = "git for-each-ref --no-merged HEAD \
    --format='%(committerdate:unix) %(refname:short)' refs/heads refs/stash";

pub(super) struct StrandedWork {
    pub sandbox: Arc<dyn Sandbox>,
    pub copy: WorkingCopy,
    pub stop: CancellationToken,
}

impl StrandedWork {
    /// The branches and the stash whose commits were made during the run, and are not checked out.
    async fn places(&self, context: &PluginContext<'_>) -> Vec<String> {
        let command = Command::quiet(UNMERGED, &[], Duration::from_secs(30), &self.stop);
        let Ok(listing) = self.sandbox.run(command).await else {
            return Vec::new();
        };
        let start = context.run().summary.created_at.millis() / 1000;
        let mut places = Vec::new();
        for line in listing.output.lines() {
            if let Some((seconds, name)) = line.split_once(' ')
                && seconds.parse().is_ok_and(|seconds: i64| seconds >= start)
            {
                places.push(name.into());
            }
        }
        places
    }
}

impl HookProvider for StrandedWork {
    fn name(&self) -> &str {
        "delivery"
    }

    /// Comparing a very large copy takes minutes.
    fn timeout(&self) -> Duration {
        Duration::from_secs(1_800)
    }
}

#[async_trait]
impl Plugin for StrandedWork {
    async fn advise(
        &self,
        point: AdvicePoint<'_>,
        context: &PluginContext<'_>,
    ) -> Result<Flow, Ending> {
        if !matches!(point, AdvicePoint::Answer) || context.run().executions.is_empty() {
            return Ok(Flow::Continue);
        }
        let places = self.places(context).await;
        if places.is_empty() {
            return Ok(Flow::Continue);
        }
        let places = listed(&places);
        let advice = format!(
            "Only the files as they are now reach the user. Work in {places} does not. \
             Bring it back if it is wanted."
        );
        let was_told =
            |message: &Message| matches!(message, Message::Notice { text } if *text == advice);
        if !context.conversation().messages.iter().any(was_told) {
            return Ok(Flow::Steer(advice));
        }

        context.warn(format!(
            "The agent left commits in {places}, which the review does not show."
        ));
        let copy = self.copy.clone();
        let has_changes = blocking(move || copy.unapplied()).await?.changes.files > 0;
        let summary = &context.run().summary;
        if has_changes || summary.applied_files > 0 || summary.branch.is_some() {
            return Ok(Flow::Continue);
        }
        Ok(Flow::Pause(Pause::Steering { guidance: advice }))
    }
}
