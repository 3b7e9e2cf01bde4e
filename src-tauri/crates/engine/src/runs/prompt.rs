//! What the model is told about where it works. It is made once for a run, with what never differs
//! first, so that a server's prompt cache holds.

use paddock_core::{
    prelude::*,
    sandbox::{Command, WORKSPACE},
    text::{listed, one_line},
};
use paddock_sandbox::{
    copy::{Description, GitHistory},
    provider::Started,
};
use tokio_util::sync::CancellationToken;

const HOW_TO_WORK: &str = include_str!("prompt.md");
const ON_A_COPY: &str = "holds a copy of the user's folder. They review your changes to its files \
    afterwards; git commits are not delivered.";
const IN_PLACE: &str =
    "holds the user's real files. Your changes take effect at once and cannot be undone.";

const LOOK_TIME: Duration = Duration::from_secs(10);
/// Prints the system, its programs, and then git's branch and status, a line for each.
/// A copied file has kept only its size and its time, and git would otherwise read each one.
const LOOK_AROUND: &str = r#"exec 2>/dev/null
echo "$(. /etc/os-release && echo "$PRETTY_NAME" || uname -s) on $(uname -m)"
for name in git python3 pip uv node npm cargo go java ruby make gcc curl rg jq; do
  type -P "$name" >/dev/null && printf '%s ' "$name"
done
echo
git -c core.checkStat=minimal -c core.trustCtime=false --no-optional-locks status --short --branch |
  head -n 200"#;
const MOST_UNCOMMITTED: usize = 10;

pub(super) struct Surroundings<'a> {
    pub sandbox: &'a Started,
    /// `None` for a run that works in place.
    pub copy: Option<&'a Description>,
}

impl Surroundings<'_> {
    pub fn short_prompt(&self) -> String {
        format!(
            "You are a coding agent in a sandbox. {} \
             Each command starts a new shell there: files persist, variables and cd do not. \
             Some calls need the user's approval. \
             If one is denied, heed the reason and do not work around it. \
             A [masked …] label hides a value; leave it as it is. \
             Say that tests pass only if you saw them pass. \
             When the task is done, say briefly what you did.\n{}",
            self.workspace(),
            self.limits().join("\n")
        )
    }

    /// For a hosted agent, which has a system prompt of its own.
    pub fn briefing(&self) -> String {
        format!(
            "<sandbox>\n{}\n{}\nIf a call is denied, heed the reason and do not work \
             around it.\n</sandbox>",
            self.workspace(),
            self.limits().join("\n")
        )
    }

    pub async fn full_prompt(&self, stop: &CancellationToken) -> String {
        let mut facts = vec![self.workspace()];
        facts.extend(self.limits());
        if self.sandbox.runs_programs {
            let command = Command::quiet(LOOK_AROUND, &[], LOOK_TIME, stop);
            if let Ok(finished) = self.sandbox.sandbox.run(command).await {
                facts.extend(describe_system(&finished.output));
            }
        }
        facts.push(format!("The task was given on {}.", Timestamp::now().day()));
        format!("{HOW_TO_WORK}\n# This run\n- {}", facts.join("\n- "))
    }

    fn workspace(&self) -> String {
        let files = if self.copy.is_some() {
            ON_A_COPY
        } else {
            IN_PLACE
        };
        if self.sandbox.is_remote {
            return format!("The workspace (use relative paths, and stay inside it) {files}");
        }
        format!("{WORKSPACE} {files}")
    }

    fn limits(&self) -> Vec<String> {
        let mut limits = vec![self.sandbox.system.to_owned()];
        let Some(copy) = self.copy else { return limits };
        if self.sandbox.is_remote {
            limits.push("What you change under .git is lost whenever you stop working.".into());
        }
        if copy.history == GitHistory::Withheld {
            limits.push("The repository's history is not available here.".into());
        }
        if !copy.left_out.is_empty() {
            let paths: Vec<_> = copy.left_out.iter().map(|left| left.path.clone()).collect();
            limits.push(format!("Left out of the copy: {}.", listed(&paths)));
        }
        limits
    }
}

fn describe_system(output: &str) -> Vec<String> {
    let mut lines = output.lines().map(one_line);
    let (Some(system), Some(programs)) = (lines.next(), lines.next()) else {
        return Vec::new();
    };
    let mut facts = vec![format!(
        "The system is {system}. It has Bash, and of the usual programs: {programs}."
    )];
    let Some(branch) = lines.next() else {
        facts.push("This is no git repository, or git is missing.".into());
        return facts;
    };
    facts.push(format!("Git is at {:?}.", branch.trim_start_matches("## ")));
    let uncommitted: Vec<_> = lines.collect();
    facts.push(match uncommitted.split_at_checked(MOST_UNCOMMITTED) {
        _ if uncommitted.is_empty() => "Nothing is uncommitted.".into(),
        Some((first, [_, ..])) => {
            format!("The user's uncommitted work: {}, and more.", listed(first))
        }
        _ => format!("The user's uncommitted work: {}.", listed(&uncommitted)),
    });
    facts
}
