//! Signing in to AWS and to remote MCP servers.

use axum::{
    Json, Router,
    routing::{get, post},
};
use paddock_tests::{
    assert_contains,
    cli::output,
    model::{call, read},
    oauth::ProtectedServer,
    scene::Scene,
    serve, shell,
    window::{Window, desktop},
};
use serde_json::json;
use std::{
    process::Stdio,
    sync::{Arc, Mutex},
};
use tokio::io::{AsyncBufReadExt, BufReader};

const ASSUMED: &str = "<AssumeRoleResponse><AssumeRoleResult><Credentials>
    <AccessKeyId>OFROLE</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
    <SessionToken>t</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>
    </Credentials></AssumeRoleResult></AssumeRoleResponse>";
const PROFILES: &str = "
[profile by-process]
credential_process = cat process.json
[profile by-role]
role_arn = arn:aws:iam::123456789012:role/agents
source_profile = by-process
[profile by-sso]
sso_session = company
sso_account_id = 123456789012
sso_role_name = Agents
[sso-session company]
sso_region = eu-west-1
sso_start_url = https://company.invalid/start
[profile by-metadata]
role_arn = arn:aws:iam::123456789012:role/agents
credential_source = Ec2InstanceMetadata
";

#[tokio::test]
async fn bedrock_signs_in_by_a_process_a_role_or_sso_and_asks_no_metadata_service() {
    let of_sso = json!({ "roleCredentials": {
        "accessKeyId": "OFSSO", "secretAccessKey": "s", "sessionToken": "t",
        "expiration": 4_070_908_800_000_u64,
    } });
    let paths = Arc::<Mutex<Vec<String>>>::default();
    let noted = paths.clone();
    let note = move |request: axum::extract::Request| {
        noted.lock().unwrap().push(request.uri().path().into());
        async { request }
    };
    let services = Router::new()
        .route("/", post(ASSUMED))
        .route("/federation/credentials", get(Json(of_sso)))
        .layer(axum::middleware::map_request(note));
    let aws = format!("http://{}", serve(services).await);

    let scene = Scene::new([]).await;
    let of_process = json!({ "Version": 1, "AccessKeyId": "OFPROCESS", "SecretAccessKey": "s" });
    scene.put("process.json", of_process.to_string());
    shell(
        scene.root.path(),
        &format!("mkdir -p .aws/sso/cache; echo '{PROFILES}' >.aws/config"),
    );
    let run = async |profile: &str| {
        scene.configure(
            "bedrock",
            &format!("price = {{ input = 1, output = 1 }}\naws_profile = '{profile}'"),
        );
        scene.use_virtual_shell();
        let mut command = scene.bare_command(&["run", "task"]);
        // Whatever would leave this computer ends at the stand-in too.
        for name in [
            "AWS_ENDPOINT_URL",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT",
            "HTTPS_PROXY",
        ] {
            command.env(name, &aws);
        }
        output(&mut command).await
    };

    assert_contains!(
        run("by-metadata").await.expect(1).err,
        "asks no metadata service"
    );
    assert_contains!(
        run("by-sso").await.expect(1).err,
        "aws sso login --profile by-sso"
    );
    let token = json!({ "accessToken": "a", "expiresAt": "2099-01-01T00:00:00Z" });
    shell(
        scene.root.path(),
        &format!("echo '{token}' >.aws/sso/cache/$(printf company | sha1sum | cut -c-40).json"),
    );
    for (profile, key) in [
        ("by-process", "OFPROCESS"),
        ("by-role", "OFROLE"),
        ("by-sso", "OFSSO"),
    ] {
        scene.model.then([read("a")]);
        run(profile).await.expect(0);
        assert_contains!(
            scene.model.last_raw_request()["headers"],
            &format!("Credential={key}/")
        );
    }
    assert_eq!(*paths.lock().unwrap(), ["/", "/federation/credentials"]);
}

async fn scene_with_tickets() -> (Scene, ProtectedServer) {
    let server = ProtectedServer::start().await;
    let scene = Scene::in_virtual_shell([]).await;
    scene.add_config(&format!("[mcp.tickets]\nurl = '{}'", server.url));
    (scene, server)
}

#[tokio::test]
async fn an_mcp_server_is_signed_in_to_once_and_its_tokens_stay_in_the_keyring() {
    let (scene, server) = scene_with_tickets().await;
    let policy = scene.policy("permit (principal, action, resource);");
    let run = async || scene.cli(&["run", "--policy", &policy, "task"]).await;
    let log_in = async || {
        let mut login = scene
            .command(&["login", "tickets"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(login.stdout.take().unwrap()).lines();
        let browser = reqwest::Client::builder().no_proxy().build().unwrap();
        let page = browser
            .get(lines.next_line().await.unwrap().unwrap())
            .send()
            .await
            .unwrap();
        assert_contains!(page.text().await.unwrap(), "signed in");
        assert!(login.wait().await.unwrap().success());
    };
    assert_contains!(run().await.expect(1).err, "paddock login tickets");

    log_in().await;
    for _ in 0..2 {
        scene.model.then([call("mcp__tickets__mine", json!({}))]);
        run().await.expect(0);
        assert_eq!(scene.model.results(), ["None open"]);
        server.expire();
    }
    assert_eq!(
        shell(&scene.home, "grep -rlE '(access|refresh)-[0-9]' . || true"),
        ""
    );

    server.revoke();
    assert_contains!(run().await.expect(1).err, "wants you to sign in");
    log_in().await;
    scene.cli(&["logout", "tickets"]).await.expect(0);
    assert_contains!(run().await.expect(1).err, "wants you to sign in");
    assert_contains!(
        scene.cli(&["login", "other"]).await.expect(2).err,
        "no remote MCP server"
    );
}

#[tokio::test]
async fn a_person_signs_in_from_the_window() {
    let _desktop = desktop().await;
    let (scene, _server) = scene_with_tickets().await;
    shell(
        scene.root.path(),
        r#"printf '#!/bin/sh\ncurl -sL --noproxy "*" "$1"' >xdg-open; chmod +x xdg-open"#,
    );
    let with_browser = format!(
        "{}:{}",
        scene.root.path().display(),
        std::env::var("PATH").unwrap()
    );
    let window = Window::open_with(&scene, &[("PATH", &with_browser)]).await;
    window.press("Plugins").await;
    window.press("Start each once").await;
    window.sees("wants you to sign in").await;
    window.screenshot("mcp-sign-in").await;
    window.press("Sign in").await;
    window.sees("mcp__tickets__mine").await;
}
