//! Answering the sandbox's requests to reach a host, for as long as a call runs.

use super::Supervisor;
use crate::{
    event::{Ending, EventKind},
    gate::{ConnectionGate, Refusal},
    network::{ConnectRequest, Endpoint},
    tool_kind::ToolKind,
};
use std::collections::VecDeque;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

/// What became of the connections that were asked for while a call ran.
#[derive(Default)]
pub(super) struct Connections {
    /// For the model.
    pub notes: String,
    /// How the invocation must end after the call, if it must.
    pub ending: Option<Ending>,
}

pub(super) struct Requests {
    pub arriving: UnboundedReceiver<ConnectRequest>,
    pub queued: VecDeque<ConnectRequest>,
}

impl Requests {
    /// With the hosts of those that wait behind it.
    async fn next(&mut self) -> Option<(ConnectRequest, Vec<Endpoint>)> {
        let request = match self.queued.pop_front() {
            Some(request) => request,
            None => self.arriving.recv().await?,
        };
        while let Ok(later) = self.arriving.try_recv() {
            self.queued.push_back(later);
        }
        Some((request, self.queued.iter().map(endpoint_of).collect()))
    }
}

fn endpoint_of(request: &ConnectRequest) -> Endpoint {
    Endpoint {
        host: request.host.clone(),
        port: request.port,
    }
}

impl Supervisor {
    /// A question outlasts a command that gives up on it, so that the next try can succeed.
    pub(super) async fn judge_connections(
        &self,
        command: Option<&str>,
        finished: &CancellationToken,
    ) -> Connections {
        let mut connections = Connections::default();
        let next = async || self.connections.lock().await.next().await;
        while let Some(Some((request, queued))) = finished.run_until_cancelled(next()).await {
            self.judge_connection(request, queued, command, finished, &mut connections)
                .await;
            if self.run.stop.is_cancelled() {
                break;
            }
        }
        connections
    }

    /// For an agent whose calls run elsewhere. It hears of a refusal in a notice.
    pub async fn judge_connections_until_stopped(&self) -> Ending {
        let next = async || self.connections.lock().await.next().await;
        while let Some(Some((request, queued))) = self.run.stop.run_until_cancelled(next()).await {
            let command = self.running_command();
            let mut one = Connections::default();
            self.judge_connection(
                request,
                queued,
                command.as_deref(),
                &self.run.stop,
                &mut one,
            )
            .await;
            if let Some(ending) = one.ending {
                return ending;
            }
            if !one.notes.is_empty() {
                self.journal().record(EventKind::NoticeQueued {
                    text: one.notes.trim().into(),
                });
            }
        }
        Ending::Stopped
    }

    fn running_command(&self) -> Option<String> {
        let state = self.journal().state();
        let mut shells = state
            .open_calls
            .iter()
            .filter(|open| open.kind == ToolKind::Shell);
        Some(
            shells
                .rfind(|open| open.executed.is_some())?
                .executed
                .as_ref()?
                .get("command")?
                .as_str()?
                .into(),
        )
    }

    async fn judge_connection(
        &self,
        request: ConnectRequest,
        queued: Vec<Endpoint>,
        command: Option<&str>,
        finished: &CancellationToken,
        connections: &mut Connections,
    ) {
        let gate = ConnectionGate {
            run: &self.run,
            endpoint: endpoint_of(&request),
            command,
            queued,
        };
        let decided = match self.waits.during(gate.pass()).await {
            Ok(()) => Ok(()),
            Err(Refusal::Refused(output) | Refusal::Aborted(output, _)) => Err(output.content),
            Err(Refusal::Postponed(Ending::Stopped)) => return,
            Err(Refusal::Postponed(ending)) => {
                connections.ending = Some(ending);
                Err("it could not be decided now. Try again.".into())
            }
        };
        let ConnectRequest {
            host,
            port,
            verdict,
        } = request;
        if let Err(why) = &decided {
            connections.notes += &format!("\n[Connection to {host}:{port}: {why}]");
        } else if finished.is_cancelled() {
            connections.notes += &format!("\n[{host}:{port} is allowed now. Try again.]");
        }
        // The command may have given up.
        let _ = verdict.send(decided);
    }
}
