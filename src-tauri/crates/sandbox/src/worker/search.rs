//! Listing and searching, with the sandbox's own find and grep.

use super::{ABSENT, FILE_TIME, WorkerSandbox, refusal};
use paddock_core::sandbox::{Command, Exit, Match, Sandbox, SandboxError, SearchScope};

pub const LIST: &str = r#"
for name in $3; do skipped+=(-o -name "$name"); done
find "./$1" -mindepth 1 -maxdepth 3 \
  \( -type d -printf '%d %P/\n' \( -false "${skipped[@]}" \) -prune \) \
  -o ! -type d -printf '%d %P\n' | LC_ALL=C sort | head -n "$2""#;

/// Perl syntax is what models write; where grep lacks it, the extended syntax comes close.
pub const SEARCH: &str = r#"
syntax=-P; grep -qP . <<<x 2>/dev/null || syntax=-E
grep "$syntax" -e "$4" </dev/null; (($? < 2)) || exit 1
for name in $3; do [[ ${1##*/} == "$name" ]] || skipped+=("--exclude-dir=$name"); done
grep -rnHIsZ -D skip "$syntax" "${skipped[@]}" -e "$4" -- "./$1" | head -n "$2" | cut -b 1-1000"#;

pub fn read_entry(line: &str) -> Option<String> {
    let (_depth, path) = line.split_once(' ')?;
    Some(path.into())
}

pub fn read_match(line: &str) -> Option<Match> {
    let (path, rest) = line.split_once('\0')?;
    let (number, text) = rest.split_once(':')?;
    Some(Match {
        path: path.trim_start_matches("./").into(),
        line: number.parse().ok()?,
        text: text.into(),
    })
}

pub async fn run(
    sandbox: &WorkerSandbox,
    script: &str,
    scope: SearchScope<'_>,
    pattern: &str,
) -> Result<Option<String>, SandboxError> {
    let script =
        format!("PATH=/usr/local/bin:/usr/bin:/bin; [[ -e ./$1 ]] || exit {ABSENT}{script}");
    let most = scope.most.to_string();
    let skipped = scope.skipped.join(" ");
    let arguments = [scope.path, &most, &skipped, pattern];
    let mut command = Command::quiet(&script, &arguments, FILE_TIME, scope.stop);
    command.output_cap = 1 << 20;
    let finished = sandbox.run(command).await?;
    match finished.exit {
        Exit::Code(0) => Ok(Some(finished.output)),
        Exit::Code(ABSENT) => Ok(None),
        Exit::Code(_) => Err(refusal(&finished.output)),
        Exit::TimedOut | Exit::OutOfMemory | Exit::Stopped => Err(too_slow()),
    }
}

pub(crate) fn too_slow() -> SandboxError {
    SandboxError::Refused("This took too much time or memory. Narrow the path.".into())
}
