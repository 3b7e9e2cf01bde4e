//! A hosted agent's model calls. Each is paid for before it leaves, and settled on its usage.

use crate::runs::run_model::RunModel;
use futures::{SinkExt, StreamExt, channel::mpsc};
use http::{HeaderMap, Request, StatusCode, header};
use paddock_core::{
    event::{Ending, Pause},
    model::Failure,
    prelude::*,
    supervisor::{ModelCall, ModelOutcome, Reserved, Supervisor},
};
use paddock_models::relay::{Admitted, InputSizes, Meter, Upstream};
use paddock_sandbox::network::{Answer, Bytes, plain_answer};
use std::sync::{
    Mutex,
    atomic::{AtomicBool, AtomicU32, Ordering},
};
use tokio::sync::{oneshot, watch};

const BUFFERED_CHUNKS: usize = 64;
/// With the events around it, a token takes more bytes of a stream than this.
const STREAM_BYTES_PER_TOKEN: u64 = 4;
const PASSED_HEADERS: [header::HeaderName; 2] = [header::CONTENT_TYPE, header::RETRY_AFTER];

pub(super) struct Relay {
    upstream: Upstream,
    max_output_tokens: u64,
    sizes: Mutex<InputSizes>,
    calls: AtomicU32,
    settled: watch::Sender<()>,
    has_warned: AtomicBool,
    /// `None` once a later call has succeeded.
    last_failure: Mutex<Option<Problem>>,
}

/// What came of a request that was sent.
enum Exchange {
    /// Whole or broken off, after this many bytes.
    Streamed(Meter, u64),
    Failed(Failure),
    Stopped,
}

impl Relay {
    pub fn new(model: &RunModel) -> Result<Self> {
        let connection = model.connection.clone().ok_or_else(|| {
            Problem::new(
                Code::Usage,
                "The tour's model serves only the built-in agent.",
            )
        })?;
        Ok(Self {
            upstream: Upstream::new(connection)?,
            max_output_tokens: model.max_output_tokens,
            sizes: Mutex::default(),
            calls: 0.into(),
            settled: watch::Sender::new(()),
            has_warned: false.into(),
            last_failure: Mutex::default(),
        })
    }

    pub fn last_failure(&self) -> Option<Problem> {
        lock(&self.last_failure).clone()
    }

    pub async fn pass_on(
        &self,
        supervisor: &Supervisor,
        request: &Request<Bytes>,
        agent: oneshot::Sender<Answer>,
    ) -> Result<(), Ending> {
        let mut admitted = match self
            .upstream
            .admit(&request.uri().to_string(), request.body())
        {
            Ok(admitted) => admitted,
            Err(why) => {
                let why = format!("Paddock refused a request to the model: {why}.");
                let _ = agent.send(error_answer(StatusCode::BAD_REQUEST, &why));
                if !self.has_warned.swap(true, Ordering::Relaxed) {
                    supervisor.journal().warn(why);
                }
                return Ok(());
            }
        };
        if admitted.is_free() {
            self.exchange(supervisor, &admitted, request.headers(), agent)
                .await;
            return Ok(());
        }
        let reserved = self.reserve(supervisor, &admitted).await?;
        admitted.limit_output(reserved.max_output_tokens);
        let exchange = self
            .exchange(supervisor, &admitted, request.headers(), agent)
            .await;
        let settled = self.settle(supervisor, reserved, &admitted, exchange).await;
        let committed = supervisor.journal().commit().await;
        self.settled.send_replace(());
        settled.and(committed.map_err(Ending::from))
    }

    async fn reserve(
        &self,
        supervisor: &Supervisor,
        request: &Admitted,
    ) -> Result<Reserved<'static>, Ending> {
        supervisor.check_shared_budgets().await?;
        let steps = self.calls.fetch_add(1, Ordering::Relaxed);
        if steps >= supervisor.guards().max_steps {
            return Err(Pause::StepLimit { steps }.into());
        }
        loop {
            let mut settled = self.settled.subscribe();
            let call = ModelCall {
                attempt: 1,
                input: lock(&self.sizes).of(request),
                max_output_tokens: request
                    .output_cap()
                    .unwrap_or(u64::MAX)
                    .min(self.max_output_tokens),
                side_request: None,
            };
            let reserved = supervisor.reserve(call).await;
            // The agent's other calls may hold money that they will not use.
            let may_be_freed = !supervisor.journal().state().summary.reservations.is_empty()
                || settled.has_changed().unwrap_or(false);
            if !(may_be_freed
                && matches!(
                    reserved,
                    Err(Ending::Paused {
                        pause: Pause::Budget { .. }
                    })
                ))
            {
                return reserved;
            }
            supervisor
                .stop_signal()
                .run_until_cancelled(settled.changed())
                .await
                .ok_or(Ending::Stopped)?
                .ok();
        }
    }

    /// A reply that the agent has stopped reading is read to its end, where the usage is.
    async fn exchange(
        &self,
        supervisor: &Supervisor,
        request: &Admitted,
        headers: &HeaderMap,
        agent: oneshot::Sender<Answer>,
    ) -> Exchange {
        let stop = supervisor.stop_signal();
        let mut response = match stop
            .run_until_cancelled(self.upstream.send(request, headers))
            .await
        {
            Some(Ok(response)) => response,
            Some(Err(failure)) => {
                let _ = agent.send(error_answer(
                    StatusCode::BAD_GATEWAY,
                    &failure.problem.message,
                ));
                return Exchange::Failed(failure);
            }
            None => return Exchange::Stopped,
        };
        let (mut chunks, body) = mpsc::channel(BUFFERED_CHUNKS);
        let mut answer = Answer::new(body.boxed());
        *answer.status_mut() = response.status();
        for name in PASSED_HEADERS {
            answer.headers_mut().extend(
                response
                    .headers()
                    .get(&name)
                    .map(|value| (name.clone(), value.clone())),
            );
        }
        let _ = agent.send(answer);
        if !response.status().is_success() {
            let Some((body, failure)) = stop
                .run_until_cancelled(self.upstream.read_refusal(response))
                .await
            else {
                return Exchange::Stopped;
            };
            let _ = chunks.try_send(Ok(body.into()));
            return Exchange::Failed(failure);
        }
        let mut meter = Meter::new(&response);
        let mut bytes = 0;
        let stream = async {
            while let Ok(Some(chunk)) = response.chunk().await {
                meter.take(&chunk);
                bytes += chunk.len() as u64;
                let _ = chunks.send(Ok(chunk)).await;
            }
        };
        stop.run_until_cancelled(stream).await;
        Exchange::Streamed(meter, bytes)
    }

    async fn settle(
        &self,
        supervisor: &Supervisor,
        reserved: Reserved<'_>,
        request: &Admitted,
        exchange: Exchange,
    ) -> Result<(), Ending> {
        let mut outcome = ModelOutcome {
            maybe_billed: true,
            ..ModelOutcome::default()
        };
        let mut reply = None;
        let mut problem = None;
        match exchange {
            Exchange::Streamed(meter, bytes) => {
                outcome.tokens_seen = bytes / STREAM_BYTES_PER_TOKEN;
                reply = meter.finish();
                problem = reply
                    .is_none()
                    .then(|| Problem::new(Code::Model, "The model's reply broke off."));
            }
            Exchange::Failed(failure) => {
                outcome.maybe_billed = failure.maybe_billed;
                problem = Some(failure.problem);
            }
            Exchange::Stopped => outcome.error = Some("The run ended first.".into()),
        }
        outcome.reply = reply.as_ref();
        outcome.usage = reply.as_ref().and_then(|reply| reply.usage);
        outcome.error = outcome
            .error
            .or(problem.as_ref().map(|problem| problem.message.clone()));
        if let Some(usage) = outcome.usage {
            lock(&self.sizes).note(request, usage.all_input());
        }
        lock(&self.last_failure).clone_from(&problem);
        supervisor.settle(reserved, outcome).await?;
        // The agent would try a refused key again for minutes.
        match problem {
            Some(problem) if problem.code == Code::Key => Err(problem.into()),
            _ => Ok(()),
        }
    }
}

/// In a shape that both providers' clients read.
fn error_answer(status: StatusCode, message: &str) -> Answer {
    let error = json!({
        "type": "error",
        "error": { "type": "invalid_request_error", "message": message },
    });
    plain_answer(status, error.to_string())
}
