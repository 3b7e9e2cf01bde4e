//! `config.toml` and keys.

use paddock_engine::settings::ModelDraft;
use paddock_models::Api;
use paddock_tests::{
    assert_contains,
    cli::output,
    scene::{PRICE, Scene},
    shell,
};

fn draft(scene: &Scene, key: &str) -> ModelDraft {
    let name = "test".into();
    let base_url = scene.model.url.clone();
    let model = "claude-sonnet-4-6".into();
    ModelDraft {
        name,
        api: Api::Anthropic,
        base_url,
        model,
        key: Some(key.into()),
        api_key_env: None,
        region: None,
        aws_profile: None,
        context_window: None,
        price: None,
    }
}

fn files_holding(scene: &Scene, secret: &str) -> String {
    shell(&scene.home, &format!("grep -rl {secret} . || true"))
}

#[tokio::test]
async fn a_faulty_file_is_named_with_its_line_and_never_overwritten() {
    let scene = Scene::new([]).await;
    let defaults = scene.engine.settings.current().await.unwrap().defaults;
    for (text, cause) in [
        ("[budget]\nrun_ust = 1", "line 2: unknown field `run_ust`"),
        ("[budget]\nrun_usd = -1", "line 2: -1 is not an amount"),
        (
            "\n\n[models.a]\napi = 'anthropic'",
            "line 3: missing field `model`",
        ),
        (
            "[models.a]\nmodel = 'm'\napi = 'smoke'",
            "line 3: unknown variant `smoke`",
        ),
        ("model = local", "line 1"),
    ] {
        scene.write_config(text);
        assert_contains!(
            scene.cli(&["run", "task"]).await.expect(2).err,
            "config.toml",
            cause
        );
        assert_contains!(
            scene.engine.settings.save_defaults(&defaults).unwrap_err(),
            cause
        );
        assert_eq!(scene.config(), text);
    }
    scene.write_config("");
    assert_contains!(
        scene.cli(&["run", "task"]).await.expect(2).err,
        "No model is connected",
        "Settings"
    );
}

#[tokio::test]
async fn the_file_is_read_as_editors_save_it() {
    let scene = Scene::new([]).await;
    let text = format!(
        "# 설정\n{}[budget]\nrun_usd = '$1.50'\n",
        scene.config().replace("/v1", "/v1/")
    )
    .replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
    for bytes in [
        text.clone().into_bytes(),
        marked.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        std::fs::write(scene.home.join("config.toml"), bytes).unwrap();
        assert_eq!(
            scene
                .engine
                .settings
                .current()
                .await
                .unwrap()
                .defaults
                .run_budget,
            "1.50"
        );
    }
    scene.finish("balanced").await;
}

#[tokio::test]
async fn saving_settings_keeps_comments_and_other_keys() {
    let scene = Scene::new([]).await;
    scene.configure(
        "openai-chat",
        "max_output_tokens = 99\n\n# My limits\n[budget]\nrun_usd = 2 # for now",
    );
    let mut defaults = scene.engine.settings.current().await.unwrap().defaults;
    defaults.run_budget = "$3,5".into();
    scene.engine.settings.save_defaults(&defaults).unwrap();
    scene
        .engine
        .settings
        .save_model(&draft(&scene, ""))
        .await
        .unwrap();

    assert_contains!(
        scene.config(),
        "# My limits\n[budget]\nrun_usd = 3.5 # for now",
        "max_output_tokens = 99",
        "\"anthropic\""
    );
    scene.engine.settings.remove_model("test").await.unwrap();
    assert!(!scene.config().contains("test\""), "{}", scene.config());
}

#[tokio::test]
async fn a_setting_is_saved_however_its_table_is_written() {
    let scene = Scene::new([]).await;
    let settings = &scene.engine.settings;
    let rule = serde_json::json!({ "on": "arguments", "pattern": "rm", "action": "deny" });
    for written in [
        "",
        "[hooks]\nblocked_tools = ['fetch_url']",
        "hooks = { blocked_tools = ['fetch_url'] }",
        "hooks.blocked_tools = ['fetch_url']",
        "[hooks]\nrules = []",
    ] {
        scene.write_config(written);
        let mut options = settings.options().unwrap();
        let blocked = options.hooks.blocked_tools.clone();
        options
            .hooks
            .rules
            .push(serde_json::from_value(rule.clone()).unwrap());
        settings.save_options(options).await.unwrap();
        let saved = settings.options().unwrap().hooks;
        assert_eq!(
            (saved.rules.len(), saved.blocked_tools),
            (1, blocked),
            "{written}"
        );
    }

    scene.write_config("[sandbox]\nimage = 'mine'");
    let mut defaults = settings.current().await.unwrap().defaults;
    defaults.image.clear();
    settings.save_defaults(&defaults).unwrap();
    assert!(!scene.config().contains("image"), "{}", scene.config());
}

#[tokio::test]
async fn a_key_goes_to_the_keyring_and_into_no_file() {
    let scene = Scene::new([]).await;
    scene.model.demand_key("sk-right-4711");
    assert_contains!(
        scene
            .engine
            .settings
            .list_models(&draft(&scene, "sk-wrong"))
            .await
            .unwrap_err(),
        "401",
        "API key"
    );
    scene
        .engine
        .settings
        .save_model(&draft(&scene, " sk-right-4711\n"))
        .await
        .unwrap();

    assert_eq!(
        scene
            .engine
            .settings
            .list_models(&draft(&scene, ""))
            .await
            .unwrap(),
        ["scripted"]
    );
    output(scene.command(&["run", "task"]).env("PADDOCK_LOG", "trace"))
        .await
        .expect(0);
    assert_eq!(files_holding(&scene, "sk-right-4711"), "");
    assert_contains!(
        shell(&scene.home, "cat logs/paddock.*.log"),
        "invocation ends"
    );
}

#[tokio::test]
async fn a_missing_or_wrong_key_is_explained_and_the_task_is_kept() {
    let scene = Scene::new([]).await;
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\napi_key_env = 'PADDOCK_TEST_KEY'"),
    );
    scene.model.demand_key("sk-right");
    assert_contains!(
        scene.cli(&["run", "task"]).await.expect(2).err,
        "PADDOCK_TEST_KEY is not set"
    );

    let failed = output(
        scene
            .command(&["run", "--json", "My long task"])
            .env("PADDOCK_TEST_KEY", "sk-wrong-4711"),
    )
    .await
    .expect(1);
    assert_contains!(
        failed.err,
        "401: Incorrect API key provided: [key]",
        "api_key_env"
    );
    assert_eq!(files_holding(&scene, "sk-wrong-4711"), "");
    output(
        scene
            .command(&["resume", &failed.run()])
            .env("PADDOCK_TEST_KEY", "sk-right"),
    )
    .await
    .expect(0);
    assert_contains!(scene.model.last_request(), "My long task");
}

#[tokio::test]
async fn without_a_keyring_runs_work_and_doctor_says_what_is_missing() {
    let scene = Scene::new([]).await;
    let no_bus = format!("unix:path={}/no-bus", scene.root.path().display());
    let without_bus = async |arguments| {
        output(
            scene
                .command(arguments)
                .env("DBUS_SESSION_BUS_ADDRESS", &no_bus),
        )
        .await
    };

    assert_contains!(
        without_bus(&["doctor"]).await.expect(0).out,
        "note Keyring",
        "No keyring can be used",
        "environment variable"
    );
    without_bus(&["run", "task"]).await.expect(0);
    assert_contains!(
        scene.cli(&["doctor"]).await.expect(0).out,
        "ok   Keyring",
        "ok   Docker",
        "ok   Model"
    );
}
