//! Cedar policy: reading rules, and turning their matches into allow, ask or deny.

mod judge;
mod request;
mod rules;

pub use judge::{AllowedTools, Judge};
pub use rules::{Diagnostic, RuleSet, Severity, Source};

pub const DEFAULT_PRESET: &str = "balanced";

pub const PRESETS: [(&str, &str); 3] = [
    ("strict", include_str!("../../../../policies/strict.cedar")),
    ("balanced", include_str!("../../../../policies/balanced.cedar")),
    ("autonomous", include_str!("../../../../policies/autonomous.cedar")),
];

pub fn preset(name: &str) -> Option<Source> {
    let (name, text) = PRESETS.into_iter().find(|(preset, _)| *preset == name)?;
    Some(Source { name: name.into(), text: text.into() })
}
