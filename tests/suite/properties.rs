//! What must hold of every run, tried on seeded random ones: the gate, the budget and the log's
//! fold.

use paddock_core::{
    Money,
    approval::Decision,
    conversation::Conversation,
    event::{Ending, Event, EventKind, Pause},
    model::Usage,
    policy::Verdict,
    state::RunState,
};
use paddock_engine::{
    inbox::Response,
    runs::{NewRun, Resume},
    views::Timeline,
};
use paddock_tests::{
    model::{Turn, calls, say},
    scene::{PRICE, Scene, ending},
};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

const WORDS: [&str; 6] = [
    "allowed",
    "asked",
    "forbidden",
    "blocked",
    "rewritten",
    "failing",
];
const POLICY: &str = "permit (principal, action, resource);
    @requireApproval permit (principal, action, resource) \
        when { context.input.path like \"asked*\" };
    forbid (principal, action, resource) when { context.input.path like \"forbidden*\" };
    forbid (principal, action, resource) \
        when { context.input.path like \"failing*\" && context.input.missing };";
const HOOKS: &str = "[loop_guard]\nrepeats = 0\n\
    [hooks]\nrules = [{ on = 'arguments', pattern = '^blocked', action = 'deny' },
    { on = 'arguments', pattern = '^rewritten', action = 'rewrite', replacement = 'forbidden' }]";

fn arguments(random: &mut fastrand::Rng) -> Value {
    json!({
        "path": format!(
            "{}{}-{}",
            ["", "./", "x/../"][random.usize(..3)],
            WORDS[random.usize(..6)],
            random.u32(..)
        ),
        "content": "x",
    })
}

/// A model that uses as much as its request allows, and a person who answers, edits, stops and pays
/// at random.
async fn random_run(seed: u64) -> (Scene, String) {
    let scene = Scene::new([]).await;
    let mut random = fastrand::Rng::with_seed(seed);
    scene.configure("openai-chat", &format!("{PRICE}\n{HOOKS}"));
    scene.use_virtual_shell();
    let mut dice = random.fork();
    let mut turns = 0..10;
    scene.model.improvise(move |request| {
        let sent = request.to_string().len() as u64 / 4;
        let usage = Usage {
            input: sent / 2,
            cache_read: 0,
            cache_write: sent / 2,
            output: dice.u64(..=request["max_tokens"].as_u64().unwrap()),
        };
        match (turns.next(), dice.u8(..10)) {
            (None, _) => say("done").using(usage),
            (_, 0) => Turn::Refuse {
                status: 429,
                retry_after_ms: Some(1),
                message: "Later",
            },
            (_, size) => calls(
                &(0..=size / 3)
                    .map(|_| ("write_file", arguments(&mut dice)))
                    .collect::<Vec<_>>(),
            )
            .using(usage),
        }
    });
    let budget = Some(Money::from_nanos(random.u64(..400_000_000)));
    let mut invocation = scene
        .engine
        .runs
        .start(NewRun {
            budget,
            ..scene.new_run(&scene.policy(POLICY))
        })
        .await
        .unwrap();
    let run = invocation.run.clone();
    loop {
        let mut ended = std::pin::pin!(ending(invocation));
        let ended = loop {
            let question = tokio::select! {
                ended = &mut ended => break ended,
                question = scene.question() => question,
            };
            let response = match random.u8(..8) {
                0 => {
                    scene.engine.runs.stop(&run).await.unwrap();
                    break ended.await;
                }
                1 | 2 => Decision::Deny.into(),
                3..6 => Response {
                    input: Some(arguments(&mut random)),
                    ..Decision::Approve.into()
                },
                _ => Decision::Approve.into(),
            };
            // An edit that policy forbids is refused, and the question stays.
            if let Err(refusal) = scene
                .engine
                .inbox
                .answer(&question.id, response, "test")
                .await
            {
                assert_eq!(refusal.code, paddock_core::Code::Policy);
            }
        };
        let budget = match ended {
            Ending::Done => break,
            Ending::Paused {
                pause: Pause::Budget { needed_usd },
            } => Some(needed_usd + Money::from_nanos(random.u64(..300_000_000))),
            Ending::Stopped => None,
            other => panic!("seed {seed}: {other:?}"),
        };
        invocation = scene
            .engine
            .runs
            .resume(
                &run,
                Resume {
                    attachments: Vec::new(),
                    model: None,
                    budget,
                    prompt: None,
                },
            )
            .await
            .unwrap();
    }
    (scene, run)
}

fn check_gate(events: &[Event], files: &[String]) {
    let (mut judged, mut approved, mut results, mut started) = (
        HashMap::new(),
        HashMap::new(),
        HashMap::<_, u32>::new(),
        Vec::new(),
    );
    for event in events {
        match &event.kind {
            EventKind::PolicyVerdict {
                call,
                request,
                judgement,
                ..
            } => {
                judged.insert(call, (&request.input, judgement.verdict));
            }
            EventKind::ApprovalAnswered { call, answer, .. } => {
                approved.insert(call, answer.decision == Decision::Approve);
            }
            EventKind::AfterToolCall { call, .. } => *results.entry(call.clone()).or_default() += 1,
            EventKind::ToolStarted { call, input } => {
                let (path, (judged_input, verdict)) = (
                    input["path"].as_str().unwrap(),
                    judged.remove(call).unwrap(),
                );
                assert!(
                    judged_input == input
                        && verdict != Verdict::Deny
                        && approved.get(call) != Some(&false)
                );
                assert!(
                    path.starts_with("allowed") || (path.starts_with("asked") && approved[call]),
                    "{path}"
                );
                started.push(path.to_owned());
            }
            _ => {}
        }
    }
    started.sort();
    assert_eq!(started, files);
    assert_eq!(
        results,
        Conversation::fold(events)
            .call_ids
            .into_iter()
            .map(|call| (call, 1))
            .collect()
    );
}

/// Returns the fold, having checked the budget and the views at every prefix.
fn check_prefixes(events: &[Event]) -> RunState {
    let mut state = RunState::default();
    let mut timeline = Timeline::default();
    let mut shown = BTreeMap::new();
    for (seq, event) in (1..).zip(events) {
        assert_eq!(
            (seq, event),
            (
                event.seq,
                &serde_json::from_str(&serde_json::to_string(event).unwrap()).unwrap()
            )
        );
        if let EventKind::BudgetSettled { cost_usd, .. } = event.kind {
            assert!(cost_usd <= state.summary.reserved_usd);
        }
        state.apply(event);
        assert!(state.summary.cost_usd + state.summary.reserved_usd <= state.summary.budget_usd);
        timeline.apply(event);
        shown.extend(
            timeline
                .revised_between(seq - 1, seq)
                .map(|step| (step.index, step.clone())),
        );
        assert!(
            shown.values().eq(timeline.revised_between(0, seq)),
            "event {seq}"
        );
    }
    state
}

#[tokio::test]
async fn only_what_was_cleared_runs_no_budget_is_exceeded_and_every_fold_agrees() {
    for seed in 0..std::env::var("PADDOCK_TEST_SEEDS").map_or(20, |seeds| seeds.parse().unwrap()) {
        println!("seed {seed}");
        let (scene, run) = random_run(seed).await;
        let events = scene.engine.log.events(&run, 0).await.unwrap();
        check_gate(&events, &scene.changed_paths(&run).await);
        let summary = check_prefixes(&events).summary;
        assert_eq!(
            (&summary, summary.cost_usd),
            (
                &scene.engine.log.run(&run).await.unwrap(),
                scene.engine.views.overview().await.unwrap().spent_today_usd
            )
        );
    }
}
