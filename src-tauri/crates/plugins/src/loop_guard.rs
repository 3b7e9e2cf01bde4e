//! Pauses a run that repeats a call, or a short cycle of calls, with unchanged results.

use paddock_core::{
    event::{Pause, RepeatedCall},
    hooks::{AfterToolCall, BeforeModelCall, BeforePrompt, Flow, HookProvider, Plugin},
    prelude::*,
    text::{first_line, visible},
};
use std::{collections::VecDeque, sync::Mutex};

const LONGEST_CYCLE: usize = 4;
const EVIDENCE_CHARS: usize = 120;

/// It counts within one invocation, so resuming gives the agent as many tries again.
pub struct LoopGuard {
    repeats: usize,
    /// Newest first.
    recent: Mutex<VecDeque<RecentCall>>,
}

struct RecentCall {
    /// Of the call and its result.
    digest: String,
    shown: RepeatedCall,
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
        let shown = RepeatedCall {
            tool: visible(event.tool),
            input: visible(&first_line(&input, EVIDENCE_CHARS)),
            result,
        };
        recent.push_front(RecentCall { digest, shown });
        recent.truncate(LONGEST_CYCLE * self.repeats);
        Ok(Flow::Continue)
    }

    async fn before_model_call(&self, event: &mut BeforeModelCall<'_>) -> Result<Flow> {
        let recent = lock(&self.recent);
        for length in 1..=LONGEST_CYCLE {
            let span = length * self.repeats;
            if event.side_request.is_some() || recent.len() < span {
                break;
            }
            let mut pairs = recent.iter().zip(recent.range(length..span));
            if pairs.all(|(later, earlier)| later.digest == earlier.digest) {
                let calls = recent.range(..length).rev().map(|call| call.shown.clone());
                return Ok(Flow::Pause(Pause::Loop {
                    calls: calls.collect(),
                    repeats: self.repeats as u32,
                }));
            }
        }
        Ok(Flow::Continue)
    }
}
