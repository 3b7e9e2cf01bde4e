//! Saying why a server did not answer, and whether to try again.

use crate::{Fields, Server};
use paddock_core::{
    model::{Failure, Retry},
    prelude::*,
    problem::root_cause,
    text::first_line,
};
use reqwest::header::HeaderMap;
use std::{
    error::Error,
    io::{self, ErrorKind},
    time::SystemTime,
};

impl Server {
    pub fn check_event(&self, event: &Value) -> Result<(), Failure> {
        let places = ["/error", "/0/error", "/response/error"];
        let error = match places.iter().find_map(|place| event.present(place)) {
            Some(error) => error,
            None if event.text("/type") == "error" => event,
            None => return Ok(()),
        };
        Err(self.refusal_in_stream(status_in_stream(error), &json!({ "error": error })))
    }

    pub fn refusal_in_stream(&self, status: u16, error: &Value) -> Failure {
        Failure {
            maybe_billed: true,
            usage: Some(Box::default()),
            ..self.refusal(status, &error.to_string(), &HeaderMap::new())
        }
    }

    pub fn read_failed(&self, error: &(dyn Error + 'static)) -> Failure {
        let mut failure = self.broken(&root_cause(error));
        if is_too_long(error) {
            failure.retry = Retry::No;
        }
        failure
    }

    pub fn ended_early(&self) -> Failure {
        self.broken("the stream ended before the reply did")
    }

    pub fn broken(&self, why: &str) -> Failure {
        let message = format!("The reply from {} broke off: {why}.", self.address());
        Failure {
            problem: Problem::new(Code::Model, message).remedy(
                "Check the connection and that the server streams its replies, \
                 then resume the run.",
            ),
            retry: Retry::WithBackOff,
            maybe_billed: true,
            usage: None,
        }
    }

    pub fn unreachable(&self, error: &reqwest::Error) -> Failure {
        if error.is_builder() {
            let message = "The API key holds characters that cannot be sent.";
            return unsendable(Problem::new(Code::Key, message).remedy("Enter the key again."));
        }
        let message = format!(
            "Cannot reach the model server at {}: {}.",
            self.address(),
            root_cause(error)
        );
        Failure {
            problem: Problem::new(Code::Model, message)
                .remedy("Start the server, or correct its address in Settings."),
            retry: Retry::WithBackOff,
            maybe_billed: !error.is_connect(),
            usage: None,
        }
    }

    pub fn refusal(&self, status: u16, body: &str, headers: &HeaderMap) -> Failure {
        let mut said = error_message(body);
        let mut keys = Vec::from_iter(self.connection.key.clone());
        if keys.is_empty() && self.connection.api == crate::Api::Bedrock {
            keys = self.connection.aws.secrets();
        }
        for key in keys.iter().filter(|key| !key.is_empty()) {
            said = said.replace(key, "[key]");
        }
        let said = first_line(&said, 600);
        let message = format!("{} answered {status}: {said}", self.address());
        let overflow = is_too_much_input(status, body);
        // OpenAI answers an empty account as it does a used-up minute.
        let status = if body.contains("insufficient_quota") {
            402
        } else {
            status
        };
        let code = match status {
            401 | 403 if !overflow => Code::Key,
            _ => Code::Model,
        };
        let remedy = match status {
            _ if overflow => "Set context_window, so that the conversation is compacted in time.",
            401 | 403 => {
                "Check the model's API key in Settings, or the variable that api_key_env names."
            }
            402 => "Add credit to the account, then resume the run.",
            300..=399 | 404 => {
                "Check the model's name, and that its address is complete (most end in /v1)."
            }
            _ if is_temporary(status) => "Wait a little, then resume the run.",
            _ => "Check the model's settings, then resume the run.",
        };
        let retry = if overflow {
            Retry::WhenShorter
        } else {
            advised_retry(status, headers, body)
        };
        Failure {
            problem: Problem::new(code, message).remedy(remedy),
            retry,
            maybe_billed: false,
            usage: None,
        }
    }
}

fn is_too_long(error: &(dyn Error + 'static)) -> bool {
    match error.downcast_ref::<io::Error>() {
        Some(error) => error.kind() == ErrorKind::FileTooLarge,
        None => error.source().is_some_and(is_too_long),
    }
}

pub(crate) fn unsendable(problem: Problem) -> Failure {
    Failure {
        problem,
        retry: Retry::No,
        maybe_billed: false,
        usage: None,
    }
}

/// Servers share no status or code for this, so their words have to be matched.
fn is_too_much_input(status: u16, body: &str) -> bool {
    let phrases = [
        "exceed_context_size_error",
        "context_length_exceeded",
        "context length",
        "context size",
        "context window",
        "prompt is too long",
        "input is too long",
        "exceeds the maximum number of tokens",
        "exceeded model token limit",
        "maximum allowed input length",
        "maximum prompt length",
        "too many input tokens",
        "reduce the length of the messages",
    ];
    let body = body.to_lowercase();
    match status {
        413 => true,
        // One request is over the account's limit for a minute, so no wait can help.
        429 => body.contains("request too large"),
        _ => phrases.iter().any(|phrase| body.contains(phrase)),
    }
}

fn is_temporary(status: u16) -> bool {
    matches!(status, 408 | 409 | 429 | 500..)
}

fn advised_retry(status: u16, headers: &HeaderMap, body: &str) -> Retry {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let advice = header("x-should-retry").map(|advice| advice == "true");
    if !advice.unwrap_or(is_temporary(status)) {
        return Retry::No;
    }
    let unnamed = if status == 429 {
        Retry::WhenQuotaRenews
    } else {
        Retry::WithBackOff
    };
    header("retry-after-ms")
        .and_then(|millis| duration(millis, 0.001))
        .or_else(|| retry_after(header("retry-after")?))
        .or_else(|| delay_in_body(body))
        .map_or(unnamed, Retry::After)
}

/// Google names the wait among an error's details.
fn delay_in_body(body: &str) -> Option<Duration> {
    let json: Value = serde_json::from_str(body).ok()?;
    let error = json.present("/error").or(json.present("/0/error"))?;
    let mut details = error.list("/details").iter();
    details.find_map(|detail| duration(detail.text("/retryDelay").strip_suffix('s')?, 1.0))
}

fn retry_after(seconds_or_date: &str) -> Option<Duration> {
    match httpdate::parse_http_date(seconds_or_date) {
        Ok(date) => date.duration_since(SystemTime::now()).ok(),
        Err(_) => duration(seconds_or_date, 1.0),
    }
}

fn duration(number: &str, unit_seconds: f64) -> Option<Duration> {
    let number: f64 = number.trim().parse().ok()?;
    Duration::try_from_secs_f64(number * unit_seconds).ok()
}

/// An error inside a stream names its HTTP status by number or by type.
fn status_in_stream(error: &Value) -> u16 {
    if let Some(Ok(status)) = error.number("/code").map(u16::try_from) {
        return status;
    }
    let kind = error.text("/type");
    let name = match error.at("/code") {
        Value::String(code) if !kind.ends_with("_error") => code.as_str(),
        _ => kind,
    };
    match name {
        "invalid_request_error" | "invalid_prompt" => 400,
        "authentication_error" => 401,
        "billing_error" | "insufficient_quota" => 402,
        "permission_error" => 403,
        "not_found_error" => 404,
        "rate_limit_error" | "rate_limit_exceeded" => 429,
        _ => 500,
    }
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
    json.first_text(&places).unwrap_or(body).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overflow_is_known_by_the_servers_words() {
        for (body, overflow) in [
            (r#"{"type":"exceed_context_size_error"}"#, true),
            (r#"{"code":"context_length_exceeded"}"#, true),
            ("This model's maximum context length is 8192 tokens.", true),
            ("prompt is too long: 210000 tokens > 200000 maximum", true),
            ("Input is too long for requested model.", true),
            ("The input exceeds the maximum number of tokens.", true),
            ("Your input exceeds the context window.", true),
            ("Too many tokens a minute.", false),
            ("The tool's name is too long.", false),
            ("", false),
        ] {
            assert_eq!(is_too_much_input(400, body), overflow, "{body}");
        }
    }

    #[test]
    fn an_error_in_a_stream_is_given_a_status() {
        for (error, status) in [
            (json!({ "code": 503, "type": "rate_limit_error" }), 503),
            (json!({ "code": 70_000, "type": "billing_error" }), 402),
            (json!({ "code": "insufficient_quota" }), 402),
            (json!({ "code": "other", "type": "permission_error" }), 403),
            (json!({ "type": "overloaded_error" }), 500),
            (json!({ "message": "insufficient_quota" }), 500),
        ] {
            assert_eq!(status_in_stream(&error), status, "{error}");
        }
    }

    #[test]
    fn a_reply_that_is_too_long_is_known_by_its_kind_of_error() {
        for (kind, too_long) in [(ErrorKind::FileTooLarge, true), (ErrorKind::Other, false)] {
            let error = io::Error::new(kind, "it is longer than 128 MB");
            assert_eq!(is_too_long(&error), too_long);
            let wrapped = sse_stream::Error::Body(Box::new(error));
            assert_eq!(is_too_long(&wrapped), too_long);
        }
    }
}
