//! Fresh text for the model before it is called.
//!
//! It is added as a message and stays in the history, because changing an earlier message would
//! void signed reasoning and the cache.

use paddock_core::{
    event::Ending,
    hooks::{AdvicePoint, Flow, HookProvider, Plugin, PluginContext},
    message::Message,
    prelude::*,
    text::abridged,
    user_file,
};
use std::{collections::HashMap, sync::Mutex};

const MAX_FILE_BYTES: usize = 12_000;

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Injection {
    /// `{time}` and `{budget_left}` are filled in.
    pub text: Option<String>,
    /// A file in the workspace.
    pub file: Option<String>,
    /// Before every model call at which it has changed, and not only after a person's message.
    #[serde(default)]
    pub every_step: bool,
}

pub struct ContextInjection {
    injections: Vec<Injection>,
    /// What each injection said last.
    last: Mutex<HashMap<usize, String>>,
}

impl ContextInjection {
    pub fn new(injections: Vec<Injection>) -> Self {
        Self {
            injections,
            last: Mutex::default(),
        }
    }

    async fn render(&self, injection: &Injection, context: &PluginContext<'_>) -> String {
        let mut parts = Vec::new();
        if let Some(text) = &injection.text {
            let run = &context.run().summary;
            let now = Timestamp::now()
                .local()
                .strftime("%A %Y-%m-%d %H:%M %Z")
                .to_string();
            let left = (run.budget_usd - run.cost_usd).to_string();
            parts.push(text.replace("{time}", &now).replace("{budget_left}", &left));
        }
        if let Some(path) = &injection.file {
            let content = workspace_text(context, path).await;
            let content = content
                .as_deref()
                .unwrap_or("[There is no such text file.]");
            parts.push(format!("{path}:\n{}", abridged(content, MAX_FILE_BYTES)));
        }
        parts.join("\n")
    }
}

/// The user is told of a file that is there and cannot be read.
pub(crate) async fn workspace_text(context: &PluginContext<'_>, path: &str) -> Option<String> {
    let bytes = context.read_file(path).await?;
    match user_file::decode(&bytes) {
        Ok(text) => Some(text),
        Err(line) => {
            context.warn(format!(
                "The agent was not given {path}: line {line} is not UTF-8. Save the file as UTF-8."
            ));
            None
        }
    }
}

impl HookProvider for ContextInjection {
    fn name(&self) -> &str {
        "context-injection"
    }
}

#[async_trait]
impl Plugin for ContextInjection {
    async fn advise(
        &self,
        point: AdvicePoint<'_>,
        context: &PluginContext<'_>,
    ) -> Result<Flow, Ending> {
        if !matches!(point, AdvicePoint::BeforeModel) {
            return Ok(Flow::Continue);
        }
        // After a compaction, as after a person's message, the model has not seen the text.
        let anew = matches!(
            context.conversation().messages.as_slice(),
            [.., Message::User { .. }] | [Message::Notice { .. }]
        );
        let mut parts = Vec::new();
        for (index, injection) in self.injections.iter().enumerate() {
            if anew || injection.every_step {
                let text = self.render(injection, context).await;
                let last = lock(&self.last).insert(index, text.clone());
                if anew || last.as_ref() != Some(&text) {
                    parts.push(text);
                }
            }
        }
        if parts.is_empty() {
            return Ok(Flow::Continue);
        }
        let text = parts.join("\n\n");
        Ok(Flow::Steer(format!("<context>{text}</context>")))
    }
}
