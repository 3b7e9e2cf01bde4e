//! Instructions that the model loads when it needs them, and the workspace's `AGENTS.md`, or else
//! its `CLAUDE.md`. They grant nothing.

use crate::{
    folders::{entries, name_of},
    injection::workspace_text,
};
use paddock_core::{
    hooks::{HookProvider, Plugin, PluginContext},
    message::ToolOutput,
    prelude::*,
    text::abridged,
    tool::{Tool, ToolContext, ToolError, Typed, TypedTool},
    tool_kind::ToolKind,
    user_file::{broken_link, fault, read_text},
};
use schemars::JsonSchema;
use std::path::{Path, PathBuf};
use yaml_rust2::{Yaml, YamlLoader};

const MAX_INSTRUCTION_BYTES: usize = 32_000;
const MAX_FRONT_MATTER_BYTES: usize = 16_000;
const MAX_LISTED: usize = 50;
const MAX_DEPTH: usize = 3;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SkillSettings {
    /// Folders of skills, beside Paddock's own.
    pub folders: Vec<String>,
    pub agents_md: bool,
}

impl Default for SkillSettings {
    fn default() -> Self {
        Self {
            folders: Vec::new(),
            agents_md: true,
        }
    }
}

pub struct Skill {
    pub name: String,
    pub description: String,
    folder: PathBuf,
    body: String,
}

impl Skill {
    /// `folder` is a skill, or holds skills.
    /// Returns each one's folder, with the skill or its fault.
    pub fn discover(folder: &Path) -> Vec<(PathBuf, Result<Self>)> {
        let mut folders: Vec<_> = entries(folder).map(|entry| entry.path()).collect();
        folders.retain(|path| path.is_dir() || !path.exists());
        folders.sort();
        folders.insert(0, folder.into());
        let mut skills = Vec::new();
        for folder in folders {
            if let Some(skill) = Self::load(&folder).transpose() {
                skills.push((folder, skill));
            }
        }
        skills
    }

    fn load(folder: &Path) -> Result<Option<Self>> {
        if folder.is_symlink() && !folder.exists() {
            return Err(broken_link(folder, Code::Config));
        }
        let file = entries(folder)
            .find(|file| file.file_name().eq_ignore_ascii_case("SKILL.md"))
            .map_or(folder.join("SKILL.md"), |file| file.path());
        let Some(text) = read_text(&file, Code::Config)? else {
            return Ok(None);
        };
        let mut lines = text.trim_start().split_inclusive('\n');
        let opened = lines.next().is_some_and(|line| line.trim_end() == "---");
        let front: String = lines
            .by_ref()
            .take_while(|line| line.trim_end() != "---")
            .collect();
        // An alias could expand without bound.
        if !opened || front.len() > MAX_FRONT_MATTER_BYTES || front.matches(" &").count() > 8 {
            let why = "it must start with a name and a description between two lines of ---";
            return Err(fault(&file, Some(1), why));
        }
        let documents = YamlLoader::load_from_str(&front)
            .map_err(|error| fault(&file, Some(error.marker().line() + 1), error.info()))?;
        let fields = documents.first().and_then(Yaml::as_hash);
        let field = |name: &str| match fields.and_then(|all| all.get(&Yaml::String(name.into()))) {
            Some(Yaml::String(text)) if !text.trim().is_empty() => Ok(text.trim().to_owned()),
            _ => Err(fault(&file, None, &format!("it has no {name}"))),
        };
        Ok(Some(Self {
            name: field("name")?,
            description: field("description")?,
            body: lines.collect::<String>().trim().into(),
            folder: folder.into(),
        }))
    }

    fn instructions(&self) -> String {
        let mut files = Vec::new();
        list(&self.folder, "", &mut files);
        files.sort();
        let mut text = abridged(&self.body, MAX_INSTRUCTION_BYTES);
        if !files.is_empty() {
            let files = files.join(", ");
            text += &format!("\n\n[Its files, which this tool reads with `file`: {files}]");
        }
        text
    }

    fn file(&self, name: &str) -> Option<String> {
        let folder = self.folder.canonicalize().ok()?;
        let path = self.folder.join(name).canonicalize().ok()?;
        let mut parts = path.strip_prefix(folder).ok()?.iter();
        if parts.any(|part| part.to_string_lossy().starts_with('.')) || !path.is_file() {
            return None;
        }
        let text = read_text(&path, Code::Config).ok()??;
        Some(abridged(&text, MAX_INSTRUCTION_BYTES))
    }
}

fn list(folder: &Path, prefix: &str, files: &mut Vec<String>) {
    for entry in entries(folder) {
        let name = name_of(&entry);
        let path = format!("{prefix}{name}");
        if files.len() >= MAX_LISTED
            || path.eq_ignore_ascii_case("SKILL.md")
            || name.starts_with('.')
        {
            continue;
        }
        match entry.file_type() {
            Ok(kind) if kind.is_dir() && path.split('/').count() < MAX_DEPTH => {
                list(&entry.path(), &format!("{path}/"), files)
            }
            Ok(kind) if kind.is_file() => files.push(path),
            _ => {}
        }
    }
}

pub struct Skills {
    agents_md: bool,
    skills: Arc<[Skill]>,
    load: Arc<dyn Tool>,
}

impl Skills {
    pub fn new(skills: Vec<Skill>, agents_md: bool) -> Self {
        let skills: Arc<[Skill]> = skills.into();
        let load = Typed::<LoadSkill>::tool((!skills.is_empty()).then(|| skills.clone()));
        Self {
            agents_md,
            skills,
            load,
        }
    }
}

impl HookProvider for Skills {
    fn name(&self) -> &str {
        "skills"
    }
}

#[async_trait]
impl Plugin for Skills {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![self.load.clone()]
    }

    async fn instructions(&self, context: &PluginContext<'_>) -> String {
        let mut text = String::new();
        if !self.skills.is_empty() {
            text += "\n\nWhen one of these skills fits, load it with the skills tool first:";
        }
        for skill in self.skills.iter() {
            text += &format!(
                "\n- {}: {}",
                skill.name,
                abridged(&skill.description, 2_000)
            );
        }
        for name in ["AGENTS.md", "CLAUDE.md"] {
            if self.agents_md
                && let Some(own) = workspace_text(context, name).await
            {
                let own = abridged(own.trim(), MAX_INSTRUCTION_BYTES);
                return text + &format!("\n\nThe project's {name} says:\n{own}");
            }
        }
        text
    }
}

/// Load a skill's instructions.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct LoadSkill {
    skill_name: String,
    /// One of the skill's files
    file: Option<String>,
}

impl TypedTool for LoadSkill {
    const NAME: &str = "skills";
    const KIND: ToolKind = ToolKind::Lookup;
    type Needs = Arc<[Skill]>;

    async fn run(self, skills: &Self::Needs, _: ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let failed = |why: &str| ToolError::Failed(why.into());
        let Some(skill) = skills.iter().find(|skill| skill.name == self.skill_name) else {
            return Err(failed(
                "There is no such skill. The system prompt lists them.",
            ));
        };
        let content = match self.file.as_deref() {
            None | Some("") => skill.instructions(),
            Some(file) => skill
                .file(file)
                .ok_or_else(|| failed("The skill has no such text file."))?,
        };
        Ok(ToolOutput::done(content, "loaded"))
    }
}
