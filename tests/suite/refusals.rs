//! What the window's forms send is refused in words that name the cause, and nothing is saved.

use paddock_core::approval::Decision;
use paddock_engine::inbox::{GrantDraft, Response, Scope};
use paddock_tests::{
    assert_contains,
    model::{bash, write},
    scene::{Scene, done},
};
use serde_json::{Value, json};

const ALLOW: &str = "permit (principal, action, resource);";

async fn refusal(scene: &Scene, command: &str, parameters: Value) -> String {
    paddock_tests::call_api(&scene.engine, command, parameters.clone())
        .await
        .err()
        .unwrap_or_else(|| panic!("{parameters} was taken"))
        .to_string()
}

#[tokio::test]
async fn settings_that_could_never_work_are_not_saved() {
    let scene = Scene::new([]).await;
    let before = scene.config();
    for (pointer, value, cause) in [
        (
            "/network/allow_private",
            json!(["10.0.0.0/99"]),
            "10.0.0.0/99",
        ),
        (
            "/network/groups",
            json!({ "own": ["https://example.org/"] }),
            "a host's name",
        ),
        (
            "/search",
            json!({ "provider": "searxng", "base_url": "my search" }),
            "a web address",
        ),
        (
            "/search",
            json!({ "provider": "brave", "api_key_env": "BSAmadeUpKey123" }),
            "not the key itself",
        ),
        (
            "/telemetry",
            json!({ "otlp_endpoint": "collector" }),
            "a web address",
        ),
        (
            "/hooks/blocked_tools",
            json!(["wrte_file"]),
            "\"write_file\"",
        ),
        (
            "/loop_guard/repeats",
            json!(-1),
            "\"loop guard, repeats\": it needs a whole number from 0 to 255",
        ),
    ] {
        let mut options = json!(scene.engine.settings.options().unwrap());
        *options.pointer_mut(pointer).unwrap() = value;
        assert_contains!(
            refusal(&scene, "save_options", json!({ "options": options })).await,
            cause
        );
    }
    let slack = json!({ "slack": { "channel": "C1", "approvers": ["U1"] } });
    scene.add_config("[slack]\nchannel = 'C0'\napprovers = ['U0']\napi_url = 'http://127.0.0.1:1'");
    assert_contains!(refusal(&scene, "save_slack", slack).await, "app token");
    assert!(scene.config().starts_with(&before) && !scene.config().contains("C1"));
    assert_contains!(
        refusal(&scene, "start_run", json!({ "run": { "task": " " } })).await,
        "The task is empty"
    );
}

#[tokio::test]
async fn a_count_is_not_taken_for_a_secret_and_a_servers_status_goes_with_its_settings() {
    let scene = Scene::new([]).await;
    scene
        .engine
        .settings
        .import_mcp(r#"{"own": {"command": "false", "env": {"MAX_TOKENS": "4000"}}}"#)
        .await
        .unwrap();
    assert_contains!(scene.config(), "\"4000\"");
    assert!(
        scene.engine.extensions.plugins(true).await.unwrap()[0]
            .problem
            .is_some()
    );
    scene.write_config(&scene.config().replace("\"false\"", "\"other\""));
    assert_eq!(
        scene.engine.extensions.plugins(false).await.unwrap()[0].problem,
        None
    );
}

#[tokio::test]
async fn a_policy_of_ones_own_has_a_name_of_its_own_and_goes_only_when_nothing_needs_it() {
    let scene = Scene::new([write("a", "a")]).await;
    scene.use_virtual_shell();
    scene
        .engine
        .policies
        .save_policy("installation", ALLOW, None)
        .unwrap();
    assert_eq!(
        scene.engine.policies.policy_files().pop().unwrap().text,
        ALLOW
    );
    for name in ["Strict", "INSTALLATION"] {
        assert_contains!(
            scene
                .engine
                .policies
                .save_policy(name, ALLOW, None)
                .unwrap_err(),
            "There is a policy named"
        );
    }
    scene
        .engine
        .policies
        .rename_policy("installation", "mine")
        .await
        .unwrap();
    let run = scene.finish("mine").await;
    assert_contains!(
        scene
            .engine
            .policies
            .delete_policy("mine")
            .await
            .unwrap_err(),
        "changes to review"
    );
    scene.apply(&run).await;
    scene.engine.policies.delete_policy("mine").await.unwrap();
    assert_eq!(scene.engine.policies.policy_files().len(), 4);
    assert_contains!(
        scene
            .engine
            .policies
            .delete_policy("strict")
            .await
            .unwrap_err(),
        "no policy named"
    );
}

#[tokio::test]
async fn a_trial_takes_a_call_as_a_run_would() {
    let scene = Scene::new([]).await;
    let text = format!(
        "{ALLOW} forbid (principal, action == Action::\"network_connect\", resource) \
         when {{ context.input.host == \"example.org\" }};"
    );
    let trial = |tool: &str, input: Value| {
        json!({
            "text": text,
            "call": { "tool": tool, "input": input, "context": {} },
        })
    };
    let shouted = trial(
        "network_connect",
        json!({ "host": "EXAMPLE.org.", "port": 443 }),
    );
    assert_eq!(
        paddock_tests::call_api(&scene.engine, "try_call", shouted)
            .await
            .unwrap()["judgement"]["verdict"],
        "deny"
    );
    assert_contains!(
        refusal(
            &scene,
            "try_call",
            trial("read_file", json!({ "file": "a" }))
        )
        .await,
        "path"
    );
    refusal(
        &scene,
        "try_call",
        trial("read_file", json!({ "path": ".env\n" })),
    )
    .await;
}

#[tokio::test]
async fn a_grant_says_whom_else_it_answers_and_is_not_saved_for_a_call_that_is_denied() {
    let scene = Scene::new([bash("touch a"), bash("touch a")]).await;
    let asking = format!("@requireApproval {ALLOW}");
    let policy = scene.policy(&asking);
    for _ in 0..2 {
        scene
            .cli(&["run", "--policy", &policy, "Go"])
            .await
            .expect(3);
    }
    let question = scene.question().await;
    assert!(
        scene
            .engine
            .views
            .overview()
            .await
            .unwrap()
            .approvals
            .iter()
            .any(|pending| pending.approval.id == question.id && pending.in_new_container)
    );
    let text = scene
        .engine
        .inbox
        .grant_offers(&question.id)
        .await
        .unwrap()
        .remove(0)
        .text;
    let grant = GrantDraft {
        text,
        scope: Scope::Folder,
        expires_in_seconds: None,
    };
    assert_eq!(
        scene
            .engine
            .inbox
            .grant_reach(&question.id, grant.clone())
            .await
            .unwrap()
            .waiting,
        1
    );

    scene.policy(&(asking + "@id(\"no\") forbid (principal, action, resource);"));
    let response = Response {
        grant: Some(grant),
        ..Decision::Approve.into()
    };
    assert_contains!(
        scene
            .engine
            .inbox
            .answer(&question.id, response, "test")
            .await
            .unwrap_err(),
        "denied by no"
    );
    assert_eq!(
        (
            scene.engine.inbox.grants().await.unwrap().len(),
            scene.engine.inbox.approvals().await.unwrap().len()
        ),
        (0, 2)
    );
}

#[tokio::test]
async fn nobody_is_asked_about_deleting_a_folder() {
    let scene = Scene::new([paddock_tests::model::call(
        "delete_file",
        json!({ "path": "src" }),
    )])
    .await;
    scene.use_virtual_shell();
    scene.put("src/a", "a");
    assert_eq!(
        scene
            .outcomes(&done(scene.start("balanced").await).await)
            .await,
        ["failed"]
    );
}

#[tokio::test]
async fn a_plugin_is_added_only_if_it_loads() {
    let scene = Scene::new([]).await;
    scene.put("guard/plugin.toml", "[[hooks]]\nevent = 'wrong'");
    let folder = scene.folder.join("guard").display().to_string();
    assert_contains!(
        scene.engine.extensions.add_plugin(&folder).unwrap_err(),
        "plugin.toml"
    );
    scene.put(
        "guard/plugin.toml",
        "[[hooks]]\nevent = 'before_tool_call'\ncommand = 'true'",
    );
    assert_eq!(
        scene.engine.extensions.add_plugin(&folder).unwrap(),
        "guard"
    );
    assert_eq!(
        scene.engine.extensions.plugins(true).await.unwrap()[0].hooks,
        ["before_tool_call"]
    );
    assert_contains!(
        scene.engine.extensions.add_plugin(&folder).unwrap_err(),
        "There is a plugin named guard"
    );
}
