//! `connect` and `disconnect`.

use crate::{
    Exit,
    arguments::ConnectArguments,
    ask::Lines,
    print::{note, say},
};
use paddock_agents::Protocol;
use paddock_core::prelude::*;
use paddock_engine::{Engine, settings::ConnectionChange};
use std::io::IsTerminal;

pub async fn change(engine: &Engine, given: ConnectArguments, connect: bool) -> Result<Exit> {
    let ConnectArguments {
        agent,
        project,
        yes,
    } = given;
    let change = ConnectionChange {
        agent,
        connect,
        project,
    };
    let preview = engine.settings.preview_connection(&change)?;
    let path = &preview.path;
    let Some(diff) = &preview.diff else {
        note(format!(
            "{path} has {}.",
            if connect {
                "Paddock's hooks already"
            } else {
                "no hooks of Paddock's"
            }
        ));
        return Ok(Exit::Done);
    };
    say(format!("--- {path}\n+++ {path}\n{}", diff.text.trim_end()));
    if !yes && std::io::stdin().is_terminal() {
        let typed = Lines::default()
            .prompt("Make this change? [y or n]")
            .await
            .unwrap_or_default();
        if !matches!(typed.trim().to_lowercase().as_str(), "y" | "yes") {
            note("Nothing was changed.");
            return Ok(Exit::Failed);
        }
    }
    engine
        .settings
        .change_connection(&change, &preview.based_on)?;
    note(match (connect, agent) {
        (true, Protocol::Codex) => {
            "The hooks are added. Codex runs them only once you have trusted them \
             there, with /hooks."
        }
        (true, _) => "The hooks are added. They hold from the next time that Claude Code starts.",
        (false, _) => "The hooks are taken out.",
    });
    Ok(Exit::Done)
}
