//! Instructions that the model loads when it needs them, and the workspace's `AGENTS.md`, or else
//! its `CLAUDE.md`. They grant nothing.

use crate::folders::{entries, name_of};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use paddock_core::user_file::RealPath;
use paddock_core::{
    hooks::{HookProvider, Plugin, PluginContext},
    message::ToolOutput,
    prelude::*,
    sandbox::{Command, Exit},
    text::{abridged, plain_name},
    tool::{Tool, ToolContext, ToolError, Typed, TypedTool},
    tool_kind::ToolKind,
    user_file::{broken_link, fault, read_text},
};
use std::{
    path::{Path, PathBuf},
    time::Duration,
};
use yaml_rust2::{Yaml, YamlLoader};

const MAX_INSTRUCTION_BYTES: usize = 32_000;
const MAX_SKILL_BYTES: usize = 200_000;
/// Of all the files that a skill brings into the sandbox.
const MAX_BROUGHT_BYTES: u64 = 8 << 20;
const MAX_FRONT_MATTER_BYTES: usize = 16_000;
const MAX_LISTED: usize = 50;
const MAX_DEPTH: usize = 3;

/// Takes the skill's name, then each file's path and content.
const BRING: &str = r#"
place=$(mktemp -d)/$1 || exit; shift
while (($#)); do
  mkdir -p "$(dirname "$place/$1")" && printf %s "$2" | base64 -d >"$place/$1" || exit
  chmod +x "$place/$1"; shift 2
done
printf %s "$place""#;

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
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
        let mut skills = Vec::new();
        Self::discover_below(folder, 0, &mut skills);
        skills
    }

    fn discover_below(folder: &Path, depth: usize, skills: &mut Vec<(PathBuf, Result<Self>)>) {
        let own = Self::load(folder).transpose();
        let may_be_a_group = depth == 0 || own.is_none() && depth < MAX_DEPTH;
        skills.extend(own.map(|skill| (folder.into(), skill)));
        if may_be_a_group {
            let mut folders: Vec<_> = entries(folder).map(|entry| entry.path()).collect();
            folders.retain(|path| path.is_dir() || !path.exists());
            folders.sort();
            for folder in folders {
                Self::discover_below(&folder, depth + 1, skills);
            }
        }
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
        if text.len() > MAX_SKILL_BYTES {
            return Err(fault(&file, None, "it is longer than 200 kB"));
        }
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
        let documents = YamlLoader::load_from_str(&with_description_quoted(&front))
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

    async fn instructions(&self, context: &ToolContext<'_>) -> String {
        let mut files = Vec::new();
        list(&self.folder, "", &mut files);
        files.sort();
        let mut text = self.body.clone();
        if !files.is_empty() {
            text += &format!(
                "\n\n[Its files, which this tool reads with `file`: {}]",
                files.join(", ")
            );
            if let Some(place) = self.bring(&files, context).await {
                text +=
                    &format!("\n[Commands find them in {place}. Load it again if they are gone.]");
            }
        }
        text
    }

    /// Copies the files into the sandbox, outside the workspace, and says where to.
    async fn bring(&self, files: &[String], context: &ToolContext<'_>) -> Option<String> {
        let mut words = vec![plain_name(&self.name)];
        let mut room = MAX_BROUGHT_BYTES;
        for name in files {
            let path = self.folder.join(name);
            room = room.checked_sub(path.metadata().ok()?.len())?;
            words.extend([
                name.clone(),
                BASE64_STANDARD.encode(std::fs::read(path).ok()?),
            ]);
        }
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let command = Command::quiet(BRING, &words, Duration::from_secs(60), context.stop);
        let finished = context.sandbox.run(command).await.ok()?;
        (finished.exit == Exit::Code(0)).then_some(finished.output)
    }

    fn file(&self, name: &str) -> Option<String> {
        let folder = self.folder.real_path().ok()?;
        let path = self.folder.join(name).real_path().ok()?;
        let mut parts = path.strip_prefix(folder).ok()?.iter();
        if parts.any(|part| part.to_string_lossy().starts_with('.')) || !path.is_file() {
            return None;
        }
        let text = read_text(&path, Code::Config).ok()??;
        Some(abridged(&text, MAX_INSTRUCTION_BYTES))
    }
}

/// People write a colon in a description without the quotes that YAML asks for.
fn with_description_quoted(front: &str) -> String {
    let quoted = |line: &str| match line.strip_prefix("description:").map(str::trim) {
        Some(text) if text.contains(": ") && !text.starts_with(['"', '\'', '|', '>']) => {
            format!("description: >-\n {text}\n")
        }
        _ => line.to_owned(),
    };
    front.split_inclusive('\n').map(quoted).collect()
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
        if self.agents_md {
            text += &crate::instructions::of_project(context).await;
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

    async fn run(
        self,
        skills: &Self::Needs,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let failed = |why: &str| ToolError::Failed(why.into());
        let Some(skill) = skills.iter().find(|skill| skill.name == self.skill_name) else {
            return Err(failed(
                "There is no such skill. The system prompt lists them.",
            ));
        };
        let content = match self.file.as_deref() {
            None | Some("") => skill.instructions(&context).await,
            Some(file) => skill
                .file(file)
                .ok_or_else(|| failed("The skill has no such text file."))?,
        };
        Ok(ToolOutput::done(content, "loaded"))
    }
}
