//! Connections out of the sandbox, which are judged while the command that wants them waits.

use super::{Gate, Judged, Refusal};
use crate::agent::Agent;
use crate::approval::Preview;
use crate::event::{Ending, EventKind};
use crate::journal::Journal;
use crate::message::ToolCall;
use crate::network::NETWORK_CONNECT;
use crate::policy::Verdict;
use crate::tool::Proposal;
use serde_json::json;

/// The inner error says why the connection is refused.
pub(crate) async fn connect(
    agent: &Agent,
    journal: &mut Journal,
    host: &str,
    port: u16,
) -> Result<Result<(), String>, Ending> {
    let id = format!("net_{}", crate::new_id());
    let input = json!({ "host": host, "port": port });
    journal.record(EventKind::NetworkRequested {
        call: id.clone(),
        host: host.into(),
        port,
    });
    let call = ToolCall {
        id,
        name: NETWORK_CONNECT.into(),
        input,
        ..ToolCall::default()
    };
    let verdict = match Gate::new(agent, journal, &call)
        .decide_connection(host, port)
        .await
    {
        Ok(()) => Ok(Ok(())),
        Err(Refusal::Result(output) | Refusal::Abort(output, _)) => Ok(Err(output.content)),
        Err(Refusal::Later(ending)) => Err(ending),
    };
    journal.withdraw_approval(if verdict.is_ok() {
        "The connection is no longer allowed"
    } else {
        "The run ended"
    });
    journal.record(EventKind::NetworkDecided {
        call: call.id,
        host: host.into(),
        port,
        allowed: verdict == Ok(Ok(())),
    });
    journal.commit().await?;
    verdict
}

impl Gate<'_> {
    async fn decide_connection(&mut self, host: &str, port: u16) -> Result<(), Refusal> {
        let judged = self.judge_connection().await?;
        let approved_before = judged.judgement.grantable
            && self
                .journal
                .state()
                .approved_hosts
                .contains(&(host.into(), port));
        if judged.judgement.verdict == Verdict::Allow || approved_before {
            return Ok(());
        }
        let proposal = Proposal {
            preview: Preview::Connection {
                host: host.into(),
                port,
            },
            binding: None,
        };
        let question = self.question(&judged, proposal);
        self.ask(&question);
        loop {
            let answer = self.wait(&question, true).await?;
            self.judge_connection().await?;
            if answer.is_some() {
                return Ok(());
            }
        }
    }

    async fn judge_connection(&mut self) -> Result<Judged, Refusal> {
        self.agent.follow_settings(self.journal).await?;
        self.judge(self.call.input.clone()).await
    }
}
