//! The supervisor on fakes, driven by a loop that is not the built-in one.

use super::*;
use crate::{
    Money, Result, Timestamp,
    approval::{Answer, Approval, Decision, FileDiff},
    budget::{Budget, Claim, Ledger, SharedBudget},
    delta::Delta,
    event::{Event, EventKind, Pause, Setup},
    hooks::{AfterToolCall, Flow, HookProvider, Plugin, PluginContext, Registry},
    inbox::{Inbox, Queued},
    journal::Log,
    lock,
    message::{Outcome, ToolCall, ToolOutput},
    model::{SideRequest, Usage},
    money::Price,
    policy::{Judgement, Policy, PolicyRequest, Rulebook, Verdict},
    sandbox::{Command, Finished, Match, Sandbox, SandboxError, Search, SearchScope},
    settings::{Guards, Settings},
    snapshots::StepEffects,
    summary::{RunSummary, Status},
    tool::{ToolContext, ToolError, Typed, TypedTool},
    tool_kind::ToolKind,
};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{collections::HashMap, sync::Mutex, time::Duration};
use tokio::sync::watch;

/// Stands in for everything outside the supervisor. Its policy asks about every call.
#[derive(Default)]
struct World {
    committed: watch::Sender<Vec<Event>>,
    /// By the id of the call.
    answers: Mutex<HashMap<String, Decision>>,
    checkpoints: Mutex<Vec<String>>,
}

#[async_trait]
impl Log for World {
    async fn append(&self, events: &[Event], _: &RunSummary) -> Result<()> {
        tokio::task::yield_now().await;
        self.committed
            .send_modify(|log| log.extend_from_slice(events));
        Ok(())
    }

    fn stream(&self, _: Delta) {}
}

#[async_trait]
impl Inbox for World {
    async fn messages(&self) -> Result<Vec<Queued>> {
        Ok(Vec::new())
    }

    async fn answer(&self, approval: &Approval) -> Result<Option<Answer>> {
        let decision = lock(&self.answers).get(&approval.call).copied();
        let answer = |decision| json!({ "decision": decision, "by": "someone", "via": "window" });
        Ok(decision.map(|decision| serde_json::from_value(answer(decision)).unwrap()))
    }

    async fn wait(&self) -> Result<(), Pause> {
        tokio::task::yield_now().await;
        Ok(())
    }
}

#[async_trait]
impl Policy for World {
    async fn judge(&self, _: &PolicyRequest) -> (Judgement, Arc<Rulebook>) {
        let judgement = Judgement {
            verdict: Verdict::Ask,
            rules: Vec::new(),
            reason: "asked".into(),
            marks: Vec::new(),
            grantable: true,
            grants: Vec::new(),
        };
        (judgement, Arc::default())
    }
}

#[async_trait]
impl Snapshots for World {
    async fn take(&self, call: &str) -> Result<StepEffects> {
        lock(&self.checkpoints).push(call.into());
        Ok(StepEffects::default())
    }

    async fn diffs(&self, _: &str, _: Vec<String>, _: Arc<dyn Sandbox>) -> Result<Vec<FileDiff>> {
        unreachable!("no file changes")
    }

    async fn take_back(&self, _: &str, _: &str) -> Result<Vec<String>> {
        unreachable!("no file changes")
    }
}

#[async_trait]
impl Ledger for World {
    async fn reserve(&self, claim: &Claim<'_>, _: &[SharedBudget]) -> Result<Option<Money>> {
        // Lets another call at the same money, if anything allows that.
        tokio::task::yield_now().await;
        Ok(Some(claim.most))
    }

    async fn settled_since(&self, _: Timestamp) -> Result<Money> {
        Ok(Money::ZERO)
    }
}

struct NoSandbox;

#[async_trait]
impl Sandbox for NoSandbox {
    async fn run(&self, _: Command<'_>) -> Result<Finished, SandboxError> {
        unreachable!()
    }
    async fn resolve(&self, _: &str) -> Result<String, SandboxError> {
        unreachable!()
    }
    async fn read_file(&self, _: &str) -> Result<Option<Vec<u8>>, SandboxError> {
        unreachable!()
    }
    async fn write_file(&self, _: &str, _: &[u8]) -> Result<(), SandboxError> {
        unreachable!()
    }
    async fn delete_file(&self, _: &str) -> Result<(), SandboxError> {
        unreachable!()
    }
    async fn list(&self, _: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        unreachable!()
    }
    async fn files(&self, _: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        unreachable!()
    }
    async fn search(&self, _: Search<'_>) -> Result<Vec<Match>, SandboxError> {
        unreachable!()
    }
}

struct Unchanging(Arc<Guards>);

#[async_trait]
impl Settings for Unchanging {
    async fn guards(&self) -> Result<Arc<Guards>> {
        Ok(self.0.clone())
    }

    async fn version(&self) -> Result<String> {
        Ok(String::new())
    }
}

/// Says it back.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
struct Echo {
    text: String,
}

impl TypedTool for Echo {
    const NAME: &str = "echo";
    const KIND: ToolKind = ToolKind::Other;
    type Needs = ();

    async fn run(self, _: &(), _: ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        Ok(ToolOutput::done(self.text, ""))
    }
}

/// Masks a word in every result. As a plugin, it advises as the call's text tells it to.
struct Guard;

#[async_trait]
impl HookProvider for Guard {
    fn name(&self) -> &str {
        "guard"
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        event.output.content = event.output.content.replace("secret", "[masked]");
        Ok(Flow::Continue)
    }
}

#[async_trait]
impl Plugin for Guard {
    async fn advise(
        &self,
        point: AdvicePoint<'_>,
        context: &PluginContext<'_>,
    ) -> Result<Flow, Ending> {
        let AdvicePoint::ToolCall(call) = point else {
            return Ok(Flow::Continue);
        };
        match call.input["text"].as_str() {
            Some("hang") => std::future::pending().await,
            Some("crash") => unreachable!("a plugin's own fault"),
            Some("ask") => {
                let [purpose, system, prompt] = Default::default();
                let request = SideRequest {
                    purpose,
                    system,
                    prompt,
                };
                context.ask_model(&request).await.map(Flow::Cancel)
            }
            _ => Ok(Flow::Continue),
        }
    }
}

/// Takes far longer than a hook may, on the tests' paused clock.
struct SlowModel;

#[async_trait]
impl SideModel for SlowModel {
    async fn ask(&self, _: &SideRequest) -> Result<String, Ending> {
        tokio::time::sleep(Duration::from_secs(600)).await;
        Ok("the judge says no".into())
    }
}

/// Goes on from what `world` has committed, as a new process would. A token out costs a tenth of a
/// cent, and the run has $5.
fn supervise(world: &Arc<World>) -> Supervisor {
    let journal = Journal::new("run".into(), &world.committed.borrow(), world.clone());
    if journal.summary().seq == 0 {
        let setup = Setup {
            budget_usd: Money::dollars(5),
            ..Setup::default()
        };
        journal.record(EventKind::RunCreated { setup });
    }
    let mut registry = Registry::default();
    registry.add_plugin(Arc::new(Guard));
    let price = Price {
        input: Money::ZERO,
        output: Money::dollars(1_000),
        cache_read: None,
        cache_write: None,
    };
    let guards = Arc::new(Guards {
        registry,
        tools: vec![Typed::<Echo>::tool(Some(()))],
        policy: world.clone(),
        principal: None,
        sandbox: Arc::new(NoSandbox),
        sandbox_facts: Default::default(),
        foreign_tools: None,
        keys: Vec::new(),
        max_steps: 1,
        budget: Budget {
            tariff: Some(price.into()),
            thinking_tokens: 0,
            shared: vec![SharedBudget::Day(Money::dollars(100))],
            ledger: world.clone(),
        },
        approval_timeout: None,
        asks_ahead: false,
    });
    let run = ActiveRun {
        abandoned: Default::default(),
        journal: journal.into(),
        settings: Arc::new(Unchanging(guards.clone())),
        guards: guards.into(),
        inbox: world.clone(),
        stop: Default::default(),
    };
    Supervisor::new(run, world.clone(), tokio::sync::mpsc::unbounded_channel().1)
}

fn echo(id: &str, text: &str) -> ToolCall {
    ToolCall {
        id: id.into(),
        name: "echo".into(),
        input: json!({ "text": text }),
        ..ToolCall::default()
    }
}

/// One call, as a loop that knows nothing of conversations would make it.
async fn call(supervisor: &Supervisor, id: &str, text: &str) -> ToolOutput {
    match supervisor
        .authorize(&echo(id, text), Some(&SlowModel))
        .await
        .unwrap()
    {
        Authorization::Refused(output) => output,
        Authorization::Cleared(cleared) => {
            let output = supervisor.execute(cleared).await.unwrap();
            supervisor.complete(id, output).await.unwrap()
        }
    }
}

impl World {
    fn decide(&self, call: &str, decision: Decision) {
        lock(&self.answers).insert(call.into(), decision);
    }

    async fn until(&self, holds: impl Fn(&RunSummary) -> bool) -> RunSummary {
        let mut log = self.committed.subscribe();
        let log = log
            .wait_for(|log| holds(&RunSummary::fold(log)))
            .await
            .unwrap();
        RunSummary::fold(&log)
    }
}

#[tokio::test]
async fn two_questions_are_open_at_once_and_each_answer_goes_to_its_own_call() {
    let world = Arc::new(World::default());
    let supervisor = supervise(&world);
    supervisor.begin("", None).await.unwrap();
    let person = async {
        let waiting = world.until(|run| run.approvals.len() == 2).await;
        assert_eq!(waiting.status, Status::Waiting);
        world.decide("second", Decision::Approve);
        let waiting = world.until(|run| run.approvals.len() == 1).await;
        assert_eq!(
            (waiting.status, waiting.running_calls),
            (Status::Running, vec!["second".into()])
        );
        world.decide("first", Decision::Deny);
    };
    let (first, second, ()) = tokio::join!(
        call(&supervisor, "first", "one"),
        call(&supervisor, "second", "a secret"),
        person
    );
    assert_eq!(
        (first.outcome, second.outcome),
        (Outcome::Denied, Outcome::Done)
    );
    assert_eq!(second.content, "a [masked]");
    assert_eq!(*lock(&world.checkpoints), ["second"]);

    let ending = supervisor.finish(Ending::Done).await;
    supervisor.journal().end(ending).await.unwrap();
    let log = world.committed.borrow();
    assert!((1..).zip(log.iter()).all(|(seq, event)| event.seq == seq));
    let run = RunSummary::fold(&log);
    assert_eq!(
        (run.status, run.approvals, run.running_calls),
        (Status::Done, vec![], vec![])
    );
}

#[tokio::test]
async fn both_questions_outlive_the_process_and_are_not_asked_twice() {
    let world = Arc::new(World::default());
    let earlier = supervise(&world);
    let calls = async { tokio::join!(call(&earlier, "a", "1"), call(&earlier, "b", "2")) };
    let asked = tokio::select! {
        _ = calls => unreachable!(),
        run = world.until(|run| run.approvals.len() == 2) => run.approvals,
    };

    let supervisor = supervise(&world);
    assert_eq!(supervisor.journal().summary().approvals, asked);
    world.decide("a", Decision::Approve);
    world.decide("b", Decision::Approve);
    assert_eq!(call(&supervisor, "b", "2").await.content, "2");
    assert_eq!(call(&supervisor, "a", "1").await.content, "1");
    let is_question = |event: &&Event| matches!(event.kind, EventKind::ApprovalRequested { .. });
    assert_eq!(
        world.committed.borrow().iter().filter(is_question).count(),
        2
    );
}

#[tokio::test]
async fn an_agent_that_runs_its_own_tools_gets_each_call_once_and_a_crash_closes_the_rest() {
    let world = Arc::new(World::default());
    let supervisor = supervise(&world);
    for id in ["a", "b", "c"] {
        world.decide(id, Decision::Approve);
        let authorization = supervisor.authorize(&echo(id, ""), None).await;
        assert!(matches!(authorization, Ok(Authorization::Cleared(_))));
    }
    assert!(supervisor.authorize(&echo("a", ""), None).await.is_err());
    let own = ToolOutput::done("its secret", "");
    let result = supervisor.complete("b", own.clone()).await.unwrap();
    assert_eq!(result.content, "its [masked]");
    assert!(supervisor.complete("b", own).await.is_err());
    supervisor.journal().commit().await.unwrap();

    supervise(&world).journal().recover().await.unwrap();
    let log = world.committed.borrow();
    let results = log.iter().filter_map(|event| match &event.kind {
        EventKind::AfterToolCall { call, outcome, .. } => Some((call.as_str(), *outcome)),
        _ => None,
    });
    let lost = Outcome::Interrupted;
    assert_eq!(
        Vec::from_iter(results),
        [("b", Outcome::Done), ("a", lost), ("c", lost)]
    );
}

#[tokio::test]
async fn model_calls_that_overlap_are_never_given_the_same_money() {
    let supervisor = supervise(&Arc::default());
    let reserve = || {
        supervisor.reserve(ModelCall {
            max_output_tokens: 3_000,
            ..ModelCall::default()
        })
    };
    let (first, second, third) = tokio::join!(reserve(), reserve(), reserve());
    let (first, second) = (first.unwrap(), second.unwrap());
    assert_eq!(
        (first.max_output_tokens, second.max_output_tokens),
        (3_000, 2_000)
    );
    assert!(matches!(
        third,
        Err(Ending::Paused {
            pause: Pause::Budget { .. }
        })
    ));

    let usage = Some(Usage {
        output: 1_000,
        ..Usage::default()
    });
    let outcome = ModelOutcome {
        usage,
        maybe_billed: true,
        ..ModelOutcome::default()
    };
    supervisor.settle(second, outcome).await.unwrap();
    let run = supervisor.journal().summary();
    assert_eq!(
        (run.cost_usd, run.reserved_usd),
        (Money::dollars(1), Money::dollars(3))
    );
}

#[tokio::test(start_paused = true)]
async fn advice_that_hangs_or_crashes_denies_but_waiting_for_the_model_does_not_count() {
    let supervisor = supervise(&Arc::default());
    for (text, result) in [
        ("hang", "DENIED: guard did not answer in time"),
        ("crash", "DENIED: guard crashed"),
        ("ask", "DENIED: guard: the judge says no"),
    ] {
        assert_eq!(call(&supervisor, text, text).await.content, result);
    }
}
