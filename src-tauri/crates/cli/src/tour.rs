//! The window's tour, in a terminal.

use crate::{
    Exit,
    arguments::{OnAsk, RunOptions},
    changes, follow,
    print::{note, say},
};
use paddock_core::prelude::*;
use paddock_engine::Engine;

/// It works in the virtual shell, so that it needs nothing and downloads nothing.
pub async fn take(engine: &Arc<Engine>) -> Result<Exit> {
    let invocation = engine.runs.start_tour(true).await?;
    let run = invocation.run.clone();
    let options = RunOptions {
        on_ask: Some(OnAsk::Prompt),
        ..RunOptions::default()
    };
    let exit = follow::follow(engine, invocation, 0, &options).await?;
    if exit == Exit::Done {
        say("");
        changes::diff(engine, &run).await?;
        note(
            "\nThe cost was pretend. For a task of your own, add a model to config.toml, check \
             it with `paddock doctor`, and start with `paddock run \"TASK\"`.",
        );
    }
    Ok(exit)
}
