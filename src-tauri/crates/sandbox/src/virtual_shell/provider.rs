//! The virtual shell as a kind of sandbox.

use super::VirtualShell;
use crate::{
    kind::{Kind, Provider},
    network::Proxy,
    provider::{SandboxProvider, SandboxSession, SandboxSpec, Started},
};
use paddock_core::{journal::Journal, prelude::*, sandbox::Protection};
use std::path::PathBuf;

pub const VIRTUAL: Kind = Kind {
    name: "virtual",
    noun: "virtual shell",
    description: "For file work. Needs nothing installed.",
    reach: "No network",
    fields: &[],
    works_in_place: false,
    contained: |_| true,
    needs_docker: false,
    connect: |_, _| Box::pin(async { Ok(Arc::new(VirtualShells) as Provider) }),
};

struct VirtualShells;

/// Holds the working copy's folder.
struct Session(PathBuf);

impl SandboxProvider for VirtualShells {
    fn protections(&self) -> Vec<Protection> {
        vec![
            Protection::holds("No program is started: a built-in shell works on the copy."),
            Protection::holds("Commands have no network."),
            Protection::lacks("It cannot run tests, builds, git or Python."),
            Protection::lacks(
                "The shell runs inside Paddock, so no operating-system boundary stands behind it.",
            ),
        ]
    }

    fn open(self: Arc<Self>, spec: SandboxSpec) -> Arc<dyn SandboxSession> {
        Arc::new(Session(spec.copy))
    }
}

#[async_trait]
impl SandboxSession for Session {
    async fn start(self: Arc<Self>, _: Arc<Proxy>, _: Arc<Journal>) -> Result<Started> {
        Ok(Started {
            sandbox: Arc::new(VirtualShell::open(&self.0).await?),
            name: "virtual shell".into(),
            system: "The shell is simulated: it has the usual text and file commands, \
                     but no network, git, Python or other programs.",
            network: false,
            runs_programs: false,
            is_remote: false,
            images: None,
            host: None,
        })
    }
}

/// Adds the virtual shell to the remedies for a missing Docker.
pub(crate) fn offer_instead(problem: Problem) -> Problem {
    let first = problem.remedy.clone().unwrap_or_default();
    problem.remedy(format!(
        "{first} File work can also start in the virtual shell, which needs no Docker."
    ))
}
