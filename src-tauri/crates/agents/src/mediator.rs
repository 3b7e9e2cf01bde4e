//! Takes an agent's calls through the supervisor, one hook event at a time. Several may be open.

use crate::{
    Protocol,
    event::HookEvent,
    reply::{Feedback, Reply},
};
use futures::future::join_all;
use paddock_core::{
    event::{Ending, EventKind},
    message::{Block, Image, Message, Outcome, ToolCall, ToolOutput},
    plan::PlanStep,
    prelude::*,
    supervisor::{Authorization, Supervisor},
    tool::Cleared,
};
use std::{collections::HashMap, sync::Mutex};
use tokio_util::sync::CancellationToken;

const MAX_SAID_BYTES: usize = 1 << 20;
const OTHER_PART_DENIED: &str = "another file of the same patch was denied";

pub struct Mediator {
    pub supervisor: Supervisor,
    pub protocol: Protocol,
    /// As the agent spells it.
    folder: String,
    /// By the agent's id for them. One of its calls may be several of Paddock's.
    running: Mutex<HashMap<String, Vec<Running>>>,
    /// What the model has said since the last message.
    said: Mutex<String>,
    /// How many messages of the conversation the agent knows.
    known: Mutex<usize>,
}

struct Running {
    call: String,
    remark: Option<String>,
}

/// Who waits for the verdict on a call.
pub struct Caller {
    /// Fires when it has given up.
    pub gone: CancellationToken,
    /// False if a call that needs a person is to be denied.
    pub waits_for_people: bool,
}

/// What the user and Paddock have said that the agent does not know yet.
#[derive(Default)]
pub struct News {
    pub text: String,
    pub images: Vec<Image>,
}

impl Mediator {
    pub fn new(supervisor: Supervisor, protocol: Protocol, folder: &str) -> Self {
        let messages = &supervisor.journal().conversation().messages;
        let is_agents =
            |message: &Message| matches!(message, Message::Assistant { .. } | Message::Tool { .. });
        let known = messages
            .iter()
            .rposition(is_agents)
            .map_or(0, |last| last + 1);
        Self {
            supervisor,
            protocol,
            folder: folder.into(),
            running: Mutex::default(),
            said: Mutex::default(),
            known: known.into(),
        }
    }

    pub async fn before_call(&self, event: &HookEvent, caller: &Caller) -> Result<Reply, Ending> {
        let calls = self.calls_in(event).await;
        if calls.is_empty() {
            return Ok(Reply::denial("DENIED: Paddock cannot read this patch."));
        }
        self.add_reply(&calls).await?;
        if !caller.waits_for_people {
            self.abandon(&calls, "nobody is there to give it");
        }

        let mut judging = std::pin::pin!(join_all(
            calls.iter().map(|call| self.authorize(call, &calls))
        ));
        let verdicts = tokio::select! {
            verdicts = &mut judging => verdicts,
            () = caller.gone.cancelled() => {
                self.abandon(&calls, "the agent has stopped waiting");
                judging.await
            }
        };
        let mut cleared = Vec::new();
        let mut refusals = Vec::new();
        for (call, verdict) in calls.iter().zip(verdicts) {
            match verdict? {
                Authorization::Cleared(passed) => cleared.push((call, passed)),
                Authorization::Refused(output) if calls.len() == 1 => refusals.push(output.content),
                Authorization::Refused(output) => refusals.push(format!(
                    "{} ({})",
                    output.content,
                    call.input.get("path").unwrap_or_default()
                )),
            }
        }

        let permission = if refusals.is_empty() {
            self.permit(event, &cleared)
        } else {
            Err(refusals.join("\n"))
        };
        match permission {
            Ok(reply) => Ok(reply),
            Err(why) => {
                for (call, _) in cleared {
                    let output =
                        ToolOutput::ended(Outcome::NotStarted, format!("Not started. {why}"));
                    self.supervisor.complete(&call.id, output).await?;
                }
                self.supervisor.journal().commit().await?;
                Ok(Reply::denial(&why))
            }
        }
    }

    /// The result is masked even if the call is not known, as after a restart.
    pub async fn after_call(&self, event: &HookEvent, output: ToolOutput) -> Result<Reply, Ending> {
        let running = lock(&self.running)
            .remove(event.call_id())
            .unwrap_or_default();
        let masked = self
            .supervisor
            .guards()
            .sandbox
            .as_shown(output.content.clone().into());
        let mut shown = String::from_utf8_lossy(&masked).into_owned();
        let mut told = Vec::new();
        for Running { call, remark } in running {
            shown = self
                .supervisor
                .complete(&call, output.clone())
                .await?
                .content;
            told.extend(remark);
        }
        // What the supervisor has only added travels beside the result.
        let (replacement, addition) = match shown.strip_prefix(&output.content) {
            Some(addition) => (None, addition.to_owned()),
            None => (Some(shown), String::new()),
        };
        told.extend([addition, self.take_news().await?.text]);
        self.supervisor.journal().commit().await?;
        let news = told.join("\n").trim().into();
        Ok(self
            .protocol
            .feedback(event, Feedback { replacement, news }))
    }

    pub fn is_running(&self, agents_id: &str) -> bool {
        lock(&self.running).contains_key(agents_id)
    }

    /// Every call gets a result, even one of which the agent has said no more.
    pub async fn end_turn(&self) -> Result<(), Ending> {
        let running = std::mem::take(&mut *lock(&self.running));
        let mut ended = Ok(());
        for Running { call, .. } in running.into_values().flatten() {
            let output = ToolOutput::ended(Outcome::Interrupted, "The agent reported no result.");
            ended = ended.and(
                self.supervisor
                    .complete(&call, output.summarised("no result reported"))
                    .await
                    .map(drop),
            );
        }
        ended.and(self.add_reply(&[]).await)
    }

    /// The messages pass the hooks first.
    pub async fn take_news(&self) -> Result<News, Ending> {
        self.supervisor.take_prompts().await?;
        let conversation = self.supervisor.journal().conversation();
        let mut known = lock(&self.known);
        let mut news = News::default();
        for message in conversation.messages.iter().skip(*known) {
            if let Message::User { text, .. } | Message::Notice { text } = message {
                news.text += &format!("{text}\n\n");
                news.images.extend_from_slice(message.images());
            }
        }
        *known = conversation.messages.len().max(*known);
        news.text.truncate(news.text.trim_end().len());
        Ok(news)
    }

    pub(crate) fn known_messages(&self) -> Vec<Message> {
        self.supervisor
            .journal()
            .conversation()
            .messages
            .iter()
            .take(*lock(&self.known))
            .cloned()
            .collect()
    }

    pub fn hear(&self, words: &str) {
        let mut said = lock(&self.said);
        if said.len() < MAX_SAID_BYTES {
            said.push_str(words);
        }
    }

    pub(crate) fn show_plan(&self, steps: Vec<PlanStep>) {
        self.supervisor
            .journal()
            .record(EventKind::PlanUpdated { steps });
    }

    /// With their paths as policy will see them, so that an edit can be told from a respelling.
    async fn calls_in(&self, event: &HookEvent) -> Vec<ToolCall> {
        let guards = self.supervisor.guards();
        let mut calls = Vec::new();
        for (name, mut input) in self.protocol.actions(event) {
            if let Some(tool) = guards.tool(&name)
                && let Ok(normal) = tool.normalise(&input, guards.sandbox.as_ref()).await
            {
                input = normal;
            }
            calls.push(ToolCall {
                id: format!("call_{}", paddock_core::new_id()),
                name,
                input,
                ..ToolCall::default()
            });
        }
        calls
    }

    async fn add_reply(&self, calls: &[ToolCall]) -> Result<(), Ending> {
        let text = std::mem::take(&mut *lock(&self.said));
        let mut blocks = Vec::from_iter((!text.trim().is_empty()).then_some(Block::Text { text }));
        blocks.extend(calls.iter().cloned().map(Block::ToolCall));
        if blocks.is_empty() {
            return Ok(());
        }
        self.supervisor
            .add_message(Message::Assistant { blocks })
            .await
    }

    /// The strictest verdict on a patch counts, so nobody is asked about the rest of a denied one.
    async fn authorize(
        &self,
        call: &ToolCall,
        together: &[ToolCall],
    ) -> Result<Authorization, Ending> {
        let verdict = self.supervisor.authorize(call, None).await;
        if together.len() > 1 && !matches!(verdict, Ok(Authorization::Cleared(_))) {
            self.abandon(together, OTHER_PART_DENIED);
        }
        verdict
    }

    fn abandon(&self, calls: &[ToolCall], why: &str) {
        for call in calls {
            self.supervisor.abandon(&call.id, why);
        }
    }

    /// The error is for a call that may run only with changes that the agent cannot be given.
    fn permit(&self, event: &HookEvent, cleared: &[(&ToolCall, Cleared)]) -> Result<Reply, String> {
        let mut changed = None;
        for (call, passed) in cleared
            .iter()
            .filter(|(call, passed)| call.input != *passed.input())
        {
            let input =
                self.protocol
                    .with_changes(event, &call.input, passed.input(), &self.folder);
            changed = Some(input.ok_or_else(|| {
                format!(
                    "DENIED: The user wants this call instead: {} {}",
                    call.name,
                    passed.input()
                )
            })?);
        }
        let running = cleared.iter().map(|(call, passed)| Running {
            call: call.id.clone(),
            remark: passed.remark().map(Into::into),
        });
        lock(&self.running)
            .entry(event.call_id().into())
            .or_default()
            .extend(running);
        let is_approved = cleared.iter().all(|(_, passed)| passed.is_approved());
        Ok(self.protocol.permission(is_approved, changed))
    }
}
