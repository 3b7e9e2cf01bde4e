//! Judging a call outside a run: on the policy screen, and before an edit or a grant is taken.

use super::{Policies, run_policy::first_call_session};
use crate::config::Config;
use paddock_core::{
    approval::{Approval, ChangeKind},
    changes::{CHANGE_FILE, ChangedFile, UnjudgedStep},
    merged,
    network::NETWORK_CONNECT,
    policy::{Judgement, Policy, PolicyRequest, Rule, Verdict},
    prelude::*,
    tool::relative,
    tool_kind::ToolKind,
    tool_name::STRANDS_SHELL,
};
use paddock_policy::{AllowedTools, Judge, Source};
use paddock_sandbox::{network::canonical_host, virtual_shell::VirtualShell};
use serde_json::Map;

#[derive(Debug, Clone, Deserialize, TS)]
pub struct TrialCall {
    pub tool: String,
    pub input: Value,
    /// Joins `context.session`. Here it may also set `hour_utc` and `call_count`.
    #[ts(type = "Record<string, JsonValue>")]
    pub context: Map<String, Value>,
}

#[derive(Debug, Serialize, TS)]
pub struct Trial {
    pub judgement: Judgement,
    pub rules: Vec<Rule>,
    /// `context.command` for each part of a shell line.
    pub commands: Vec<Value>,
}

impl Policies {
    /// Judges one call as a run in the default sandbox would, but without grants and without
    /// following links.
    pub async fn try_call(&self, source: Source, call: TrialCall) -> Result<Trial> {
        let config = self.log.config()?;
        let rules = self.load_rules(&config, &[source])?;
        let mut tool = call.tool;
        if tool == STRANDS_SHELL {
            tool = ToolKind::Shell.usual_tool().into();
        }
        let specs = self.extensions.tool_specs(&config);
        let spec = specs.iter().find(|spec| spec.name == tool);
        let tool_kind = spec.map(|spec| spec.kind).unwrap_or_default();
        let input = match tool_kind {
            ToolKind::Change => step_of_one_file(call.input)?,
            _ => normalised(&tool, call.input).await?,
        };
        let mut session = first_call_session(&Map::new());
        session.extend(call.context);

        let mut commands = Vec::new();
        if let (ToolKind::Shell, Some(Value::String(line))) = (tool_kind, input.get("command")) {
            for part in paddock_policy::shell::parts(line) {
                commands.push(json!(part));
            }
        }
        let sandbox = paddock_sandbox::kinds::facts(&config.sandbox.place());
        let request = PolicyRequest {
            principal: config.policy.principal(&session),
            tool,
            tool_kind,
            input,
            session,
            sandbox,
            fixture: false,
        };
        let judge = Judge {
            rules: &rules,
            allowed_tools: &AllowedTools(config.approval.allowed_tools),
        };
        let judgement = judge.judge(&request);
        Ok(Trial {
            rules: rules.rulebook.named(&judgement.rules),
            judgement,
            commands,
        })
    }

    /// Refuses an edit or a grant for a call that would only be denied, so that the question stays
    /// and says why. The gate still has the last word.
    pub(crate) async fn check_answerable(
        &self,
        approval: &Approval,
        edit: Option<&Value>,
        config: &Config,
    ) -> Result<()> {
        let past = self
            .log
            .store
            .past_call(&approval.run, &approval.call)
            .await?;
        let (mut request, _) = past.last()?;
        request.input = match edit {
            Some(edit) => normalised(&approval.tool, edit.clone()).await?,
            None => approval.input.clone(),
        };
        let run = self.log.run(&approval.run).await?;
        let policy = self.of_run(&run.id, &run.setup, config)?;
        let (judgement, _) = policy.judge(&request).await;
        if judgement.verdict == Verdict::Deny {
            let what = if edit.is_some() {
                "The edited call"
            } else {
                "This call"
            };
            return Err(Problem::new(
                Code::Policy,
                format!("{what} is {}.", judgement.reason),
            ));
        }
        Ok(())
    }
}

/// The arguments as policy would get them in an empty folder. Those of a plugin's tool stay as they
/// are.
async fn normalised(tool: &str, mut input: Value) -> Result<Value> {
    if tool == NETWORK_CONNECT
        && let Some(Value::String(host)) = input.get_mut("host")
    {
        *host = canonical_host(host)
            .ok_or_else(|| Problem::new(Code::Usage, "That is not a host's name."))?;
    }
    let built_in = paddock_tools::built_in(Default::default());
    let Some(tool) = built_in.iter().find(|known| known.spec().name == tool) else {
        return Ok(input);
    };
    let empty = tempfile::tempdir().explain(Code::Storage, "Cannot make a temporary folder")?;
    let sandbox = VirtualShell::open(empty.path()).await?;
    tool.normalise(&input, &sandbox)
        .await
        .map_err(|error| Problem::new(Code::Usage, error.to_string()))
}

/// What is left out is as for a tracked file that loses no line. `step` may set `context.step`.
fn step_of_one_file(typed: Value) -> Result<Value> {
    let refuse =
        |why: String| Problem::new(Code::Usage, format!("Wrong input for {CHANGE_FILE}: {why}"));
    let step = typed.get("step").cloned().unwrap_or_default();
    let usual = json!({
        "kind": ChangeKind::Modified,
        "lines_added": 0,
        "lines_removed": 0,
        "tracked": typed.get("kind") != Some(&json!(ChangeKind::Added)),
        "restored": false,
        "lines": 0,
        "lines_before": 0,
        "original_lines": 0,
        "scripts_changed": false,
    });
    let file = serde_path_to_error::deserialize(merged([usual, typed]));
    let mut file: ChangedFile = file.map_err(|error| refuse(error.to_string()))?;
    file.path = relative(&file.path).map_err(|error| refuse(error.to_string()))?;
    let mut input = UnjudgedStep {
        checkpoint: String::new(),
        files: vec![file],
    }
    .input();
    if let Some(counts) = input.get_mut("step") {
        *counts = merged([counts.take(), step]);
    }
    Ok(input)
}
