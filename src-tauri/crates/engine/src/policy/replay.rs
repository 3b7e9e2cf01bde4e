//! Trying a policy on every past call.

use super::Policies;
use crate::background::blocking;
use paddock_core::{
    changes::CHANGE_FILE,
    policy::{Judgement, PolicyRequest, Verdict},
    prelude::*,
    text::describe_input,
};
use paddock_policy::{AllowedTools, Source, replay::Comparison, with_full_stack};
use paddock_store::PastCall;
use rayon::prelude::*;

/// Bounds the memory that a replay takes, since a request holds the whole content of a write.
const PAGE: u32 = 5_000;
const CALLS_ON_A_STACK: usize = 250;

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct CallSummary {
    pub run: String,
    pub at: Timestamp,
    pub tool: String,
    pub subject: String,
}

impl CallSummary {
    pub(crate) fn of(call: &PastCall, request: &PolicyRequest) -> Self {
        Self {
            run: call.run.clone(),
            at: call.at(),
            tool: request.tool.clone(),
            subject: describe_input(&request.input),
        }
    }
}

#[derive(Debug, Default, PartialEq, Serialize, TS)]
pub struct Replay {
    pub calls: usize,
    /// How many would get another verdict.
    pub altered: usize,
    /// The newest of those.
    pub listed: Vec<AlteredCall>,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct AlteredCall {
    pub call: CallSummary,
    pub before: Verdict,
    pub after: Verdict,
    /// For the new verdict.
    pub reason: String,
}

impl Policies {
    /// Compares `draft` with `saved`, or else with the verdicts that were given at the time. Grants
    /// play no part.
    pub async fn replay(
        &self,
        draft: Source,
        saved: Option<Source>,
        most_listed: usize,
    ) -> Result<Replay> {
        let config = self.log.config()?;
        let load = |source| self.load_rules(&config, &[source]);
        let allowed_tools = AllowedTools(config.approval.allowed_tools.clone());
        let comparison =
            Comparison::new(load(draft)?, saved.map(load).transpose()?, allowed_tools)?;
        let comparison = Arc::new(comparison);
        let mut replay = Replay::default();
        let mut page = self.log.store.past_calls(i64::MAX, PAGE).await?;
        while let Some(last) = page.last().map(|call| call.id) {
            page.retain(|call| call.tool != CHANGE_FILE || comparison.judges_changes());
            replay.calls += page.len();
            let comparison = comparison.clone();
            let compare = blocking(move || {
                in_parallel(&page, PastCall::last, |call, request, recorded| {
                    let found = comparison.alteration(request, recorded)?;
                    Some(AlteredCall {
                        call: CallSummary::of(call, request),
                        before: found.before,
                        after: found.after.verdict,
                        reason: found.after.reason,
                    })
                })
            });
            let altered;
            (altered, page) = tokio::try_join!(compare, self.log.store.past_calls(last, PAGE))?;
            replay.altered += altered.len();
            replay.listed.extend(altered);
            replay.listed.truncate(most_listed);
        }
        Ok(replay)
    }
}

/// Keeps the order of the calls.
pub(crate) fn in_parallel<T: Send>(
    calls: &[PastCall],
    read: fn(&PastCall) -> Result<(PolicyRequest, Judgement)>,
    look: impl Fn(&PastCall, &PolicyRequest, &Judgement) -> Option<T> + Sync,
) -> Result<Vec<T>> {
    let look_at = |call: &PastCall| {
        let (request, judgement) = read(call)?;
        Ok(look(call, &request, &judgement))
    };
    let look_at_all = |calls: &[PastCall]| -> Vec<Result<T>> {
        with_full_stack(|| {
            calls
                .iter()
                .map(look_at)
                .filter_map(Result::transpose)
                .collect()
        })
    };
    calls
        .par_chunks(CALLS_ON_A_STACK)
        .flat_map_iter(look_at_all)
        .collect()
}
