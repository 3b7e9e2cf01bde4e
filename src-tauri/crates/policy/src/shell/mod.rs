//! Splitting a shell line into the simple commands that policy judges.
//!
//! Whatever is not understood is marked opaque. This saves prompts; the boundary is the sandbox.

mod parse;
mod programs;
mod read_only;
mod variables;
mod verbs;
mod walk;
mod words;

pub(crate) use verbs::{Reach, reach};

use paddock_core::{policy::Span, sandbox::WORKSPACE};
use serde::Serialize;

/// What policy sees as `context.command`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Part {
    /// Without the folder if that is a system one. Empty for a lone redirect or assignment.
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
    /// Whether `text` says it all: no variable in it or set for it, and nothing on standard input.
    #[serde(skip)]
    pub settled: bool,
    #[serde(skip)]
    pub span: Span,
}

impl Part {
    pub(crate) fn changes_directory(&self) -> bool {
        let has_option = |starts: [&str; 2]| {
            self.args
                .iter()
                .any(|word| starts.iter().any(|start| word.starts_with(start)))
        };
        match self.program.as_str() {
            "cd" | "pushd" | "popd" => {
                !matches!(self.args.as_slice(), [to] if to == "." || to == WORKSPACE)
            }
            "env" => has_option(["-C", "--chdir"]),
            "sudo" => has_option(["-D", "--chdir"]),
            "find" => has_option(["-execdir", "-okdir"]),
            _ => false,
        }
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_of_a_line_is_a_part() {
        for (line, programs) in [
            ("ls -l | wc -l && git status", vec!["ls", "wc", "git"]),
            ("echo $(rm x)", vec!["rm", "echo"]),
            ("if true; then rm x; fi", vec!["true", "rm"]),
        ] {
            let found: Vec<_> = parts(line).into_iter().map(|part| part.program).collect();
            assert_eq!(found, programs, "{line}");
        }
    }

    #[test]
    fn a_line_is_read_only_only_if_it_is_understood_and_writes_nothing() {
        let read_only = |line| parts(line).iter().all(|part| part.read_only);
        assert!(read_only("git log --oneline | head -5 2>/dev/null"));
        for line in ["ls > out", "$TOOL x", "cat 'unclosed", "find . -delete"] {
            assert!(!read_only(line), "{line}");
        }
    }

    #[test]
    fn a_change_of_directory_is_seen() {
        let moves = |line| parts(line).iter().any(Part::changes_directory);
        for line in [
            "cd build && rm a",
            "(cd ..; rm a)",
            "cd; rm a",
            "env -C src rm a",
            "sh -c 'cd a; rm b'",
        ] {
            assert!(moves(line), "{line}");
        }
        for line in ["rm a", "cd /workspace && rm a", "cd . && rm a"] {
            assert!(!moves(line), "{line}");
        }
    }
}
