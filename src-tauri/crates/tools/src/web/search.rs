//! `web_search`.

use super::{body, client, failed, shortened};
use crate::prelude::*;
use paddock_core::text::count;
use reqwest::Url;
use serde_json::{Value, json};

const USUAL_RESULTS: u64 = 5;
const SNIPPET_CHARS: usize = 240;

/// Search the web. Read a result with fetch_url.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct WebSearch {
    query: String,
    max_results: Option<Count<1, 20>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SearchProvider {
    Searxng,
    Brave,
    Tavily,
}

#[derive(Clone)]
pub struct SearchService {
    pub provider: SearchProvider,
    /// In place of the provider's own address. SearXNG has none.
    pub base_url: Option<String>,
    pub key: Option<String>,
}

impl TypedTool for WebSearch {
    const NAME: &str = "web_search";
    const KIND: ToolKind = ToolKind::WebSearch;
    type Needs = SearchService;

    async fn run(self, service: &SearchService, context: ToolContext<'_>) -> Result<ToolOutput> {
        let most = self.max_results.map_or(USUAL_RESULTS, |most| most.0);
        let Some(answer) = context
            .stop
            .run_until_cancelled(service.ask(&self.query, most))
            .await
        else {
            return Ok(ToolOutput::stopped());
        };
        let answer = answer?;
        let results = answer.get("results").or(answer.pointer("/web/results"));
        let results = results.and_then(Value::as_array).into_iter().flatten();
        let lines: Vec<_> = (1..=most).zip(results).map(describe).collect();
        let advice = if lines.is_empty() {
            "[Nothing was found. Try other words.]"
        } else {
            "\n[Read one with fetch_url.]"
        };
        Ok(ToolOutput::done(
            lines.join("\n") + advice,
            count(lines.len(), "result", "results"),
        ))
    }
}

fn describe((rank, result): (u64, &Value)) -> String {
    let text = |name| result.get(name).and_then(Value::as_str).unwrap_or_default();
    let snippet = [text("content"), text("description")].concat();
    let snippet = snippet.replace("<strong>", "").replace("</strong>", "");
    let snippet = snippet.split_whitespace().collect::<Vec<_>>().join(" ");
    let described = json!({
        "id": format!("r{rank}"),
        "rank": rank,
        "title": shortened(text("title"), SNIPPET_CHARS, "…"),
        "url": text("url"),
        "snippet": shortened(&snippet, SNIPPET_CHARS - 1, "…"),
    });
    described.to_string()
}

impl SearchService {
    async fn ask(&self, query: &str, most: u64) -> Result<Value> {
        let address = |usual: &str, path: &str, parameters: &[(&str, &str)]| {
            let base = self
                .base_url
                .as_deref()
                .unwrap_or(usual)
                .trim_end_matches('/');
            Url::parse_with_params(&format!("{base}/{path}"), parameters).map_err(|_| {
                ToolError::Failed(
                    "The user's base_url under [search] is missing, or no web address.".into(),
                )
            })
        };
        let is_local = address("", "", &[])
            .is_ok_and(|url| paddock_core::network::is_localhost(url.host_str()));
        let client = if is_local {
            client().no_proxy()
        } else {
            client()
        };
        let client = client.build().map_err(failed)?;
        let key = self.key.as_deref().unwrap_or_default();
        let request = match self.provider {
            SearchProvider::Searxng => {
                client.get(address("", "search", &[("q", query), ("format", "json")])?)
            }
            SearchProvider::Brave => {
                let url = address(
                    "https://api.search.brave.com",
                    "res/v1/web/search",
                    &[("q", query), ("count", &most.to_string())],
                )?;
                client.get(url).header("x-subscription-token", key)
            }
            SearchProvider::Tavily => {
                let arguments = json!({ "query": query, "max_results": most });
                client
                    .post(address("https://api.tavily.com", "search", &[])?)
                    .bearer_auth(key)
                    .json(&arguments)
            }
        };
        let response = request
            .header("accept", "application/json")
            .send()
            .await
            .map_err(failed)?;
        if !response.status().is_success() {
            let advice = "Tell the user to check the key under [search], \
                          or that their SearXNG has the JSON format switched on.";
            return Err(ToolError::Failed(format!(
                "The search service answered {}. {advice}",
                response.status()
            )));
        }
        serde_json::from_slice(&body(response).await?)
            .map_err(|_| ToolError::Failed("The search service did not answer in JSON.".into()))
    }
}
