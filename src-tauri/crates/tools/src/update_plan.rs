//! `update_plan`. The supervisor records the plan.

use crate::{ask_user::check_text, prelude::*};
use paddock_core::plan::{PlanStatus, PlanStep};

const MOST_STEPS: usize = 50;
const MAX_STEP_CHARS: usize = 300;

/// Show the user your checklist for a long task. Give all of it each time.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct UpdatePlan {
    steps: Vec<PlanStep>,
}

impl TypedTool for UpdatePlan {
    const NAME: &str = "update_plan";
    const KIND: ToolKind = ToolKind::Plan;
    type Needs = ();

    fn check(&mut self) -> Result<(), String> {
        if self.steps.len() > MOST_STEPS {
            return Err(format!("there can be {MOST_STEPS} steps at most"));
        }
        self.steps
            .iter()
            .try_for_each(|step| check_text("a step's text", &step.text, MAX_STEP_CHARS))
    }

    async fn run(self, _: &(), _: ToolContext<'_>) -> Result<ToolOutput> {
        let done = self
            .steps
            .iter()
            .filter(|step| step.status == PlanStatus::Done);
        let progress = format!("{} of {} done", done.count(), self.steps.len());
        Ok(ToolOutput::done(
            format!("The plan is shown: {progress}."),
            progress,
        ))
    }
}
