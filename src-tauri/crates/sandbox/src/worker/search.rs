//! Listing and searching, with the sandbox's own find and grep.

use super::{ABSENT, FILE_TIME, WorkerSandbox, refusal};
use paddock_core::sandbox::{
    Command, Exit, MAX_FILE_BYTES, Match, SandboxError, Search, SearchScope,
};

type Result<T> = std::result::Result<T, SandboxError>;

const SEARCH: &str = include_str!("search.sh");
const LIST: &str = r#"
find "$1" -mindepth 1 -maxdepth 3 \
  \( -type d -printf '%d %P/\0' \( -false "${skipped[@]}" \) -prune \) \
  -o ! -type d -printf '%d %P\0' | LC_ALL=C sort -z | head -zn "$2""#;
const FILES: &str = r#"
[[ -d $1 ]] && depth=1
find "$1" -mindepth "${depth:-0}" -type d \( -false "${skipped[@]}" \) -prune \
  -o -type f -print0 | head -zn "$2""#;

impl WorkerSandbox {
    pub(super) async fn list_below(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>> {
        let without_depth = |entry: &String| Some(entry.split_once(' ')?.1.to_owned());
        let entries = self.find(LIST, scope).await?;
        Ok(entries.map(|entries| entries.iter().filter_map(without_depth).collect()))
    }

    pub(super) async fn files_below(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>> {
        let plain = |file: &String| file.trim_start_matches("./").to_owned();
        let files = self.find(FILES, scope).await?;
        Ok(files.map(|files| files.iter().map(plain).collect()))
    }

    pub(super) async fn grep(&self, search: Search<'_>) -> Result<Vec<Match>> {
        let [context, most] = [search.context, search.most_lines].map(|lines| lines.to_string());
        let mut arguments = vec![search.pattern, &context, &most];
        arguments.extend(search.ignore_case.then_some("-i"));
        let files: String = search
            .files
            .iter()
            .map(|file| as_operand(file) + "\0")
            .collect();
        let command = Command::quiet(SEARCH, &arguments, FILE_TIME, search.stop);
        let output = self.output_of(&command, files.as_bytes()).await?;
        Ok(output
            .unwrap_or_default()
            .lines()
            .filter_map(read_match)
            .collect())
    }

    async fn find(&self, script: &str, scope: SearchScope<'_>) -> Result<Option<Vec<String>>> {
        let script = format!(
            r#"PATH=/usr/local/bin:/usr/bin:/bin; exec 2>/dev/null; [[ -e $1 ]] || exit {ABSENT}
            for name in $3; do skipped+=(-o -name "$name"); done{script}"#
        );
        let arguments = [
            as_operand(scope.path),
            scope.most.to_string(),
            scope.skipped.join(" "),
        ];
        let arguments = arguments.each_ref().map(String::as_str);
        let command = Command::quiet(&script, &arguments, FILE_TIME, scope.stop);
        let output = self.output_of(&command, &[]).await?;
        Ok(output.map(|output| output.split_terminator('\0').map(Into::into).collect()))
    }

    async fn output_of(&self, command: &Command<'_>, input: &[u8]) -> Result<Option<String>> {
        let (exit, output) = self.collect(command, input).await?;
        let text = String::from_utf8_lossy(&output);
        match exit {
            Exit::Code(0) if output.len() <= MAX_FILE_BYTES => Ok(Some(text.into())),
            Exit::Code(ABSENT) => Ok(None),
            Exit::Code(1..) => Err(refusal(&text)),
            _ => Err(too_slow()),
        }
    }
}

/// So that no name is taken for an option.
fn as_operand(path: &str) -> String {
    if path.starts_with('/') {
        path.into()
    } else {
        format!("./{path}")
    }
}

fn read_match(line: &str) -> Option<Match> {
    let (path, rest) = line.split_once('\0')?;
    let (number, text) = rest.split_at(rest.find([':', '-'])?);
    Some(Match {
        path: path.trim_start_matches("./").into(),
        line: number.parse().ok()?,
        text: text.get(1..)?.into(),
        is_context: text.starts_with('-'),
    })
}

pub(crate) fn too_slow() -> SandboxError {
    SandboxError::Refused("This took too much time or memory. Narrow the path.".into())
}
