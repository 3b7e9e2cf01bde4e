//! Running another agent in a run's container.

mod install;
mod relay;
mod service;

use super::run_model::RunModel;
use crate::config::{AGENT_FOLDER, AgentConfig, Config, Home};
use paddock_agents::{
    Protocol,
    acp::{Listener, Session},
    managed::ModelAccess,
    mediator::Mediator,
};
use paddock_core::user_file::RealPath;
use paddock_core::{
    digest,
    event::{Ending, Setup},
    prelude::*,
    sandbox::{Command, Protection, WORKSPACE},
    supervisor::Supervisor,
    text::last_words,
};
use paddock_sandbox::{
    docker::RELAY_PORT,
    host::Host,
    network::{LocalService, Proxy},
    provider::SandboxSpec,
};
use relay::Relay;
use service::Service;
use std::path::PathBuf;

/// In the container. The protocol has the agent's standard output.
const ERROR_LOG: &str = "/tmp/paddock-agent.log";

/// A sandbox that is ready for an agent.
pub(super) struct Stage {
    pub supervisor: Supervisor,
    pub system_prompt: String,
    pub proxy: Arc<Proxy>,
    /// `None` unless programs can be started in it, and reach the proxy.
    pub host: Option<Arc<dyn Host>>,
}

pub(super) struct HostedAgent {
    name: String,
    config: AgentConfig,
    model_id: String,
    /// With the agent's own files. `None` if the image has them.
    folder: Option<PathBuf>,
    /// The run's own.
    scratch: PathBuf,
}

impl HostedAgent {
    pub fn of(run: &str, setup: &Setup, config: &Config, home: &Home) -> Result<Option<Self>> {
        let Some(name) = &setup.agent else {
            return Ok(None);
        };
        if !setup.place.is_managed() {
            return Err(Problem::new(
                Code::Usage,
                format!("The agent {name} runs only in a container of Paddock's."),
            )
            .remedy("Choose that sandbox, or the built-in agent."));
        }
        let config = config.agent(name)?;
        let folder = match (&config.folder, &config.install) {
            (Some(folder), _) => Some(home.named(folder).real_path().explain(
                Code::Config,
                format!("Cannot open {folder}, the folder of the agent {name}"),
            )?),
            (None, Some(script)) => {
                let recipe = json!([script, config.install_image]).to_string();
                Some(home.agents().join(format!("{:.24}", digest(recipe))))
            }
            (None, None) => None,
        };
        Ok(Some(Self {
            name: name.clone(),
            config,
            model_id: setup.model_id.clone(),
            folder,
            scratch: home.run(run),
        }))
    }

    /// Of the two, Codex's takes less for granted about an agent that has no hooks.
    pub fn protocol(&self) -> Protocol {
        self.config.hooks.unwrap_or(Protocol::Codex)
    }

    pub fn protections(&self) -> [Protection; 2] {
        let unseen = match self.config.hooks {
            Some(Protocol::Claude) => Protocol::Claude.unseen(),
            // Its managed settings turn off what a connected Codex does unseen.
            Some(_) => {
                "The agent itself reports its calls, so only the sandbox holds \
                 against a hostile one."
            }
            None => {
                "Only the calls that the agent asks about are judged. The sandbox \
                 holds for the rest."
            }
        };
        [
            Protection::holds(
                "The model's key stays outside, and each model call is paid for \
                 from the budget first.",
            ),
            Protection::lacks(unseen),
        ]
    }

    fn access(&self) -> ModelAccess<'_> {
        ModelAccess {
            relay_port: RELAY_PORT,
            model: &self.model_id,
        }
    }

    /// Mounts the agent and its managed settings.
    pub fn add_to(&self, spec: &mut SandboxSpec) -> Result<()> {
        spec.mounts.extend(
            self.folder
                .clone()
                .map(|folder| (folder, AGENT_FOLDER.into())),
        );
        if let Some(protocol) = self.config.hooks {
            let settings = self.access().settings(protocol)?;
            let folder = self.scratch.join("managed");
            write_for_agent(&folder, &settings.files)
                .explain(Code::Storage, "Cannot write the agent's settings")?;
            spec.mounts.push((folder, settings.folder.into()));
        }
        Ok(())
    }

    pub async fn invoke(&self, stage: Stage, model: &RunModel) -> Ending {
        let Stage {
            supervisor,
            system_prompt,
            proxy,
            host,
        } = stage;
        let relay = match Relay::new(model) {
            Ok(relay) => relay,
            Err(problem) => return problem.into(),
        };
        let listener = Listener::new(Mediator::new(supervisor, self.protocol(), WORKSPACE));
        let service = Arc::new(Service {
            listener: listener.clone(),
            relay,
        });
        proxy.add_local_service(Arc::downgrade(&(service.clone() as Arc<dyn LocalService>)));
        let supervisor = &listener.mediator.supervisor;
        let work = async {
            let ending = self
                .work(&listener, host, &system_prompt)
                .await
                .err()
                .unwrap_or(Ending::Done);
            // An agent may end its turn with the provider's error for its answer.
            let failure = service
                .relay
                .last_failure()
                .filter(|_| ending != Ending::Stopped);
            listener.end(failure.map_or(ending, Ending::from)).clone()
        };
        let connections = async {
            listener.end(supervisor.judge_connections_until_stopped().await);
        };
        let (ending, ()) = tokio::join!(work, connections);
        listener.tasks.close();
        listener.tasks.wait().await;
        // The invocation has its ending, and a later objection changes nothing.
        let _ = listener.mediator.end_turn().await;
        supervisor.finish(ending).await
    }

    async fn work(
        &self,
        listener: &Arc<Listener>,
        host: Option<Arc<dyn Host>>,
        briefing: &str,
    ) -> Result<(), Ending> {
        let host = host.ok_or_else(|| {
            Problem::new(
                Code::Sandbox,
                "The image has no Python, so the agent cannot reach its model.",
            )
            .remedy("Choose an image that has python3.")
        })?;
        let supervisor = &listener.mediator.supervisor;
        supervisor.begin(briefing, None).await?;
        let pipes = host.spawn(&self.script()?).await?;
        let session = Session {
            listener: listener.clone(),
            id_file: &self.scratch.join("agent-session"),
            briefing: &supervisor
                .journal()
                .conversation()
                .system_prompt
                .clone()
                .unwrap_or_default(),
        };
        match session.run(pipes.input, pipes.output).await {
            Err(Ending::Failed { mut problem }) if problem.code == Code::Sandbox => {
                problem.message += &last_error(supervisor).await;
                Err(problem.into())
            }
            ended => ended,
        }
    }

    /// The agent's own programs come last in the path, so that a project keeps its Node.js.
    fn script(&self) -> Result<String> {
        let mut variables = self.access().environment(self.config.hooks);
        variables.extend(self.config.env.clone());
        let variables: Vec<_> = variables
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        let variables = shlex::try_join(variables.iter().map(String::as_str)).explain(
            Code::Config,
            format!("Cannot pass the variables of the agent {}", self.name),
        )?;
        let command = self.config.command.as_deref().unwrap_or_default();
        Ok(format!(
            r#"exec 2>{ERROR_LOG}
source "$0/trust"
export PATH=$PADDOCK_VENV/bin:$HOME/.local/bin:$PATH:{AGENT_FOLDER}/bin {variables}
cd "$1" || exit
PADDOCK_COMMAND=$PADDOCK_RUN; export PADDOCK_COMMAND
{command}"#
        ))
    }
}

fn write_for_agent(folder: &std::path::Path, files: &[(&str, String)]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    paddock_sandbox::give_to_agent(folder)?;
    for (name, text) in files {
        std::fs::write(folder.join(name), text)?;
        paddock_sandbox::give_to_agent(&folder.join(name))?;
    }
    Ok(())
}

/// The end of what the agent wrote to its standard error, as a sentence to add.
async fn last_error(supervisor: &Supervisor) -> String {
    let stop = supervisor.stop_signal();
    let command = Command::quiet(
        r#"tail -c 2000 -- "$1""#,
        &[ERROR_LOG],
        Duration::from_secs(10),
        stop,
    );
    match supervisor.guards().sandbox.run(command).await {
        Ok(finished) if !finished.output.trim().is_empty() => {
            format!(" It last wrote: {}", last_words(&finished.output))
        }
        _ => String::new(),
    }
}
