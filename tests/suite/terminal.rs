//! The user's own terminal in a run's container, and the preview of a port.

use crate::questions::which_database;
use paddock_core::approval::Decision;
use paddock_engine::{inbox::Response, workspace::TerminalSize};
use paddock_tests::{
    assert_contains, in_time,
    model::{bash, write},
    scene::{Scene, done},
};
use tokio::io::{AsyncBufReadExt, BufReader};

#[tokio::test]
async fn a_command_in_a_run_at_rest_is_a_step_of_the_users() {
    let scene = Scene::new([write("a", "agent's\n")]).await;
    scene.put("tests/test_a.py", "x");
    let run = scene.finish("contained").await;
    let script = "cat a; rm tests/test_a.py; id -un; curl -s paddock.test; exit 7";
    let output = scene
        .cli(&["shell", &run, "--", "sh", "-c", script])
        .await
        .expect(7);
    assert_contains!(output.out, "agent's\nagent\n", "no network");
    assert_eq!(paddock_tests::containers(&run), [""; 0]);
    assert!(scene.file("tests/test_a.py").is_some());
    assert_contains!(
        scene.timeline(&run).await,
        "You: changed files in a terminal"
    );
    assert_eq!(scene.reviewed(&run).await.len(), 2);

    scene.follow_up(&run, "Go on").await;
    assert_contains!(
        scene.model.last_request(),
        "The user has changed these files in a terminal"
    );
    scene.cli(&["rewind", &run, "--last"]).await.expect(0);
    assert_eq!(scene.changed_paths(&run).await, ["a"]);
}

#[tokio::test]
async fn a_shell_has_a_screen_and_gives_way_when_the_run_goes_on() {
    let scene = Scene::new([]).await;
    let run = scene.finish("contained").await;
    let size = Some(TerminalSize {
        rows: 31,
        columns: 97,
    });
    let terminal = scene
        .engine
        .workspaces
        .open_terminal(&run, &[], size)
        .await
        .unwrap();
    terminal
        .write("echo 한글 > typed; stty size\r".as_bytes())
        .await;
    let mut screen = Vec::new();
    while !String::from_utf8_lossy(&screen).contains("31 97") {
        screen.extend(in_time("the size", terminal.read()).await.unwrap());
    }
    scene.model.then([bash("cat typed")]);
    scene.follow_up(&run, "Look").await;
    assert_eq!(scene.model.results(), ["한글\n[exit 0]"]);
    assert_eq!(terminal.read().await, None);
}

#[tokio::test]
async fn in_a_live_run_the_users_change_is_theirs_and_outlives_a_step_that_is_taken_back() {
    let scene = Scene::new([bash("touch .envrc"), bash("touch agents")]).await;
    let invocation = scene.start("contained").await;
    scene.question().await;
    scene
        .cli(&["shell", "last", "--", "touch", "users"])
        .await
        .expect(0);
    scene.respond(Decision::Deny).await;
    let run = done(invocation).await;
    assert_eq!(scene.changed_paths(&run).await, ["agents", "users"]);
    assert_eq!(
        scene.events(&run, "user_changed").await[0]["files"][0]["path"],
        "users"
    );
}

#[tokio::test]
async fn a_port_is_reached_on_loopback_for_as_long_as_the_sandbox_runs() {
    let serve = "head -c 3000000 /dev/zero > /tmp/big; \
                 python3 -m http.server -d /tmp -b 127.0.0.1 8000 >/dev/null 2>&1 & \
                 until curl -s localhost:8000 >/dev/null; do :; done";
    let scene = Scene::new([bash(serve), which_database()]).await;
    let invocation = scene.start("contained").await;
    scene.question().await;
    let mut command = scene.command(&["forward", "last", "8000"]);
    let mut forward = command
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(forward.stdout.take().unwrap()).lines();
    let url = in_time("the address", lines.next_line())
        .await
        .unwrap()
        .unwrap();
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let size = async || {
        client
            .get(format!("{url}big"))
            .send()
            .await
            .unwrap()
            .bytes()
            .await
            .unwrap()
            .len()
    };
    assert_eq!(tokio::join!(size(), size()), (3_000_000, 3_000_000));
    let elsewhere = url.replace("127.0.0.1", "127.0.0.2");
    assert!(client.get(elsewhere).send().await.unwrap_err().is_connect());

    scene.respond(Response::saying("SQLite")).await;
    let run = done(invocation).await;
    assert_contains!(
        scene.cli(&["forward", &run, "8000"]).await.expect(2).err,
        "Nothing is running"
    );
}

#[tokio::test]
async fn beside_a_live_agent_a_terminal_is_no_way_past_the_rules_on_changes() {
    let scene = Scene::new([which_database()]).await;
    let invocation = scene.start("contained").await;
    scene.question().await;
    scene
        .cli(&["shell", "last", "--", "touch", ".envrc"])
        .await
        .expect(0);
    scene.respond(Response::saying("SQLite")).await;
    assert_eq!(scene.respond(Decision::Deny).await.tool, "change_file");
    assert_eq!(scene.changed_paths(&done(invocation).await).await, [""; 0]);
}
