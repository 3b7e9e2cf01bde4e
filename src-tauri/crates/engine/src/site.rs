//! Reaching the place where a run works, and saying plainly what holds there.

use crate::config::Config;
use crate::{Engine, files};
use paddock_core::sandbox::{Place, Protection};
use paddock_core::{Code, Problem, Result};
use paddock_sandbox::docker::{DockerEngine, RunningContainer};
use paddock_sandbox::remote::Ssh;
use std::sync::Arc;

const MANAGED: &[(bool, &str)] = &[
    (true, "Commands see only the copy and a home of their own."),
    (
        true,
        "There is no network but for the hosts that policy allows.",
    ),
    (
        true,
        "Commands have no privileges, and limited memory, processors and processes.",
    ),
    (
        false,
        "A host that you allow can be sent anything in the copy.",
    ),
    (false, "The container shares this computer's kernel."),
];
const VIRTUAL: &[(bool, &str)] = &[
    (
        true,
        "No program is started: a built-in shell works on the copy.",
    ),
    (true, "Commands have no network."),
    (false, "It cannot run tests, builds, git or Python."),
    (
        false,
        "The shell runs inside Paddock, so no operating-system boundary stands behind it.",
    ),
];
const SSH: &[(bool, &str)] = &[
    (
        true,
        "The host's key is checked, and your SSH agent is not forwarded.",
    ),
    (
        false,
        "Commands can read and change everything that the account can, and that cannot be undone.",
    ),
    (
        false,
        "They use the host's own network, which policy does not control.",
    ),
    (false, "Paddock sets no limit on memory or processes."),
];
const ON_A_COPY: (bool, &str) = (true, "Your folder changes only when you apply.");
const IN_PLACE: (bool, &str) = (
    false,
    "The agent works on the real files there: no Apply, no undo, and commands can read the files that policy forbids.",
);

/// A place that has answered.
pub(crate) enum Site {
    Docker(DockerEngine),
    Virtual,
    Attached(Arc<RunningContainer>),
    Ssh(Arc<Ssh>),
}

impl Engine {
    pub(crate) async fn reach(&self, place: &Place, config: &Config) -> Result<Site> {
        if place
            .in_place()
            .is_some_and(|folder| !folder.starts_with('/'))
        {
            return Err(Problem::new(
                Code::Usage,
                "The folder to work on in place must be an absolute path.",
            ));
        }
        let docker = DockerEngine::find(config.sandbox.docker_host.as_deref());
        Ok(match place {
            Place::Docker => Site::Docker(docker.await.map_err(offer_virtual_shell)?),
            Place::Virtual => Site::Virtual,
            Place::Attach { container, .. } => {
                Site::Attached(Arc::new(docker.await?.attach(container.trim()).await?))
            }
            Place::Ssh { host, .. } => {
                let file = config
                    .sandbox
                    .ssh_config
                    .as_ref()
                    .map(|file| self.home.config.join(files::expand_home(file)));
                Site::Ssh(Arc::new(Ssh::connect(host.trim(), file).await?))
            }
        })
    }

    pub async fn protections(&self, place: &Place) -> Result<Vec<Protection>> {
        Ok(self
            .reach(place, &Config::load(&self.home)?)
            .await?
            .protections(place))
    }
}

fn offer_virtual_shell(problem: Problem) -> Problem {
    let first = problem.remedy.clone().unwrap_or_default();
    problem.remedy(format!(
        "{first} File work can also start in the virtual shell, which needs no Docker."
    ))
}

impl Site {
    pub fn protections(&self, place: &Place) -> Vec<Protection> {
        let stated = |list: &[(bool, &str)]| {
            list.iter()
                .map(|&(holds, text)| Protection {
                    holds,
                    text: text.into(),
                })
                .collect::<Vec<_>>()
        };
        let own = match self {
            Self::Docker(_) => stated(MANAGED),
            Self::Virtual => stated(VIRTUAL),
            Self::Attached(container) => container.protections(),
            Self::Ssh(_) => stated(SSH),
        };
        [
            stated(&[if place.in_place().is_some() {
                IN_PLACE
            } else {
                ON_A_COPY
            }]),
            own,
        ]
        .concat()
    }
}
