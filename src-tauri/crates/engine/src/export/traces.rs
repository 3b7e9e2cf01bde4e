//! An invocation as OpenTelemetry spans in the GenAI conventions, sent as OTLP in JSON. No prompt, argument or result is in them.

use crate::config::Telemetry;
use crate::{Engine, mcp};
use paddock_core::event::{Ending, Event, EventKind, Setup};
use paddock_core::message::Outcome;
use paddock_core::problem::Explain;
use paddock_core::{Code, Problem, Result, merged};
use serde_json::{Value, json};
use std::time::Duration;

const SEND_TIME: Duration = Duration::from_secs(5);
const SPANS_IN_A_REQUEST: usize = 2_000;
const INTERNAL: u8 = 1;
const CLIENT: u8 = 3;
const FAILED: u8 = 2;

struct Span<'a> {
    start: &'a Event,
    name: String,
    kind: u8,
    attributes: Value,
}

impl Engine {
    /// Sends the events after `seq` as one trace.
    pub(crate) async fn send_trace(
        &self,
        telemetry: &Telemetry,
        run: &str,
        setup: &Setup,
        provider: &str,
        seq: u64,
    ) -> Result<()> {
        let failed = "Cannot send the trace";
        let collector = mcp::with_secrets(Telemetry::NAME, &telemetry.collector()).await?;
        let base = collector
            .url
            .as_deref()
            .unwrap_or_default()
            .trim()
            .trim_end_matches('/')
            .trim_end_matches("/v1/traces");
        let url =
            reqwest::Url::parse(&format!("{base}/v1/traces")).explain(Code::Config, failed)?;
        let client = paddock_models::client(&url)?;
        for spans in
            spans(&self.store.events(run, seq).await?, setup, provider).chunks(SPANS_IN_A_REQUEST)
        {
            let resource = json!({ "attributes": attributes(&json!({ "service.name": "paddock", "service.version": env!("CARGO_PKG_VERSION") })) });
            let body = json!({ "resourceSpans": [{ "resource": resource, "scopeSpans": [{ "scope": { "name": "paddock" }, "spans": spans }] }] });
            let mut request = client.post(url.clone()).timeout(SEND_TIME).json(&body);
            for (name, value) in &collector.headers {
                request = request.header(name, value);
            }
            let status = request
                .send()
                .await
                .map_err(reqwest::Error::without_url)
                .explain(Code::Config, failed)?
                .status();
            if !status.is_success() {
                return Err(Problem::new(
                    Code::Config,
                    format!("{failed}: the collector answered {status}"),
                ));
            }
        }
        Ok(())
    }
}

fn spans(events: &[Event], setup: &Setup, provider: &str) -> Vec<Value> {
    let Some(first) = events.first() else {
        return Vec::new();
    };
    let common = |operation: &str| json!({ "gen_ai.operation.name": operation, "gen_ai.provider.name": provider, "gen_ai.request.model": setup.model_id, "gen_ai.conversation.id": first.run });
    let mut model = None;
    let mut tool = None;
    let mut spans = Vec::new();
    let mut root = Some(Span {
        start: first,
        name: "invoke_agent paddock".into(),
        kind: INTERNAL,
        attributes: merged([
            common("invoke_agent"),
            json!({ "gen_ai.agent.name": "paddock" }),
        ]),
    });
    for event in events {
        let (ended, more, error) = match &event.kind {
            EventKind::BeforeModelCall {
                max_output_tokens, ..
            } => {
                let attributes = merged([
                    common("chat"),
                    json!({ "gen_ai.request.max_tokens": max_output_tokens }),
                ]);
                model = Some(Span {
                    start: event,
                    name: format!("chat {}", setup.model_id),
                    kind: CLIENT,
                    attributes,
                });
                continue;
            }
            EventKind::BeforeToolCall {
                call, tool: name, ..
            } => {
                let attributes = json!({ "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.id": call });
                tool = Some(Span {
                    start: event,
                    name: format!("execute_tool {name}"),
                    kind: INTERNAL,
                    attributes,
                });
                continue;
            }
            EventKind::AfterModelCall { usage, error, .. } => {
                let tokens = usage.map(|usage| json!({ "gen_ai.usage.input_tokens": usage.all_input(), "gen_ai.usage.output_tokens": usage.output, "gen_ai.usage.cache_read.input_tokens": usage.cache_read }));
                (
                    model.take(),
                    tokens.unwrap_or_default(),
                    error.as_ref().map(|_| json!("model")),
                )
            }
            EventKind::AfterToolCall { outcome, .. } => (
                tool.take(),
                Value::Null,
                (*outcome != Outcome::Done).then(|| json!(outcome)),
            ),
            EventKind::AfterInvocation {
                ending: Ending::Failed { problem },
            } => (root.take(), Value::Null, Some(json!(problem.code))),
            EventKind::AfterInvocation { .. } => (root.take(), Value::Null, None),
            _ => continue,
        };
        spans.extend(ended.map(|span| span.finish(first, event, more, error)));
    }
    spans
}

impl Span<'_> {
    fn finish(self, root: &Event, end: &Event, more: Value, error: Option<Value>) -> Value {
        let id = |event: &Event| paddock_core::digest(format!("{} {}", event.run, event.seq));
        let nanos = |event: &Event| format!("{}000000", event.at.millis());
        json!({
            "traceId": format!("{:.32}", id(root)),
            "spanId": format!("{:.16}", id(self.start)),
            "parentSpanId": if self.start.seq == root.seq { String::new() } else { format!("{:.16}", id(root)) },
            "name": self.name,
            "kind": self.kind,
            "startTimeUnixNano": nanos(self.start),
            "endTimeUnixNano": nanos(end),
            "status": { "code": if error.is_some() { FAILED } else { 0 } },
            "attributes": attributes(&merged([self.attributes, more, json!({ "error.type": error })])),
        })
    }
}

fn attributes(fields: &Value) -> Vec<Value> {
    let attribute = |(key, value): (&String, &Value)| match value {
        Value::Number(number) => {
            Some(json!({ "key": key, "value": { "intValue": number.to_string() } }))
        }
        _ => Some(json!({ "key": key, "value": { "stringValue": value.as_str()? } })),
    };
    fields
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(attribute)
        .collect()
}
