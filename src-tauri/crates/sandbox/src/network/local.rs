//! Requests that are for Paddock itself, such as a hosted agent's hook and its model calls.

use super::Stream;
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use http_body_util::{BodyExt, Limited, StreamBody};
use hyper::{
    Request, Response, StatusCode,
    body::{Bytes, Frame, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use paddock_core::prelude::*;
use std::{convert::Infallible, io};

const MAX_BODY_BYTES: usize = 32 << 20;

pub type Answer = Response<BoxStream<'static, io::Result<Bytes>>>;

#[async_trait]
pub trait LocalService: Send + Sync {
    /// It is dropped if the client goes away.
    async fn answer(self: Arc<Self>, request: Request<Bytes>) -> Answer;
}

pub fn plain_answer(status: StatusCode, text: String) -> Answer {
    let mut answer = Response::new(stream::iter([Ok(text.into())]).boxed());
    *answer.status_mut() = status;
    answer
}

pub(super) async fn serve_locally(
    client: impl Stream,
    service: Arc<dyn LocalService>,
) -> io::Result<()> {
    serve_http(client, |request| {
        let service = service.clone();
        async move {
            let (head, body) = request.into_parts();
            match Limited::new(body, MAX_BODY_BYTES).collect().await {
                Ok(body) => {
                    service
                        .answer(Request::from_parts(head, body.to_bytes()))
                        .await
                }
                Err(_) => plain_answer(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    "Paddock takes 32 MB at most.".into(),
                ),
            }
        }
    })
    .await
}

/// One request only, since the next on the same connection may be for another host.
pub(super) async fn serve_http<Answering: Future<Output = Answer>>(
    client: impl Stream,
    answer: impl Fn(Request<Incoming>) -> Answering,
) -> io::Result<()> {
    let service = service_fn(|request| {
        let answering = answer(request);
        async {
            Ok::<_, Infallible>(
                answering
                    .await
                    .map(|body| StreamBody::new(body.map(as_frame))),
            )
        }
    });
    let served = http1::Builder::new()
        .keep_alive(false)
        .serve_connection(TokioIo::new(client), service)
        .await;
    served.map_err(io::Error::other)
}

fn as_frame(chunk: io::Result<Bytes>) -> io::Result<Frame<Bytes>> {
    chunk.map(Frame::data)
}
