//! Programs with subcommands, and how far a grant for a command should reach.

use super::{
    Part,
    words::{Argument, listed},
};

/// Each program with those of its options before the subcommand that take a value.
const WITH_SUBCOMMANDS: [(&str, &str); 8] = [
    (
        "git",
        "-C -c --git-dir --work-tree --namespace --config-env",
    ),
    ("cargo", "-C -Z --color --config"),
    (
        "npm pnpm yarn bun",
        "-C -w --prefix --dir --cwd --workspace --filter --loglevel --registry",
    ),
    (
        "pip pip3 pipx",
        "--python --log --proxy --retries --timeout --cache-dir",
    ),
    (
        "uv poetry pdm pipenv conda",
        "-C --directory --project --color --cache-dir",
    ),
    ("go", "-C"),
    (
        "docker podman kubectl helm",
        "-H -n --host --context --namespace --kubeconfig",
    ),
    (
        "apt apt-get gem bundle composer dotnet deno rustup gh terraform swift mix",
        "-o -t",
    ),
];
/// Options before a subcommand that are known to take none.
const FLAGS: &str = "\
    -q -v -y -g -P --quiet --verbose --silent --yes --global --no-pager --no-optional-locks \
    --no-color --locked --offline --frozen --no-cache-dir --disable-pip-version-check";
const TEST_RUNNERS_AND_LINTERS: &str = "\
    pytest unittest tox nox jest vitest mocha rspec phpunit ctest bats ruff flake8 pylint mypy \
    pyright black isort eslint prettier biome tsc rubocop shellcheck golangci-lint rustfmt gofmt";

#[derive(Default)]
pub(super) struct Verb<'a> {
    pub name: &'a str,
    /// The arguments after it.
    pub rest: &'a [Argument],
    /// Whether the subcommand is in doubt, or an option makes the program run another.
    pub opaque: bool,
}

pub(super) fn find<'a>(program: &str, mut words: &'a [Argument]) -> Verb<'a> {
    let mut verb = Verb::default();
    let Some((_, with_value)) = WITH_SUBCOMMANDS
        .iter()
        .find(|(programs, _)| listed(programs, program))
    else {
        return verb;
    };
    while let Some((first, rest)) = words.split_first() {
        words = rest;
        let Some(text) = first.literal() else {
            verb.opaque = true;
            break;
        };
        if !text.starts_with(['-', '+']) {
            verb.name = text;
            verb.rest = rest;
            break;
        }
        verb.opaque |= listed("git cargo", program)
            && listed("-c --config --config-env --exec-path", first.name());
        match rest {
            [] => {}
            [value, rest @ ..] if listed(with_value, text) => {
                verb.opaque |= value.splits;
                words = rest;
            }
            _ if listed(FLAGS, text) || text.contains('=') || text.starts_with('+') => {}
            // An option that is not known may take the next word as its value.
            _ => verb.opaque = true,
        }
    }
    verb
}

pub(crate) enum Reach {
    Program,
    ProgramAndVerb,
    /// Commands that start with this text, such as `python -m pytest`.
    Prefix(String),
    ExactArguments,
}

pub(crate) fn reach(part: &Part) -> Reach {
    let is_runner = |name: &str| listed(TEST_RUNNERS_AND_LINTERS, name);
    let prefix = |count: usize| {
        let start = part.args.get(..count).unwrap_or_default().join(" ");
        Reach::Prefix(format!("{} {start}", part.program))
    };
    let arguments: Vec<_> = part.args.iter().map(String::as_str).collect();
    match (part.program.as_str(), arguments.as_slice()) {
        (program, _) if is_runner(program) => Reach::Program,
        ("python" | "python3", ["-m", module, ..]) if is_runner(module) => prefix(2),
        ("python" | "python3", ["-m", "pip", "install", ..]) => prefix(3),
        ("npx", [runner, ..]) if is_runner(runner) => prefix(1),
        // These subcommands run any program at all.
        (_, ["run" | "exec", runner, ..]) if !part.verb.is_empty() && is_runner(runner) => {
            prefix(2)
        }
        ("uv" | "poetry" | "pdm" | "pipenv" | "pipx" | "conda" | "docker" | "podman", _)
            if part.verb == "run" =>
        {
            Reach::ExactArguments
        }
        _ if part.verb.is_empty() || listed("exec x dlx", &part.verb) => Reach::ExactArguments,
        _ => Reach::ProgramAndVerb,
    }
}
