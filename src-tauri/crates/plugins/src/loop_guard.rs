//! Pauses a run that repeats a call, or a short cycle of calls, with unchanged results.

use paddock_core::event::{Pause, RepeatedCall};
use paddock_core::hooks::{
    AfterToolCall, BeforeModelCall, BeforePrompt, Flow, HookProvider, Plugin,
};
use paddock_core::prelude::*;
use paddock_core::text::{first_line, visible};
use std::collections::VecDeque;
use std::sync::Mutex;

const LONGEST_CYCLE: usize = 4;
const EVIDENCE_CHARS: usize = 120;

/// It counts within one invocation, so resuming gives the agent as many tries again.
pub struct LoopGuard {
    repeats: usize,
    /// The latest calls, newest first: a digest of each with its result, and what a person is shown.
    recent: Mutex<VecDeque<(String, RepeatedCall)>>,
}

impl LoopGuard {
    pub fn new(repeats: usize) -> Self {
        Self {
            repeats,
            recent: Mutex::default(),
        }
    }
}

impl Plugin for LoopGuard {}

#[async_trait]
impl HookProvider for LoopGuard {
    fn name(&self) -> &str {
        "loop-guard"
    }

    async fn before_prompt(&self, _event: &mut BeforePrompt<'_>) -> Result<Flow> {
        lock(&self.recent).clear();
        Ok(Flow::Continue)
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        let mut recent = lock(&self.recent);
        let input = event.input.to_string();
        let digest = paddock_core::digest([event.tool, &input, &event.output.content].join("\0"));
        // The result itself is not quoted, since it has yet to be masked.
        let result = if event.output.summary.is_empty() {
            format!("{:?}", event.output.outcome).to_lowercase()
        } else {
            event.output.summary.clone()
        };
        recent.push_front((
            digest,
            RepeatedCall {
                tool: visible(event.tool),
                input: visible(&first_line(&input, EVIDENCE_CHARS)),
                result,
            },
        ));
        recent.truncate(LONGEST_CYCLE * self.repeats);
        Ok(Flow::Continue)
    }

    async fn before_model_call(&self, event: &mut BeforeModelCall<'_>) -> Result<Flow> {
        let recent = lock(&self.recent);
        let cycles = |length: &usize| {
            let span = length * self.repeats;
            recent.len() >= span
                && recent
                    .iter()
                    .zip(recent.range(*length..span))
                    .all(|(later, earlier)| later.0 == earlier.0)
        };
        let (None, Some(length)) = (event.side_request, (1..=LONGEST_CYCLE).find(cycles)) else {
            return Ok(Flow::Continue);
        };
        let calls = recent.range(..length).rev().map(|(_, call)| call.clone());
        Ok(Flow::Pause(Pause::Loop {
            calls: calls.collect(),
            repeats: self.repeats as u32,
        }))
    }
}
