//! What nearly every file needs, so that a file's own imports show what is particular to it.

pub use crate::{Code, Problem, Result, Timestamp, lock, problem::Explain};
pub use async_trait::async_trait;
pub use schemars::JsonSchema;
pub use serde::{Deserialize, Serialize};
pub use serde_json::{Value, json};
pub use std::{sync::Arc, time::Duration};
pub use ts_rs::TS;
