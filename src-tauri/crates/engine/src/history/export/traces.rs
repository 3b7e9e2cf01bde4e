//! An invocation as OpenTelemetry spans in the GenAI conventions, sent as OTLP in JSON.
//!
//! No prompt, argument or result is in them.

use crate::{
    config::{
        Telemetry,
        secrets::{Recipient, with_variables},
    },
    history::History,
};
use paddock_core::{
    event::{Ending, Event, EventKind, Setup},
    merged,
    message::Outcome,
    prelude::*,
};
use std::collections::HashMap;

const SEND_TIME: Duration = Duration::from_secs(5);
const SPANS_IN_A_REQUEST: usize = 2_000;
const INTERNAL: u8 = 1;
const CLIENT: u8 = 3;
const FAILED: u8 = 2;

struct Span<'a> {
    start: &'a Event,
    operation: &'static str,
    name: String,
    kind: u8,
    /// Objects, whose fields are merged.
    attributes: Vec<Value>,
}

impl History {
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
        let mut headers = telemetry.headers.clone();
        Recipient::collector(telemetry)
            .fill_in(&mut headers)
            .await?;
        let endpoint = with_variables(&telemetry.otlp_endpoint, &mut Vec::new())?;
        let base = endpoint
            .trim()
            .trim_end_matches('/')
            .trim_end_matches("/v1/traces");
        let url =
            reqwest::Url::parse(&format!("{base}/v1/traces")).explain(Code::Config, failed)?;
        let client = paddock_models::client(&url)?;
        let service =
            json!({ "service.name": "paddock", "service.version": env!("CARGO_PKG_VERSION") });
        let events = self.log.events(run, seq).await?;
        for spans in spans(&events, setup, provider).chunks(SPANS_IN_A_REQUEST) {
            let body = json!({ "resourceSpans": [{
                "resource": { "attributes": attributes(&service) },
                "scopeSpans": [{ "scope": { "name": "paddock" }, "spans": spans }],
            }] });
            let mut request = client.post(url.clone()).timeout(SEND_TIME).json(&body);
            for (name, value) in &headers {
                request = request.header(name, value);
            }
            let sent = request.send().await.map_err(reqwest::Error::without_url);
            let status = sent.explain(Code::Config, failed)?.status();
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
    let of_model = json!({
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": setup.model_id,
        "gen_ai.conversation.id": first.run,
    });
    let mut root = Span::new(first, "invoke_agent", "paddock", INTERNAL);
    root.attributes = vec![of_model.clone(), json!({ "gen_ai.agent.name": "paddock" })];
    // By the id of the call, or of the run.
    let mut open = HashMap::from([(&first.run, root)]);
    let mut spans = Vec::new();
    for event in events {
        let (id, error) = match &event.kind {
            EventKind::BeforeModelCall {
                model_call,
                max_output_tokens,
                ..
            } => {
                let mut span = Span::new(event, "chat", &setup.model_id, CLIENT);
                let cap = json!({ "gen_ai.request.max_tokens": max_output_tokens });
                span.attributes = vec![of_model.clone(), cap];
                open.insert(model_call, span);
                continue;
            }
            EventKind::BeforeToolCall { call, tool, .. } => {
                let mut span = Span::new(event, "execute_tool", tool, INTERNAL);
                span.attributes =
                    vec![json!({ "gen_ai.tool.name": tool, "gen_ai.tool.call.id": call })];
                open.insert(call, span);
                continue;
            }
            EventKind::AfterModelCall {
                model_call,
                usage,
                error,
                ..
            } => {
                if let (Some(span), Some(usage)) = (open.get_mut(model_call), usage) {
                    span.attributes.push(json!({
                        "gen_ai.usage.input_tokens": usage.all_input(),
                        "gen_ai.usage.output_tokens": usage.output,
                        "gen_ai.usage.cache_read.input_tokens": usage.cache_read,
                    }));
                }
                (model_call, error.is_some().then(|| json!("model")))
            }
            EventKind::AfterToolCall { call, outcome, .. } => {
                (call, (*outcome != Outcome::Done).then(|| json!(outcome)))
            }
            EventKind::AfterInvocation {
                ending: Ending::Failed { problem },
            } => (&event.run, Some(json!(problem.code))),
            EventKind::AfterInvocation { .. } => (&event.run, None),
            _ => continue,
        };
        spans.extend(open.remove(id).map(|span| span.finish(first, event, error)));
    }
    spans
}

impl<'a> Span<'a> {
    fn new(start: &'a Event, operation: &'static str, subject: &str, kind: u8) -> Self {
        Self {
            start,
            operation,
            name: format!("{operation} {subject}"),
            kind,
            attributes: Vec::new(),
        }
    }

    fn finish(mut self, root: &Event, end: &Event, error: Option<Value>) -> Value {
        let id = |event: &Event| paddock_core::digest(format!("{} {}", event.run, event.seq));
        let nanos = |event: &Event| format!("{}000000", event.at.millis());
        let parent = if self.start.seq == root.seq {
            String::new()
        } else {
            id(root)
        };
        self.attributes
            .push(json!({ "gen_ai.operation.name": self.operation, "error.type": error }));
        json!({
            "traceId": format!("{:.32}", id(root)),
            "spanId": format!("{:.16}", id(self.start)),
            "parentSpanId": format!("{parent:.16}"),
            "name": self.name,
            "kind": self.kind,
            "startTimeUnixNano": nanos(self.start),
            "endTimeUnixNano": nanos(end),
            "status": { "code": if error.is_some() { FAILED } else { 0 } },
            "attributes": attributes(&merged(self.attributes)),
        })
    }
}

fn attributes(fields: &Value) -> Vec<Value> {
    let mut attributes = Vec::new();
    for (key, value) in fields.as_object().into_iter().flatten() {
        let typed = match value {
            Value::Number(number) => json!({ "intValue": number.to_string() }),
            Value::String(text) => json!({ "stringValue": text }),
            _ => continue,
        };
        attributes.push(json!({ "key": key, "value": typed }));
    }
    attributes
}
