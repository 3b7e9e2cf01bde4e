//! Connections out of the sandbox, which are judged while the command that wants them waits.

use super::{
    question::{ask, wait},
    refusal::Refusal,
    subject::Subject,
};
use crate::{
    active_run::ActiveRun, approval::Preview, event::EventKind, network::NETWORK_CONNECT,
    policy::Verdict, tool_kind::ToolKind,
};
use serde_json::json;

pub(crate) async fn connect(run: &ActiveRun, host: &str, port: u16) -> Result<(), Refusal> {
    let id = format!("net_{}", crate::new_id());
    run.journal.record(EventKind::NetworkRequested {
        call: id.clone(),
        host: host.into(),
        port,
    });
    let verdict = decide(run, &id, host, port).await;
    let why = match verdict {
        Err(Refusal::Postponed(_)) => "The run ended",
        _ => "The connection is no longer allowed",
    };
    run.journal.withdraw_question(&id, why);
    run.journal.record(EventKind::NetworkDecided {
        call: id,
        host: host.into(),
        port,
        allowed: verdict.is_ok(),
    });
    run.journal.commit().await?;
    verdict
}

async fn decide(run: &ActiveRun, id: &str, host: &str, port: u16) -> Result<(), Refusal> {
    let subject = Subject {
        id: id.into(),
        action: NETWORK_CONNECT.into(),
        kind: ToolKind::Connection,
        input: json!({ "host": host, "port": port }),
        ..Subject::default()
    };
    let mut guards = run.follow_settings().await?;
    let mut judged = subject.judge(run, &guards).await?;
    let was_approved = run
        .journal
        .state()
        .approved_hosts
        .contains(&(host.into(), port));
    if judged.judgement.verdict == Verdict::Allow || (was_approved && judged.judgement.grantable) {
        return Ok(());
    }

    let question = judged.question(
        run,
        Preview::Connection {
            host: host.into(),
            port,
        }
        .into(),
    );
    ask(run, &question);
    loop {
        let approval = wait(run, &question, Some(&guards)).await?;
        // Policy has the last word, even after an approval.
        guards = run.follow_settings().await?;
        judged = judged.subject.judge(run, &guards).await?;
        if approval.is_some() {
            return Ok(());
        }
    }
}
