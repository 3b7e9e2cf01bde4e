//! Which requests are passed on. Any command in the sandbox can send one, so none may cost more
//! than its tokens, or have the provider reach the web.

use crate::{Connection, adapter::Fields};
use paddock_core::{conversation::Size, digest, prelude::*, text::one_line};
use std::collections::{HashMap, VecDeque};

/// The provider's name, the path, and the field of the output cap. Counting tokens is free.
const ENDPOINTS: [(&str, &str, Option<&str>); 4] = [
    ("anthropic", "messages", Some("max_tokens")),
    ("anthropic", "messages/count_tokens", None),
    ("openai", "responses", Some("max_output_tokens")),
    ("openai", "chat/completions", Some("max_completion_tokens")),
];
/// They keep or fetch state at the provider, multiply the output, or choose a dearer service.
const REFUSED_FIELDS: &str = "mcp_servers container previous_response_id conversation prompt \
    background web_search_options n speed inference_geo service_tier";
/// The agent itself runs tools of these types.
const OWN_TOOLS: [&str; 5] = ["", "custom", "function", "namespace", "local_shell"];
const LEAST_THINKING_TOKENS: u64 = 1_024;
/// Servers scale an image down, so that its tokens do not follow its bytes.
const MOST_IMAGE_TOKENS: u64 = 8_000;
const PREAMBLE_TOKENS: u64 = 1_000;
const REMEMBERED_REQUESTS: usize = 8;

pub struct Admitted {
    endpoint: (&'static str, &'static str, Option<&'static str>),
    pub(super) is_beta: bool,
    pub(super) body: Value,
}

impl Admitted {
    pub(super) fn read(connection: &Connection, target: &str, body: &[u8]) -> Result<Self, String> {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let fits = |&(provider, own, _): &(&str, &str, _)| {
            provider == connection.api.provider() && path.strip_prefix("/v1/") == Some(own)
        };
        let endpoint = ENDPOINTS
            .into_iter()
            .find(fits)
            .ok_or("the run's model has no such endpoint")?;
        let mut body: Value =
            serde_json::from_slice(body).map_err(|error| format!("it is not JSON: {error}"))?;

        // Agents name small models of their own for titles. Only the run's has a known price.
        let fields = body.as_object_mut().ok_or("it is not an object")?;
        fields.insert("model".into(), connection.model.clone().into());
        let is_usual = |value: &Value| {
            value.is_null()
                || *value == false
                || *value == 1
                || ["auto", "default", "standard", "standard_only", "global"]
                    .iter()
                    .any(|word| value == word)
        };
        if let Some(field) = REFUSED_FIELDS
            .split(' ')
            .find(|field| !body.get(field).is_none_or(is_usual))
        {
            return Err(format!("{field} is not available"));
        }
        check(&mut body)?;
        Ok(Self {
            endpoint,
            is_beta: query == "beta=true",
            body,
        })
    }

    pub(super) fn path(&self) -> &'static str {
        self.endpoint.1
    }

    pub fn is_free(&self) -> bool {
        self.endpoint.2.is_none()
    }

    /// What the agent has asked for, if anything.
    pub fn output_cap(&self) -> Option<u64> {
        self.body
            .get(self.endpoint.2?)
            .or(self.body.get("max_tokens"))?
            .as_u64()
    }

    pub fn limit_output(&mut self, tokens: u64) {
        let (Some(field), Value::Object(fields)) = (self.endpoint.2, &mut self.body) else {
            return;
        };
        // Servers that imitate Chat Completions may know only the old name.
        let field = if fields.contains_key("max_tokens") && !fields.contains_key(field) {
            "max_tokens"
        } else {
            field
        };
        fields.insert(field.into(), tokens.into());
        if self.endpoint.1 == "chat/completions" && fields.get("stream") == Some(&true.into()) {
            fields.insert("stream_options".into(), json!({ "include_usage": true }));
        }
        // A budget for thinking must stay below the cap.
        match fields
            .get_mut("thinking")
            .and_then(|thinking| thinking.get_mut("budget_tokens"))
        {
            Some(_) if tokens <= LEAST_THINKING_TOKENS => drop(fields.shift_remove("thinking")),
            Some(budget) => *budget = budget.as_u64().unwrap_or(0).min(tokens - 1).into(),
            None => {}
        }
    }

    /// Each message, tool and setting by its digest, with the most tokens that it can be.
    fn pieces(&self) -> Vec<(String, u64)> {
        let fields = self
            .body
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.values());
        let pieces = fields.flat_map(|field| {
            field
                .as_array()
                .map_or(std::slice::from_ref(field), Vec::as_slice)
        });
        let describe = |piece: &Value| {
            let mut plain = piece.clone();
            let images = simplify(&mut plain);
            let text = plain.to_string();
            (
                digest(&text),
                text.len() as u64 + images * MOST_IMAGE_TOKENS,
            )
        };
        pieces.map(describe).collect()
    }
}

/// Looks at every object but for those that are the agent's own data.
fn check(value: &mut Value) -> Result<(), String> {
    if let Value::Array(items) = value {
        return items.iter_mut().try_for_each(check);
    }
    let mut types = value.list("/tools").iter().map(|tool| tool.text("/type"));
    if let Some(kind) = types.find(|kind| !OWN_TOOLS.contains(kind)) {
        return Err(format!(
            "the provider's own tool {} is not available",
            one_line(kind)
        ));
    }
    let address = value.first_text(&["/source/url", "/image_url/url", "/image_url", "/file_url"]);
    let is_stored = value
        .first_text(&["/source/file_id", "/file_id", "/file/file_id"])
        .is_some()
        || value.text("/type") == "item_reference";
    if is_stored || address.is_some_and(|address| !address.starts_with("data:")) {
        return Err("the provider may not fetch anything".into());
    }
    let is_call = value.text("/type") == "tool_use";
    let Value::Object(fields) = value else {
        return Ok(());
    };
    // The longer cache has a price of its own.
    if let Some(Value::Object(mark)) = fields.get_mut("cache_control") {
        mark.shift_remove("ttl");
    }
    let is_data = |name: &str| {
        matches!(name, "input_schema" | "parameters" | "schema") || (is_call && name == "input")
    };
    fields
        .iter_mut()
        .filter(|(name, _)| !is_data(name))
        .try_for_each(|(_, field)| check(field))
}

/// Takes out the cache's marks, which move with each request, and the images. Counts those.
fn simplify(value: &mut Value) -> u64 {
    if matches!(value.text("/type"), "image" | "input_image" | "image_url") {
        *value = digest(value.to_string()).into();
        return 1;
    }
    match value {
        Value::Array(items) => items.iter_mut().map(simplify).sum(),
        Value::Object(fields) => {
            fields.shift_remove("cache_control");
            fields.values_mut().map(simplify).sum()
        }
        _ => 0,
    }
}

/// The inputs that the server has counted lately. A token for each byte would be a safe bound too,
/// but several times the truth.
#[derive(Default)]
pub struct InputSizes(VecDeque<(Vec<(String, u64)>, u64)>);

impl InputSizes {
    /// At most an earlier request's count, and a token for each byte that this one has beyond it.
    pub fn of(&self, request: &Admitted) -> Size {
        let pieces = request.pieces();
        let beyond = |earlier: &[(String, u64)]| {
            let mut unused = HashMap::<&str, u64>::new();
            for (digest, _) in earlier {
                *unused.entry(digest).or_default() += 1;
            }
            let mut tokens = 0;
            for (digest, most) in &pieces {
                match unused.get_mut(digest.as_str()) {
                    Some(left @ 1..) => *left -= 1,
                    _ => tokens += most,
                }
            }
            tokens
        };
        let bounds = self
            .0
            .iter()
            .map(|(earlier, counted)| (*counted, beyond(earlier)));
        let least = bounds
            .chain([(PREAMBLE_TOKENS, beyond(&[]))])
            .min_by_key(|(counted, new)| counted + new);
        let (counted, new) = least.unwrap_or_default();
        Size {
            most_tokens: counted + new,
            likely_tokens: counted + new / 3,
            ..Size::default()
        }
    }

    pub fn note(&mut self, request: &Admitted, counted: u64) {
        self.0.push_front((request.pieces(), counted));
        self.0.truncate(REMEMBERED_REQUESTS);
    }
}
