//! Tools that reach the web from this computer, not from the sandbox.

mod fetch;
mod page;
mod search;

pub(crate) use fetch::FetchUrl;
pub(crate) use search::WebSearch;
pub use search::{SearchProvider, SearchService};

use paddock_core::{problem::root_cause, tool::ToolError};
use reqwest::{ClientBuilder, Response};
use std::time::Duration;

const ANSWER_TIME: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: usize = 5 << 20;

/// Follows no redirect by itself.
fn client() -> ClientBuilder {
    let agent = concat!("paddock/", env!("CARGO_PKG_VERSION"));
    reqwest::Client::builder()
        .timeout(ANSWER_TIME)
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(agent)
}

fn failed(error: reqwest::Error) -> ToolError {
    ToolError::Failed(format!(
        "The request failed: {}.",
        root_cause(&error.without_url())
    ))
}

async fn body(mut response: Response) -> Result<Vec<u8>, ToolError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BODY_BYTES {
            return Err(ToolError::Failed(
                "The answer is larger than 5 MB. Download it with sandbox_bash.".into(),
            ));
        }
    }
    Ok(body)
}

/// The start of `text`, with a mark if there is more.
fn shortened(text: &str, max_chars: usize, mark: &str) -> String {
    let start: String = text.chars().take(max_chars).collect();
    if start.len() < text.len() {
        start + mark
    } else {
        start
    }
}
