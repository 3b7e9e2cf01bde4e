//! The result of checking one thing that Paddock needs.

use paddock_core::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
pub enum CheckName {
    Docker,
    Sandbox,
    Model,
    Policy,
    Configuration,
    Keyring,
    Network,
    Slack,
    Notifications,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Good,
    /// Paddock works without it.
    Limited,
    /// No run can start.
    Broken,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Check {
    pub name: CheckName,
    pub health: Health,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Check {
    /// `otherwise` is the health that a problem means.
    pub fn of(name: CheckName, found: Result<String>, otherwise: Health) -> Self {
        let (health, detail, remedy) = match found {
            Ok(detail) => (Health::Good, detail, None),
            Err(problem) => (otherwise, problem.message, problem.remedy),
        };
        Self {
            name,
            health,
            detail,
            remedy,
        }
    }
}
