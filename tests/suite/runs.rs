//! The loop: events, follow-ups, Stop and limits.

use paddock_core::{
    event::{Ending, Pause},
    summary::Status,
};
use paddock_engine::views::{GateState, RunNews, StepKind};
use paddock_tests::{
    assert_contains, containers,
    model::{Turn, bash, calls, read, say},
    scene::{PRICE, Scene, done, ending},
};
use serde_json::json;

#[tokio::test]
async fn a_step_fires_the_eight_hook_events_in_order_and_leaves_no_container() {
    let scene = Scene::new([bash("echo hello")]).await;
    let run = scene.finish("autonomous").await;

    let view = scene.engine.views.run_view(&run, 0).await.unwrap();
    let hooks: Vec<_> = view
        .events
        .iter()
        .filter(|row| row.hook)
        .map(|row| row.name)
        .collect();
    let model_call = ["before_model_call", "after_model_call", "message_added"];
    let tool_call = ["before_tool_call", "after_tool_call", "message_added"];
    let opening = ["agent_initialized", "before_invocation", "message_added"];
    assert_eq!(
        hooks,
        [
            &opening[..],
            &model_call,
            &tool_call,
            &model_call,
            &["after_invocation"]
        ]
        .concat()
    );
    assert_eq!(scene.model.results(), ["hello\n[exit 0]"]);
    assert_eq!(containers(&run), [""; 0]);
    for (row, event) in view.events.iter().zip(scene.events(&run, "").await) {
        assert_eq!(event["type"], row.name);
    }
}

#[tokio::test]
async fn news_wait_for_output_a_message_or_an_event() {
    let scene = Scene::new([bash(
        "until [ -e go ]; do sleep 0.01; done; echo going; sleep 50",
    )])
    .await;
    let invocation = scene.start("autonomous").await;
    let run = invocation.run.clone();
    scene
        .until("the command", async || {
            scene
                .engine
                .log
                .run(&run)
                .await
                .unwrap()
                .running_calls
                .pop()
        })
        .await;
    let next = async |last: &RunNews| {
        scene
            .engine
            .views
            .run_news(&run, last.view.through, &last.mark)
            .await
            .unwrap()
    };
    let first = scene.engine.views.run_news(&run, 0, "").await.unwrap();

    let (output, ()) = tokio::join!(next(&first), async {
        std::fs::write(scene.copy(&run).join("go"), "").unwrap()
    });
    assert_eq!(
        (output.view.live.output.as_str(), output.view.through),
        ("going\n", first.view.through)
    );
    scene.engine.runs.send_message(&run, "Hurry").await.unwrap();
    let message = next(&output).await;
    assert_eq!(message.view.queued[0].text, "Hurry");
    let (event, _) = tokio::join!(next(&message), scene.engine.runs.stop(&run));
    assert!(event.view.through > first.view.through);
    ending(invocation).await;
}

#[tokio::test]
async fn the_timeline_shows_each_gate_and_comes_in_increments() {
    let scene = Scene::new([read(".env"), bash("python3 -V")]).await;
    let invocation = scene.start("balanced").await;
    scene.question().await;
    let before = scene
        .engine
        .views
        .run_view(&invocation.run, 0)
        .await
        .unwrap();
    scene.approve().await;
    let run = done(invocation).await;

    let denied = before
        .steps
        .iter()
        .find(|step| step.title == "read_file")
        .unwrap();
    assert_eq!(
        (denied.gates.unwrap().cedar, denied.verdict.as_str()),
        (GateState::Refused, "denied by no-secrets")
    );
    assert_contains!(
        scene
            .engine
            .views
            .step_detail(&run, denied.index)
            .await
            .unwrap()
            .rules[0]
            .text,
        "@id(\"no-secrets\")\nforbid"
    );
    let waiting = before.steps.last().unwrap();
    assert_eq!(waiting.gates.unwrap().approval, GateState::Waiting);

    let after = scene
        .engine
        .views
        .run_view(&run, before.summary.seq)
        .await
        .unwrap();
    assert_eq!(
        after.steps.iter().map(|step| step.kind).collect::<Vec<_>>(),
        [StepKind::Tool, StepKind::Model, StepKind::Note]
    );
    let gates = after.steps[0].gates.unwrap();
    assert_eq!(
        (after.steps[0].index, gates.approval, gates.sandbox),
        (waiting.index, GateState::Passed, GateState::Passed)
    );
    assert_eq!(after.events[0].seq, before.summary.seq + 1);
}

#[tokio::test]
async fn a_follow_up_keeps_the_conversation_and_the_files() {
    let scene = Scene::new([
        bash("echo kept > note; echo warm > ~/cache"),
        say("first answer"),
    ])
    .await;
    let run = scene.finish("autonomous").await;
    scene.model.then([bash("cat note ~/cache")]);
    scene.follow_up(&run, "And now?").await;

    assert_contains!(
        scene.model.last_request(),
        "Do the task",
        "first answer",
        "And now?"
    );
    assert_eq!(scene.model.results()[1], "kept\nwarm\n[exit 0]");
    assert_eq!(
        scene.model.requests()[0]["messages"][0],
        scene.model.last_request()["messages"][0]
    );
}

#[tokio::test]
async fn a_message_to_a_live_run_is_read_before_its_next_step() {
    let scene = Scene::new([bash("make")]).await;
    let invocation = scene.start("strict").await;
    scene.question().await;
    assert!(
        scene
            .engine
            .runs
            .send_message(&invocation.run, "Use tabs")
            .await
            .unwrap()
            .is_none()
    );
    assert_eq!(
        scene
            .engine
            .views
            .run_view(&invocation.run, 0)
            .await
            .unwrap()
            .queued
            .into_iter()
            .map(|queued| queued.text)
            .collect::<Vec<_>>(),
        ["Use tabs"]
    );
    scene.approve().await;
    done(invocation).await;

    let request = scene.model.last_request();
    assert_eq!(
        request["messages"].as_array().unwrap().last().unwrap(),
        &json!({ "role": "user", "content": "Use tabs" })
    );
    assert_eq!(scene.model.requests().len(), 2);
}

#[tokio::test]
async fn several_runs_go_at_once_in_copies_of_their_own() {
    let scene = Scene::new([
        bash("echo 0 > mine"),
        bash("echo 1 > mine"),
        bash("echo 2 > mine"),
    ])
    .await;
    let invocations = [
        scene.start("strict").await,
        scene.start("strict").await,
        scene.start("strict").await,
    ];
    let all = async || {
        Some(scene.engine.inbox.approvals().await.unwrap()).filter(|pending| pending.len() == 3)
    };
    let pending = scene.until("three questions", all).await;
    for _ in &invocations {
        scene.approve().await;
    }
    for invocation in invocations {
        done(invocation).await;
    }
    for approval in pending {
        let own = scene.copied_file(&approval.run, "mine").unwrap();
        assert_eq!(
            approval.input["command"],
            format!("echo {} > mine", own.trim())
        );
    }
}

#[tokio::test]
async fn stop_at_any_point_leaves_a_history_that_the_server_accepts() {
    for api in ["openai-chat", "anthropic"] {
        let both = |first| {
            calls(&[
                ("sandbox_bash", json!({ "command": first })),
                ("read_file", json!({ "path": "x" })),
            ])
        };
        let scene = Scene::new([
            Turn::Stall("Let me think"),
            both("make"),
            both("touch x; echo started; sleep 60"),
        ])
        .await;
        scene.configure(api, PRICE);
        let stop = async |invocation: paddock_engine::runs::Invocation| {
            scene.engine.runs.stop(&invocation.run).await.unwrap();
            assert_eq!(ending(invocation).await, Ending::Stopped);
        };

        let streaming = scene.start("strict").await;
        let run = streaming.run.clone();
        scene
            .until("streamed text", async || {
                (scene.engine.log.live(&run).text == "Let me think").then_some(())
            })
            .await;
        stop(streaming).await;

        let asking = scene
            .engine
            .runs
            .send_message(&run, "Go on")
            .await
            .unwrap()
            .unwrap();
        scene.question().await;
        stop(asking).await;
        assert_eq!(scene.engine.inbox.approvals().await.unwrap(), []);

        let working = scene
            .engine
            .runs
            .send_message(&run, "Go on")
            .await
            .unwrap()
            .unwrap();
        scene.approve().await;
        scene.until_output(&run, "started").await;
        stop(working).await;

        scene.follow_up(&run, "Go on").await;
        assert_eq!(
            scene.outcomes(&run).await,
            ["not_started", "not_started", "interrupted", "not_started"]
        );
        assert_contains!(
            scene.model.results()[2],
            "started",
            "Interrupted",
            "may have had effects"
        );
        assert_eq!(scene.copied_file(&run, "x").as_deref(), Some(""));
    }
}

#[tokio::test]
async fn stop_while_the_sandbox_starts_keeps_the_task() {
    let scene = Scene::new([]).await;
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();
    scene.engine.runs.stop(&run).await.unwrap();
    assert_eq!(ending(invocation).await, Ending::Stopped);
    assert_eq!(
        (containers(&run).len(), scene.model.requests().len()),
        (0, 0)
    );

    scene.resume_until_done(&run).await;
    assert_contains!(scene.model.last_request(), "Do the task");
}

#[tokio::test]
async fn the_step_limit_pauses_and_resume_goes_on() {
    let scene = Scene::new([bash("echo 1"), bash("echo 2"), bash("echo 3")]).await;
    scene.configure("openai-chat", &format!("{PRICE}\n[budget]\nmax_steps = 2"));
    let invocation = scene.start("autonomous").await;
    let run = invocation.run.clone();
    assert_eq!(
        ending(invocation).await,
        Pause::StepLimit { steps: 2 }.into()
    );
    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().status,
        Status::Paused
    );

    scene.resume_until_done(&run).await;
    assert_eq!(scene.model.results().len(), 3);
}

#[tokio::test]
async fn the_tour_crosses_the_real_gate_and_costs_nothing() {
    let scene = Scene::new([]).await;
    let invocation = scene.engine.runs.start_tour(false).await.unwrap();
    scene.approve().await;
    let run = done(invocation).await;

    assert_eq!(
        scene.outcomes(&run).await,
        [
            "done", "done", "denied", "done", "done", "done", "done", "done"
        ]
    );
    assert_contains!(
        scene
            .engine
            .views
            .run_view(&run, 0)
            .await
            .unwrap()
            .chat
            .last()
            .unwrap()
            .text,
        "both tests pass"
    );
    assert_eq!(
        scene.changed_paths(&run).await,
        [".github/workflows/tests.yml", "dates.py"]
    );
    assert_eq!(
        scene
            .engine
            .views
            .overview()
            .await
            .unwrap()
            .spent_today_usd
            .nanos(),
        0
    );
}
