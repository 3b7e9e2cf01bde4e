//! What a hosted agent says and asks by itself: through its hook, and over the protocol.

use crate::{
    Protocol,
    event::{EventName, HookEvent},
    mediator::{Caller, Mediator},
    reply::Reply,
};
use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome,
};
use paddock_core::{
    delta::Delta,
    event::Ending,
    plan::{PlanStatus, PlanStep},
    prelude::*,
    sandbox::WORKSPACE,
    text::one_line,
};
use std::{
    collections::{HashMap, HashSet},
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};
use tokio::sync::watch;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// For the update with a command's status, which takes another way than the hook's event.
const STATUS_TIME: Duration = Duration::from_secs(1);
const MOST_PLAN_STEPS: usize = 50;
const MOST_STATUSES: usize = 1_000;

pub struct Listener {
    pub mediator: Mediator,
    /// What works on the agent's behalf. None of it is dropped half-way.
    pub tasks: TaskTracker,
    ending: OnceLock<Ending>,
    /// False while a session that is taken up replays its past.
    has_begun: AtomicBool,
    exit_codes: watch::Sender<HashMap<String, Option<i32>>>,
    /// The calls that came as a request for permission, and so bring no hook's event.
    unhooked: Mutex<HashSet<String>>,
}

impl Listener {
    pub fn new(mediator: Mediator) -> Arc<Self> {
        Arc::new(Self {
            mediator,
            tasks: TaskTracker::new(),
            ending: OnceLock::new(),
            has_begun: false.into(),
            exit_codes: Default::default(),
            unhooked: Mutex::default(),
        })
    }

    /// Ends the invocation. The first cause counts.
    pub fn end(&self, ending: Ending) -> &Ending {
        let first = self.ending.get_or_init(|| ending);
        self.mediator.supervisor.stop_signal().cancel();
        first
    }

    pub(super) fn begin(&self) {
        self.has_begun.store(true, Ordering::Relaxed);
    }

    pub async fn take_event(&self, event: &HookEvent, gone: CancellationToken) -> Reply {
        let protocol = self.mediator.protocol;
        let replied = match event.name {
            EventName::PreToolUse => {
                self.mediator
                    .before_call(
                        event,
                        &Caller {
                            gone,
                            waits_for_people: true,
                        },
                    )
                    .await
            }
            EventName::PostToolUse | EventName::PostToolUseFailure => {
                let mut output = protocol.output_of(event);
                if protocol == Protocol::Codex
                    && event.tool() == "Bash"
                    && let Some(code) = self.exit_code_of(event.call_id()).await
                {
                    output = output.exited(code);
                }
                self.mediator.after_call(event, output).await
            }
            _ => Ok(Reply::default()),
        };
        replied.unwrap_or_else(|ending| protocol.failure(event, self.end(ending)))
    }

    async fn exit_code_of(&self, call: &str) -> Option<i32> {
        let mut codes = self.exit_codes.subscribe();
        let reported = tokio::time::timeout(
            STATUS_TIME,
            codes.wait_for(|codes| codes.contains_key(call)),
        )
        .await;
        *reported.ok()?.ok()?.get(call)?
    }

    /// A call that the hook has cleared is allowed. Any other crosses the gate now.
    pub(super) async fn decide(
        &self,
        request: RequestPermissionRequest,
    ) -> RequestPermissionResponse {
        let call = json!(request.tool_call);
        let id = text(&call, "/toolCallId");
        if !self.mediator.is_running(id) {
            lock(&self.unhooked).insert(id.into());
            let reply = self
                .take_event(
                    &as_event(EventName::PreToolUse, &call),
                    CancellationToken::new(),
                )
                .await;
            // The protocol cannot carry changed arguments.
            if reply.changes_the_call() {
                return answer(&request, PermissionOptionKind::RejectOnce);
            }
        }
        // After "always", Paddock would not be asked again.
        answer(
            &request,
            if self.mediator.is_running(id) {
                PermissionOptionKind::AllowOnce
            } else {
                PermissionOptionKind::RejectOnce
            },
        )
    }

    pub(super) fn take_update(self: &Arc<Self>, update: &Value) {
        if !self.has_begun.load(Ordering::Relaxed) {
            return;
        }
        let journal = self.mediator.supervisor.journal();
        let words = text(update, "/content/text");
        match (text(update, "/sessionUpdate"), text(update, "/status")) {
            ("agent_message_chunk", _) => {
                self.mediator.hear(words);
                journal.stream(Delta::Text(words.into()));
            }
            ("agent_thought_chunk", _) => journal.stream(Delta::Thinking(words.into())),
            ("plan", _) => self.mediator.show_plan(plan_in(update)),
            ("tool_call_update", "completed") => self.take_result(EventName::PostToolUse, update),
            ("tool_call_update", "failed") => {
                self.take_result(EventName::PostToolUseFailure, update)
            }
            _ => {}
        }
    }

    fn take_result(self: &Arc<Self>, name: EventName, update: &Value) {
        let id = text(update, "/toolCallId");
        let places = ["/rawOutput/exit_code", "/_meta/terminal_exit/exit_code"];
        let code = places
            .iter()
            .find_map(|place| update.pointer(place)?.as_i64()?.try_into().ok());
        self.exit_codes.send_modify(|codes| {
            if codes.len() >= MOST_STATUSES {
                codes.clear();
            }
            codes.insert(id.into(), code);
        });
        if lock(&self.unhooked).remove(id) {
            let (listener, event) = (self.clone(), as_event(name, update));
            self.tasks
                .spawn(async move { listener.take_event(&event, CancellationToken::new()).await });
        }
    }
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value
        .pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or_default()
}

/// The protocol does not say what a tool's arguments mean, so only a command is known for one.
fn as_event(name: EventName, call: &Value) -> HookEvent {
    let kind = text(call, "/kind");
    let (tool, tool_input) = match call.pointer("/rawInput/command") {
        Some(command @ Value::String(_)) if kind == "execute" => {
            ("Bash".into(), json!({ "command": command }))
        }
        _ => (
            format!("agent_{kind}"),
            json!({ "title": text(call, "/title"), "input": call.get("rawInput") }),
        ),
    };
    let result = call.get("rawOutput").cloned().unwrap_or_default();
    HookEvent {
        name,
        cwd: Some(WORKSPACE.into()),
        tool_name: Some(tool),
        tool_use_id: Some(text(call, "/toolCallId").into()),
        tool_input,
        tool_response: result.clone(),
        error: result,
        ..HookEvent::default()
    }
}

fn answer(
    request: &RequestPermissionRequest,
    kind: PermissionOptionKind,
) -> RequestPermissionResponse {
    RequestPermissionResponse::new(
        match request.options.iter().find(|option| option.kind == kind) {
            Some(option) => RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(
                option.option_id.clone(),
            )),
            None => RequestPermissionOutcome::Cancelled,
        },
    )
}

fn plan_in(update: &Value) -> Vec<PlanStep> {
    let entries = update
        .get("entries")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let step = |entry| PlanStep {
        text: one_line(text(entry, "/content")),
        status: match text(entry, "/status") {
            "completed" => PlanStatus::Done,
            "in_progress" => PlanStatus::Doing,
            _ => PlanStatus::Pending,
        },
    };
    entries.take(MOST_PLAN_STEPS).map(step).collect()
}
