//! The agent runtime without its I/O: events, the loop, the gate, and the traits that adapters implement.

pub mod agent;
pub mod approval;
pub mod diff;
pub mod event;
pub mod gate;
pub mod hooks;
pub mod journal;
pub mod json;
pub mod message;
pub mod model;
pub mod money;
pub mod network;
pub mod policy;
pub mod problem;
pub mod sandbox;
pub mod settings;
pub mod state;
pub mod summary;
pub mod text;
pub mod time;
pub mod tool;
pub mod tool_name;
pub mod user_file;

pub use money::Money;
pub use problem::{Code, Problem, Result};
pub use time::Timestamp;

use serde_json::Value;
use sha2::{Digest, Sha256};
use std::sync::{Mutex, MutexGuard, PoisonError};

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

/// One object with the fields of all the parts that are objects. A later field replaces an earlier one.
pub fn merged(parts: impl IntoIterator<Item = Value>) -> Value {
    parts
        .into_iter()
        .filter_map(|part| {
            if let Value::Object(part) = part {
                Some(part)
            } else {
                None
            }
        })
        .flatten()
        .collect()
}
