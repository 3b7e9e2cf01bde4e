//! How each service says what the conformance suite has it say, from its documentation.

use serde_json::{Value, json};

pub struct Dialect {
    pub api: &'static str,
    /// Gives a reply's events another reason for its end.
    pub end_with: fn(&mut [Value], &str),
    pub cut_off: &'static [&'static str],
    pub refused: &'static [&'static str],
    pub given_up: &'static [&'static str],
    /// An error inside a stream that will pass, and one that will not.
    pub busy: fn(&str) -> Value,
    pub invalid: fn(&str) -> Value,
    pub overflow: &'static str,
    /// Where the next request has the first reply's signed reasoning, and in what form.
    pub reasoning: (&'static str, &'static str),
    /// False where only other vendors' servers sign reasoning.
    pub vendor_signs: bool,
}

fn set_last(events: &mut [Value], pointer: &str, word: &str) {
    let mut places = events
        .iter_mut()
        .filter_map(|event| event.pointer_mut(pointer));
    *places.next_back().unwrap() = word.into();
}

pub const OPENAI_CHAT: Dialect = Dialect {
    api: "openai-chat",
    end_with: |events, word| set_last(events, "/choices/0/finish_reason", word),
    cut_off: &["length"],
    refused: &["content_filter"],
    given_up: &["insufficient_system_resource", "error"],
    busy: |text| json!({ "error": { "type": "server_error", "message": text } }),
    invalid: |text| json!({ "error": { "type": "invalid_request_error", "message": text } }),
    overflow: "This model's maximum context length is 8192 tokens.",
    reasoning: (
        "/messages/2/reasoning_details/0",
        r#"{"type": "reasoning.text", "index": 0, "text": "Hmm.", "signature": "c2ln"}"#,
    ),
    vendor_signs: false,
};

pub const ANTHROPIC: Dialect = Dialect {
    api: "anthropic",
    end_with: |events, word| set_last(events, "/delta/stop_reason", word),
    cut_off: &["max_tokens", "model_context_window_exceeded"],
    refused: &["refusal"],
    given_up: &["pause_turn"],
    busy: |text| anthropic_error("overloaded_error", text),
    invalid: |text| anthropic_error("invalid_request_error", text),
    overflow: "prompt is too long: 200001 tokens > 200000 maximum",
    reasoning: (
        "/messages/1/content/0",
        r#"{"type": "thinking", "thinking": "Hmm.", "signature": "c2ln"}"#,
    ),
    vendor_signs: true,
};

fn anthropic_error(kind: &str, text: &str) -> Value {
    json!({ "type": "error", "error": { "type": kind, "message": text } })
}

pub const OPENAI_RESPONSES: Dialect = Dialect {
    api: "openai-responses",
    end_with: |events, word| {
        let last = events.last_mut().unwrap();
        last["type"] = "response.incomplete".into();
        last["response"]["incomplete_details"] = json!({ "reason": word });
    },
    cut_off: &["max_output_tokens"],
    refused: &["content_filter"],
    given_up: &["max_messages"],
    busy: |text| failed_response("server_error", text),
    invalid: |text| failed_response("invalid_prompt", text),
    overflow: "Your input exceeds the context window of this model.",
    reasoning: (
        "/input/1",
        r#"{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"}"#,
    ),
    vendor_signs: true,
};

fn failed_response(code: &str, text: &str) -> Value {
    json!({ "type": "response.failed", "response": { "error": { "code": code, "message": text } } })
}

pub const BEDROCK: Dialect = Dialect {
    api: "bedrock",
    end_with: |events, word| set_last(events, "/messageStop/stopReason", word),
    cut_off: &["max_tokens", "model_context_window_exceeded"],
    refused: &["guardrail_intervened", "content_filtered"],
    given_up: &["malformed_model_output", "malformed_tool_use"],
    busy: |text| json!({ "serviceUnavailableException": { "message": text } }),
    invalid: |text| json!({ "validationException": { "message": text } }),
    overflow: "Input is too long for requested model.",
    reasoning: (
        "/messages/1/content/0",
        r#"{"reasoningContent": {"reasoningText": {"text": "Hmm.", "signature": "c2ln"}}}"#,
    ),
    vendor_signs: true,
};
