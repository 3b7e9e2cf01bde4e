//! Listing and searching, with the sandbox's own find and grep.

use super::{ABSENT, FILE_TIME, WorkerSandbox};
use paddock_core::sandbox::{Command, Exit, Match, Sandbox, SandboxError, SearchScope};
use paddock_core::text::first_line;

const LIST: &str = r#"
for name in $3; do skipped+=(-o -name "$name"); done
find "./$1" -mindepth 1 -maxdepth 3 \( -type d -printf '%d %P/\n' \( -false "${skipped[@]}" \) -prune \) -o ! -type d -printf '%d %P\n' |
  LC_ALL=C sort | head -n "$2""#;

/// Perl syntax is what models write; where grep lacks it, the extended syntax comes close.
const SEARCH: &str = r#"
syntax=-P; grep -qP . <<<x 2>/dev/null || syntax=-E
grep "$syntax" -e "$4" </dev/null; (($? < 2)) || exit 1
for name in $3; do [[ ${1##*/} == "$name" ]] || skipped+=("--exclude-dir=$name"); done
grep -rnHIsZ -D skip "$syntax" "${skipped[@]}" -e "$4" -- "./$1" | head -n "$2" | cut -b 1-1000"#;

pub(super) async fn list(
    sandbox: &WorkerSandbox,
    scope: SearchScope<'_>,
) -> Result<Option<Vec<String>>, SandboxError> {
    let entry = |line: &str| Some(line.split_once(' ')?.1.to_owned());
    Ok(run(sandbox, LIST, scope, "")
        .await?
        .map(|output| output.lines().filter_map(entry).collect()))
}

pub(super) async fn search(
    sandbox: &WorkerSandbox,
    scope: SearchScope<'_>,
    pattern: &str,
) -> Result<Option<Vec<Match>>, SandboxError> {
    let found = |line: &str| {
        let (path, (number, text)) = line
            .split_once('\0')
            .and_then(|(path, rest)| Some((path, rest.split_once(':')?)))?;
        Some(Match {
            path: path.trim_start_matches("./").into(),
            line: number.parse().ok()?,
            text: text.into(),
        })
    };
    Ok(run(sandbox, SEARCH, scope, pattern)
        .await?
        .map(|output| output.lines().filter_map(found).collect()))
}

async fn run(
    sandbox: &WorkerSandbox,
    script: &str,
    scope: SearchScope<'_>,
    pattern: &str,
) -> Result<Option<String>, SandboxError> {
    let command = Command {
        script: &format!(
            "PATH=/usr/local/bin:/usr/bin:/bin; [[ -e ./$1 ]] || exit {ABSENT}{script}"
        ),
        arguments: &[
            scope.path,
            &scope.most.to_string(),
            &scope.skipped.join(" "),
            pattern,
        ],
        timeout: FILE_TIME,
        waits: &Default::default(),
        output_cap: 1 << 20,
        stop: scope.stop,
        on_output: &|_| {},
    };
    let finished = sandbox.run(command).await?;
    match finished.exit {
        Exit::Code(0) => Ok(Some(finished.output)),
        Exit::Code(ABSENT) => Ok(None),
        Exit::Code(_) => Err(SandboxError::Refused(first_line(&finished.output, 500))),
        Exit::TimedOut | Exit::OutOfMemory | Exit::Stopped => Err(too_slow()),
    }
}

pub(crate) fn too_slow() -> SandboxError {
    SandboxError::Refused("This took too much time or memory. Narrow the path.".into())
}
