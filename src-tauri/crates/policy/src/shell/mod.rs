//! Splitting a shell line into the simple commands that policy judges.
//!
//! Whatever is not understood is marked opaque. This saves prompts; the boundary is the sandbox.

mod programs;
mod read_only;
mod variables;
mod verbs;
mod walk;
mod words;

pub(crate) use verbs::{Reach, reach};

use paddock_core::policy::Span;
use serde::Serialize;

/// What policy sees as `context.command`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Part {
    /// Without the folder if that is a system one. Empty for a redirect or an assignment on its own.
    pub program: String,
    /// The subcommand, for programs that have them.
    pub verb: String,
    pub args: Vec<String>,
    /// The program and its arguments in order, quoted in one way.
    pub text: String,
    pub read_only: bool,
    /// Whether output is redirected into a file other than `/dev/null`.
    pub writes: bool,
    /// Whether it may run something that cannot be known beforehand.
    pub opaque: bool,
    /// Whether `text` says all there is to say: no variable in it or set for it, and nothing on its standard input.
    #[serde(skip)]
    pub settled: bool,
    #[serde(skip)]
    pub span: Span,
}

impl Part {
    fn opaque(span: Span) -> Self {
        Self {
            opaque: true,
            span,
            ..Self::default()
        }
    }
}

/// Never empty.
pub fn parts(line: &str) -> Vec<Part> {
    let whole = Span {
        from: 0,
        to: line.chars().count(),
    };
    match std::panic::catch_unwind(|| walk::parts_of(line, whole)) {
        Ok(parts) if parts.is_empty() => vec![Part {
            read_only: true,
            span: whole,
            ..Part::default()
        }],
        Ok(parts) => parts,
        Err(_) => vec![Part::opaque(whole)],
    }
}
