//! What only a loop that is not Paddock's own needs of the supervisor.

use super::Supervisor;
use crate::{
    Money,
    event::{Ending, EventKind},
    message::ToolOutput,
    model::{StopReason, Usage},
    money::Tariff,
    prelude::*,
    settings::Guards,
    text::one_line,
};
use tokio_util::sync::CancellationToken;

/// A model call that an agent has made by itself, and tells of afterwards.
pub struct ReportedCall {
    pub id: String,
    pub model: String,
    pub usage: Usage,
}

impl Supervisor {
    /// As the settings were when they were last followed.
    pub fn guards(&self) -> Arc<Guards> {
        self.run.guards()
    }

    /// Ends every wait, such as that for a person.
    pub fn stop_signal(&self) -> &CancellationToken {
        &self.run.stop
    }

    /// Denies the call as soon as it needs a person, or at once if it waits for one.
    /// `why` completes the sentence "This call needs approval, and …".
    pub fn abandon(&self, call: &str, why: &str) {
        lock(&self.run.abandoned).insert(call.into(), why.into());
    }

    /// Has what changed outside any call kept or taken back.
    pub async fn judge_stray_changes(&self) -> Result<(), Ending> {
        let id = format!("late_{}", crate::new_id());
        self.snapshots.take_users_changes(self.journal()).await?;
        self.take_checkpoint(&id, &mut ToolOutput::done("", ""))
            .await?;
        self.judge_changes().await
    }

    /// Nothing was reserved for it, so it may pass a budget.
    pub async fn book(&self, call: ReportedCall, tariff: Option<Tariff>) -> Result<()> {
        // The cost is booked to the model that the run has when it is committed.
        let _turn = self.reserving.lock().await;
        let journal = self.journal();
        let ReportedCall {
            id: model_call,
            model,
            usage,
        } = call;
        let model = one_line(&model);
        if journal.state().summary.setup.model_id != model {
            journal.record(EventKind::ModelChanged {
                model: model.clone(),
                model_id: model.clone(),
            });
        }
        journal.record(EventKind::BeforeModelCall {
            model_call: model_call.clone(),
            attempt: 1,
            max_output_tokens: usage.output,
            side_request: None,
        });
        journal.record(EventKind::AfterModelCall {
            model_call: model_call.clone(),
            usage: Some(usage),
            stop: Some(StopReason::Finished),
            error: None,
        });
        let mut budget = self.guards().budget.clone();
        budget.tariff = tariff;
        match budget.charge(usage, 0) {
            Some(charge) => {
                journal.record(EventKind::BudgetReserved {
                    model_call: model_call.clone(),
                    amount_usd: Money::ZERO,
                    input_usd: None,
                });
                journal.record(EventKind::BudgetSettled {
                    model_call,
                    cost_usd: charge.cost,
                    estimated: false,
                    saved_usd: charge.saved,
                });
            }
            None => journal.warn(format!(
                "The price of {model} is not known, so its calls are missing from the cost. \
                 Add it as a model in Settings, with its price."
            )),
        }
        journal.commit().await
    }

    /// For an agent whose model calls cannot be held back: pauses once a shared budget is spent.
    pub async fn check_shared_budgets(&self) -> Result<(), Ending> {
        self.run
            .follow_settings()
            .await?
            .budget
            .check_shared(Money::from_nanos(1))
            .await
    }
}
