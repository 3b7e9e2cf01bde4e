//! A user's own plugin: a folder with a manifest.
//! Its hooks run on this computer, and its tools in the sandbox.

mod command;
mod hooks;
mod manifest;
mod pre_tool_use;
mod tool;

use crate::folders::{entries, name_of};
use manifest::{Hook, HookPoint, Manifest};
use paddock_core::{
    hooks::Plugin, prelude::*, state::RunState, tool::Tool, tool_name::nearest, user_file::fault,
};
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
        let mut found: Vec<_> = entries(folder)
            .map(|entry| (name_of(&entry), entry.path()))
            .collect();
        found.retain(|(name, path)| {
            !name.starts_with('.') && (!path.is_file() || manifest::looks_like_a_manifest(name))
        });
        found.sort();
        found
    }

    /// `taken` are the names of the tools that exist already.
    /// The error says how far the plugin got.
    pub fn load(
        name: &str,
        folder: &Path,
        state: PathBuf,
        taken: &[String],
    ) -> Result<Self, (PluginStage, Problem)> {
        let mut manifest =
            Manifest::read(folder).map_err(|problem| (PluginStage::Discovered, problem))?;
        let mut taken = taken.to_vec();
        let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
        for entry in std::mem::take(&mut manifest.tools) {
            let tool = CommandTool::new(entry, folder, &taken)
                .map_err(|problem| (PluginStage::HooksRegistered, problem))?;
            taken.push(tool.spec().name.clone());
            tools.push(Arc::new(tool));
        }
        Ok(Self {
            name: name.into(),
            folder: folder.into(),
            state,
            manifest,
            tools,
        })
    }

    /// Refuses a matcher that fits no tool. In a `hooks.json` that is only a warning, since the
    /// file may be shared with a product that has other tools.
    pub fn check_matchers(&self, catalogue: &crate::Catalogue) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for hook in &self.manifest.hooks {
            let Some(matcher) = &hook.matcher else {
                continue;
            };
            let written = &matcher.written;
            let is_for_mcp = written.contains("__") || written.starts_with("mcp");
            if is_for_mcp || catalogue.names().any(|name| matcher.fits(name)) {
                continue;
            }
            let (meant, _) = nearest(written, catalogue.names()).unwrap_or_default();
            let why = format!("the matcher \"{written}\" fits no tool. The nearest is \"{meant}\"");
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
        self.manifest.hooks.iter().map(Hook::event_name).collect()
    }
}

fn event(name: &str, run: &RunState, fields: Value) -> Value {
    let summary = &run.summary;
    let tokens = &run.usage;
    let common = json!({
        "event": name,
        "run": summary.id,
        "workspace": summary.setup.workspace,
        "context": summary.setup.context,
        "usage": {
            "input_tokens": tokens.all_input(),
            "output_tokens": tokens.output,
            "cached_tokens": tokens.cache_read,
            "model_calls": summary.steps,
            "cost_usd": summary.cost_usd,
            "budget_usd": summary.budget_usd,
        },
    });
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
        if let Some(line) = &self.manifest.init
            && !mark.exists()
        {
            let event = event("init", run, Value::Null);
            let ran = self.run(line, run, event, INIT_SECONDS).await;
            if let Err(problem) = ran.and_then(command::Ran::output) {
                return Err(
                    Problem::new(Code::Hook, format!("{failed}: {}", problem.message))
                        .remedy("Mend it, or switch it off under Plugins."),
                );
            }
            std::fs::write(mark, "").explain(Code::Storage, &failed)?;
        }
        Ok(())
    }
}
