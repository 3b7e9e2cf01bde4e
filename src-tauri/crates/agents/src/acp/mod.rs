//! Driving a hosted agent over the Agent Client Protocol.

mod updates;

pub use updates::Listener;

use crate::mediator::News;
use agent_client_protocol::{
    self as acp, Agent, ByteStreams, Client,
    schema::ProtocolVersion,
    v1::{
        ConnectionTo,
        schema::{
            ContentBlock, ImageContent, InitializeRequest, LoadSessionRequest, NewSessionRequest,
            PromptRequest, RequestPermissionRequest, SessionId, SessionNotification, StopReason,
            TextContent,
        },
    },
};
use futures::{Stream, StreamExt, TryStreamExt};
use paddock_core::{
    conversation::transcript,
    event::{Ending, Pause},
    hooks::AdvicePoint,
    prelude::*,
    sandbox::WORKSPACE,
    text::{abridged, one_line},
};
use std::{io, path::Path};
use tokio::io::AsyncWrite;
use tokio_util::compat::TokioAsyncWriteCompatExt;

const START_TIME: Duration = Duration::from_secs(120);
const MAX_MESSAGE_BYTES: usize = 64 << 20;
const MAX_RECAP_BYTES: usize = 60_000;
const GO_ON: &str = "Go on with the task.";

/// One invocation's talk with the agent.
pub struct Session<'a> {
    pub listener: Arc<Listener>,
    /// Holds the id of the agent's own session, by which a later invocation takes that up.
    pub id_file: &'a Path,
    /// What a new session is told before its task.
    pub briefing: &'a str,
}

impl Session<'_> {
    /// Works until the agent has no more to do. No wait outlasts the run's stop signal.
    pub async fn run(
        &self,
        input: impl AsyncWrite + Send + 'static,
        output: impl Stream<Item = Vec<u8>> + Send + 'static,
    ) -> Result<(), Ending> {
        let transport = ByteStreams::new(
            input.compat_write(),
            Box::pin(bounded(output)).into_async_read(),
        );
        let (hearing, asked) = (self.listener.clone(), self.listener.clone());
        let (sender, connected) = tokio::sync::oneshot::channel();
        let connection = Client
            .v1()
            .on_receive_notification(
                async move |notification: SessionNotification, _| {
                    hearing.take_update(&json!(notification.update));
                    Ok(())
                },
                acp::on_receive_notification!(),
            )
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, _| {
                    // No other message arrives until this returns, and a person may have to answer.
                    let listener = asked.clone();
                    asked
                        .tasks
                        .spawn(async move { responder.respond(listener.decide(request).await) });
                    Ok(())
                },
                acp::on_receive_request!(),
            )
            .connect_with(transport, async move |agent: ConnectionTo<Agent>| {
                let _ = sender.send(agent);
                std::future::pending::<Result<(), acp::Error>>().await
            });
        // Apart from the talk, which must not be dropped in the middle of a commit.
        let _connection = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(connection));
        let agent = connected
            .await
            .explain(Code::Sandbox, "The agent did not start")?;
        self.talk(&agent).await
    }

    async fn talk(&self, agent: &ConnectionTo<Agent>) -> Result<(), Ending> {
        let mediator = &self.listener.mediator;
        let opening = tokio::time::timeout(START_TIME, self.open(agent));
        let (session, mut preface) = self
            .unless_stopped(opening)
            .await?
            .explain(Code::Sandbox, "The agent did not start")?
            .map_err(failed)?;
        self.listener.begin();

        let mut news = mediator.take_news().await?;
        if news.text.is_empty() {
            news.text = GO_ON.into();
        }
        while !news.text.is_empty() {
            mediator.supervisor.journal().commit().await?;
            let request =
                PromptRequest::new(session.clone(), content(std::mem::take(&mut preface), news));
            let response = self
                .unless_stopped(agent.send_request(request).block_task())
                .await?
                .map_err(failed)?;
            mediator.end_turn().await?;
            mediator.supervisor.judge_stray_changes().await?;
            match response.stop_reason {
                StopReason::EndTurn => {}
                StopReason::MaxTokens => return Err(Pause::CutOff.into()),
                StopReason::Refusal => return Err(Pause::Filtered.into()),
                _ => return Err(Pause::NoAnswer.into()),
            }
            mediator
                .supervisor
                .seek_advice(AdvicePoint::Answer, None)
                .await?;
            news = mediator.take_news().await?;
        }
        Ok(())
    }

    /// Also returns what the session must be told first.
    async fn open(&self, agent: &ConnectionTo<Agent>) -> Result<(SessionId, String), acp::Error> {
        let hello = agent
            .send_request(InitializeRequest::new(ProtocolVersion::V1))
            .block_task()
            .await?;
        if hello.agent_capabilities.load_session
            && let Ok(id) = std::fs::read_to_string(self.id_file)
            && agent
                .send_request(LoadSessionRequest::new(id.clone(), WORKSPACE))
                .block_task()
                .await
                .is_ok()
        {
            return Ok((id.into(), String::new()));
        }
        let session = agent
            .send_request(NewSessionRequest::new(WORKSPACE))
            .block_task()
            .await?
            .session_id;
        // Without it, the next invocation only starts a new session.
        let _ = std::fs::write(self.id_file, session.to_string());

        let mut preface = self.briefing.to_owned();
        let earlier = self.listener.mediator.known_messages();
        if !earlier.is_empty() {
            let recap = abridged(&transcript(&earlier, 2_000), MAX_RECAP_BYTES);
            preface += &format!("\n\n<conversation_so_far>\n{recap}\n</conversation_so_far>");
        }
        Ok((session, preface))
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Ending> {
        let stop = self.listener.mediator.supervisor.stop_signal();
        stop.run_until_cancelled(work).await.ok_or(Ending::Stopped)
    }
}

fn content(preface: String, news: News) -> Vec<ContentBlock> {
    let texts = [preface, news.text]
        .into_iter()
        .filter(|text| !text.is_empty());
    let images = news
        .images
        .into_iter()
        .map(|image| ContentBlock::Image(ImageContent::new(image.base64, image.media_type)));
    texts
        .map(|text| ContentBlock::Text(TextContent::new(text)))
        .chain(images)
        .collect()
}

/// Nothing from the sandbox is trusted, so a line without an end breaks the connection.
fn bounded(output: impl Stream<Item = Vec<u8>>) -> impl Stream<Item = io::Result<Vec<u8>>> {
    let mut line_bytes = 0;
    output.map(move |chunk| {
        line_bytes = if chunk.contains(&b'\n') {
            chunk.len()
        } else {
            line_bytes + chunk.len()
        };
        if line_bytes > MAX_MESSAGE_BYTES {
            return Err(io::Error::other("a message is longer than 64 MB"));
        }
        Ok(chunk)
    })
}

fn failed(error: acp::Error) -> Problem {
    let detail = error
        .data
        .as_ref()
        .and_then(|data| data.get("details").or(data.get("message"))?.as_str());
    let detail = detail
        .map(|detail| format!(": {detail}"))
        .unwrap_or_default();
    let why = format!(
        "The agent failed: {}.",
        one_line(&(error.message + &detail))
    );
    // An agent that has ended gives no cause here. Any other has mostly failed with its model.
    let has_ended = error
        .data
        .is_some_and(|data| data.get("reason") == Some(&"incoming_transport_closed".into()));
    Problem::new(
        if has_ended {
            Code::Sandbox
        } else {
            Code::Model
        },
        why,
    )
    .remedy("Resume the run to try again.")
}
