//! Paddock's own hook protocol: an event as JSON in, a verdict as JSON out.

use super::{
    UserPlugin,
    manifest::{Hook, HookPoint},
    pre_tool_use::Translation,
};
use paddock_core::{
    hooks::{
        AfterInvocation, AfterModelCall, AfterToolCall, AgentInitialized, BeforeInvocation,
        BeforeModelCall, BeforePrompt, BeforeToolCall, Flow, HookProvider, MessageAdded,
    },
    message::spoken_text,
    prelude::*,
    state::RunState,
};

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

#[derive(Default, Deserialize)]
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
        let event = super::event(&hook.event_name(), run, fields);
        let ran = self.run(&hook.command, run, event, hook.seconds()).await?;
        let output = ran.output()?;
        if output.is_empty() {
            return Ok(Answer::default());
        }
        serde_json::from_str(&output).map_err(|error| {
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
        let hooks = self.manifest.hooks.iter();
        let seconds: u64 = hooks.map(|hook| u64::from(hook.seconds()) + 1).sum();
        Duration::from_secs(seconds + 1)
    }

    async fn agent_initialized(&self, event: &mut AgentInitialized<'_>) -> Result<Flow> {
        let tools: Vec<_> = event.tools.iter().map(|tool| &tool.name).collect();
        let fields = || json!({ "tools": tools });
        self.announce(HookPoint::AgentInitialized, event.run, fields)
            .await
    }

    async fn before_invocation(&self, event: &mut BeforeInvocation<'_>) -> Result<Flow> {
        let fields = || json!({ "prompt": event.prompt });
        self.announce(HookPoint::BeforeInvocation, event.run, fields)
            .await
    }

    async fn after_invocation(&self, event: &mut AfterInvocation<'_>) -> Result<Flow> {
        let fields = || json!({ "ending": event.ending });
        self.announce(HookPoint::AfterInvocation, event.run, fields)
            .await
    }

    async fn message_added(&self, event: &mut MessageAdded<'_>) -> Result<Flow> {
        let fields = || json!({ "message": event.message });
        self.announce(HookPoint::MessageAdded, event.run, fields)
            .await
    }

    async fn before_model_call(&self, event: &mut BeforeModelCall<'_>) -> Result<Flow> {
        let purpose = event.side_request.map(|request| &request.purpose);
        let fields = || json!({ "purpose": purpose });
        self.announce(HookPoint::BeforeModelCall, event.run, fields)
            .await
    }

    async fn after_model_call(&self, event: &mut AfterModelCall<'_>) -> Result<Flow> {
        let purpose = event.side_request.map(|request| &request.purpose);
        let text = event.reply.map(|reply| spoken_text(&reply.blocks));
        let fields = || json!({ "purpose": purpose, "text": text, "call_usage": event.usage });
        self.announce(HookPoint::AfterModelCall, event.run, fields)
            .await
    }

    async fn before_prompt(&self, event: &mut BeforePrompt<'_>) -> Result<Flow> {
        let mut flow = Flow::Continue;
        for hook in self.hooks_at(HookPoint::BeforePrompt) {
            let fields = json!({ "prompt": event.text });
            let mut answer = self.consult(hook, event.run, fields).await?;
            if let Some(prompt) = answer.prompt.take() {
                event.text = prompt;
            }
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
            if is_final(&flow) || !hook.applies_to(event.call()) {
                continue;
            }
            if hook.event == HookPoint::PreToolUse {
                let common = Translation::of(event);
                let request = common.request(event);
                let ran = self.run_common(hook, event.run, request).await?;
                flow = common.answer(ran, event)?;
            } else if hook.event == HookPoint::BeforeToolCall {
                let fields = json!({ "tool": event.tool, "input": event.input });
                let mut answer = self.consult(hook, event.run, fields).await?;
                if let Some(input) = answer.input.take() {
                    event.input = input;
                }
                match answer.verdict {
                    Verdict::Ask => event.ask = Some(answer.reason),
                    _ => flow = answer.flow(flow),
                }
            }
        }
        Ok(flow)
    }

    /// Every hook is asked, so that guidance from one does not keep a later one from masking.
    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        let mut flow = Flow::Continue;
        for hook in self.hooks_at(HookPoint::AfterToolCall) {
            if !hook.applies_to(event.call()) {
                continue;
            }
            let fields = json!({
                "tool": event.tool,
                "input": event.input,
                "outcome": event.output.outcome,
                "content": event.output.content,
            });
            let mut answer = self.consult(hook, event.run, fields).await?;
            if let Some(content) = answer.content.take() {
                event.output.content = content;
            }
            flow = answer.flow(flow);
            if matches!(flow, Flow::Cancel(_) | Flow::Abort(_)) {
                break;
            }
        }
        Ok(flow)
    }
}
