//! What a hook and its owner say to each other, a line of JSON at a time, on a loopback port.
//!
//! Any user of the computer can reach such a port, or take it after the owner's death. So both
//! sides first show that they have read the address file, which only this user can.

use paddock_agents::event::{HookEvent, MAX_EVENT_BYTES};
use paddock_core::prelude::*;

/// Escapes can make an event longer than it was.
pub(super) const MAX_LINE_BYTES: u64 = 2 * MAX_EVENT_BYTES as u64;

#[derive(Serialize, Deserialize)]
pub(super) struct Address {
    pub process: u32,
    pub port: u16,
    pub hooks_word: String,
    pub owners_word: String,
}

impl Address {
    pub fn new(port: u16) -> Result<Self> {
        let word = || {
            let mut bytes = [0; 16];
            getrandom::fill(&mut bytes).map_err(|error| {
                Problem::new(Code::Storage, format!("Cannot make a secret: {error}"))
            })?;
            Ok::<_, Problem>(hex::encode(bytes) + "\n")
        };
        Ok(Self {
            process: std::process::id(),
            port,
            hooks_word: word()?,
            owners_word: word()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct HookRequest {
    pub event: HookEvent,
    /// False if a call that needs a person is to be denied.
    pub waits_for_people: bool,
}
