//! One adapter for each wire format, the bundled prices, and the tour's scripted model.

mod adapter;
mod anthropic;
mod bedrock;
mod body;
mod http;
mod openai_chat;
mod openai_responses;
pub mod prices;
mod refusal;
pub mod relay;
pub mod tour;

pub use bedrock::credentials::Aws;
pub use http::{client, client_builder};

use adapter::{Fields, Format};
use http::Server;
use paddock_core::{model::Model, prelude::*};

macro_rules! apis {
    ($($name:ident: $format:path,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Api {
            $($name),*
        }

        impl Api {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            fn format(self) -> Format {
                match self {
                    $(Self::$name => $format),*
                }
            }
        }
    };
}

apis! {
    OpenaiChat: openai_chat::FORMAT,
    Anthropic: anthropic::FORMAT,
    OpenaiResponses: openai_responses::FORMAT,
    Bedrock: bedrock::FORMAT,
}

impl Api {
    /// As OpenTelemetry's conventions name it.
    pub fn provider(self) -> &'static str {
        self.format().provider
    }

    pub fn default_base_url(self, aws: &Aws) -> String {
        (self.format().default_base_url)(aws)
    }
}

/// How to reach a model. It has no `Debug`, so that the key cannot end up in a log.
#[derive(Clone)]
pub struct Connection {
    pub api: Api,
    pub base_url: String,
    pub model: String,
    pub key: Option<String>,
    pub aws: Aws,
    /// How long the server may be silent, if not the usual time.
    pub idle_timeout: Option<std::time::Duration>,
    /// For Anthropic's version header.
    pub api_version: Option<String>,
    /// The name under which a chat server takes the output cap, if not the usual one.
    pub output_cap_field: Option<String>,
    /// Merged into every request's body.
    pub extra_body: serde_json::Map<String, Value>,
}

impl Connection {
    pub fn new(api: Api) -> Self {
        let aws = Aws::default();
        Self {
            api,
            base_url: api.default_base_url(&aws),
            model: String::new(),
            key: None,
            aws,
            idle_timeout: None,
            api_version: None,
            output_cap_field: None,
            extra_body: Default::default(),
        }
    }

    pub fn model(self) -> Result<Arc<dyn Model>> {
        let format = self.api.format();
        Server::new(self).map(format.model)
    }

    /// `None` if the server has no list of models. Costs nothing, and shows a wrong key.
    pub async fn list_models(self) -> Result<Option<Vec<String>>> {
        Server::new(self)?.list_models().await
    }
}
