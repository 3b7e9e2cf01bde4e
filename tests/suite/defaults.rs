//! With default settings nothing is lost, and a permission that is taken away is gone.

use paddock_core::{
    Timestamp,
    approval::Decision,
    event::{Ending, Pause},
    model::Usage,
};
use paddock_engine::inbox::{GrantDraft, Response, Scope};
use paddock_tests::{
    assert_contains,
    cli::output,
    model::{bash, read, say, write},
    scene::{Scene, done, ending},
    serve,
};
use std::time::Duration;

#[tokio::test]
async fn age_alone_takes_no_change_that_is_still_to_be_applied() {
    let scene = Scene::new([write("applied", "a"), say("done"), write("waiting", "b")]).await;
    scene.use_virtual_shell();
    let applied = scene.finish("balanced").await;
    scene.apply(&applied).await;
    let waiting = scene.finish("balanced").await;
    let next_year = Timestamp::now().after(Duration::from_secs(365 * 86_400));

    scene.engine.history.tidy(next_year).await.unwrap();
    assert!(!scene.copy(&applied).exists());
    scene.add_config("[history]\nkeep_days = 1");
    scene.engine.history.tidy(next_year).await.unwrap();
    assert_eq!(scene.engine.history.runs("", 9).await.unwrap().len(), 1);
    assert_eq!(scene.apply(&waiting).await.applied, ["waiting"]);
}

#[tokio::test]
async fn a_reply_from_a_server_that_dropped_the_task_is_not_taken() {
    let reading = |input| Usage {
        input,
        output: 10,
        ..Usage::default()
    };
    for second_count in [1_700, 4_096] {
        let scene = Scene::new([
            read("long").using(reading(1_600)),
            write("book", "wrong").using(reading(second_count)),
        ])
        .await;
        scene.use_virtual_shell();
        scene.put("long", "wording\n".repeat(1_900));
        let invocation = scene.start("balanced").await;
        let run = invocation.run.clone();
        let ended = ending(invocation).await;
        assert!(
            matches!(
                ended,
                Ending::Paused {
                    pause: Pause::Truncated { .. }
                }
            ),
            "{ended:?}"
        );
        assert_eq!(scene.copied_file(&run, "book"), None);
    }
}

#[tokio::test]
async fn with_nobody_there_a_question_pauses_the_run_and_waits() {
    let scene = Scene::new([bash("touch a")]).await;
    scene.default_to_balanced();

    let run = scene.cli(&["run", "--json", "Go"]).await.expect(3).run();
    scene
        .cli(&["approve", &scene.question().await.id])
        .await
        .expect(0);
    scene.cli(&["resume", &run]).await.expect(0);
    assert_eq!(scene.changed_paths(&run).await, ["a"]);
}

#[tokio::test]
async fn after_the_last_process_the_one_file_is_the_whole_history() {
    let scene = Scene::new([]).await;
    scene.use_virtual_shell();
    let home = scene.root.path().join("other home");
    scene.shell("mkdir '../other home'; cp ../내\\ home/config.toml '../other home'");
    let paddock = async |arguments: &[&str]| {
        output(scene.command(arguments).env("PADDOCK_HOME", &home))
            .await
            .expect(0)
    };
    for made in 1..=5 {
        paddock(&["run", "Go"]).await;
        assert_eq!(
            paddock_tests::shell(
                &home,
                &format!("ls paddock.db*; cp paddock.db ../backup{made}")
            ),
            "paddock.db"
        );
    }
    paddock_tests::shell(&home, "cp ../backup2 paddock.db");
    assert_eq!(paddock(&["runs"]).await.out.lines().count(), 2);
}

#[tokio::test]
async fn text_that_begins_with_a_dash_is_text_and_a_misspelt_option_is_not() {
    let scene = Scene::new([]).await;
    scene.use_virtual_shell();
    scene
        .cli(&["run", "- drop the --force flag\n- add a test"])
        .await
        .expect(0);
    assert_contains!(
        scene.cli(&["runs", "--search", "--force"]).await.out,
        "drop the"
    );
    assert_contains!(
        scene.cli(&["run", "--aply"]).await.expect(2).err,
        "no such option"
    );
    scene.cli(&["run", "--", "--aply"]).await.expect(0);
}

async fn always_allow(scene: &Scene) {
    let question = scene.question().await;
    let text = scene
        .engine
        .inbox
        .grant_offers(&question.id)
        .await
        .unwrap()
        .remove(0)
        .text;
    let grant = Some(GrantDraft {
        text,
        scope: Scope::Folder,
        expires_in_seconds: None,
    });
    scene
        .respond(Response {
            grant,
            ..Decision::Approve.into()
        })
        .await;
}

#[tokio::test]
async fn a_grant_for_exact_words_holds_only_in_the_directory_where_they_were_seen() {
    for (first, second) in [
        ("cd build && rm -f *", "rm -f *"),
        ("rm -f *", "cd build && rm -f *"),
    ] {
        let scene = Scene::new([bash(first), bash(first), bash(second)]).await;
        scene.use_virtual_shell();
        scene.put("build/a", "a");
        let invocation = scene.start("balanced").await;
        always_allow(&scene).await;
        assert_eq!(scene.respond(Decision::Deny).await.input["command"], second);
        done(invocation).await;
    }
}

#[tokio::test]
async fn a_permission_that_is_taken_away_allows_no_further_connection() {
    const FORBID: &str = "forbid (principal, action == Action::\"network_connect\", resource)";
    for change in ["revoke", &format!("{FORBID};"), FORBID] {
        let site = serve(axum::Router::new().fallback(async || "reached")).await;
        let script = format!(
            "curl -s {site}; echo ' once'; until [ -e go ]; do sleep 0.05; done; curl -s {site}"
        );
        let scene = Scene::new([bash(&script)]).await;
        scene.add_config(&format!("[network]\nallow_private = ['{site}']"));
        let autonomous = paddock_policy::preset("autonomous").unwrap().text;
        let invocation = scene.start(&scene.policy(&autonomous)).await;
        let run = invocation.run.clone();
        always_allow(&scene).await;
        scene.until_output(&run, "reached once").await;

        if change == "revoke" {
            scene
                .engine
                .inbox
                .revoke_grant(&scene.engine.inbox.grants().await.unwrap()[0].grant.id)
                .await
                .unwrap();
        } else {
            scene.policy(&(autonomous + change));
        }
        std::fs::write(scene.copy(&run).join("go"), "").unwrap();
        if change == "revoke" {
            scene.respond(Decision::Deny).await;
        }
        ending(invocation).await;
        let decided = scene.events(&run, "network_decided").await;
        assert_eq!(
            decided
                .iter()
                .map(|event| &event["allowed"])
                .collect::<Vec<_>>(),
            [true, false],
            "{change}"
        );
    }
}
