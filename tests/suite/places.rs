//! What is particular to the virtual shell, an attached container and an SSH host.

use paddock_core::{Code, event::Ending};
use paddock_engine::runs::NewRun;
use paddock_tests::{
    IMAGE, assert_contains, docker, eventually,
    model::{bash, write},
    places::Kind,
    scene::{Scene, done, ending},
    serve,
};

#[tokio::test]
async fn without_docker_the_virtual_shell_is_offered_and_runs_the_tour_and_file_work() {
    let scene = Scene::new([bash(
        "sed -i s/old/new/ a.txt; cat ../beside host up/beside; python3 -V",
    )])
    .await;
    scene.shell(
        "echo old > a.txt; echo private > ../beside; ln -s \"$PWD/../beside\" host; ln -s .. up",
    );
    let dead = scene.root.path().join("dead.sock");
    scene.write_config(&scene.config().replace(
        "[sandbox]",
        &format!("[sandbox]\ndocker_host = '{}'", dead.display()),
    ));
    assert_contains!(
        scene.cli(&["run", "task"]).await.expect(1).err,
        "Docker does not answer",
        "--sandbox virtual"
    );

    let output = scene
        .cli(&[
            "run",
            "--sandbox",
            "virtual",
            "--policy",
            "autonomous",
            "--apply",
            "task",
        ])
        .await
        .expect(0);
    assert_contains!(output.out, "! It cannot run tests");
    let result = &scene.model.results()[0];
    assert!(
        result.contains("command not found") && !result.contains("private"),
        "{result}"
    );
    assert!(
        !scene.model.last_request()["tools"]
            .to_string()
            .contains("run_python")
    );
    assert_eq!(scene.file("a.txt").unwrap(), "new\n");

    let tour = scene.engine.runs.start_tour(true).await.unwrap();
    scene.approve().await;
    let run = done(tour).await;
    assert_eq!(
        scene.outcomes(&run).await,
        [
            "done", "done", "denied", "done", "done", "done", "done", "done"
        ]
    );
    assert_eq!(
        scene.changed_paths(&run).await,
        [".github/workflows/tests.yml", "dates.py"]
    );
}

#[tokio::test]
async fn a_runaway_script_ends_in_an_error_and_not_with_the_process() {
    let nested = format!("echo {}x{}", "$(echo ".repeat(300), ")".repeat(300));
    let scene = Scene::new(
        [
            "f() { f; }; f",
            &nested,
            "x=a; while true; do x=$x$x; done",
            "echo kept > /tmp/x",
            "cat /tmp/x",
        ]
        .map(bash),
    )
    .await;
    scene.work_in(Kind::Virtual).await;
    scene.finish("autonomous").await;

    let results = scene.model.results();
    assert!(
        results[..3]
            .iter()
            .all(|result| !result.ends_with("[exit 0]")),
        "{results:?}"
    );
    assert_eq!(results[4], "kept\n[exit 0]");
}

#[tokio::test]
async fn an_attached_container_is_inspected_and_left_as_it_was() {
    let server = serve(axum::Router::new().fallback(async || "hello")).await;
    let scene = Scene::new([bash(&format!("curl -s http://{server}/"))]).await;
    scene.add_config("[network]\nallow_private = ['127.0.0.2']");
    let backend = scene.work_in(Kind::Attach).await;
    let container = backend.place.field("container");
    let lacking = async |container: &str| {
        let found = scene
            .engine
            .workspaces
            .protections(&paddock_tests::places::place("attach", container))
            .await?;
        Ok::<_, paddock_core::Problem>(
            found
                .into_iter()
                .filter(|protection| !protection.holds)
                .map(|protection| protection.text)
                .collect::<Vec<_>>(),
        )
    };
    assert_contains!(
        lacking(container).await.unwrap().concat(),
        "as root",
        "keeps capabilities",
        "change its own files",
        "not limited"
    );
    let options = "--network none --user 1000 --read-only --cap-drop ALL \
                   --security-opt no-new-privileges -m 100m --pids-limit 50";
    let hardened = docker(&format!(
        "run -d --rm {options} -v '{}':/data {IMAGE} sleep 60",
        scene.folder.display()
    ));
    assert_eq!(
        lacking(&hardened).await.unwrap(),
        [format!(
            "Commands reach what is mounted: {}.",
            scene.folder.display()
        )]
    );
    let place = Some(paddock_tests::places::place("attach", &hardened));
    let Ending::Failed { problem } = ending(
        scene
            .engine
            .runs
            .start(NewRun {
                place,
                ..scene.new_run("balanced")
            })
            .await
            .unwrap(),
    )
    .await
    else {
        panic!()
    };
    assert_contains!(problem, "Read-only file system", "temporary folder");
    docker(&format!("rm -f {hardened}"));
    assert_contains!(
        lacking("no-such-container").await.unwrap_err(),
        "does not exist"
    );

    let invocation = scene.start("autonomous").await;
    assert_eq!(scene.approve().await.tool, "network_connect");
    done(invocation).await;
    assert_eq!(scene.model.results(), ["hello\n[exit 0]"]);
    assert_eq!(
        docker(&format!(
            "exec {container} bash -c 'ls -A /tmp; pgrep -cf paddock- || true'"
        )),
        "1"
    );
}

#[tokio::test]
async fn working_in_place_changes_the_real_files_and_has_no_apply() {
    let scene = Scene::new([write("new.txt", "x"), bash("ls")]).await;
    let backend = scene.work_in(Kind::Attach).await;
    let container = backend.place.field("container");
    docker(&format!(
        "exec {container} bash -c 'mkdir /app; touch /app/old.txt'"
    ));
    let sandbox = format!("attach:{container}");
    let run = scene
        .cli(&[
            "run",
            "--json",
            "--policy",
            "autonomous",
            "--sandbox",
            &sandbox,
            "--in-place",
            "/app",
            "task",
        ])
        .await
        .expect(0)
        .run();

    assert_eq!(
        (
            docker(&format!("exec {container} ls /app")),
            scene.model.results()[1].clone()
        ),
        (
            "new.txt\nold.txt".into(),
            "new.txt\nold.txt\n[exit 0]".into()
        )
    );
    assert_contains!(
        scene.events(&run, "sandbox_ready").await[0]["protections"][0],
        "no Apply, no undo"
    );
    assert_contains!(
        scene.cli(&["apply", &run]).await.expect(2).err,
        "no working copy"
    );
    assert_contains!(
        scene
            .cli(&["run", "--sandbox", &sandbox, "--in-place", "/none", "task"])
            .await
            .expect(1)
            .err,
        "/none is not a folder"
    );
    scene
        .cli(&["run", "--sandbox", "virtual", "--in-place", "/app", "task"])
        .await
        .expect(2);
}

#[tokio::test]
async fn an_unknown_or_changed_host_key_is_refused_whatever_the_users_configuration_says() {
    let scene = Scene::new([]).await;
    let backend = scene.work_in(Kind::Ssh).await;
    let refusal = async || {
        scene
            .engine
            .runs
            .start(scene.new_run("balanced"))
            .await
            .err()
            .unwrap()
    };
    scene.shell("cd ../ssh; echo \"$(cut -d' ' -f1 known_hosts) $(cat user.pub)\" > known_hosts");
    assert_contains!(refusal().await, "host key has changed");
    std::fs::write(&backend.known_hosts, "").unwrap();
    assert_contains!(refusal().await, "host key is not known", "fingerprint");

    let option = paddock_tests::places::place("ssh", "-oProxyCommand=true");
    assert_eq!(
        scene
            .engine
            .workspaces
            .protections(&option)
            .await
            .unwrap_err()
            .code,
        Code::Usage
    );
    assert!(scene.engine.history.runs("", 9).await.unwrap().is_empty());
}

#[tokio::test]
async fn nothing_stays_on_an_ssh_host_after_paddock_is_killed() {
    let seconds = fastrand::u32(100_000..1_000_000);
    let scene = Scene::new([
        bash(&format!("echo kept > file; sleep {seconds} &")),
        bash("true"),
    ])
    .await;
    let _backend = scene.work_in(Kind::Ssh).await;
    let mut running = scene.spawn_run("strict");
    let (run, first) = running.question().await;
    scene.cli(&["approve", &first]).await.expect(0);
    running.question().await;
    let left = || {
        scene
            .shell(&format!(
                "ls ../ssh/tmp; pgrep -f '^sleep {seconds}' || true"
            ))
            .lines()
            .count()
    };
    assert_eq!(left(), 2);

    running.child.kill().await.unwrap();
    eventually("the host to be clear", async || (left() == 0).then_some(())).await;
    assert_eq!(scene.changed_paths(&run).await, ["file"]);
}

#[tokio::test]
async fn what_the_agent_makes_unreadable_is_read_back_and_what_cannot_be_is_kept_there() {
    let scene = Scene::new([
        bash("mkdir d; echo 1 > d/in; echo 2 > shut; chmod 0 d shut"),
        write("work", "3"),
    ])
    .await;
    let container = docker(&format!(
        "run -d --rm --network none --user 1000 {IMAGE} sleep 100"
    ));
    let new_run = |policy| NewRun {
        place: Some(paddock_tests::places::place("attach", &container)),
        ..scene.new_run(policy)
    };
    let run = done(
        scene
            .engine
            .runs
            .start(new_run("autonomous"))
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(scene.changed_paths(&run).await, ["d/in", "shut", "work"]);

    scene.model.then([write("late", "4")]);
    let invocation = scene.engine.runs.start(new_run("strict")).await.unwrap();
    scene.question().await;
    docker(&format!(
        "exec -u 0 {container} mkdir -m 700 /tmp/paddock-{}/workspace/roots",
        invocation.run
    ));
    scene.approve().await;
    let Ending::Failed { problem } = ending(invocation).await else {
        panic!("nothing was said")
    };
    assert_contains!(problem, "not read back", "-kept-");
    assert_eq!(
        docker(&format!(
            "exec {container} bash -c 'cat /tmp/*-kept-*/late'; docker rm -f {container} >/dev/null"
        )),
        "4"
    );
}
