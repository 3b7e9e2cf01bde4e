//! What a hosted agent reaches on its container's loopback: the hook, and its model.

use super::relay::Relay;
use http::{Method, Request, StatusCode};
use paddock_agents::{acp::Listener, event::HookEvent, reply::Reply};
use paddock_core::prelude::*;
use paddock_sandbox::network::{Answer, Bytes, LocalService, plain_answer};
use tokio_util::sync::CancellationToken;

pub(super) struct Service {
    pub listener: Arc<Listener>,
    pub relay: Relay,
}

#[async_trait]
impl LocalService for Service {
    /// The work is a task of its own, since it must be recorded even if the client goes away.
    async fn answer(self: Arc<Self>, request: Request<Bytes>) -> Answer {
        // Taken before the check, so that an invocation which is ending waits for this request.
        let _under_way = self.listener.tasks.token();
        let over = || plain_answer(StatusCode::FORBIDDEN, "The run has ended.".into());
        if self
            .listener
            .mediator
            .supervisor
            .stop_signal()
            .is_cancelled()
        {
            return over();
        }
        if request.method() != Method::POST {
            return plain_answer(StatusCode::NOT_FOUND, String::new());
        }
        let gone = CancellationToken::new();
        let _waiting = gone.clone().drop_guard();
        let (sender, answer) = tokio::sync::oneshot::channel();
        let service = self.clone();
        self.listener.tasks.spawn(async move {
            if request.uri() == "/hook" {
                let _ = sender.send(service.take_event(request.body(), gone).await);
            } else if let Err(ending) = service
                .relay
                .pass_on(&service.listener.mediator.supervisor, &request, sender)
                .await
            {
                service.listener.end(ending);
            }
        });
        answer.await.unwrap_or_else(|_| over())
    }
}

impl Service {
    async fn take_event(&self, body: &[u8], gone: CancellationToken) -> Answer {
        let reply = match HookEvent::parse(body) {
            Ok(event) => self.listener.take_event(&event, gone).await,
            Err(problem) => Reply::blocking(&problem.message),
        };
        plain_answer(
            if reply.status == 0 {
                StatusCode::OK
            } else {
                StatusCode::FORBIDDEN
            },
            reply.text,
        )
    }
}
