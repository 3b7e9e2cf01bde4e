//! `connect` and `disconnect`, on settings as users have them.

use paddock_tests::{
    assert_contains,
    cli::{Output, output},
    scene::Scene,
};
use serde_json::{Value, json};
use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

async fn paddock(scene: &Scene, arguments: &[&str]) -> Output {
    output(&mut scene.own_command(arguments)).await
}

fn settings(scene: &Scene, text: &str) -> PathBuf {
    let file = scene.root.path().join(".claude/settings.json");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, text).unwrap();
    file
}

#[tokio::test]
async fn disconnecting_leaves_the_file_as_it_was_to_the_byte() {
    let scene = Scene::new([]).await;
    let own_hook = r#"{"hooks": {"Stop": [], "PreToolUse": [
        {"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]}}"#;
    let indented = format!("{:#}\n", own_hook.parse::<Value>().unwrap());
    for text in [
        "{}",
        "{\n\t\"z\": 1.50,\n\t\"a\": \"\\u00e9 한글\"\n}\n",
        "\u{feff}{\r\n    \"hooks\": {}\r\n}\r\n",
        &indented,
    ] {
        let file = settings(&scene, text);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        assert_contains!(
            paddock(&scene, &["connect", "claude"]).await.expect(0).out,
            "hook claude --wait"
        );
        let connected = fs::read_to_string(&file).unwrap();
        let hooks: Value = connected.trim_start_matches('\u{feff}').parse().unwrap();
        let last = hooks["hooks"]["PreToolUse"]
            .as_array()
            .unwrap()
            .last()
            .unwrap();
        assert_eq!(last["hooks"][0]["onFailure"], "block");
        assert_contains!(
            paddock(&scene, &["connect", "claude"]).await.expect(0).err,
            "already"
        );
        paddock(&scene, &["disconnect", "claude"]).await.expect(0);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[tokio::test]
async fn what_the_user_has_changed_since_stays() {
    let scene = Scene::new([]).await;
    let file = settings(&scene, "{}");
    paddock(&scene, &["connect", "claude"]).await.expect(0);
    let mut edited: Value = fs::read_to_string(&file).unwrap().parse().unwrap();
    edited["model"] = "opus".into();
    edited["hooks"]["Stop"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "command": "mine" }));
    fs::write(&file, edited.to_string()).unwrap();
    paddock(&scene, &["disconnect", "claude"]).await.expect(0);
    let mine = json!([{ "hooks": [{ "command": "mine" }] }]);
    let expected = json!({ "hooks": { "Stop": mine }, "model": "opus" });
    let left: Value = fs::read_to_string(&file).unwrap().parse().unwrap();
    assert_eq!(left, expected);
}

#[tokio::test]
async fn a_file_that_was_made_goes_again_and_a_broken_one_is_left_alone() {
    let scene = Scene::new([]).await;
    let connected = paddock(&scene, &["connect", "codex", "--project", "."])
        .await
        .expect(0);
    assert_contains!(connected.err, "/hooks");
    assert_contains!(scene.file(".codex/hooks.json").unwrap(), "hook codex");
    paddock(&scene, &["disconnect", "codex", "--project", "."])
        .await
        .expect(0);
    assert_eq!(scene.file(".codex/hooks.json"), None);

    for (text, cause) in [
        ("{\"a\": 1,}", "line 1"),
        ("[]", "an object"),
        (r#"{"hooks": []}"#, "its hooks"),
    ] {
        let file = settings(&scene, text);
        assert_contains!(
            paddock(&scene, &["connect", "claude"]).await.expect(2).err,
            "settings.json",
            cause
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}
