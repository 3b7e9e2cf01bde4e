//! What history says is what happened, and whatever is stored can be read back.

use paddock_core::{
    approval::Decision,
    event::{Ending, Pause},
    model::Usage,
    summary::Status,
};
use paddock_engine::{
    inbox::{GrantDraft, Response, Scope},
    policy::Source,
    runs::{Fork, Resume},
    views::{StepKind, StepState},
};
use paddock_tests::{
    assert_contains, eventually,
    model::{Turn, bash, call, say},
    scene::{PRICE, Scene, done, ending},
};
use serde_json::json;

async fn scene_of(script: impl IntoIterator<Item = Turn>) -> Scene {
    let scene = Scene::new(script).await;
    scene.use_virtual_shell();
    scene
}

fn ending_with(reason: &str) -> Turn {
    let events = json!(say("Half a").events("openai-chat"))
        .to_string()
        .replace("\"stop\"", &format!("{reason:?}"));
    Turn::Events(serde_json::from_str(&events).unwrap())
}

#[tokio::test]
async fn a_reply_that_was_cut_off_or_filtered_is_not_done() {
    for (reason, pause) in [
        ("length", Pause::CutOff),
        ("content_filter", Pause::Filtered),
    ] {
        let scene = scene_of(vec![ending_with(reason); 9]).await;
        assert_eq!(ending(scene.start("balanced").await).await, pause.into());
    }
}

#[tokio::test]
async fn deep_arguments_and_absurd_counts_leave_a_log_that_can_be_read() {
    let deep = (0..126).fold(json!(1), |inner, _| json!({ "a": inner }));
    let absurd = say("done").using(Usage {
        input: 10u64.pow(18),
        output: 10u64.pow(18),
        ..Usage::default()
    });
    let scene = scene_of([call("list_files", deep), absurd]).await;
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();
    ending(invocation).await;
    assert_eq!(scene.outcomes(&run).await, ["failed"]);
    scene.cli(&["show", &run]).await.expect(0);
    scene.engine.views.overview().await.unwrap();
    scene.finish("balanced").await;
}

#[tokio::test]
async fn a_question_without_a_process_says_what_became_of_it() {
    let scene = scene_of([bash("touch a"), bash("touch b")]).await;
    scene.default_to_balanced();

    let mut owner = scene.spawn_run("balanced");
    let (run, question) = owner.question().await;
    // The answer is stored, as by a process that dies before it can do more.
    owner.child.kill().await.unwrap();
    let answer = json!({ "decision": "approve", "by": "someone", "via": "test" }).to_string();
    let store = sqlx::query("UPDATE approvals SET answer = ? WHERE id = ?")
        .bind(answer)
        .bind(question);
    store.execute(&mut scene.database().await).await.unwrap();
    scene.cli(&["runs"]).await.expect(0);
    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().ending,
        Some(Pause::Answered.into())
    );

    scene.add_config("[approval]\ntimeout_seconds = 2");
    let run = scene.cli(&["run", "--json", "Go"]).await.expect(3).run();
    eventually("the time-out", async || {
        scene.cli(&["approvals"]).await.out.is_empty().then_some(())
    })
    .await;
    let shown = scene.cli(&["show", &run]).await.out;
    assert_contains!(shown, "touch b · timed out", "in time");
    assert!(
        !shown.contains("waiting for you") && !shown.contains("was answered"),
        "{shown}"
    );
}

#[tokio::test]
async fn replay_judges_the_call_that_ran_and_a_replaced_call_is_no_saved_prompt() {
    let scene = scene_of([bash("touch proposed"), bash("touch proposed")]).await;
    let invocation = scene.start("balanced").await;
    scene
        .respond(Response {
            input: Some(json!({ "command": "touch edited; exit 1" })),
            ..Decision::Approve.into()
        })
        .await;
    let again = scene.question().await;
    let text = scene
        .engine
        .inbox
        .grant_offers(&again.id)
        .await
        .unwrap()
        .remove(0)
        .text;
    let reach = scene
        .engine
        .inbox
        .grant_reach(
            &again.id,
            GrantDraft {
                text,
                scope: Scope::Run,
                expires_in_seconds: None,
            },
        )
        .await;
    assert_eq!(reach.unwrap().saved_prompts, 0);
    scene.approve().await;
    let run = done(invocation).await;

    let forbid =
        "forbid (principal, action, resource) when { context.input.command like \"*edited*\" };";
    let text = paddock_policy::preset("balanced").unwrap().text + forbid;
    assert_eq!(
        scene
            .engine
            .policies
            .replay(
                Source {
                    name: "draft".into(),
                    text
                },
                None,
                9
            )
            .await
            .unwrap()
            .altered,
        1
    );
    let steps = scene.engine.views.run_view(&run, 0).await.unwrap().steps;
    let states: Vec<_> = steps
        .iter()
        .filter(|step| step.kind == StepKind::Tool)
        .map(|step| step.state)
        .collect();
    assert_eq!(states, [StepState::Failed, StepState::Done]);
}

#[tokio::test]
async fn totals_agree_after_a_deletion_and_no_budget_is_below_what_is_spent() {
    let scene = scene_of([]).await;
    let run = scene.finish("balanced").await;
    let resume = Resume {
        budget: "0.0001".parse().ok(),
        ..Resume::default()
    };
    assert_contains!(
        scene.engine.runs.resume(&run, resume).await.err().unwrap(),
        "has spent"
    );
    assert_eq!(scene.engine.history.runs(&run, 9).await.unwrap().len(), 1);

    let before = scene.engine.history.spending(2).await.unwrap();
    scene.engine.history.delete(&run).await.unwrap();
    let after = scene.engine.history.spending(2).await.unwrap();
    assert_eq!((after.total_usd, after.runs), (before.total_usd, 1));
}

#[tokio::test]
async fn cost_is_booked_to_the_model_that_was_called_and_a_run_outlives_its_model() {
    let scene = scene_of([bash("ls"), bash("ls -a")]).await;
    let other = format!(
        "[models.other]\napi = 'openai-chat'\nbase_url = '{}'\nmodel = 'third'\n{PRICE}",
        scene.model.url
    );
    scene.add_config(&format!("{other}\n[budget]\nmax_steps = 1"));
    let run = scene
        .cli(&["run", "--json", "--model", "test", "Go"])
        .await
        .expect(3)
        .run();
    scene.write_config(&scene.config().replace("\"scripted\"", "'second'"));
    scene.cli(&["resume", &run]).await.expect(3);
    scene.engine.settings.remove_model("test").await.unwrap();
    assert_contains!(
        scene.cli(&["resume", &run]).await.expect(2).err,
        "another model"
    );
    scene
        .cli(&["resume", &run, "--model", "other"])
        .await
        .expect(0);

    let mut booked: Vec<_> = scene
        .engine
        .history
        .spending(2)
        .await
        .unwrap()
        .by_model
        .into_iter()
        .map(|share| (share.name, share.model_calls))
        .collect();
    booked.sort();
    assert_eq!(
        json!(booked),
        json!([["scripted", 1], ["second", 1], ["third", 1]])
    );
}

#[tokio::test]
async fn a_request_that_never_left_costs_nothing() {
    let scene = scene_of([]).await;
    scene.write_config(&scene.config().replace(
        &scene.model.url,
        &format!("http://127.0.0.1:{}/v1", paddock_tests::free_port()),
    ));
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();
    scene
        .until("a failed attempt", async || {
            scene.events(&run, "budget_settled").await.pop()
        })
        .await;
    scene.engine.runs.stop(&run).await.unwrap();
    ending(invocation).await;
    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().cost_usd,
        paddock_core::Money::ZERO
    );
}

#[tokio::test]
async fn a_fork_shows_the_calls_that_it_inherited() {
    let scene = scene_of([bash("echo inherited")]).await;
    let run = scene.finish("balanced").await;
    let fork = scene
        .engine
        .runs
        .fork(&run, scene.step(&run, "inherited").await, Fork::default())
        .await
        .unwrap();
    assert_contains!(
        scene.timeline(&done(fork).await).await,
        "sandbox_bash: echo inherited from the run that was forked"
    );
}

#[tokio::test]
async fn a_message_can_be_withdrawn_until_it_is_read() {
    let scene = scene_of([bash("touch a")]).await;
    let invocation = scene.start("balanced").await;
    let run = scene.question().await.run;
    scene
        .engine
        .runs
        .send_message(&run, "Second thoughts")
        .await
        .unwrap();
    let id = scene.engine.views.run_view(&run, 0).await.unwrap().queued[0].id;
    scene.engine.runs.withdraw_message(&run, id).await.unwrap();
    scene.approve().await;
    assert_eq!(ending(invocation).await, Ending::Done);
    assert!(
        !scene
            .model
            .last_request()
            .to_string()
            .contains("Second thoughts")
    );
    assert_contains!(
        scene
            .engine
            .runs
            .withdraw_message(&run, id)
            .await
            .unwrap_err(),
        "already read"
    );
}

#[tokio::test]
async fn an_excerpt_holds_the_match_and_no_colour_codes() {
    let scene = scene_of([bash("cat log")]).await;
    scene.put(
        "log",
        format!("\u{1b}[31mFAILED\u{1b}[0m here {}needle\n", "x".repeat(500)),
    );
    let run = scene.finish("balanced").await;
    assert_eq!(
        scene
            .engine
            .history
            .excerpt(&run, "failed")
            .await
            .unwrap()
            .unwrap()
            .found,
        "FAILED"
    );
    assert_contains!(
        scene
            .engine
            .history
            .excerpt(&run, "needle")
            .await
            .unwrap()
            .unwrap()
            .found,
        "needle"
    );
    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().status,
        Status::Done
    );
}
