//! The commands and their options. The doc comments are the help text.

use clap::{
    Args, Parser, Subcommand, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use paddock_agents::Protocol;
use paddock_core::{Money, sandbox::Place};
use paddock_engine::workspace::kinds;
use serde_json::Value;
use std::path::PathBuf;

/// Run AI agents in a sandbox, under policy and your approval.
#[derive(Parser)]
#[command(name = "paddock", version)]
#[command(
    after_help = "Exit status: 0 done, 1 failed, 2 wrong usage or configuration, \
                  3 paused, 130 stopped.\n\
    RUN is any unique start of a run's id, or `last` for this folder's newest run."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Give an agent a task, on a copy of a folder
    Run(RunArguments),
    /// See a scripted task go through the gate, with no key and no Docker
    Tour,
    /// Go on with a run, with a further message if one is given
    Resume {
        run: String,
        #[command(flatten)]
        options: RunOptions,
        /// Go on with another model from the configuration
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
        #[arg(allow_hyphen_values = true, value_parser = prompt)]
        prompt: Option<String>,
    },
    /// Stop a run
    Stop { run: String },
    /// Give a run that is going a message, which it reads before its next step
    Send {
        run: String,
        #[arg(allow_hyphen_values = true, value_parser = prompt)]
        text: String,
        /// An image or a text file to go with it. May be repeated
        #[arg(long, value_name = "FILE")]
        attach: Vec<PathBuf>,
    },
    /// Add ignored paths to a run's copy, and remember them for the folder
    Include {
        run: String,
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<String>,
    },
    /// Put a run's copy back to before a step
    Rewind {
        run: String,
        /// Its number in `paddock show`
        #[arg(required_unless_present = "last")]
        step: Option<usize>,
        /// The last step that changed a file
        #[arg(long, conflicts_with = "step")]
        last: bool,
    },
    /// Have the agent merge the files that you have both changed
    Resolve {
        run: String,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Open a shell in a run's container, or run one command there
    Shell {
        run: String,
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Reach a port of a run's sandbox from this computer, until this is ended
    Forward {
        run: String,
        #[arg(value_parser = clap::value_parser!(u16).range(1..))]
        port: u16,
    },
    /// Show what a run has changed in its copy
    Diff {
        run: String,
        /// Show what has been applied instead
        #[arg(long)]
        applied: bool,
        /// Only count the lines of each file
        #[arg(long)]
        stat: bool,
    },
    /// Write a run's changes to your folder, or commit them to a branch
    Apply {
        run: String,
        /// Only these files. One that would take back work of yours is applied only if it
        /// is named
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// Commit them to this new branch, or to the run's own, and leave your files as they are
        #[arg(long, value_name = "NAME", conflicts_with = "here")]
        branch: Option<String>,
        /// The commit's message [default: the task, and the agent's last words]
        #[arg(
            long,
            value_name = "TEXT",
            requires = "branch",
            allow_hyphen_values = true
        )]
        message: Option<String>,
        /// Use the folder as it is now, although it is on another branch or has been replaced
        #[arg(long)]
        here: bool,
    },
    /// Take a run's last apply back out of your folder
    Undo {
        run: String,
        /// Use the folder as it is now, although it is on another branch or has been replaced
        #[arg(long)]
        here: bool,
    },
    /// Delete a run's working copy, and with it the means to undo its applies
    Discard { run: String },
    /// List the calls that wait for an answer
    Approvals {
        #[arg(long)]
        json: bool,
    },
    /// Let waiting calls run, or keep a step's changes
    Approve {
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        /// Also save the narrowest rule that answers it, for the run's folder
        #[arg(long)]
        always: bool,
        /// For a connection: also the other hosts that the command goes on to reach
        #[arg(long)]
        whole_command: bool,
    },
    /// List the questions that agents have asked
    Questions {
        #[arg(long)]
        json: bool,
    },
    /// Answer an agent's question
    Answer {
        id: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Refuse a waiting call, take a step's changes back, or skip a question
    Deny {
        id: String,
        /// Told to the model
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
    },
    /// List runs, newest first
    Runs {
        /// Only those with all these words in their prompts, calls, results or folder
        #[arg(
            long,
            value_name = "TEXT",
            default_value = "",
            hide_default_value = true,
            allow_hyphen_values = true
        )]
        search: String,
        #[arg(long)]
        json: bool,
    },
    /// Show what happened in a run
    Show {
        run: String,
        /// Print only what matters when you come back
        #[arg(long)]
        digest: bool,
        /// Print one step whole
        #[arg(long, value_name = "NUMBER", conflicts_with = "digest")]
        step: Option<usize>,
        /// Print one event a line, or the digest or the step as an object
        #[arg(long)]
        json: bool,
    },
    /// Write a run's log as JSON Lines, or as a report if FILE ends in .html
    Export {
        run: String,
        #[arg(long, value_name = "FILE")]
        out: String,
    },
    /// Check that an exported log is whole and unchanged
    Verify { file: std::path::PathBuf },
    /// Delete a run with its log and its working copy
    Delete { run: String },
    /// Show what runs have cost
    Spending {
        /// Counts today
        #[arg(long, default_value = "30", value_parser = clap::value_parser!(u32).range(1..=3_660))]
        days: u32,
        /// Write it as CSV, with a row for each day and run
        #[arg(long, value_name = "FILE")]
        out: Option<String>,
    },
    /// Check a policy, or try it on past calls
    #[command(subcommand)]
    Policy(PolicyCommand),
    /// Add Paddock's hooks to the settings of Claude Code or Codex
    Connect(ConnectArguments),
    /// Take Paddock's hooks out again
    Disconnect(ConnectArguments),
    /// Judge the event that a connected agent gives on standard input
    Hook(HookArguments),
    /// Started by `hook`
    #[command(hide = true)]
    OwnConversation { conversation: String },
    /// Store the value of one of the configuration's secrets, read from standard input
    Secret { name: String },
    /// Sign in to a remote MCP server, in the browser
    Login { server: String },
    /// Forget the sign-in to a remote MCP server
    Logout { server: String },
    /// Start each plugin and MCP server once, and say how far it gets
    Plugins,
    /// Check Docker, the model, the policy, the configuration, the keyring and the network
    Doctor,
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print a JSON schema of config.toml, for your editor
    Schema,
    /// Write the manual pages into a folder
    #[command(hide = true)]
    ManualPages { folder: PathBuf },
}

impl Command {
    /// The run that it is about, as it was typed.
    pub fn run_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Resume { run, .. }
            | Self::Stop { run }
            | Self::Send { run, .. }
            | Self::Include { run, .. }
            | Self::Rewind { run, .. }
            | Self::Resolve { run, .. }
            | Self::Shell { run, .. }
            | Self::Forward { run, .. }
            | Self::Diff { run, .. }
            | Self::Apply { run, .. }
            | Self::Undo { run, .. }
            | Self::Discard { run }
            | Self::Show { run, .. }
            | Self::Export { run, .. }
            | Self::Delete { run } => Some(run),
            _ => None,
        }
    }
}

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Report syntax errors (status 2) and rules that do not fit the tools' arguments (status 1)
    Check { file: String },
    /// List the past calls to which this policy would give another verdict
    Replay {
        file: String,
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct RunArguments {
    /// The folder to work on
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub workspace: String,
    /// Replaces the default policy: strict, balanced, contained, autonomous or a Cedar file.
    /// May be repeated
    #[arg(long, value_name = "PRESET|FILE")]
    pub policy: Vec<String>,
    /// claude, codex or an agent from the configuration, in place of the built-in one
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// A model from the configuration, in place of the default
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    #[arg(long, value_name = "PLACE", value_parser = kinds::parse)]
    #[arg(help = format!("Where the agent works: {}", kinds::usage()))]
    pub sandbox: Option<Place>,
    /// Work on this folder of the container or host, with no copy, no review and no undo
    #[arg(long, value_name = "DIR", requires = "sandbox")]
    pub in_place: Option<String>,
    /// Share one home among this folder's runs [default: as in its last run]
    #[arg(long, value_name = "BOOL", num_args = 0..=1)]
    #[arg(require_equals = true, default_missing_value = "true")]
    pub keep_home: Option<bool>,
    /// Also copy what git ignores
    #[arg(long)]
    pub with_ignored: bool,
    /// Copy the git history even if it reveals a file that policy forbids
    #[arg(long)]
    pub with_history: bool,
    /// An image or a text file to go with the task. May be repeated
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
    /// Adds to context.session in policies. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = context_entry)]
    pub context: Vec<(String, Value)>,
    #[command(flatten)]
    pub options: RunOptions,
    #[arg(allow_hyphen_values = true, value_parser = prompt)]
    pub prompt: String,
}

#[derive(Args, Default)]
pub struct RunOptions {
    /// The run's total, in US dollars
    #[arg(long, value_name = "USD")]
    pub budget: Option<Money>,
    /// The image of the container or pod, which is remembered for the folder
    #[arg(long)]
    pub image: Option<String>,
    /// What to do when policy asks [default: prompt on a terminal, else pause the run]
    #[arg(long, value_enum)]
    pub on_ask: Option<OnAsk>,
    /// Apply the changes if the run finishes
    #[arg(long)]
    pub apply: bool,
    /// Print one event a line
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct ConnectArguments {
    #[arg(value_parser = agent(&["claude", "codex"]))]
    pub agent: Protocol,
    /// Change this project's settings, and not your own
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args, Clone)]
pub struct HookArguments {
    #[arg(value_parser = agent(&["claude", "codex", "strands"]))]
    pub agent: Protocol,
    /// Replaces the folder's policy. May be repeated
    #[arg(long, value_name = "PRESET|FILE")]
    pub policy: Vec<String>,
    /// What to do when policy asks
    #[arg(long, default_value = "wait", value_parser = ["wait", "deny"])]
    pub on_ask: String,
    /// Deny after this long. Keep it below the time that the agent gives its hook
    #[arg(long, value_name = "SECONDS", default_value = "570")]
    pub wait: u32,
}

fn agent(names: &'static [&'static str]) -> impl TypedValueParser<Value = Protocol> {
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Protocol>())
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OnAsk {
    /// Read y or n from standard input
    Prompt,
    /// Wait for the window or another process to answer
    Wait,
    Deny,
}

/// A task may begin with a dash, as a list does. One word that does is a misspelt option,
/// unless `--` comes first.
fn prompt(typed: &str) -> Result<String, &'static str> {
    let is_one_word = !typed.contains(char::is_whitespace);
    if typed.starts_with('-') && is_one_word && std::env::args_os().all(|word| word != "--") {
        return Err("there is no such option. If it is the text, put -- before it");
    }
    Ok(typed.into())
}

/// `true`, `false` and whole numbers keep their type. Quote one (`n='"3"'`) to make it text.
fn context_entry(typed: &str) -> Result<(String, Value), String> {
    let (key, value) = typed
        .split_once('=')
        .filter(|(key, _)| !key.trim().is_empty())
        .ok_or("write it as KEY=VALUE")?;
    if matches!(key.trim(), "hour_utc" | "call_count" | "tool_definition") {
        return Err(format!("Paddock sets {key} itself"));
    }
    let literal = serde_json::from_str::<Value>(value)
        .ok()
        .filter(|json| json.is_boolean() || json.is_i64() || json.is_string());
    Ok((key.trim().into(), literal.unwrap_or_else(|| value.into())))
}
