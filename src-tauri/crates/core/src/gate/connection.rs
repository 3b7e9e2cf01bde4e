//! Connections out of the sandbox, which are judged while the command that wants them waits.

use super::{
    question::{ask, refusal, wait},
    refusal::Refusal,
    subject::{Judged, Subject},
};
use crate::{
    active_run::ActiveRun,
    approval::{Decision, Preview},
    event::EventKind,
    network::{Endpoint, NETWORK_CONNECT},
    policy::Verdict,
    prelude::*,
    settings::Guards,
    tool_kind::ToolKind,
};

/// More than this are not read before they are approved.
const MOST_OTHER_HOSTS: usize = 9;

pub(crate) struct ConnectionGate<'a> {
    pub run: &'a ActiveRun,
    pub endpoint: Endpoint,
    /// The shell line that is running, if one is.
    pub command: Option<&'a str>,
    /// Those that wait for their turn.
    pub queued: Vec<Endpoint>,
}

impl ConnectionGate<'_> {
    pub async fn pass(&self) -> Result<(), Refusal> {
        let journal = &self.run.journal;
        let Endpoint { host, port } = self.endpoint.clone();
        let id = format!("net_{}", crate::new_id());
        journal.record(EventKind::NetworkRequested {
            call: id.clone(),
            host: host.clone(),
            port,
        });
        let verdict = self.decide(&id).await;
        let why = match verdict {
            Err(Refusal::Postponed(_)) => "The run ended",
            _ => "The connection is no longer allowed",
        };
        journal.withdraw_question(&id, why);
        journal.record(EventKind::NetworkDecided {
            call: id,
            host,
            port,
            allowed: verdict.is_ok(),
        });
        journal.commit().await?;
        verdict
    }

    async fn decide(&self, id: &str) -> Result<(), Refusal> {
        let run = self.run;
        let mut guards = run.follow_settings().await?;
        let mut judged = subject(id, &self.endpoint).judge(run, &guards).await?;
        if !self.is_open(&judged, &self.endpoint) || self.take_earlier_answer(&judged).await? {
            return Ok(());
        }
        let preview = Preview::Connection {
            host: self.endpoint.host.clone(),
            port: self.endpoint.port,
            others: self.other_hosts(&guards).await,
            command: self.command.map(str::to_owned),
        };
        let question = judged.question(run, preview.into());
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

    /// Whether policy asks about the host, and no approval in this run has settled that.
    fn is_open(&self, judged: &Judged, endpoint: &Endpoint) -> bool {
        let was_approved = self.run.journal.state().approved_hosts.contains(endpoint);
        judged.judgement.verdict == Verdict::Ask && !(was_approved && judged.judgement.grantable)
    }

    /// Whether an answer that was given during this command approves the host. Refuses it if one
    /// has denied it.
    async fn take_earlier_answer(&self, judged: &Judged) -> Result<bool, Refusal> {
        let answers = self.run.journal.state().host_answers.clone();
        for (hosts, answer) in &answers {
            if answer.decision == Decision::Deny && hosts.contains(&self.endpoint) {
                return Err(refusal(ToolKind::Connection, answer));
            }
        }
        let for_all = answers.iter().find(|(_, answer)| answer.whole_command);
        let Some((_, answer)) = for_all.filter(|_| judged.judgement.grantable) else {
            return Ok(false);
        };
        let Endpoint { host, port } = self.endpoint.clone();
        match &answer.grant {
            Some(grant) => self.run.inbox.extend_grant(grant, &self.endpoint).await?,
            None => self
                .run
                .journal
                .record(EventKind::HostApproved { host, port }),
        }
        Ok(true)
    }

    /// The hosts that the command is likely to reach too, and that would each raise a question.
    async fn other_hosts(&self, guards: &Guards) -> Vec<Endpoint> {
        let mut likely = self.queued.clone();
        likely.extend(self.run.settings.hosts_used_with(&self.endpoint));
        likely.extend(Endpoint::named_in(self.command.unwrap_or_default()));
        let mut others = Vec::new();
        for endpoint in likely {
            if others.len() == MOST_OTHER_HOSTS {
                break;
            }
            if endpoint == self.endpoint || others.contains(&endpoint) {
                continue;
            }
            let judged = subject("", &endpoint).weigh(self.run, guards).await;
            if judged.judgement.grantable && self.is_open(&judged, &endpoint) {
                others.push(endpoint);
            }
        }
        others
    }
}

fn subject(id: &str, endpoint: &Endpoint) -> Subject {
    Subject {
        id: id.into(),
        action: NETWORK_CONNECT.into(),
        kind: ToolKind::Connection,
        input: json!(endpoint),
        ..Subject::default()
    }
}
