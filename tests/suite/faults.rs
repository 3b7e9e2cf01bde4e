//! Kills at every commit and at random moments, and the things around Paddock breaking.

use paddock_engine::{history::Export, runs::Resume};
use paddock_tests::{
    assert_contains, binary,
    cli::output,
    containers, eventually,
    model::{Turn, bash, history, say},
    scene::{PRICE, Scene, done},
    shell,
};
use serde_json::Value;
use sqlx::{Connection, Executor};
use std::{process::Stdio, time::Duration};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_util::sync::CancellationToken;

/// A run of three commands, of which the second asks.
/// The model answers from the history alone, as a real one would.
async fn counting_scene() -> Scene {
    let scene = Scene::new([]).await;
    scene
        .model
        .improvise(|request| match history(request).0.len() {
            made @ 0..3 => bash(&format!("echo {made} >> effects")),
            _ => say("done"),
        });
    scene.policy(
        "permit (principal, action, resource); \
         @requireApproval permit (principal, action, resource) \
         when { context.input.command like \"echo 1*\" };",
    );
    scene
}

/// What an outside observer saw of a process before it was killed.
#[derive(Default)]
struct Seen {
    events: Vec<Value>,
    answers: Vec<String>,
}

/// Runs the task, approving what it asks, and kills the process when `moment` comes.
async fn run_until(scene: &Scene, moment: impl Future<Output = ()>) -> Seen {
    let policy = scene.root.path().join("test.cedar").display().to_string();
    let mut child = scene
        .command(&[
            "run", "--json", "--on-ask", "wait", "--policy", &policy, "task",
        ])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut seen = Seen::default();
    let come = CancellationToken::new();
    // `moment` may hold the database's lock between two polls, so it goes on while an approval
    // waits for that lock.
    let wait = async {
        moment.await;
        come.cancel();
        std::future::pending().await
    };
    let follow = async {
        while let Some(Ok(Some(line))) = come.run_until_cancelled(lines.next_line()).await {
            seen.events.push(line.parse().unwrap());
            if let Some(id) = seen.events.last().unwrap()["approval"]["id"].as_str() {
                scene.cli(&["approve", id]).await.expect(0);
                seen.answers.push(id.into());
            }
        }
    };
    tokio::select! { () = wait => {}, () = follow => {} }
    child.kill().await.unwrap();
    seen
}

async fn assert_nothing_is_lost_or_repeated(scene: &Scene, seen: Seen, case: &str) {
    let Some(run) = scene
        .engine
        .history
        .runs("", 1)
        .await
        .unwrap()
        .pop()
        .map(|run| run.id)
    else {
        return assert!(seen.events.is_empty(), "{case}");
    };
    let invocation = scene
        .engine
        .runs
        .resume(&run, Resume::default())
        .await
        .unwrap();
    // The scripted server refuses a history in which a call has no result, so finishing shows that
    // it was valid.
    let keep_approving = async {
        loop {
            scene.approve().await;
        }
    };
    tokio::select! { _ = done(invocation) => {}, () = keep_approving => {} }

    let log = scene.events(&run, "").await;
    assert!(log.starts_with(&seen.events), "{case}");
    assert!(
        seen.answers.iter().all(|id| log
            .iter()
            .any(|event| event["id"] == *id && event["answer"]["via"] == "command line")),
        "{case}"
    );
    let effects = scene.copied_file(&run, "effects").unwrap_or_default();
    let outcomes = scene.outcomes(&run).await;
    assert_eq!(outcomes.len(), 3, "{case}");
    for (number, outcome) in outcomes.iter().enumerate() {
        let times = effects.matches(&number.to_string()).count();
        assert!(
            (outcome == "done" && times == 1) || (outcome == "interrupted" && times <= 1),
            "{case}: {outcomes:?} {effects:?}"
        );
    }
    let file = scene.root.path().join("log");
    scene
        .engine
        .history
        .export(
            Export::Log { run: run.clone() },
            file.to_str().unwrap(),
            true,
        )
        .await
        .unwrap();
    eventually("the containers to end", async || {
        containers(&run)
            .iter()
            .all(|id| shell(&scene.folder, &format!("docker ps -q -f id={id}")).is_empty())
            .then_some(())
    })
    .await;
}

/// A trigger holds the chosen commit up for ever, and the kill comes while it does.
#[tokio::test]
async fn a_kill_at_every_commit_of_a_run_loses_and_repeats_nothing() {
    let probe = counting_scene().await;
    probe
        .database()
        .await
        .execute(
            "CREATE TABLE commits (seq); CREATE TRIGGER note AFTER UPDATE ON runs \
             BEGIN INSERT INTO commits VALUES (new.summary ->> 'seq'); END",
        )
        .await
        .unwrap();
    run_until(&probe, std::future::pending()).await;
    let commits: Vec<i64> = sqlx::query_scalar("SELECT seq FROM commits")
        .fetch_all(&mut probe.database().await)
        .await
        .unwrap();
    assert!(commits.len() >= 10, "{commits:?}");

    for seq in [1].into_iter().chain(commits) {
        let scene = counting_scene().await;
        let mut database = scene.database().await;
        let hold = format!(
            "CREATE TRIGGER hold BEFORE INSERT ON events WHEN new.seq = {seq} \
             BEGIN SELECT (WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT * FROM n) \
             SELECT count(*) FROM n); END"
        );
        database
            .execute(sqlx::AssertSqlSafe(hold + "; PRAGMA busy_timeout = 700"))
            .await
            .unwrap();
        let held = eventually("the commit to be held", async || {
            database
                .begin_with("BEGIN IMMEDIATE")
                .await
                .is_err()
                .then_some(())
        });
        let seen = run_until(&scene, held).await;
        scene
            .database()
            .await
            .execute("DROP TRIGGER hold")
            .await
            .unwrap();
        assert_nothing_is_lost_or_repeated(&scene, seen, &format!("the commit of event {seq}"))
            .await;
    }
}

/// `PADDOCK_TEST_KILLS=200` is the long version.
#[tokio::test]
async fn kills_at_random_moments_lose_and_repeat_nothing() {
    let started = std::time::Instant::now();
    let probe = counting_scene().await;
    run_until(&probe, std::future::pending()).await;
    let whole_run = started.elapsed().as_micros() as u64;
    for seed in 0..std::env::var("PADDOCK_TEST_KILLS").map_or(8, |kills| kills.parse().unwrap()) {
        let scene = counting_scene().await;
        let seen = run_until(
            &scene,
            tokio::time::sleep(Duration::from_micros(
                fastrand::Rng::with_seed(seed).u64(..whole_run),
            )),
        )
        .await;
        assert_nothing_is_lost_or_repeated(&scene, seen, &format!("seed {seed}")).await;
    }
}

/// The other tests share the engine, so this one reaches it through a socket of its own, which goes
/// away and comes back.
#[cfg(unix)]
#[tokio::test]
async fn a_docker_engine_that_goes_away_fails_the_run_which_goes_on_when_it_is_back() {
    let scene = Scene::new([
        bash("echo kept > a; echo started; sleep 50"),
        bash("touch early"),
        bash("cat a"),
    ])
    .await;
    let (socket, real) = (
        scene.root.path().join("docker.sock"),
        std::env::var("DOCKER_HOST").unwrap().replace("unix://", ""),
    );
    scene.write_config(&scene.config().replace(
        "[sandbox]",
        &format!("[sandbox]\ndocker_host = '{}'", socket.display()),
    ));
    let start_engine = || {
        let _ = std::fs::remove_file(&socket);
        let listener = tokio::net::UnixListener::bind(&socket).unwrap();
        let real = real.clone();
        tokio::spawn(async move {
            let mut connections = tokio::task::JoinSet::new();
            while let Ok((mut client, _)) = listener.accept().await {
                let mut engine = tokio::net::UnixStream::connect(&real).await.unwrap();
                connections.spawn(async move {
                    tokio::io::copy_bidirectional(&mut client, &mut engine).await
                });
            }
        })
    };
    let engine = start_engine();
    let invocation = scene.start("autonomous").await;
    let run = invocation.run.clone();
    scene.until_output(&run, "started").await;
    engine.abort();

    let paddock_core::event::Ending::Failed { problem } =
        paddock_tests::scene::ending(invocation).await
    else {
        panic!("it went on")
    };
    assert_contains!(problem, "could not be restarted", "resume the run");
    start_engine();
    scene.resume_until_done(&run).await;
    assert_eq!(
        (
            scene.outcomes(&run).await,
            scene.model.results()[2].as_str()
        ),
        (
            ["interrupted", "not_started", "done"]
                .map(String::from)
                .into(),
            "kept\n[exit 0]"
        )
    );
}

/// On a small file system of its own, which the agent fills.
#[tokio::test]
async fn a_full_disk_is_named_and_the_run_goes_on_when_there_is_room() {
    let fill = "x=$(seq 1000); for i in $(seq 2000); do echo $x > f$i || break; done";
    let scene = Scene::new([bash(fill), bash("echo again")]).await;
    scene.use_virtual_shell();
    let script = r#"mkdir ../small; mount -t tmpfs -o size=3m none ../small
        cp "$PADDOCK_HOME/config.toml" ../small; export PADDOCK_HOME=$PWD/../small
        "$0" run --json --policy autonomous task > ../events && exit 9
        mount -o remount,size=50m ../small
        "$0" resume "$(head -n 1 ../events | cut -d'"' -f4)""#;
    let mut command = tokio::process::Command::new("unshare");
    let result = output(
        command
            .args([
                "-m",
                "--map-user=1000",
                "--map-group=1000",
                "--keep-caps",
                "bash",
                "-ec",
                script,
            ])
            .arg(binary("paddock"))
            .env("PADDOCK_HOME", &scene.home)
            .current_dir(&scene.folder),
    )
    .await
    .expect(0);

    assert_contains!(result.err, "disk is full", "disk has room");
    assert_contains!(scene.model.results()[0], "outcome unknown");
    assert_eq!(scene.model.results()[1], "again\n[exit 0]");
}

#[tokio::test]
async fn a_stream_that_stalls_is_given_up_and_tried_again() {
    let scene = Scene::new([Turn::Stall("Half a"), say("Whole")]).await;
    scene.configure("openai-chat", &format!("{PRICE}\nidle_timeout_seconds = 1"));
    assert_contains!(
        scene.timeline(&scene.finish("balanced").await).await,
        "broke off",
        "timed out",
        "Finished"
    );
}

#[tokio::test]
async fn a_locked_database_is_named_and_a_damaged_one_is_left_as_it_is() {
    let scene = Scene::new([]).await;
    let mut database = scene.database().await;
    let lock = database.begin_with("BEGIN IMMEDIATE").await.unwrap();
    assert_contains!(
        scene.cli(&["run", "task"]).await.expect(1).err,
        "database is locked",
        "Another program"
    );
    lock.rollback().await.unwrap();
    scene.cli(&["run", "task"]).await.expect(0);

    database
        .execute("PRAGMA wal_checkpoint(TRUNCATE)")
        .await
        .unwrap();
    let whole = std::fs::read(scene.home.join("paddock.db")).unwrap();
    for damaged in [
        b"This is no database".repeat(500),
        whole[..whole.len() / 2].into(),
        [&whole[..4096], &vec![0xa5; whole.len() - 4096]].concat(),
    ] {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("paddock.db"), &damaged).unwrap();
        assert_contains!(
            output(scene.command(&["runs"]).env("PADDOCK_HOME", home.path()))
                .await
                .expect(1)
                .err,
            "It is damaged"
        );
        assert!(std::fs::read(home.path().join("paddock.db")).unwrap() == damaged);
    }
}

#[tokio::test]
async fn on_a_full_disk_the_work_can_be_seen_and_room_can_be_made() {
    let scene = Scene::new([bash("echo agent >> a")]).await;
    scene.use_virtual_shell();
    scene.put("a", "x".repeat(300_000) + "\n");
    let script = r#"mkdir ../small; mount -t tmpfs -o size=8m none ../small
        cp "$PADDOCK_HOME/config.toml" ../small
        export PADDOCK_HOME=$PWD/../small
        run=$("$0" run --json --policy autonomous task | sed -n 1p | cut -d'"' -f4)
        cat /dev/zero > ../small/fill || true
        "$0" diff "$run" | tail -n 1
        "$0" delete "$run"
        "$0" runs --json"#;
    let mut command = tokio::process::Command::new("unshare");
    command.args([
        "-m",
        "--map-user=1000",
        "--map-group=1000",
        "--keep-caps",
        "bash",
        "-ec",
        script,
    ]);
    command
        .arg(binary("paddock"))
        .env("PADDOCK_HOME", &scene.home)
        .current_dir(&scene.folder);
    assert_eq!(output(&mut command).await.expect(0).out, "+agent\n[]\n");
}
