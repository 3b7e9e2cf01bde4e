//! A plugin on the Rust trait, for a program that embeds the engine. It has the agent read a
//! file before it edits it.
//!
//! Register it with `registry.add_plugin(Arc::new(ReadBeforeEdit::default()))`, and pass the
//! registry to `Engine::open`.

use async_trait::async_trait;
use paddock_core::{
    Result,
    hooks::{AfterToolCall, BeforeToolCall, Flow, HookProvider, Plugin},
    message::Outcome,
};
use std::collections::HashSet;
use tokio::sync::Mutex;

/// One instance serves every run, so what it remembers is keyed by run and path.
#[derive(Default)]
pub struct ReadBeforeEdit(Mutex<HashSet<(String, String)>>);

impl Plugin for ReadBeforeEdit {}

#[async_trait]
impl HookProvider for ReadBeforeEdit {
    fn name(&self) -> &str {
        "read-before-edit"
    }

    async fn before_tool_call(&self, event: &mut BeforeToolCall<'_>) -> Result<Flow> {
        let file = (
            event.run.summary.id.clone(),
            event.input["path"].to_string(),
        );
        let unread = event.tool == "edit_file" && !self.0.lock().await.contains(&file);
        Ok(if unread {
            Flow::Steer("Read the file first.".into())
        } else {
            Flow::Continue
        })
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        if event.tool == "read_file" && event.output.outcome == Outcome::Done {
            self.0.lock().await.insert((
                event.run.summary.id.clone(),
                event.input["path"].to_string(),
            ));
        }
        Ok(Flow::Continue)
    }
}
