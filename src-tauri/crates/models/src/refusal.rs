//! Saying why a server did not answer, and whether to try again.

use crate::Fields;
use crate::http::Server;
use paddock_core::model::{Failure, Retry};
use paddock_core::problem::root_cause;
use paddock_core::text::first_line;
use paddock_core::{Code, Problem};
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::{Duration, SystemTime};

/// How servers say that a request does not fit the context. Their statuses differ.
const OVERFLOW: [&str; 7] = [
    "exceed_context_size_error",
    "context_length_exceeded",
    "maximum context length",
    "prompt is too long",
    "Input is too long",
    "exceeds the maximum number of tokens",
    "exceeds the context window",
];

impl Server {
    pub fn refusal_in_stream(&self, status: u16, error: &Value) -> Failure {
        Failure {
            maybe_billed: true,
            ..self.refusal(status, &error.to_string(), &HeaderMap::new())
        }
    }

    pub fn unreachable(&self, error: &reqwest::Error) -> Failure {
        if error.is_builder() {
            let problem = Problem::new(
                Code::Key,
                "The API key holds characters that cannot be sent.",
            );
            return Failure {
                problem: problem.remedy("Enter the key again."),
                retry: Retry::No,
                maybe_billed: false,
            };
        }
        let message = format!(
            "Cannot reach the model server at {}: {}.",
            self.address(),
            root_cause(error)
        );
        let problem = Problem::new(Code::Model, message)
            .remedy("Start the server, or correct its address in Settings.");
        Failure {
            problem,
            retry: Retry::WithBackOff,
            maybe_billed: !error.is_connect(),
        }
    }

    pub fn refusal(&self, status: u16, body: &str, headers: &HeaderMap) -> Failure {
        let overflow = OVERFLOW.iter().any(|words| body.contains(words));
        let (code, remedy) = match status {
            _ if overflow => (
                Code::Model,
                "Set context_window, so that the conversation is compacted in time.",
            ),
            401 | 403 => (
                Code::Key,
                "Check the model's API key in Settings, or the variable that api_key_env names.",
            ),
            402 => (
                Code::Model,
                "Add credit to the account, then resume the run.",
            ),
            300..=399 | 404 => (
                Code::Model,
                "Check the model's name, and that its address is complete (most end in /v1).",
            ),
            408 | 409 | 429 | 500.. => (Code::Model, "Wait a little, then resume the run."),
            _ => (
                Code::Model,
                "Check the model's settings, then resume the run.",
            ),
        };
        let mut said = error_message(body);
        if let Some(key) = self.connection.key.as_ref().filter(|key| !key.is_empty()) {
            said = said.replace(key, "[key]");
        }
        let message = format!(
            "{} answered {status}: {}",
            self.address(),
            first_line(&said, 600)
        );
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let passing = matches!(status, 408 | 409 | 429 | 500..);
        let retry = if overflow {
            Retry::WhenShorter
        } else if header("x-should-retry").map_or(passing, |advice| advice == "true") {
            requested_delay(header("retry-after-ms"), header("retry-after"))
                .map_or(Retry::WithBackOff, Retry::After)
        } else {
            Retry::No
        };
        Failure {
            problem: Problem::new(code, message).remedy(remedy),
            retry,
            maybe_billed: false,
        }
    }
}

/// An event that reports an error, in the one shape `{"error": ...}`.
pub(crate) fn error_in(event: &Value) -> Option<Value> {
    let error = event
        .present("/error")
        .or(event.present("/0/error"))
        .or(event.present("/response/error"));
    error
        .or((event.text("/type") == "error").then_some(event))
        .map(|error| serde_json::json!({ "error": error }))
}

/// An error inside a stream names its HTTP status by number or by type.
pub(crate) fn status_in_stream(event: &Value) -> u16 {
    let by_type = match event
        .present("/error/code")
        .and_then(Value::as_str)
        .filter(|_| !event.text("/error/type").ends_with("_error"))
        .unwrap_or(event.text("/error/type"))
    {
        "invalid_request_error" | "invalid_prompt" => 400,
        "authentication_error" => 401,
        "billing_error" | "insufficient_quota" => 402,
        "permission_error" => 403,
        "not_found_error" => 404,
        "rate_limit_error" | "rate_limit_exceeded" => 429,
        _ => 500,
    };
    event
        .number("/error/code")
        .and_then(|code| u16::try_from(code).ok())
        .unwrap_or(by_type)
}

fn error_message(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = [
        "/error/message",
        "/0/error/message",
        "/error",
        "/message",
        "/Message",
        "/detail",
    ];
    places
        .iter()
        .map(|place| json.text(place))
        .find(|text| !text.is_empty())
        .unwrap_or(body)
        .to_owned()
}

fn requested_delay(millis: Option<&str>, seconds_or_date: Option<&str>) -> Option<Duration> {
    let duration = |text: &str, unit: f64| {
        Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * unit).ok()
    };
    millis.and_then(|text| duration(text, 0.001)).or_else(|| {
        let text = seconds_or_date?;
        duration(text, 1.0).or_else(|| {
            httpdate::parse_http_date(text)
                .ok()?
                .duration_since(SystemTime::now())
                .ok()
        })
    })
}
