//! `fetch_url`.

use super::{body, client, failed, page::readable, shortened};
use crate::prelude::*;
use paddock_core::network::{AddressRules, Route};
use reqwest::{
    Response, Url,
    header::{CONTENT_TYPE, HeaderValue, LOCATION},
};
use std::sync::Arc;

const MAX_REDIRECTS: usize = 8;
const MAX_CHARS: usize = 12_000;

/// Read a web page as Markdown, 12,000 characters at a time.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct FetchUrl {
    url: String,
    /// Characters to skip
    offset: Option<Count<0>>,
}

impl TypedTool for FetchUrl {
    const NAME: &str = "fetch_url";
    const KIND: ToolKind = ToolKind::Fetch;
    type Needs = Arc<dyn AddressRules>;

    fn check(&mut self) -> Result<(), String> {
        let url = Url::parse(&self.url).ok().filter(is_plain_web_address);
        self.url = url
            .ok_or("url must start with http:// or https://, and hold no user name")?
            .into();
        Ok(())
    }

    async fn run(self, rules: &Self::Needs, context: ToolContext<'_>) -> Result<ToolOutput> {
        let url = Url::parse(&self.url).map_err(|error| ToolError::Failed(error.to_string()))?;
        let Some(page) = context
            .stop
            .run_until_cancelled(read(rules.as_ref(), url))
            .await
        else {
            return Ok(ToolOutput::stopped());
        };
        let page = page?;
        let total = page.chars().count();
        let offset = self.offset.map_or(0, |offset| offset.0 as usize);
        let next = offset + MAX_CHARS;
        let mark = format!("\n[The page has {total} characters. Go on with offset={next}.]");
        let rest: String = page.chars().skip(offset).collect();
        let mut part = shortened(&rest, MAX_CHARS, &mark);
        if part.trim().is_empty() {
            part = "[There is no text here.]".into();
        }
        Ok(ToolOutput::done(part, format!("{total} characters")))
    }
}

fn is_plain_web_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().is_none()
}

async fn read(rules: &dyn AddressRules, mut url: Url) -> Result<String> {
    for _ in 0..=MAX_REDIRECTS {
        let response = get(rules, &url).await?;
        let status = response.status();
        let header = |name| response.headers().get(name)?.to_str().ok();
        if status.is_success() {
            let content_type = header(CONTENT_TYPE).unwrap_or_default().to_lowercase();
            return readable(&content_type, &body(response).await?).await;
        }
        let (true, Some(location)) = (status.is_redirection(), header(LOCATION)) else {
            return Err(ToolError::Failed(format!("{url} answered {status}.")));
        };
        let Some(next) = url.join(location).ok().filter(is_plain_web_address) else {
            return Err(ToolError::Failed(
                "The page redirects to something that is no web address.".into(),
            ));
        };
        // Policy has judged only the first host.
        if next.host() != url.host() {
            return Ok(format!(
                "[The page has moved to another host. To go there, call fetch_url with {next}]"
            ));
        }
        url = next;
    }
    Err(ToolError::Failed("The page redirects too often.".into()))
}

async fn get(rules: &dyn AddressRules, url: &Url) -> Result<Response> {
    let name = url.host_str().unwrap_or_default();
    let port = url.port_or_known_default().unwrap_or_default();
    let route = rules
        .route(name.trim_matches(['[', ']']), port, url.scheme() == "https")
        .await;
    let builder = match route.map_err(|why| ToolError::Failed(format!("Refused: {why}.")))? {
        Route::Direct(addresses) => client().no_proxy().resolve_to_addrs(name, &addresses),
        Route::Proxy {
            host,
            port,
            authorization,
        } => {
            let mut proxy = reqwest::Proxy::all(format!("http://{host}:{port}")).map_err(failed)?;
            if let Some(Ok(header)) = authorization.map(HeaderValue::try_from) {
                proxy = proxy.custom_http_auth(header);
            }
            client().proxy(proxy)
        }
    };
    let request = builder.build().map_err(failed)?.get(url.clone());
    request.send().await.map_err(failed)
}
