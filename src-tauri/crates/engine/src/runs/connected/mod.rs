//! Agents that run where they always did, and tell Paddock of their calls through a hook.
//!
//! A hook's process lives for one event, and several overlap, while a run has one writer. So
//! each conversation has an owner: a process that the first hook starts and the later ones ask.

mod client;
mod owner;
mod turn;
mod wire;

pub use client::ask_owner;
pub use wire::HookRequest;

use crate::config::Home;
use paddock_agents::{Protocol, event::HookEvent};
use paddock_core::{digest, prelude::*};
use std::path::PathBuf;

/// One of an agent's conversations, which is one run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conversation {
    pub run: String,
    pub protocol: Protocol,
    folder: String,
    /// As they were typed. If there are none, the folder's usual one holds.
    policies: Vec<String>,
}

impl Conversation {
    /// Two hooks with different policies get a run each, so that each policy is heard.
    pub fn of(protocol: Protocol, event: &HookEvent, policies: Vec<String>) -> Self {
        let folder = event.cwd.clone().unwrap_or_else(|| ".".into());
        let identity = json!([
            protocol,
            event.session_id.as_ref().unwrap_or(&folder),
            policies
        ]);
        Self {
            run: format!("{:.14}", digest(identity.to_string())),
            protocol,
            folder,
            policies,
        }
    }

    fn address_file(&self, home: &Home) -> PathBuf {
        home.run(&self.run).join("owner.json")
    }
}
