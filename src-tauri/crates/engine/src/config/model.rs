//! One model's entry in the configuration.

use paddock_core::{
    money::{Price, Tariff},
    network::is_localhost,
    prelude::*,
};
use paddock_models::{Api, Aws, Connection, prices};
use serde_json::Map;
use std::num::NonZeroU32;

const DEFAULT_OUTPUT_TOKENS: u32 = 16_384;
const SMALL_CONTEXT: u64 = 32_768;
/// The fields of a request that choose a tier or a place with its own price.
const PRICED_CHOICES: [&str; 5] = [
    "service_tier",
    "serviceTier",
    "performanceConfig",
    "speed",
    "inference_geo",
];
/// Parts of the names of models that take only text.
const TEXT_ONLY: [&str; 8] = [
    "gpt-3.5",
    "gpt-oss",
    "o1-mini",
    "o3-mini",
    "nova-micro",
    "codestral",
    "deepseek-r1",
    "-coder",
];

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ModelConfig {
    pub api: Api,
    pub model: String,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub max_output_tokens: Option<NonZeroU32>,
    pub context_window: Option<NonZeroU32>,
    pub price: Option<Price>,
    pub idle_timeout_seconds: Option<NonZeroU32>,
    pub region: Option<String>,
    pub aws_profile: Option<String>,
    pub api_version: Option<String>,
    pub output_cap_field: Option<String>,
    /// Whether it takes images, where its name does not say.
    pub images: Option<bool>,
    pub short_prompt: Option<bool>,
    #[serde(default)]
    pub extra_body: Map<String, Value>,
}

impl ModelConfig {
    pub fn connection(&self, key: Option<String>) -> Connection {
        Connection {
            api: self.api,
            base_url: self.base_url(),
            model: self.model.clone(),
            key,
            aws: self.aws(),
            idle_timeout: self
                .idle_timeout_seconds
                .map(|seconds| Duration::from_secs(seconds.get().into())),
            api_version: self.api_version.clone(),
            output_cap_field: self.output_cap_field.clone(),
            extra_body: self.extra_body.clone(),
        }
    }

    pub fn base_url(&self) -> String {
        self.base_url
            .clone()
            .unwrap_or_else(|| self.api.default_base_url(&self.aws()))
    }

    pub fn aws(&self) -> Aws {
        Aws::new(self.region.clone(), self.aws_profile.clone())
    }

    pub fn context_window(&self) -> Option<u64> {
        self.context_window
            .map(|window| window.get().into())
            .or_else(|| prices::context_window(&self.model))
    }

    pub fn takes_images(&self) -> bool {
        let name = self.model.to_lowercase();
        self.images
            .unwrap_or(!TEXT_ONLY.iter().any(|part| name.contains(part)))
    }

    /// Small models follow a long system prompt badly, and have no room for one.
    pub fn takes_short_prompt(&self) -> bool {
        let is_local =
            || reqwest::Url::parse(&self.base_url()).is_ok_and(|url| is_localhost(url.host_str()));
        let is_small = || {
            self.context_window()
                .map_or_else(is_local, |window| window <= SMALL_CONTEXT)
        };
        self.short_prompt.unwrap_or_else(is_small)
    }

    pub fn tariff(&self) -> Option<Tariff> {
        self.price
            .map(Tariff::from)
            .or_else(|| self.bundled_tariff())
    }

    /// `None` too where the settings choose something dearer than what the table lists.
    pub fn bundled_tariff(&self) -> Option<Tariff> {
        let is_usual = |choice: &Value| {
            [
                "auto",
                "default",
                "standard",
                "standard_only",
                "global",
                "flex",
            ]
            .iter()
            .any(|usual| choice == usual)
        };
        let mut choices = PRICED_CHOICES
            .iter()
            .filter_map(|field| self.extra_body.get(*field));
        let holds_here =
            self.api != Api::Bedrock || prices::holds_in_region(&self.model, &self.aws().region());
        prices::bundled(&self.model).filter(|_| holds_here && choices.all(is_usual))
    }

    /// Anthropic's budget for reasoning, as its own API or Bedrock takes it.
    pub fn thinking_tokens(&self) -> u64 {
        let on_bedrock = || {
            self.extra_body
                .get("additionalModelRequestFields")?
                .get("thinking")
        };
        self.extra_body
            .get("thinking")
            .or_else(on_bedrock)
            .and_then(|thinking| thinking.get("budget_tokens")?.as_u64())
            .unwrap_or(0)
    }

    /// Unless it is set, a reply may take a quarter of a small context.
    pub fn output_cap(&self) -> u64 {
        let usual = self
            .context_window
            .map_or(u32::MAX, |window| window.get().div_ceil(4))
            .min(prices::most_output_tokens(&self.model).unwrap_or(DEFAULT_OUTPUT_TOKENS));
        self.max_output_tokens.map_or(usual, NonZeroU32::get).into()
    }
}
