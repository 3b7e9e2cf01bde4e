//! Passing a hosted agent's own requests on to the run's model, with the key added.

mod admission;
mod meter;

pub use admission::{Admitted, InputSizes};
pub use meter::Meter;

use crate::{
    Connection,
    http::{Server, start_of},
};
use paddock_core::{model::Failure, prelude::*};
use reqwest::{Response, header::HeaderMap};

/// The starts of the names of those that choose features. No other header is passed on.
const PASSED_HEADERS: [&str; 5] = [
    "anthropic-beta",
    "openai-beta",
    "x-openai-",
    "x-codex-",
    "session-id",
];
const MAX_ERROR_BYTES: usize = 64 << 10;

pub struct Upstream(Server);

impl Upstream {
    pub fn new(connection: Connection) -> Result<Self> {
        Server::new(connection).map(Self)
    }

    /// `target` is the request's path with its query. The error says why it is not passed on.
    pub fn admit(&self, target: &str, body: &[u8]) -> Result<Admitted, String> {
        Admitted::read(&self.0.connection, target, body)
    }

    pub async fn send(&self, request: &Admitted, headers: &HeaderMap) -> Result<Response, Failure> {
        let mut url = self.0.url(request.path());
        url.set_query(request.is_beta.then_some("beta=true"));
        let mut outgoing = self.0.client.post(url).json(&request.body);
        for (name, value) in headers {
            if PASSED_HEADERS
                .iter()
                .any(|start| name.as_str().starts_with(start))
            {
                outgoing = outgoing.header(name, value);
            }
        }
        self.0.send(outgoing).await
    }

    /// Its body without the key, which a server may quote, and what it means for the run.
    pub async fn read_refusal(&self, response: Response) -> (String, Failure) {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let mut body =
            String::from_utf8_lossy(&start_of(response, MAX_ERROR_BYTES).await).into_owned();
        if let Some(key) = self
            .0
            .connection
            .key
            .as_deref()
            .filter(|key| !key.is_empty())
        {
            body = body.replace(key, "[key]");
        }
        let failure = self.0.refusal(status, &body, &headers);
        (body, failure)
    }
}
