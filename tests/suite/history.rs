//! Searching past runs and their decisions.

use paddock_core::{Timestamp, approval::Decision};
use paddock_engine::{
    history::{CallVerdict, Filter},
    inbox::Response,
    runs::NewRun,
};
use paddock_tests::{
    assert_contains,
    model::{bash, read, say},
    scene::{Scene, done},
};
use serde_json::json;
use std::time::Duration;

#[tokio::test]
async fn search_finds_what_people_type() {
    let scene = Scene::in_virtual_shell([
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
    let scene = Scene::in_virtual_shell([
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
