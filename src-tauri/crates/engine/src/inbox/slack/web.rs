//! Slack's Web API.

use paddock_core::prelude::*;

const ANSWER_TIME: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub(super) struct WebApi {
    client: reqwest::Client,
    base: String,
    app_token: String,
    bot_token: String,
}

impl WebApi {
    pub fn new(base: &str, app_token: String, bot_token: String) -> Result<Self> {
        let url = reqwest::Url::parse(base)
            .explain(Code::Config, "api_url under [slack] is not a web address")?;
        Ok(Self {
            client: paddock_models::client(&url)?,
            base: base.trim_end_matches('/').into(),
            app_token,
            bot_token,
        })
    }

    pub async fn as_bot(&self, method: &str, arguments: Value) -> Result<Value> {
        self.call(method, &self.bot_token, arguments).await
    }

    /// A WebSocket address that is good for one connection.
    pub async fn socket_address(&self) -> Result<String> {
        let opened = self
            .call("apps.connections.open", &self.app_token, json!({}))
            .await?;
        Ok(opened
            .get("url")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .into())
    }

    async fn call(&self, method: &str, token: &str, arguments: Value) -> Result<Value> {
        let request = self
            .client
            .post(format!("{}/{method}", self.base))
            .bearer_auth(token)
            .timeout(ANSWER_TIME)
            .header("content-type", "application/json; charset=utf-8")
            .body(arguments.to_string());
        let answer: Value = async { request.send().await?.json().await }
            .await
            .explain(Code::Config, "Cannot reach Slack")?;
        if answer.get("ok") == Some(&Value::Bool(true)) {
            return Ok(answer);
        }
        let error = answer
            .get("error")
            .and_then(Value::as_str)
            .unwrap_or("no reason given");
        let why = format!("Slack refused {method}: {error}.");
        Err(Problem::new(Code::Config, why).remedy(
            "Check the tokens and their scopes, and that the app has been invited to the channel.",
        ))
    }
}
