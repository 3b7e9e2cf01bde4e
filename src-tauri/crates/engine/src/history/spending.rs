//! What runs have cost, in money and in a person's attention.

use super::History;
use paddock_core::{Money, prelude::*};
use paddock_policy::Offer;
use paddock_store::{CallRow, CallVerdict, Spent};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

const MOST_SUGGESTIONS: usize = 8;
const MOST_QUESTIONS: usize = 2_000;

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct Spending {
    pub total_usd: Money,
    /// What the input would have cost on top without the cache.
    pub saved_usd: Money,
    /// Every day of the period, as YYYY-MM-DD in local time, the oldest first.
    pub by_day: Vec<Share>,
    /// The dearest first.
    pub by_model: Vec<Share>,
    pub by_folder: Vec<Share>,
    /// Those that cost something, deleted ones too.
    pub runs: u32,
    /// Those that were started in the period and are still in history, as their questions are.
    pub started_runs: u32,
    /// Questions that a person answered.
    pub prompts: usize,
    pub median_answer_ms: Option<i64>,
    /// The grants that would have saved the most prompts.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Default, PartialEq, Serialize, TS)]
pub struct Share {
    pub name: String,
    pub cost_usd: Money,
    pub saved_usd: Money,
    pub model_calls: u64,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct Suggestion {
    pub offer: Offer,
    pub workspace: String,
    /// The questions in that folder that it would have answered.
    pub prompts: usize,
    /// How many of them a person denied or edited.
    pub objections: usize,
    /// One of those questions, for `adopt_grant`.
    pub run: String,
    pub call: String,
}

impl Share {
    pub(super) fn include(&mut self, spent: &Spent) {
        self.cost_usd = self.cost_usd + spent.cost();
        self.saved_usd = self.saved_usd + spent.saved();
        self.model_calls += spent.calls as u64;
    }
}

impl Suggestion {
    fn approvals(&self) -> usize {
        self.prompts - self.objections
    }
}

impl History {
    /// `days` counts today.
    pub async fn spending(&self, days: u32) -> Result<Spending> {
        let starts: Vec<_> = (0..days.clamp(1, 3_660))
            .rev()
            .map(|back| Timestamp::now().days_earlier(back).start_of_day())
            .collect();
        let since = starts.first().copied().unwrap_or_default();
        let spent = self.log.store.spending(since).await?;
        let answered = self.log.store.answered_calls(since).await?;
        let dearest_first = |mut shares: Vec<Share>| {
            shares.sort_by_key(|share| Reverse(share.cost_usd));
            shares
        };
        let mut waits: Vec<_> = answered
            .iter()
            .filter_map(|call| Some(call.answered_at? - call.asked_at?))
            .collect();
        waits.sort_unstable();
        Ok(Spending {
            total_usd: spent.iter().map(Spent::cost).sum(),
            saved_usd: spent.iter().map(Spent::saved).sum(),
            by_day: shares(&spent, starts.iter().map(|start| start.day()), |spent| {
                spent.at().day()
            }),
            by_model: dearest_first(shares(&spent, [], |spent| spent.model.clone())),
            by_folder: dearest_first(shares(&spent, [], |spent| spent.workspace.clone())),
            runs: self.log.store.paid_runs(since).await?,
            started_runs: self.log.store.runs_since(since).await?,
            prompts: answered.len(),
            median_answer_ms: waits.get(waits.len() / 2).copied(),
            suggestions: self.suggestions(&answered).await?,
        })
    }

    async fn suggestions(&self, answered: &[CallRow]) -> Result<Vec<Suggestion>> {
        let groups = self.log.config().unwrap_or_default().network.groups;
        let saved = self.log.store.grants(Timestamp::now()).await?;
        let mut by_rule = HashMap::new();
        for row in answered.iter().take(MOST_QUESTIONS) {
            let past = self.log.store.past_call(&row.run, &row.call).await?;
            let (request, judgement) = past.first()?;
            let offers = paddock_policy::offers(&request, &judgement, &[], &groups);
            let Some(offer) = offers.into_iter().find(|offer| !offer.run_only) else {
                continue;
            };
            if saved
                .iter()
                .any(|grant| grant.text == offer.text && grant.reaches("", &past.workspace))
            {
                continue;
            }
            let key = (offer.text.clone(), past.workspace.clone());
            let entry = by_rule.entry(key).or_insert(Suggestion {
                offer,
                workspace: past.workspace,
                prompts: 0,
                objections: 0,
                run: row.run.clone(),
                call: row.call.clone(),
            });
            entry.prompts += 1;
            entry.objections += usize::from(row.verdict != CallVerdict::Approved);
        }
        let mut suggestions: Vec<Suggestion> = by_rule.into_values().collect();
        suggestions.retain(|each| each.approvals() > 1);
        suggestions.sort_by_key(|each| (Reverse(each.approvals()), each.offer.title.clone()));
        suggestions.truncate(MOST_SUGGESTIONS);
        Ok(suggestions)
    }
}

/// In the order of their names. `always` are listed even if nothing was spent on them.
fn shares(
    spent: &[Spent],
    always: impl IntoIterator<Item = String>,
    name_of: impl Fn(&Spent) -> String,
) -> Vec<Share> {
    let mut by_name = BTreeMap::new();
    for name in always {
        by_name.insert(name, Share::default());
    }
    for part in spent {
        by_name.entry(name_of(part)).or_default().include(part);
    }
    by_name
        .into_iter()
        .map(|(name, share)| Share { name, ..share })
        .collect()
}
