use super::{body, client, failed, shortened};
use crate::arguments::{Arguments, Kind, Signature, optional, required};
use async_trait::async_trait;
use encoding_rs::{Encoding, UTF_8};
use paddock_core::gate::Cleared;
use paddock_core::network::{AddressRules, Route};
use paddock_core::sandbox::Sandbox;
use paddock_core::tool::{Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use reqwest::header::{CONTENT_TYPE, HeaderValue, LOCATION};
use reqwest::{Response, Url};
use serde_json::Value;
use std::sync::Arc;

const MAX_REDIRECTS: usize = 8;
const MAX_CHARS: usize = 12_000;
/// The converter recurses, so a page that is nested deeper than any real one is refused.
const MAX_NESTING: usize = 400;
const CONVERTER_STACK_BYTES: usize = 64 << 20;
const NOT_CONTENT: [&str; 11] = [
    "head", "script", "style", "nav", "footer", "aside", "noscript", "svg", "template", "iframe",
    "img",
];

const FETCH_URL: Signature = Signature {
    name: "fetch_url",
    description: "Read a web page as Markdown, 12,000 characters at a time.",
    parameters: &[
        required("url", Kind::Text, ""),
        optional("offset", Kind::Position, "Characters to skip"),
    ],
};

pub struct FetchUrl(pub Arc<dyn AddressRules>);

#[async_trait]
impl Tool for FetchUrl {
    fn spec(&self) -> ToolSpec {
        FETCH_URL.spec()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        let mut input = FETCH_URL.normalise(input, sandbox).await?;
        let url = Url::parse(input.text("url"))
            .ok()
            .filter(is_plain_web_address);
        let url = url.ok_or_else(|| {
            FETCH_URL.wrong("url must start with http:// or https://, and hold no user name")
        })?;
        input
            .get_mut("url")
            .into_iter()
            .for_each(|written| *written = url.as_str().into());
        Ok(input)
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let url = Url::parse(call.input().text("url"))
            .map_err(|error| ToolError::Failed(error.to_string()))?;
        let Some(page) = context.stop.run_until_cancelled(self.read(url)).await else {
            return Ok(ToolOutput::stopped());
        };
        let page = page?;
        let offset = call.input().count("offset").unwrap_or(0) as usize;
        let total = page.chars().count();
        let mark = format!(
            "\n[The page has {total} characters. Go on with offset={}.]",
            offset + MAX_CHARS
        );
        let part = shortened(
            &page.chars().skip(offset).collect::<String>(),
            MAX_CHARS,
            &mark,
        );
        Ok(ToolOutput::done(
            if part.trim().is_empty() {
                "[There is no text here.]".into()
            } else {
                part
            },
            format!("{total} characters"),
        ))
    }
}

fn is_plain_web_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().is_none()
}

impl FetchUrl {
    async fn read(&self, mut url: Url) -> Result<String, ToolError> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self.get(&url).await?;
            let header = |name| {
                response
                    .headers()
                    .get(name)
                    .and_then(|value| value.to_str().ok())
            };
            match header(LOCATION).filter(|_| response.status().is_redirection()) {
                Some(location) => {
                    let next = url.join(location).ok().filter(is_plain_web_address);
                    let next = next.ok_or_else(|| {
                        ToolError::Failed(
                            "The page redirects to something that is no web address.".into(),
                        )
                    })?;
                    // Policy has judged only the first host.
                    if next.host() != url.host() {
                        return Ok(format!(
                            "[The page has moved to another host. To go there, call fetch_url with {next}]"
                        ));
                    }
                    url = next;
                }
                None if response.status().is_success() => {
                    let content_type = header(CONTENT_TYPE).unwrap_or_default().to_lowercase();
                    return readable(&content_type, body(response).await?).await;
                }
                None => {
                    return Err(ToolError::Failed(format!(
                        "{url} answered {}.",
                        response.status()
                    )));
                }
            }
        }
        Err(ToolError::Failed("The page redirects too often.".into()))
    }

    async fn get(&self, url: &Url) -> Result<Response, ToolError> {
        let name = url.host_str().unwrap_or_default();
        let port = url.port_or_known_default().unwrap_or_default();
        let route = self
            .0
            .route(name.trim_matches(['[', ']']), port, url.scheme() == "https")
            .await;
        let builder = match route.map_err(|why| ToolError::Failed(format!("Refused: {why}.")))? {
            Route::Direct(addresses) => client().no_proxy().resolve_to_addrs(name, &addresses),
            Route::Proxy {
                host,
                port,
                authorization,
            } => {
                let proxy = reqwest::Proxy::all(format!("http://{host}:{port}")).map_err(failed)?;
                let header = authorization.and_then(|value| HeaderValue::from_str(&value).ok());
                client().proxy(
                    header
                        .into_iter()
                        .fold(proxy, reqwest::Proxy::custom_http_auth),
                )
            }
        };
        builder
            .build()
            .map_err(failed)?
            .get(url.clone())
            .send()
            .await
            .map_err(failed)
    }
}

async fn readable(content_type: &str, bytes: Vec<u8>) -> Result<String, ToolError> {
    let charset = content_type
        .split_once("charset=")
        .and_then(|(_, label)| Encoding::for_label(label.trim_matches('"').as_bytes()));
    let (text, encoding, is_damaged) = charset.unwrap_or(UTF_8).decode(&bytes);
    let note = if is_damaged && encoding == UTF_8 {
        format!("{}\n", crate::text_file::NOT_UTF8)
    } else {
        String::new()
    };
    let text = text.into_owned();
    if text.contains('\0') {
        return Err(ToolError::Failed(format!(
            "This is not text ({content_type}). Download it with sandbox_bash."
        )));
    }
    if !content_type.contains("html") {
        return Ok(note + &text);
    }
    let unreadable = || {
        ToolError::Failed(
            "The page cannot be turned into text. Download it with sandbox_bash.".into(),
        )
    };
    let (sender, converted) = tokio::sync::oneshot::channel();
    let convert = move || sender.send(markdown(&text));
    std::thread::Builder::new()
        .stack_size(CONVERTER_STACK_BYTES)
        .spawn(convert)
        .map_err(|_| unreadable())?;
    tokio::time::timeout(super::ANSWER_TIME, converted)
        .await
        .ok()
        .and_then(Result::ok)
        .flatten()
        .map(|page| note + &page)
        .ok_or_else(unreadable)
}

fn markdown(html: &str) -> Option<String> {
    let converter = htmd::HtmlToMarkdown::builder()
        .skip_tags(NOT_CONTENT.into())
        .build();
    let tree = converter.html_to_tree(html).ok()?;
    (!nests_deeper(&tree.root(), MAX_NESTING)).then(|| converter.convert(&tree).ok())?
}

fn nests_deeper(node: &htmd::node::Node<'_>, levels: usize) -> bool {
    levels == 0
        || node
            .children()
            .iter()
            .any(|child| nests_deeper(&child, levels - 1))
}
