//! Supervision, the built-in agent loop, and the traits that adapters implement.
//!
//! A module uses only those in its own group or an earlier one, and never in a circle.

// Values, and the traits for models, policies and sandboxes.
pub mod approval;
pub mod changes;
pub mod delta;
pub mod diff;
pub mod encoding;
pub mod json;
pub mod line_part;
pub mod message;
pub mod model;
pub mod money;
pub mod network;
pub mod plan;
pub mod policy;
pub mod prelude;
pub mod problem;
pub mod sandbox;
pub mod text;
pub mod time;
pub mod tool_kind;
pub mod tool_name;
pub mod user_file;
pub mod wait;

// The log, and its folds.
pub mod conversation;
pub mod event;
pub mod journal;
pub mod state;
pub mod summary;

// What a supervisor is given.
pub mod budget;
pub mod hooks;
pub mod inbox;
pub mod settings;
pub mod snapshots;
pub mod tool;

// Supervision.
mod active_run;
mod gate;
pub mod supervisor;

// The built-in client of the supervisor.
pub mod agent;

pub use money::Money;
pub use problem::{Code, Problem, Result};
pub use time::Timestamp;

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A flag for starting a program, which from the app would otherwise get a console on screen.
#[cfg(windows)]
pub const NO_CONSOLE_WINDOW: u32 = 0x0800_0000;

/// A short random identifier that is easy to type and safe as a file name.
pub fn new_id() -> String {
    const ALPHABET: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";
    std::iter::repeat_with(|| fastrand::choice(ALPHABET))
        .flatten()
        .take(10)
        .map(|&byte| char::from(byte))
        .collect()
}

/// SHA-256 in lower-case hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// No lock in Paddock guards anything that a panic could leave half-changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One object with the fields of all the parts that are objects. A later field replaces an earlier
/// one.
pub fn merged(parts: impl IntoIterator<Item = Value>) -> Value {
    let mut whole = Map::new();
    for part in parts {
        if let Value::Object(fields) = part {
            whole.extend(fields);
        }
    }
    whole.into()
}
