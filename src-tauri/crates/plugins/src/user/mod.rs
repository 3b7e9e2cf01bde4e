//! A user's own plugin: a folder with a manifest, whose hooks run on this computer and whose tools run in the sandbox.

mod command;
mod hooks;
mod manifest;
mod pre_tool_use;
mod tool;

use manifest::{HookPoint, Manifest};
use paddock_core::hooks::Plugin;
use paddock_core::prelude::*;
use paddock_core::state::RunState;
use paddock_core::tool::Tool;
use paddock_core::user_file::fault;
use std::path::{Path, PathBuf};
use tool::CommandTool;

const INIT_SECONDS: u32 = 120;

/// The last stage of its lifecycle that a plugin has completed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PluginStage {
    Discovered,
    HooksRegistered,
    ToolsRegistered,
    Initialised,
    Ready,
}

pub struct UserPlugin {
    name: String,
    folder: PathBuf,
    /// The plugin's own, for one run.
    state: PathBuf,
    manifest: Manifest,
    tools: Vec<Arc<dyn Tool>>,
}

impl UserPlugin {
    /// The name and the path of each plugin in `folder`, in the order in which they are asked.
    /// What was meant to be one and is not is among them, and fails to load.
    pub fn discover(folder: &Path) -> Vec<(String, PathBuf)> {
        if folder.is_symlink() && !folder.exists() {
            return vec![("plugins".into(), folder.into())];
        }
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut found: Vec<_> = entries
            .map(|entry| {
                (
                    entry.file_name().to_string_lossy().into_owned(),
                    entry.path(),
                )
            })
            .collect();
        found.retain(|(name, path)| {
            !name.starts_with('.') && (!path.is_file() || manifest::looks_like_a_manifest(name))
        });
        found.sort();
        found
    }

    /// `taken` are the names of the tools that exist already. The error says how far the plugin got.
    pub fn load(
        name: &str,
        folder: &Path,
        state: PathBuf,
        taken: &[String],
    ) -> Result<Self, (PluginStage, Problem)> {
        let wrong = |why: &str| fault(&folder.join("plugin.toml"), None, why);
        if folder.is_symlink() && !folder.exists() {
            return Err((
                PluginStage::Discovered,
                paddock_core::user_file::broken_link(folder, Code::Config),
            ));
        }
        let manifest =
            Manifest::read(folder).map_err(|problem| (PluginStage::Discovered, problem))?;
        let on_tools = [
            HookPoint::BeforeToolCall,
            HookPoint::AfterToolCall,
            HookPoint::PreToolUse,
        ];
        if manifest
            .hooks
            .iter()
            .any(|hook| hook.matcher.is_some() && !on_tools.contains(&hook.event))
        {
            return Err((
                PluginStage::Discovered,
                wrong("only a hook on tool calls takes a matcher"),
            ));
        }
        let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
        for entry in manifest.tools.clone() {
            if taken.contains(&entry.name)
                || entry.name.starts_with("mcp__")
                || tools.iter().any(|tool| tool.spec().name == entry.name)
            {
                return Err((
                    PluginStage::HooksRegistered,
                    wrong(&format!("the tool name {} is taken", entry.name)),
                ));
            }
            tools.push(Arc::new(
                CommandTool::new(entry, folder)
                    .map_err(|problem| (PluginStage::HooksRegistered, problem))?,
            ));
        }
        Ok(Self {
            name: name.into(),
            folder: folder.into(),
            state,
            manifest,
            tools,
        })
    }

    /// Refuses a matcher that fits no tool. In a `hooks.json` that is only a warning, since the file may be
    /// shared with a product that has other tools.
    pub fn check_matchers(&self, catalogue: &crate::Catalogue) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for hook in &self.manifest.hooks {
            let Some(matcher) = &hook.matcher else {
                continue;
            };
            if matcher.written.contains("__")
                || matcher.written.starts_with("mcp")
                || catalogue.names().any(|name| matcher.fits(name))
            {
                continue;
            }
            let meant = paddock_core::tool_name::nearest(&matcher.written, catalogue.names())
                .map_or("", |(name, _)| name);
            let why = format!(
                "the matcher \"{}\" fits no tool. The nearest is \"{meant}\"",
                matcher.written
            );
            if hook.event != HookPoint::PreToolUse {
                return Err(fault(&self.folder.join("plugin.toml"), None, &why));
            }
            warnings.push(format!("In the plugin {}, {why}.", self.name));
        }
        Ok(warnings)
    }

    pub fn description(&self) -> &str {
        &self.manifest.description
    }

    pub fn hook_events(&self) -> Vec<String> {
        self.manifest
            .hooks
            .iter()
            .map(manifest::Hook::event_name)
            .collect()
    }

    async fn run(
        &self,
        line: &str,
        run: &RunState,
        event: &Value,
        seconds: u32,
    ) -> Result<command::Ran> {
        let folder = self.folder.as_path();
        let project = Path::new(&run.summary.setup.workspace);
        // The last two are what scripts of the common protocol look for.
        let variables = [
            ("PADDOCK_STATE", self.state.as_path()),
            ("PADDOCK_PLUGIN", folder),
            ("CLAUDE_PLUGIN_ROOT", folder),
            ("CLAUDE_PROJECT_DIR", project),
        ];
        command::run(line, folder, &variables, event, seconds).await
    }
}

fn event(name: &str, run: &RunState, fields: Value) -> Value {
    let summary = &run.summary;
    let tokens = &run.usage;
    let usage = json!({
        "input_tokens": tokens.all_input(),
        "output_tokens": tokens.output,
        "cached_tokens": tokens.cache_read,
        "model_calls": summary.steps,
        "cost_usd": summary.cost_usd,
        "budget_usd": summary.budget_usd,
    });
    let common = json!({ "event": name, "run": summary.id, "workspace": summary.setup.workspace, "context": summary.setup.context, "usage": usage });
    paddock_core::merged([common, fields])
}

#[async_trait]
impl Plugin for UserPlugin {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        self.tools.clone()
    }

    /// The command runs once for each run, and again only if it failed.
    async fn init(&self, run: &RunState) -> Result<()> {
        let failed = format!("The plugin {} did not start", self.name);
        let mark = self.state.join(".initialised");
        std::fs::create_dir_all(&self.state).explain(Code::Storage, &failed)?;
        let Some(line) = self.manifest.init.as_ref().filter(|_| !mark.exists()) else {
            return Ok(());
        };
        let ran = self
            .run(line, run, &event("init", run, Value::Null), INIT_SECONDS)
            .await
            .and_then(command::Ran::output);
        ran.map_err(|problem| {
            Problem::new(Code::Hook, format!("{failed}: {}", problem.message))
                .remedy("Mend it, or switch it off under Plugins.")
        })?;
        std::fs::write(mark, "").explain(Code::Storage, &failed)
    }
}
