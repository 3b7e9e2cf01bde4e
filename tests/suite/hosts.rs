//! One question for the hosts that one command reaches.

use axum::{Router, response::Redirect, routing::get};
use paddock_core::approval::{Approval, Decision};
use paddock_engine::inbox::Response;
use paddock_tests::{
    assert_contains,
    model::bash,
    scene::{Scene, done},
    serve,
};
use std::net::SocketAddr;

async fn server() -> SocketAddr {
    serve(Router::new().fallback(get(async || "hello\n"))).await
}

async fn scene_running(command: &str) -> Scene {
    let scene = Scene::new([bash(command)]).await;
    scene.add_config("[network]\nallow_private = ['127.0.0.2']");
    scene
}

fn ports(question: &Approval) -> Vec<u16> {
    question
        .endpoints()
        .iter()
        .map(|endpoint| endpoint.port)
        .collect()
}

#[tokio::test]
async fn the_hosts_that_a_command_names_share_one_answer_which_can_hold_for_the_folder() {
    let [one, other, banned] = [server().await, server().await, server().await];
    let command =
        format!("curl -s http://{one}/a; curl -s 'http://{other}'; curl -s http://{banned}");
    let scene = scene_running(&command).await;
    let ban = format!(
        r#"forbid (principal, action == Action::"network_connect", resource)
        when {{ context.input.port == {} }};"#,
        banned.port()
    );
    let policy = scene.policy(&(paddock_policy::preset("contained").unwrap().text + &ban));

    let invocation = scene.start(&policy).await;
    let question = scene.respond(Decision::Deny).await;
    assert_eq!(ports(&question), [one.port(), other.port()]);
    done(invocation).await;
    assert!(!scene.model.results()[0].contains("hello"));

    for flags in [&[][..], &["--always"]] {
        scene.model.then([bash(&command)]);
        let invocation = scene.start(&policy).await;
        let id = scene.question().await.id;
        scene
            .cli(&[&["approve", &id], flags].concat())
            .await
            .expect(0);
        done(invocation).await;
        assert_contains!(scene.model.results()[0], "hello\nhello\nPaddock: DENIED");
    }
    scene.model.then([bash(&command)]);
    scene.finish(&policy).await;
    assert_contains!(scene.model.results()[0], "hello\nhello\nPaddock: DENIED");
}

#[tokio::test]
async fn a_host_that_nobody_named_asks_unless_the_whole_command_was_approved() {
    let [files, elsewhere] = [server().await, server().await];
    let redirect = move || async move { Redirect::to(&format!("http://{files}/")) };
    let index = serve(Router::new().fallback(redirect)).await;
    let install = || bash(&format!("curl -sL {index}"));
    let scene = scene_running(&format!("curl -sL {index}")).await;
    let invocation = scene.start("contained").await;
    assert_eq!(ports(&scene.approve().await), [index.port()]);
    assert_eq!(ports(&scene.approve().await), [files.port()]);
    done(invocation).await;

    // It lasts for the run, but only for the hosts that this command reached.
    scene
        .model
        .then([install(), install(), bash(&format!("curl -s {elsewhere}"))]);
    let invocation = scene.start("contained").await;
    scene
        .respond(Response {
            whole_command: true,
            ..Decision::Approve.into()
        })
        .await;
    assert_eq!(ports(&scene.approve().await), [elsewhere.port()]);
    done(invocation).await;

    scene.model.then([install()]);
    let invocation = scene.start("contained").await;
    let id = scene.question().await.id;
    scene
        .cli(&["approve", &id, "--always", "--whole-command"])
        .await
        .expect(0);
    done(invocation).await;
    scene.model.then([install()]);
    scene.finish("contained").await;
    assert_eq!(scene.model.results(), ["hello\n[exit 0]"]);
    assert_eq!(scene.engine.inbox.grants().await.unwrap().len(), 2);
}

#[tokio::test]
async fn pip_goes_to_the_users_own_registries_with_one_question() {
    let [main, extra] = [server().await, server().await];
    let install = || bash("pip download -v nothing; env | grep -c secret");
    let scene = Scene::new([install()]).await;
    let user = scene.root.path().join("user");
    std::fs::create_dir(&user).unwrap();
    let settings = format!(
        "\u{feff}[global]\r\nindex_url = http://{main}/simple\r\n\
         extra-index-url =\r\n    http://{extra}/simple\r\n"
    );
    std::fs::write(user.join("pip.conf"), settings).unwrap();
    let run = |on_ask: &str| {
        let mut run = scene.command(&["run", "--on-ask", on_ask, "task"]);
        run.env("HOME", &user)
            .env("PIP_CONFIG_FILE", user.join("pip.conf"));
        run.env("npm_config_registry", "https://me:secret@npm.corp.test/");
        run
    };
    let mut waiting = run("wait");
    let approve = async {
        let pending = async || scene.engine.inbox.approvals().await.unwrap().pop();
        paddock_tests::eventually("the question", pending).await;
        scene.approve().await
    };
    let (output, question) = tokio::join!(paddock_tests::cli::output(&mut waiting), approve);
    output.expect(0);
    assert_eq!(ports(&question), [main.port(), extra.port()]);
    let result = &scene.model.results()[0];
    assert_contains!(
        result,
        &format!("indexes: http://{main}/simple, http://{extra}/simple"),
        "\n0\n"
    );
    assert!(!result.contains("Paddock"), "{result}");

    scene.add_config("[network]\nignore_registries = true");
    scene.model.then([bash("echo \"[$PIP_INDEX_URL]\"")]);
    paddock_tests::cli::output(&mut run("deny")).await.expect(0);
    assert_eq!(scene.model.results(), ["[]\n[exit 0]"]);
}
