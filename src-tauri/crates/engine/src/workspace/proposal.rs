//! Proposing a set-up from what a folder holds. Its files are only read, and the user decides.

use crate::config::is_reserved;
use paddock_core::{prelude::*, user_file::read_text};
use std::{collections::BTreeMap, path::Path};

const DEVCONTAINERS: [&str; 2] = [".devcontainer/devcontainer.json", ".devcontainer.json"];
/// For each language, the files that say how to install, the most telling first.
const INSTALLERS: [&[(&str, &str)]; 5] = [
    &[
        (
            "uv.lock",
            "pip install uv && UV_PROJECT_ENVIRONMENT=$PADDOCK_VENV uv sync --frozen --inexact",
        ),
        (
            "poetry.lock",
            "pip install poetry && VIRTUAL_ENV=$PADDOCK_VENV poetry install",
        ),
        (
            "requirements-dev.txt",
            "pip install -r requirements-dev.txt",
        ),
        ("requirements.txt", "pip install -r requirements.txt"),
        ("pyproject.toml", "pip install -e ."),
        ("setup.py", "pip install -e ."),
    ],
    &[
        ("pnpm-lock.yaml", "npx --yes pnpm install --frozen-lockfile"),
        ("yarn.lock", "npx --yes corepack yarn install"),
        ("package-lock.json", "npm ci"),
        ("package.json", "npm install"),
    ],
    &[
        ("Cargo.lock", "cargo fetch --locked"),
        ("Cargo.toml", "cargo fetch"),
    ],
    &[("go.mod", "go mod download")],
    &[(
        "Gemfile",
        "bundle config set --global path ~/gems && bundle install",
    )],
];

#[derive(Debug, Default, PartialEq, Serialize, TS)]
pub struct SetupProposal {
    pub setup: Option<String>,
    pub image: Option<String>,
    pub env: BTreeMap<String, String>,
    /// The files that it comes from.
    pub source: String,
}

pub(super) fn propose(folder: &Path) -> Option<SetupProposal> {
    let mut proposal = DEVCONTAINERS
        .iter()
        .find_map(|name| of_devcontainer(folder, name))
        .unwrap_or_default();
    if proposal.setup.is_none() {
        let is_there = |(name, _): &&(&str, &str)| folder.join(name).is_file();
        let found = INSTALLERS
            .iter()
            .filter_map(|files| files.iter().find(is_there));
        let (mut names, commands): (Vec<_>, Vec<_>) = found.copied().unzip();
        proposal.setup = (!commands.is_empty()).then(|| commands.join("\n"));
        names.insert(0, &proposal.source);
        names.retain(|name| !name.is_empty());
        proposal.source = names.join(", ");
    }
    (proposal.setup.is_some() || proposal.image.is_some()).then_some(proposal)
}

/// Its `initializeCommand` is meant for the host, and is passed over.
fn of_devcontainer(folder: &Path, name: &str) -> Option<SetupProposal> {
    let text = read_text(&folder.join(name), Code::Config).ok()??;
    paddock_core::json::excess(&text).is_none().then_some(())?;
    let settings: Value = json5::from_str(&text).ok()?;
    let stages = [
        "onCreateCommand",
        "updateContentCommand",
        "postCreateCommand",
    ];
    let commands: Vec<_> = stages
        .iter()
        .filter_map(|stage| settings.get(stage))
        .flat_map(lines_of)
        .collect();
    let variables = ["containerEnv", "remoteEnv"]
        .iter()
        .filter_map(|key| settings.get(key)?.as_object());
    let plain = |(name, value): (&String, &Value)| {
        // `${localEnv:NAME}` would take a value from this computer.
        Some((
            name.clone(),
            value
                .as_str()
                .filter(|value| !value.contains("${"))?
                .to_owned(),
        ))
    };
    Some(SetupProposal {
        setup: (!commands.is_empty()).then(|| commands.join("\n")),
        image: settings
            .get("image")
            .and_then(Value::as_str)
            .map(str::to_owned),
        env: variables
            .flatten()
            .filter(|(name, _)| !is_reserved(name))
            .filter_map(plain)
            .collect(),
        source: name.into(),
    })
}

/// A command is a line, a list of words, or an object of several of those.
fn lines_of(command: &Value) -> Vec<String> {
    match command {
        Value::String(line) => vec![line.clone()],
        Value::Array(words) => {
            Vec::from_iter(shlex::try_join(words.iter().filter_map(Value::as_str)).ok())
        }
        Value::Object(several) => several.values().flat_map(lines_of).collect(),
        _ => Vec::new(),
    }
}
