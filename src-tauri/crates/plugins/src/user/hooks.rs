//! Paddock's own hook protocol: an event as JSON in, a verdict as JSON out.

use super::UserPlugin;
use super::manifest::{Hook, HookPoint};
use super::pre_tool_use::Translation;
use paddock_core::hooks::{
    AfterInvocation, AfterModelCall, AfterToolCall, AgentInitialized, BeforeInvocation,
    BeforeModelCall, BeforePrompt, BeforeToolCall, Flow, HookProvider, MessageAdded,
};
use paddock_core::message::spoken_text;
use paddock_core::prelude::*;
use paddock_core::state::RunState;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Answer {
    verdict: Verdict,
    reason: String,
    /// Replacements for a call's arguments, a result, and a person's message.
    input: Option<Value>,
    content: Option<String>,
    prompt: Option<String>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    #[default]
    Allow,
    Ask,
    Steer,
    Deny,
    Abort,
}

impl Answer {
    fn flow(self, earlier: Flow) -> Flow {
        match self.verdict {
            Verdict::Allow if self.reason.is_empty() || is_final(&earlier) => earlier,
            Verdict::Allow => Flow::Note(self.reason),
            Verdict::Steer => Flow::Steer(self.reason),
            // Only a tool call can be asked about.
            Verdict::Deny | Verdict::Ask => Flow::Cancel(self.reason),
            Verdict::Abort => Flow::Abort(self.reason),
        }
    }
}

fn is_final(flow: &Flow) -> bool {
    !matches!(flow, Flow::Continue | Flow::Note(_))
}

impl UserPlugin {
    fn hooks_at(&self, point: HookPoint) -> impl Iterator<Item = &Hook> {
        self.manifest
            .hooks
            .iter()
            .filter(move |hook| hook.event == point)
    }

    async fn consult(&self, hook: &Hook, run: &RunState, fields: Value) -> Result<Answer> {
        let output = self
            .run(
                &hook.command,
                run,
                &super::event(&hook.event_name(), run, fields),
                hook.seconds(),
            )
            .await?
            .output()?;
        let parsed = if output.is_empty() {
            Ok(Answer::default())
        } else {
            serde_json::from_str(&output)
        };
        parsed.map_err(|error| {
            Problem::new(Code::Hook, format!("its answer is not a verdict: {error}"))
        })
    }

    /// For an event that hooks can only judge.
    async fn announce(
        &self,
        point: HookPoint,
        run: &RunState,
        fields: impl Fn() -> Value,
    ) -> Result<Flow> {
        let mut flow = Flow::Continue;
        for hook in self.hooks_at(point) {
            flow = self.consult(hook, run, fields()).await?.flow(flow);
            if is_final(&flow) {
                break;
            }
        }
        Ok(flow)
    }
}

#[async_trait]
impl HookProvider for UserPlugin {
    fn name(&self) -> &str {
        &self.name
    }

    /// Each command has a limit of its own, which comes first.
    fn timeout(&self) -> Duration {
        Duration::from_secs(
            self.manifest
                .hooks
                .iter()
                .map(|hook| u64::from(hook.seconds()) + 1)
                .sum::<u64>()
                + 1,
        )
    }

    async fn agent_initialized(&self, event: &mut AgentInitialized<'_>) -> Result<Flow> {
        self.announce(
            HookPoint::AgentInitialized,
            event.run,
            || json!({ "tools": event.tools.iter().map(|tool| &tool.name).collect::<Vec<_>>() }),
        )
        .await
    }

    async fn before_invocation(&self, event: &mut BeforeInvocation<'_>) -> Result<Flow> {
        self.announce(
            HookPoint::BeforeInvocation,
            event.run,
            || json!({ "prompt": event.prompt }),
        )
        .await
    }

    async fn after_invocation(&self, event: &mut AfterInvocation<'_>) -> Result<Flow> {
        self.announce(
            HookPoint::AfterInvocation,
            event.run,
            || json!({ "ending": event.ending }),
        )
        .await
    }

    async fn message_added(&self, event: &mut MessageAdded<'_>) -> Result<Flow> {
        self.announce(
            HookPoint::MessageAdded,
            event.run,
            || json!({ "message": event.message }),
        )
        .await
    }

    async fn before_model_call(&self, event: &mut BeforeModelCall<'_>) -> Result<Flow> {
        let purpose = event.side_request.map(|request| &request.purpose);
        self.announce(
            HookPoint::BeforeModelCall,
            event.run,
            || json!({ "purpose": purpose }),
        )
        .await
    }

    async fn after_model_call(&self, event: &mut AfterModelCall<'_>) -> Result<Flow> {
        let purpose = event.side_request.map(|request| &request.purpose);
        let text = event.reply.map(|reply| spoken_text(&reply.blocks));
        self.announce(
            HookPoint::AfterModelCall,
            event.run,
            || json!({ "purpose": purpose, "text": text, "call_usage": event.usage }),
        )
        .await
    }

    async fn before_prompt(&self, event: &mut BeforePrompt<'_>) -> Result<Flow> {
        let mut flow = Flow::Continue;
        for hook in self.hooks_at(HookPoint::BeforePrompt) {
            let mut answer = self
                .consult(hook, event.run, json!({ "prompt": event.text }))
                .await?;
            event.text = answer
                .prompt
                .take()
                .unwrap_or(std::mem::take(&mut event.text));
            flow = answer.flow(flow);
            if is_final(&flow) {
                break;
            }
        }
        Ok(flow)
    }

    async fn before_tool_call(&self, event: &mut BeforeToolCall<'_>) -> Result<Flow> {
        let mut flow = Flow::Continue;
        for hook in &self.manifest.hooks {
            let common = Translation::of(event);
            flow = match hook.event {
                _ if is_final(&flow) || !hook.applies_to(event.call()) => {
                    continue;
                }
                HookPoint::PreToolUse => common.answer(
                    self.run(
                        &hook.command,
                        event.run,
                        &common.request(event),
                        hook.seconds(),
                    )
                    .await?,
                    event,
                )?,
                HookPoint::BeforeToolCall => {
                    let mut answer = self
                        .consult(
                            hook,
                            event.run,
                            json!({ "tool": event.tool, "input": event.input }),
                        )
                        .await?;
                    event.input = answer.input.take().unwrap_or(event.input.take());
                    if answer.verdict == Verdict::Ask {
                        event.ask = Some(answer.reason);
                        continue;
                    }
                    answer.flow(flow)
                }
                _ => continue,
            };
        }
        Ok(flow)
    }

    /// Every hook is asked, so that guidance from one does not keep a later one from masking.
    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        let mut flow = Flow::Continue;
        let call = event.call();
        for hook in self
            .hooks_at(HookPoint::AfterToolCall)
            .filter(|hook| hook.applies_to(call))
        {
            let fields = json!({ "tool": event.tool, "input": event.input, "outcome": event.output.outcome, "content": event.output.content });
            let mut answer = self.consult(hook, event.run, fields).await?;
            event.output.content = answer
                .content
                .take()
                .unwrap_or(std::mem::take(&mut event.output.content));
            flow = answer.flow(flow);
            if matches!(flow, Flow::Cancel(_) | Flow::Abort(_)) {
                break;
            }
        }
        Ok(flow)
    }
}
