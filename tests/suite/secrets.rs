//! With default settings, secrets reach neither the model nor the log, and masking harms no file.

use paddock_engine::{history::Export, runs::NewRun};
use paddock_tests::{
    assert_contains,
    cli::output,
    model::{bash, call, read, write},
    scene::{PRICE, Scene, done},
};
use serde_json::json;

/// Made up.
const RANDOM: &str = "Zq7hV2mK9xTw4Lp8Rb5nY8cJ3dFg6HsA1eUi";

#[tokio::test]
async fn a_token_is_masked_by_whichever_tool_it_is_read_and_a_fixture_is_not() {
    let search = call("search_files", json!({ "pattern": "client|password" }));
    let delete = call("delete_file", json!({ "path": "app.py" }));
    let scene = Scene::new([read("app.py"), bash("grep -rn . ."), search, delete]).await;
    scene.put(
        "app.py",
        format!("client = Github(\"ghp_{RANDOM}\")\nlogin(password=\"wrong-password\")\n"),
    );
    scene.put("app.yml", format!("db:\n  password: {RANDOM}\n"));
    let invocation = scene.start("balanced").await;
    scene.approve().await;
    let run = done(invocation).await;

    let seen = json!([scene.model.requests(), scene.events(&run, "").await]).to_string();
    assert!(!seen.contains(RANDOM));
    scene.model.results()[..3]
        .iter()
        .for_each(|result| assert_contains!(result, "[masked secret]"));
    assert_contains!(scene.model.results()[0], "wrong-password");
}

#[tokio::test]
async fn a_file_that_is_written_back_keeps_its_secret_and_never_gets_the_label() {
    let scene = Scene::new([read("app.py")]).await;
    let text = format!("token = \"ghp_{RANDOM}\"\n");
    scene.put("app.py", &text);
    let run = scene.finish("autonomous").await;
    let result = scene.model.results().remove(0);
    let masked = &result[result.find("token").unwrap()..]
        .lines()
        .next()
        .unwrap()
        .to_owned();

    scene.model.then([
        write("app.py", &format!("{masked}\nmore\n")),
        write("other.py", masked),
        bash(&format!("echo '{masked}' > app.py")),
    ]);
    scene.follow_up(&run, "Add a line").await;
    assert_eq!(
        scene.outcomes(&run).await,
        ["done", "done", "failed", "denied"]
    );
    assert_eq!(scene.apply(&run).await.applied, ["app.py"]);
    assert_eq!(scene.file("app.py").unwrap(), text + "more\n");
}

#[tokio::test]
async fn a_utf16_file_is_masked_in_a_question_and_keeps_its_secret_too() {
    let utf16 =
        |text: &str| -> Vec<u8> { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
    let scene = Scene::new([read("app.ps1")]).await;
    let text = format!("\u{feff}token = \"ghp_{RANDOM}\"\n");
    scene.put("app.ps1", utf16(&text));
    let run = scene.finish("strict").await;
    let masked = scene.model.results().remove(0);

    scene
        .model
        .then([write("app.ps1", &format!("{masked}more\n"))]);
    let again = scene.engine.runs.send_message(&run, "Add a line").await;
    assert!(!scene.approve().await.subject().contains(RANDOM));
    done(again.unwrap().unwrap()).await;
    let written = std::fs::read(scene.copy(&run).join("app.ps1")).unwrap();
    assert_eq!(written, utf16(&(text + "more\n")));
}

#[tokio::test]
async fn a_key_that_paddock_holds_is_masked_whatever_its_shape() {
    const KEY: &str = "plum orchard road";
    let scene = Scene::new([read("notes"), bash("true")]).await;
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\napi_key_env = 'OWN_KEY'\n[hooks]\nmask_secrets = false"),
    );
    scene.put("notes", format!("try {KEY} next"));
    let hook = json!({
        "matcher": "Bash",
        "hooks": [{ "type": "command", "command": "echo \"with $OWN_KEY\" >&2; exit 2" }],
    });
    scene.put_own(
        "plugins/guard/hooks.json",
        json!({ "hooks": { "PreToolUse": [hook] } }).to_string(),
    );

    let log = output(
        scene
            .command(&["run", "--json", &format!("Use {KEY}")])
            .env("OWN_KEY", KEY),
    )
    .await
    .expect(0)
    .out;
    let sent = scene.model.last_request().to_string();
    assert_contains!(
        sent,
        "try [masked secret]",
        "with [masked secret]",
        "Use [masked secret]"
    );
    assert!(!(log + &sent).contains(KEY));
}

#[tokio::test]
async fn the_keys_of_an_aws_profile_are_masked() {
    let scene = Scene::new([read("notes")]).await;
    let cloud = "[models.cloud]\napi = 'bedrock'\nmodel = 'any'\naws_profile = 'work'";
    scene.configure("openai-chat", &format!("{PRICE}\n{cloud}"));
    scene.put_own(
        ".aws/credentials",
        "[work]\naws_access_key_id = ID\naws_secret_access_key = plum orchard road\n",
    );
    scene.put("notes", "try plum orchard road next");

    let mut command = scene.command(&["run", "--model", "test", "--sandbox", "virtual", "Read"]);
    command
        .env_clear()
        .env("PADDOCK_HOME", &scene.home)
        .env("HOME", scene.root.path())
        .env("PIP_CONFIG_FILE", "/dev/null");
    output(command.env("HOME", &scene.home)).await.expect(0);
    assert_contains!(scene.model.results()[0], "try [masked secret]");
}

#[tokio::test]
async fn an_export_masks_an_argument_by_its_name_and_stays_valid_under_any_pattern() {
    let scene = Scene::new([call(
        "login",
        json!({ "user": "app", "password": "plumorchard" }),
    )])
    .await;
    scene.put_own(
        "plugins/db/plugin.toml",
        "[[tools]]\nname = 'login'\ndescription = 'Log in.'\n\
         schema = { type = 'object' }\ncommand = 'true'",
    );
    let invocation = scene
        .engine
        .runs
        .start(NewRun {
            task: "Order 73519246".into(),
            ..scene.new_run("balanced")
        })
        .await
        .unwrap();
    scene.approve().await;
    let run = done(invocation).await;
    scene.add_config("[hooks]\nmask_patterns = ['[0-9]{4,}', 'e$']");

    for (export, name) in [
        (Export::Log { run: run.clone() }, "a.jsonl"),
        (Export::Report { run }, "a.html"),
    ] {
        let file = scene
            .engine
            .history
            .export(
                export,
                scene.root.path().join(name).to_str().unwrap(),
                false,
            )
            .await
            .unwrap();
        let text = std::fs::read_to_string(file).unwrap();
        assert_contains!(text, "login");
        assert!(
            !text.contains("plumorchard") && !text.contains("73519246"),
            "{name}"
        );
    }
    scene.cli(&["verify", "../a.jsonl"]).await.expect(0);
}

#[tokio::test]
async fn the_database_is_closed_to_others_and_a_deleted_runs_text_leaves_the_disk() {
    let scene = Scene::new([read("letter")]).await;
    scene.use_virtual_shell();
    scene.put("letter", "Dear plum-orchard, all is well.\n".repeat(300));
    scene.shell("chmod 755 ../*home ../*home/runs; chmod 644 ../*home/paddock.db*");
    let run = scene
        .cli(&["run", "--json", &"Reply to pear-garden. ".repeat(300)])
        .await
        .expect(0)
        .run();
    assert_eq!(
        scene.shell("cd ../*home; stat -c %a paddock.db* runs logs | xargs"),
        "600 600 600 700 700"
    );

    // The search index holds text in pieces of three letters.
    let holders = || scene.shell("grep -rlE 'plum-orchard|pear-garden|r-g|m-o' ../*home || true");
    assert_contains!(holders(), "paddock.db");
    scene.engine.history.delete(&run).await.unwrap();
    assert_eq!(holders(), "");
}
