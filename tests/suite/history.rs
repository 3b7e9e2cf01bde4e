//! Searching history, the decisions in it, going back to a step, and spending.

use paddock_core::approval::Decision;
use paddock_core::model::Usage;
use paddock_core::summary::Status;
use paddock_core::{Code, Timestamp};
use paddock_engine::history::{CallVerdict, Filter};
use paddock_engine::inbox::{GrantDraft, Response, Scope};
use paddock_engine::runs::{Fork, NewRun};
use paddock_tests::assert_contains;
use paddock_tests::model::{APIS, Turn, bash, calls, read, say, write};
use paddock_tests::scene::{PRICE, Scene, done};
use serde_json::json;
use std::time::Duration;

async fn scene(script: impl IntoIterator<Item = Turn>) -> Scene {
    let scene = Scene::new(script).await;
    scene.use_virtual_shell();
    scene
}

#[tokio::test]
async fn search_finds_what_people_type() {
    let scene = scene([
        bash("cat log && rm -rf ./build"),
        say("C++ is done."),
        bash("ls -l"),
        say("Nothing here"),
    ])
    .await;
    scene.put(
        "log",
        "DateParser: 테스트를 실행했습니다\n\
         ÉCHEC in src/a.py:12 \"quoted\" 100% print(\"hi\") -m \"ok\" ΚΟΣΜΟΣ",
    );
    let first = done(
        scene
            .engine
            .runs
            .start(NewRun {
                task: "배포 준비".into(),
                ..scene.new_run("autonomous")
            })
            .await
            .unwrap(),
    )
    .await;
    let second = scene.finish("autonomous").await;
    let found = async |text: &str| {
        scene
            .engine
            .history
            .runs(text, 9)
            .await
            .unwrap()
            .into_iter()
            .map(|run| run.id)
            .collect::<Vec<_>>()
    };

    let decomposed = "\u{1109}\u{1175}\u{11af}\u{1112}\u{1162}\u{11bc}";
    for text in [
        "배포",
        "실행",
        decomposed,
        "했",
        "parser",
        "échec",
        "rm -rf",
        "&&",
        "c++",
        "src/a.py:12",
        "\"quoted",
        "100%",
        "print(\"hi\")",
        "-m \"ok\"",
        "κοσμος",
        "\"échec in\"",
        "준비 DONE",
    ] {
        assert_eq!(found(text).await, [first.as_str()], "{text}");
    }
    for text in [
        "행실",
        "\"in échec\"",
        "배포 nothing",
        "NOT x* OR (",
        "%%%",
        "a\0b'",
    ] {
        assert_eq!(found(text).await, [""; 0], "{text}");
    }
    assert_eq!(
        (found("-l").await, found(" ").await.len()),
        (vec![second], 2)
    );
    let excerpt = scene
        .engine
        .history
        .excerpt(&first, "실행")
        .await
        .unwrap()
        .unwrap();
    assert_eq!(
        (excerpt.before.as_str(), excerpt.found.as_str()),
        ("DateParser: 테스트를", "실행했습니다")
    );
    assert_eq!(
        scene
            .engine
            .views
            .step_at(&first, excerpt.seq)
            .await
            .unwrap(),
        Some(scene.step(&first, "cat log").await)
    );
    assert_eq!(
        scene
            .cli(&["runs", "--json", "--search", "실행"])
            .await
            .json()[0]["id"],
        first
    );
}

#[tokio::test]
async fn decisions_show_what_was_proposed_edited_and_run_and_filters_find_them() {
    let scene = scene([
        read("a"),
        read(".env"),
        bash("touch x"),
        bash("rm y"),
        say("done"),
    ])
    .await;
    let invocation = scene.start("balanced").await;
    scene
        .respond(Response {
            input: Some(json!({ "command": "touch z" })),
            ..Decision::Approve.into()
        })
        .await;
    scene.respond(Decision::Deny).await;
    let run = done(invocation).await;
    let other = scene.finish("balanced").await;

    assert_contains!(scene.timeline(&run).await, "touch z edited and approved by");
    let all = scene
        .engine
        .history
        .decisions(&Filter::default(), None, 9)
        .await
        .unwrap();
    let verdicts: Vec<_> = all.iter().map(|call| call.verdict).collect();
    assert_eq!(
        verdicts,
        [
            CallVerdict::Refused,
            CallVerdict::Edited,
            CallVerdict::Denied,
            CallVerdict::Allowed
        ]
    );
    assert_eq!(
        json!([all[1].proposed, all[1].edited, all[1].executed]),
        json!([{ "command": "touch x" }, { "command": "touch z" }, { "command": "touch z" }])
    );
    assert!(all[0].executed.is_none() && all[0].waited_ms.is_some());
    assert_eq!(
        scene
            .engine
            .history
            .decisions(&Filter::default(), Some(all[2].id), 9)
            .await
            .unwrap(),
        all[3..]
    );

    let tomorrow = Timestamp::now().after(Duration::from_secs(86_400));
    let folder = scene.folder.display().to_string();
    for (filter, runs, calls) in [
        (json!({ "unattended": true }), vec![&run], 1),
        (
            json!({ "tool": "read_file", "verdict": "denied", "rule": "no-secrets" }),
            vec![&run],
            1,
        ),
        (
            json!({ "tool": "sandbox_bash", "rule": "no-secrets" }),
            vec![],
            0,
        ),
        (
            json!({
                "workspace": folder,
                "status": "done",
                "model": "scripted",
                "until": tomorrow,
            }),
            vec![&other, &run],
            4,
        ),
        (json!({ "from": tomorrow }), vec![], 0),
        (json!({ "status": "failed" }), vec![], 0),
    ] {
        let parsed = serde_json::from_value(filter.clone()).unwrap();
        let found = scene.engine.history.search(&parsed, 9).await.unwrap();
        assert_eq!(
            (
                found.iter().map(|run| &run.id).collect::<Vec<_>>(),
                scene
                    .engine
                    .history
                    .decisions(&parsed, None, 9)
                    .await
                    .unwrap()
                    .len()
            ),
            (runs, calls),
            "{filter}"
        );
    }
    assert_eq!(
        scene.engine.history.filter_choices().await.unwrap().rules,
        ["no-secrets", "read-workspace", "shell-asks"]
    );
}

#[tokio::test]
async fn runs_are_renamed_deleted_and_kept_for_as_long_as_is_set() {
    let scene = scene([
        write("a", "unmistakable"),
        say("done"),
        say("done"),
        bash("touch x"),
    ])
    .await;
    let deleted = scene.finish("balanced").await;
    let old = scene.finish("balanced").await;
    scene
        .engine
        .history
        .rename(&old, " 새 name\n")
        .await
        .unwrap();
    assert_eq!(
        scene.engine.history.runs("새 NAME", 9).await.unwrap()[0].name(),
        "새 name"
    );
    let _waiting = scene.start("balanced").await;
    assert_eq!(
        scene
            .engine
            .history
            .delete(&scene.question().await.run)
            .await
            .unwrap_err()
            .code,
        Code::Busy
    );

    let spent = scene.engine.views.overview().await.unwrap().spent_today_usd;
    scene.cli(&["delete", &deleted]).await.expect(0);
    assert!(
        scene
            .engine
            .history
            .runs("unmistakable", 9)
            .await
            .unwrap()
            .is_empty()
            && !scene.home.join("runs").join(&deleted).exists()
    );
    assert_eq!(
        (
            scene
                .engine
                .views
                .run_view(&deleted, 0)
                .await
                .unwrap_err()
                .code,
            scene.engine.views.overview().await.unwrap().spent_today_usd
        ),
        (Code::NotFound, spent)
    );

    scene.add_config("[history]\nkeep_days = 7");
    assert!(
        scene
            .engine
            .log
            .run(&old)
            .await
            .is_ok_and(|run| run.ended_at.is_some_and(|ended| ended < run.updated_at))
    );
    let left_after = async |days: u64| {
        scene
            .engine
            .history
            .tidy(Timestamp::now().after(Duration::from_secs(days * 86_400)))
            .await
            .unwrap();
        scene
            .engine
            .history
            .runs("", 9)
            .await
            .unwrap()
            .into_iter()
            .map(|run| run.status)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [left_after(6).await, left_after(8).await],
        [vec![Status::Waiting, Status::Done], vec![Status::Waiting]]
    );
}

#[tokio::test]
async fn what_the_model_was_sent_at_a_step_is_what_its_server_received() {
    for api in APIS {
        let scene = Scene::new([read("a").signed("c2ln"), read("b")]).await;
        scene.configure(api, &format!("{PRICE}\nextra_body = {{ seed = 1 }}"));
        scene.use_virtual_shell();
        let run = scene.finish("balanced").await;
        let steps = scene
            .engine
            .views
            .run_view(&run, 0)
            .await
            .unwrap()
            .steps
            .into_iter()
            .filter(|step| step.title == "Model call");
        for (step, received) in steps.zip(scene.model.requests()) {
            assert_eq!(
                scene
                    .engine
                    .views
                    .sent_to_model(&run, step.index)
                    .await
                    .unwrap()
                    .body,
                Some(received),
                "{api}"
            );
        }
    }
}

#[tokio::test]
async fn a_fork_has_its_steps_files_and_conversation_under_another_model_and_policy() {
    let both = calls(&[
        ("sandbox_bash", json!({ "command": "echo 1 >> a; rm gone" })),
        (
            "sandbox_bash",
            json!({ "command": "echo 2 >> a; touch later" }),
        ),
    ]);
    let scene = scene([both.signed("c2ln")]).await;
    scene.shell("echo 0 > a; touch gone; echo mine > private");
    let run = scene.finish("autonomous").await;
    scene.apply(&run).await;
    scene.add_config(&format!(
        "[models.other]\napi = 'anthropic'\nbase_url = '{}'\nmodel = 'other'\n{PRICE}",
        scene.model.url
    ));
    let policy = scene.policy(
        "permit (principal, action, resource); forbid (principal, action, resource) \
         when { context.input has path && context.input.path == \"private\" };",
    );
    scene.model.then([bash("cat a; ls")]);

    let fork = Fork {
        prompt: Some("Another way".into()),
        model: Some("other".into()),
        policies: vec![policy],
        budget: None,
    };
    let forked = done(
        scene
            .engine
            .runs
            .fork(&run, scene.step(&run, "echo 1").await, fork)
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(
        scene.model.results(),
        [
            "[exit 0]",
            "Not started. The run was forked before this call.",
            "0\n1\na\n[exit 0]"
        ]
    );
    let request = scene.model.last_request().to_string();
    assert!(
        request.contains("Do the task")
            && request.contains("Another way")
            && !request.contains("c2ln")
    );
    assert_eq!(
        (
            scene.copied_file(&run, "a").unwrap().as_str(),
            scene.apply(&forked).await.applied
        ),
        ("0\n1\n2\n", vec!["a".into(), "later".into()])
    );
    assert_eq!(scene.shell("cat a private; ls"), "0\n1\nmine\na\nprivate");
    assert_contains!(
        scene
            .engine
            .runs
            .fork(&forked, 1, Fork::default())
            .await
            .err()
            .unwrap(),
        "taken over"
    );
    assert_contains!(
        scene
            .engine
            .runs
            .fork(&run, 0, Fork::default())
            .await
            .err()
            .unwrap(),
        "nothing to answer"
    );
}

#[tokio::test]
async fn spending_is_summed_and_the_grant_that_saves_most_can_be_adopted() {
    let cached = Usage {
        input: 1_000,
        cache_read: 9_000,
        cache_write: 0,
        output: 100,
    };
    let scene = scene([
        bash("pytest a").using(cached),
        bash("pytest b"),
        bash("pytest c"),
        bash("touch once"),
        say("done"),
        bash("pytest d"),
    ])
    .await;
    let invocation = scene.start("balanced").await;
    for _ in 0..4 {
        scene.approve().await;
    }
    done(invocation).await;

    let spending = scene.engine.history.spending(7).await.unwrap();
    assert_eq!(
        json!([
            spending.total_usd,
            spending.saved_usd,
            spending.by_day.len(),
            spending.runs,
            spending.prompts
        ]),
        json!([0.009, 0.0243, 7, 1, 4])
    );
    assert!(
        [
            &spending.by_day[6],
            &spending.by_model[0],
            &spending.by_folder[0]
        ]
        .iter()
        .all(|share| (share.cost_usd, share.model_calls) == (spending.total_usd, 5))
    );
    let [best] = spending.suggestions.as_slice() else {
        panic!("{:?}", spending.suggestions)
    };
    assert_eq!((best.offer.title.as_str(), best.prompts), ("pytest", 3));
    let grant = GrantDraft {
        text: best.offer.text.clone(),
        scope: Scope::Folder,
        expires_in_seconds: None,
    };
    let waiting = scene.start("balanced").await;
    scene.question().await;
    scene
        .engine
        .inbox
        .adopt_grant(&best.run, &best.call, grant)
        .await
        .unwrap();
    done(waiting).await;
    assert_eq!(
        scene.engine.history.spending(7).await.unwrap().suggestions,
        []
    );
}

#[tokio::test]
async fn a_long_run_is_paged_and_its_pages_add_up() {
    let scene = scene((0..200).map(|number| bash(&format!("echo {number}")))).await;
    scene.add_config("[budget]\nmax_steps = 999");
    let run = scene.finish("autonomous").await;
    let first = scene.engine.views.run_view(&run, 0).await.unwrap();
    let second = scene
        .engine
        .views
        .run_view(&run, first.through)
        .await
        .unwrap();
    let tail = scene.engine.views.run_tail(&run).await.unwrap();

    assert!(first.through < first.summary.seq && second.through == first.summary.seq);
    assert!(
        first
            .events
            .iter()
            .chain(&second.events)
            .map(|row| row.seq)
            .eq(1..=second.through)
    );
    let subjects = |steps: &[paddock_engine::views::Step]| {
        steps
            .iter()
            .rev()
            .take(20)
            .map(|step| step.subject.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (second.steps.last().unwrap().index, subjects(&tail.steps)),
        (403, subjects(&second.steps))
    );
}
