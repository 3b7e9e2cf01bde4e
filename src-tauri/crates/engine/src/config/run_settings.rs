//! The sections that say how a run is limited, where it works, and who is asked.

use paddock_core::{Money, prelude::*, sandbox::Place};
use paddock_sandbox::{docker::DEFAULT_IMAGE, kind::Field, kinds, provider::Limits};
use serde_json::Map;
use std::{collections::BTreeMap, num::NonZeroU32};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Budget {
    pub run_usd: Money,
    pub day_usd: Option<Money>,
    pub month_usd: Option<Money>,
    pub max_steps: NonZeroU32,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            run_usd: Money::dollars(1),
            day_usd: None,
            month_usd: None,
            max_steps: NonZeroU32::MIN.saturating_add(199),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Sandbox {
    #[schemars(extend("enum" = Vec::from_iter(kinds::ALL.iter().map(|kind| kind.name))))]
    kind: String,
    in_place: Option<String>,
    /// In place of `~/.ssh/config`.
    pub ssh_config: Option<String>,
    /// In place of `KUBECONFIG` and `~/.kube/config`.
    pub kubeconfig: Option<String>,
    #[serde(skip_serializing_if = "is_default_image")]
    pub image: String,
    pub docker_host: Option<String>,
    pub memory_mb: NonZeroU32,
    pub cpus: f64,
    pub processes: NonZeroU32,
    pub keep_days: NonZeroU32,
    /// The kinds' own. Those of another kind than the chosen one may stay in the file.
    #[serde(flatten)]
    #[schemars(with = "KindFields")]
    fields: BTreeMap<String, Value>,
}

/// Stands for the kinds' own fields in the schema.
struct KindFields;

impl JsonSchema for KindFields {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "KindFields".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let mut fields = Map::new();
        for kind in kinds::ALL {
            for Field {
                name, hint, ticked, ..
            } in kind.fields
            {
                let description = format!("For the kind {}. {hint}", kind.name);
                let values = ticked
                    .map(|yes| json!({ "enum": ["", yes] }))
                    .unwrap_or_default();
                let text = json!({ "type": "string", "description": description });
                fields.insert((*name).into(), paddock_core::merged([text, values]));
            }
        }
        schemars::json_schema!({ "type": "object", "properties": fields })
    }
}

/// Left out of the file, it follows later versions' default.
fn is_default_image(image: &str) -> bool {
    image == DEFAULT_IMAGE
}

impl Default for Sandbox {
    fn default() -> Self {
        Self {
            kind: Place::MANAGED.into(),
            fields: BTreeMap::new(),
            in_place: None,
            ssh_config: None,
            kubeconfig: None,
            image: DEFAULT_IMAGE.into(),
            docker_host: None,
            memory_mb: NonZeroU32::MIN.saturating_add(4095),
            cpus: 4.0,
            processes: NonZeroU32::MIN.saturating_add(1023),
            keep_days: NonZeroU32::MIN.saturating_add(29),
        }
    }
}

impl Sandbox {
    pub(super) fn fault(&self) -> Option<String> {
        for (key, value) in &self.fields {
            if !kinds::ALL.iter().any(|kind| kind.has_field(key)) {
                return Some(format!("unknown field `{key}`"));
            }
            if !value.is_string() {
                return Some(format!("{key} must be text"));
            }
        }
        if !(0.01..=1024.0).contains(&self.cpus) {
            return Some("cpus must be from 0.01 to 1024".into());
        }
        kinds::check(&self.place()).err()
    }

    pub fn place(&self) -> Place {
        let own = kinds::named(&self.kind).map_or(&[][..], |kind| kind.fields);
        let given = |field: &Field| {
            Some((
                field.name.into(),
                self.fields.get(field.name)?.as_str()?.into(),
            ))
        };
        Place {
            kind: self.kind.clone(),
            in_place: self.in_place.clone(),
            fields: own.iter().filter_map(given).collect(),
        }
    }

    /// A place that was chosen for one run keeps the file's settings for its kind, such as a
    /// runtime class, unless it has its own.
    pub fn completed(&self, mut place: Place) -> Place {
        for field in kinds::named(&place.kind).map_or(&[][..], |kind| kind.fields) {
            let is_declined = field.ticked.is_some() && place.fields.contains_key(field.name);
            if !field.required
                && !is_declined
                && place.field(field.name).is_empty()
                && let Some(Value::String(value)) = self.fields.get(field.name)
            {
                place.fields.insert(field.name.into(), value.clone());
            }
        }
        place
    }

    pub fn limits(&self) -> Limits {
        Limits {
            memory_mb: self.memory_mb.get(),
            cpus: self.cpus,
            processes: self.processes.get(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Policy {
    /// Only what the user has chosen.
    pub default: Option<String>,
    principal: Option<Principal>,
    /// A file of entities in Cedar's JSON form.
    pub entities: Option<String>,
}

/// The id is fixed, or else it is the value of a key in the run's context.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Principal {
    #[serde(rename = "type")]
    type_name: String,
    id: Option<String>,
    context_key: Option<String>,
}

impl Policy {
    /// For a new folder.
    pub fn default_name(&self) -> &str {
        self.default
            .as_deref()
            .unwrap_or(paddock_policy::DEFAULT_PRESET)
    }

    pub(super) fn fault(&self) -> Option<&'static str> {
        let principal = self.principal.as_ref()?;
        let is_unclear = principal.id.is_some() == principal.context_key.is_some();
        is_unclear.then_some("principal under [policy] takes either id or context_key")
    }

    /// `None` if a principal is configured and cannot be resolved.
    pub fn principal(&self, context: &Map<String, Value>) -> Option<String> {
        let Some(principal) = &self.principal else {
            return Some(paddock_policy::Judge::ANONYMOUS.into());
        };
        let from_context = || match context.get(principal.context_key.as_ref()?)? {
            Value::String(text) => Some(text.clone()),
            other => other.as_i64().map(|number| number.to_string()),
        };
        let id = principal.id.clone().or_else(from_context)?;
        if id.is_empty() {
            return None;
        }
        paddock_policy::principal(&principal.type_name, &id)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Approval {
    pub allowed_tools: Option<Vec<String>>,
    pub timeout_seconds: Option<NonZeroU32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlackConfig {
    pub channel: String,
    /// The member ids of those who may answer.
    pub approvers: Vec<String>,
    pub app_token_env: Option<String>,
    pub bot_token_env: Option<String>,
    api_url: Option<String>,
}

impl SlackConfig {
    pub fn api_url(&self) -> &str {
        self.api_url.as_deref().unwrap_or("https://slack.com/api")
    }
}
