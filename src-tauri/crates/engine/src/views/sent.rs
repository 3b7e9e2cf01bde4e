//! What the model was sent at a step.

use super::{Speaker, Views};
use paddock_core::conversation::Conversation;
use paddock_core::event::EventKind;
use paddock_core::message::{Block, Message};
use paddock_core::prelude::*;
use paddock_core::summary::RunSummary;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SentToModel {
    pub system: String,
    /// Each with its `name`, `description` and `schema`.
    pub tools: Vec<Value>,
    pub messages: Vec<SentMessage>,
    pub max_output_tokens: u64,
    /// The request's body, formed with the model's settings as they are now. Null if the model is no longer set up.
    pub body: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SentMessage {
    pub speaker: Speaker,
    pub text: String,
}

impl Views {
    /// `step` must be a model call.
    pub async fn sent_to_model(&self, run: &str, step: usize) -> Result<SentToModel> {
        let first = self.events_of_step(run, step).await?.first().copied();
        let events = self
            .log
            .store
            .events_between(run, 0, first.unwrap_or(0))
            .await?;
        let Some(EventKind::BeforeModelCall {
            max_output_tokens,
            side_request,
            ..
        }) = events.last().map(|event| &event.kind)
        else {
            return Err(Problem::new(Code::Usage, "This step is not a model call."));
        };
        let conversation = match side_request {
            Some(side_request) => Conversation::from(side_request),
            None => Conversation::fold(&events),
        };
        let request = conversation.request(*max_output_tokens);

        let setup = RunSummary::fold(&events).setup;
        let config = self.log.config().unwrap_or_default();
        let entry = config
            .models
            .get(&setup.model)
            .filter(|entry| entry.model == setup.model_id);
        let model = entry.and_then(|entry| entry.connection(None).model().ok());
        Ok(SentToModel {
            system: request.system.into(),
            tools: request.tools.iter().map(|tool| json!(tool)).collect(),
            messages: request.messages.iter().map(SentMessage::of).collect(),
            max_output_tokens: *max_output_tokens,
            body: model.map(|model| model.body(request)),
        })
    }
}

impl SentMessage {
    fn of(message: &Message) -> Self {
        use Speaker::{Agent, Paddock, Tool, User};
        let describe = |block: &Block| match block {
            Block::Text { text } => text.clone(),
            Block::ToolCall(call) => format!("{} {:#}", call.name, call.input),
            _ => "[reasoning]".into(),
        };
        let (speaker, text) = match message {
            Message::User { text } => (User, text.clone()),
            Message::Notice { text } => (Paddock, text.clone()),
            Message::Tool { content, .. } => (Tool, content.clone()),
            Message::Assistant { blocks } => (
                Agent,
                blocks
                    .iter()
                    .map(describe)
                    .collect::<Vec<_>>()
                    .join("\n")
                    .trim()
                    .into(),
            ),
        };
        Self { speaker, text }
    }
}
