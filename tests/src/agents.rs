//! The real Claude Code, Codex and Strands, as the tests have installed them.
//! Each gets an empty environment, a temporary home and the scripted model.

use crate::{
    binary,
    cli::{Output, output},
    eventually,
    model::{Turn, call, history, say},
    repository,
    scene::{PRICE, Scene},
};
use paddock_core::{approval::Approval, summary::RunSummary};
use paddock_engine::inbox::Response;
use serde_json::{Value, json};
use std::{
    path::Path,
    process::Stdio,
    sync::{Arc, Mutex},
};
use tokio::process::Command;

/// Forbids writing `locked.txt`, and asks about a command with `asked` in it.
pub const POLICY: &str = r#"
permit (principal, action, resource);
@id("locked") forbid (principal, action == Action::"write_file", resource)
when { context.input.path == "locked.txt" };
@id("asks") @requireApproval permit (principal, action == Action::"sandbox_bash", resource)
when { context.input.command like "*asked*" };"#;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Agent {
    Claude,
    Codex,
    Strands,
}

fn rig(variable: &str) -> String {
    std::env::var(variable).expect("run scripts/test")
}

impl Agent {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Strands => "strands",
        }
    }

    /// Codex chooses its tools by the model's name.
    pub fn model(self) -> &'static str {
        if self == Self::Codex {
            "gpt-6.3-astra"
        } else {
            "scripted"
        }
    }

    pub fn shell(self, command: &str) -> Turn {
        match self {
            Self::Claude => call("Bash", json!({ "command": command })),
            Self::Codex => codex_tool("exec_command", json!({ "cmd": command })),
            Self::Strands => call("shell", json!({ "command": command })),
        }
    }

    pub fn write(self, folder: &Path, path: &str) -> Turn {
        match self {
            Self::Claude => call(
                "Write",
                json!({ "file_path": folder.join(path), "content": "new\n" }),
            ),
            Self::Codex => codex_tool(
                "apply_patch",
                format!("*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch").into(),
            ),
            Self::Strands => call("file_write", json!({ "path": path, "content": "new\n" })),
        }
    }
}

/// Its model calls tools from a script.
fn codex_tool(name: &str, input: Value) -> Turn {
    call("exec", format!("text(await tools.{name}({input}))").into())
}

/// The agent's last request, but for those on the side.
#[derive(Clone, Default)]
pub struct Told(Arc<Mutex<Value>>);

impl Told {
    pub fn results(&self) -> Vec<String> {
        history(&self.0.lock().unwrap())
            .1
            .into_iter()
            .map(|(_, result)| result)
            .collect()
    }

    pub fn all(&self) -> String {
        self.0.lock().unwrap().to_string()
    }
}

impl Scene {
    /// With [`POLICY`] for its default.
    pub async fn for_agent(agent: Agent) -> Self {
        let scene = Self::new([]).await;
        scene.configure(
            if agent == Agent::Claude {
                "anthropic"
            } else {
                "openai-responses"
            },
            PRICE,
        );
        scene.write_config(&scene.config().replace("scripted", agent.model()));
        scene.add_config(&format!("[policy]\ndefault = '{}'", scene.policy(POLICY)));
        scene.shell("git init -q");
        scene
    }

    pub async fn hosting(agent: Agent) -> Self {
        let scene = Self::for_agent(agent).await;
        // This Node.js looks for OpenSSL's settings where it was installed.
        let (name, folder) = (agent.name(), rig("RIG_AGENTS"));
        scene.add_config(&format!(
            "[agents.{name}]\nfolder = '{folder}'\nenv.OPENSSL_CONF = '/dev/null'"
        ));
        scene
    }

    /// Goes by the number of results, since agents also ask their model for titles and the like.
    pub fn play(&self, script: impl IntoIterator<Item = Turn>) -> Told {
        let (script, told) = (Vec::from_iter(script), Told::default());
        let last = told.clone();
        self.model.improvise(move |request| {
            let text = request.to_string();
            let has_tools = ["\"Bash\"", "exec_command", "file_write"]
                .iter()
                .any(|tool| text.contains(tool));
            if !has_tools || request.pointer("/text/format").is_some() {
                return say("A title");
            }
            *last.0.lock().unwrap() = request.clone();
            let mut turn = script
                .get(history(request).1.len())
                .cloned()
                .unwrap_or_else(|| say("All done."));
            // A real server stops at the cap.
            let cap = request
                .get("max_tokens")
                .or(request.get("max_output_tokens"))
                .and_then(Value::as_u64);
            if let (Turn::Reply(reply), Some(cap)) = (&mut turn, cap) {
                reply.usage.output = reply.usage.output.min(cap);
            }
            turn
        });
        told
    }

    /// `paddock`, as a user with this scene's home and no desktop would run it.
    pub fn own_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.bare_command(arguments);
        command.env("DBUS_SESSION_BUS_ADDRESS", self.no_bus());
        command
    }

    fn no_bus(&self) -> String {
        format!("unix:path={}/no-bus", self.root.path().display())
    }

    /// Connects the agent, and returns the command that gives it a task.
    pub async fn connected(&self, agent: Agent) -> Command {
        let (url, agents) = (&self.model.url, rig("RIG_AGENTS"));
        let origin = url.trim_end_matches("/v1");
        let provider = format!("model_providers.t={{name='t',base_url='{url}'}}");
        let strands = repository()
            .join("tests/rig/strands_agent.py")
            .display()
            .to_string();
        let (program, arguments) = match agent {
            Agent::Claude => (
                format!("{agents}/bin/claude"),
                vec![
                    "--permission-mode",
                    "bypassPermissions",
                    "--model",
                    "scripted",
                    "-p",
                ],
            ),
            Agent::Codex => (
                format!("{agents}/bin/codex"),
                vec![
                    "exec",
                    "-s",
                    "danger-full-access",
                    "--dangerously-bypass-hook-trust",
                    "-m",
                    agent.model(),
                    "-c",
                    "model_provider='t'",
                    "-c",
                    &provider,
                ],
            ),
            Agent::Strands => (rig("RIG_STRANDS"), vec!["-B", &strands, url]),
        };
        let mut command = Command::new(program);
        command
            .args(arguments)
            .arg("Do the task")
            .current_dir(&self.folder)
            .env_clear()
            .env("HOME", self.root.path());
        command.envs([
            ("DBUS_SESSION_BUS_ADDRESS", self.no_bus().as_str()),
            // Whatever else it wants ends at the scripted model too.
            ("HTTPS_PROXY", origin),
            ("NO_PROXY", "127.0.0.1"),
            ("ANTHROPIC_BASE_URL", origin),
            ("ANTHROPIC_AUTH_TOKEN", "none"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("IS_SANDBOX", "1"),
        ]);
        if agent == Agent::Strands {
            let built = binary("paddock").with_file_name("");
            command
                .env("PATH", format!("{}:/usr/bin:/bin", built.display()))
                .env("PADDOCK_HOME", &self.home)
                .env("PYTHONPATH", repository().join("packages/paddock-strands"));
        } else {
            command.env("PATH", format!("{agents}/bin:/usr/bin:/bin"));
            output(&mut self.own_command(&["connect", agent.name()]))
                .await
                .expect(0);
        }
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// Sends `paddock hook` an event of the scene's one conversation.
    pub async fn hook(&self, arguments: &[&str], event: Value) -> Output {
        output(&mut self.hook_command(arguments, event)).await
    }

    pub fn hook_command(&self, arguments: &[&str], event: Value) -> Command {
        let usual = json!({ "session_id": "one", "cwd": self.folder, "tool_use_id": "call" });
        let file = self.root.path().join(paddock_core::new_id());
        std::fs::write(&file, paddock_core::merged([usual, event]).to_string()).unwrap();
        let mut command = self.own_command(&[&["hook"], arguments].concat());
        command.stdin(std::fs::File::open(file).unwrap());
        command
    }

    /// For a run that another process drives.
    pub async fn foreign_question(&self) -> Approval {
        eventually("a question", async || {
            self.engine.inbox.approvals().await.unwrap().pop()
        })
        .await
    }

    pub async fn answer_foreign(&self, response: impl Into<Response>) -> Approval {
        self.respond_to(self.foreign_question().await, response)
            .await
    }

    pub async fn only_run(&self) -> RunSummary {
        let mut runs = self.engine.history.runs("", 10).await.unwrap();
        assert_eq!(runs.len(), 1, "{runs:#?}");
        runs.remove(0)
    }

    /// Kills the process that this scene's hook has started.
    pub fn kill_owner(&self, run: &str) {
        let address = std::fs::read(self.home.join("runs").join(run).join("owner.json")).unwrap();
        let address: Value = serde_json::from_slice(&address).unwrap();
        self.shell(&format!("kill -KILL {}", address["process"]));
    }
}

pub fn before(tool: &str, input: Value) -> Value {
    json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input })
}

pub fn before_shell(command: &str) -> Value {
    before("Bash", json!({ "command": command }))
}

pub fn prompt(text: &str) -> Value {
    json!({ "hook_event_name": "UserPromptSubmit", "prompt": text })
}

pub fn stop() -> Value {
    json!({ "hook_event_name": "Stop", "last_assistant_message": "All done." })
}

impl Output {
    /// Why a hook holds the call back, if it does.
    pub fn denial(&self) -> Option<String> {
        if self.status == 2 {
            return Some(self.err.clone());
        }
        assert_eq!(self.status, 0, "{}", self.err);
        let reply: Value = serde_json::from_str(&self.out).ok()?;
        Some(
            reply["hookSpecificOutput"]["permissionDecisionReason"]
                .as_str()?
                .into(),
        )
    }
}
