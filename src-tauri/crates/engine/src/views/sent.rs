//! What the model was sent at a step.

use super::{Speaker, Views, conversation::text_of};
use paddock_core::{
    conversation::Conversation,
    event::EventKind,
    message::{Block, Message},
    prelude::*,
    summary::RunSummary,
};

#[derive(Debug, Serialize, TS)]
pub struct SentToModel {
    pub system: String,
    /// Each with its `name`, `description` and `schema`.
    pub tools: Vec<Value>,
    pub messages: Vec<SentMessage>,
    pub max_output_tokens: u64,
    /// The request's body, with the model's present settings. Null if the model is gone.
    pub body: Option<Value>,
}

#[derive(Debug, Serialize, TS)]
pub struct SentMessage {
    pub speaker: Speaker,
    pub text: String,
}

impl Views {
    /// `step` must be a model call.
    pub async fn sent_to_model(&self, run: &str, step: usize) -> Result<SentToModel> {
        let seqs = self.events_of_step(run, step).await?;
        let first = seqs.first().copied().unwrap_or(0);
        let events = self.log.store.events_between(run, 0, first).await?;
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
        if setup.agent.is_some() {
            return Err(Problem::new(
                Code::Usage,
                "This agent makes its own requests, and Paddock does not keep them.",
            ));
        }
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
        let describe = |block: &Block| match block {
            Block::Text { text } => text.clone(),
            Block::ToolCall(call) => format!("{} {:#}", call.name, call.input),
            _ => "[reasoning]".into(),
        };
        let text = match message {
            Message::Assistant { blocks } => {
                let parts: Vec<_> = blocks.iter().map(describe).collect();
                parts.join("\n").trim().into()
            }
            _ => text_of(message),
        };
        Self {
            speaker: Speaker::of(message),
            text,
        }
    }
}
