//! Cedar policy: reading rules, and turning their matches into allow, ask or deny.

mod bounds;
mod check;
mod grants;
mod judge;
mod offers;
mod paths;
mod query;
pub mod replay;
mod rules;
pub mod shell;
mod values;

pub use bounds::with_full_stack;
pub use check::check;
pub use grants::{Grant, apply_grants};
pub use judge::{AllowedTools, Judge};
pub use offers::{HostGroups, Offer, offers};
pub use query::principal;
pub use rules::{Diagnostic, RuleSet, Severity, Source};

pub const DEFAULT_PRESET: &str = "contained";
/// Folders that had runs while this was the default keep it.
pub const EARLIER_DEFAULT_PRESET: &str = "balanced";

pub const PRESETS: [(&str, &str); 4] = [
    ("strict", include_str!("../../../../policies/strict.cedar")),
    (
        "balanced",
        include_str!("../../../../policies/balanced.cedar"),
    ),
    (
        "contained",
        include_str!("../../../../policies/contained.cedar"),
    ),
    (
        "autonomous",
        include_str!("../../../../policies/autonomous.cedar"),
    ),
];

pub fn preset(name: &str) -> Option<Source> {
    let (name, text) = PRESETS.into_iter().find(|(preset, _)| *preset == name)?;
    Some(Source {
        name: name.into(),
        text: text.into(),
    })
}
