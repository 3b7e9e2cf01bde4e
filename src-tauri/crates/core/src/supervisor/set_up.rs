//! Running the user's own set-up command. Policy has no say over it, but its connections cross the
//! gate like any others.

use super::Supervisor;
use crate::{
    delta::Delta,
    event::Ending,
    prelude::*,
    sandbox::{Command, Finished},
};
use tokio_util::sync::CancellationToken;

const MOST_TIME: Duration = Duration::from_secs(3_600);
const OUTPUT_CAP: usize = 24_000;

impl Supervisor {
    /// The output is masked.
    pub async fn run_set_up(&self, line: &str) -> Result<Finished, Ending> {
        let sandbox = self.run.guards().sandbox.clone();
        let command = Command {
            script: &format!("set -e; {line}"),
            arguments: &[],
            timeout: MOST_TIME,
            waits: &self.waits,
            output_cap: OUTPUT_CAP,
            keep_above: None,
            with_parts: false,
            stop: &self.run.stop,
            on_output: &|text| self.journal().stream(Delta::Output(text.into())),
        };
        let over = CancellationToken::new();
        let work = async {
            let _over = over.drop_guard_ref();
            sandbox.run(command).await
        };
        let (finished, connections) = tokio::join!(work, self.judge_connections(Some(line), &over));
        if let Some(ending) = connections.ending {
            return Err(ending);
        }
        let mut finished = finished.explain(Code::Sandbox, "The set-up command did not run")?;
        let shown = sandbox.as_shown((finished.output + &connections.notes).into());
        finished.output = String::from_utf8_lossy(&shown).into();
        Ok(finished)
    }
}
