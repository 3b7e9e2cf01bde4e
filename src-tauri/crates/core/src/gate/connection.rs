//! Connections out of the sandbox, which are judged while the command that wants them waits.

use super::{Gate, Refusal};
use crate::agent::Agent;
use crate::approval::Preview;
use crate::event::{Body, Ending};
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
    let (id, input) = (
        format!("net_{}", crate::new_id()),
        json!({ "host": host, "port": port }),
    );
    journal.record(Body::NetworkRequested {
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
    let mut gate = Gate {
        agent,
        journal,
        call: &call,
        fingerprint: None,
        hook_asks: None,
    };
    let verdict = match gate.decide_connection(host, port).await {
        Ok(()) => Ok(Ok(())),
        Err(Refusal::Result(output) | Refusal::Abort(output, _)) => Ok(Err(output.content)),
        Err(Refusal::Later(ending)) => Err(ending),
    };
    journal.withdraw_approval("The run ended");
    journal.record(Body::NetworkDecided {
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
        let input = &self.call.input;
        let (judgement, rulebook) = self.judge(input).await?;
        let approved_before = judgement.grantable
            && self
                .journal
                .state()
                .approved_hosts
                .contains(&(host.into(), port));
        if judgement.verdict == Verdict::Ask && !approved_before {
            let proposal = Proposal {
                preview: Preview::Connection {
                    host: host.into(),
                    port,
                },
                binding: None,
            };
            let approval = self.request(input.clone(), proposal, judgement, &rulebook);
            self.wait_for(&approval).await?;
            self.judge(input).await?;
        }
        Ok(())
    }
}
