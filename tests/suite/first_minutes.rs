//! What a newcomer meets: no display, the tour in a terminal or in Korean, completions and the
//! schema.

use paddock_tests::window::{Window, desktop};
use paddock_tests::{assert_contains, binary, cli::output, scene::Scene};
use serde_json::{Value, json};
use tokio::process::Command;

#[tokio::test]
async fn without_a_display_the_app_says_so_and_offers_the_tour() {
    let scene = Scene::new([]).await;
    for display in [None, Some(":4711")] {
        let mut app = Command::new(binary("paddock-desktop"));
        app.env_clear()
            .env("PADDOCK_HOME", &scene.home)
            .envs(display.map(|name| ("DISPLAY", name)));
        let said = output(&mut app).await.expect(1).err;
        assert_contains!(said, "no display answers", "paddock tour");
        assert!(!said.contains("panicked"), "{said}");
    }
}

#[tokio::test]
async fn the_tour_in_a_terminal_needs_no_key_and_no_docker_and_takes_either_answer() {
    let scene = Scene::new([]).await;
    scene.write_config("");
    for (answer, is_kept) in [("y\n", true), ("n\n", false), ("", false)] {
        scene.put("answer", answer);
        let typed = std::fs::File::open(scene.folder.join("answer")).unwrap();
        let mut tour = scene.command(&["tour"]);
        let tour = output(
            tour.env_clear()
                .env("PADDOCK_HOME", &scene.home)
                .stdin(typed),
        )
        .await
        .expect(0);
        assert_contains!(
            tour.out,
            "I am a script",
            "denied by",
            "+    if \".\" in text:"
        );
        assert_contains!(tour.err, "Keep? [y", "paddock doctor");
        assert_eq!(
            tour.out.contains("+++ b/.github/workflows/tests.yml"),
            is_kept
        );
    }
}

#[tokio::test]
async fn bash_completes_commands_and_options_and_each_shell_has_a_script() {
    let scene = Scene::new([]).await;
    for shell in ["zsh", "fish", "powershell", "elvish", "bash"] {
        let script = scene.cli(&["completions", shell]).await.expect(0).out;
        assert_contains!(script, "paddock", "with-history");
        scene.put("script", script);
    }
    let complete = |words: &str, last: &str| {
        scene.shell(&format!(
            "set +eu; source ./script; COMP_WORDS=(paddock {words} {last})
             COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _paddock paddock {last} \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        ))
    };
    assert_eq!(
        [complete("", "tou"), complete("run", "--sand")],
        ["tour", "--sandbox"]
    );
}

#[tokio::test]
async fn the_schema_takes_what_paddock_takes_and_refuses_what_it_refuses() {
    let scene = Scene::new([]).await;
    let schema = jsonschema::validator_for(&scene.cli(&["schema"]).await.expect(0).json()).unwrap();
    let faults = |text: &str| -> Vec<String> {
        let value: Value = json!(text.parse::<toml::Table>().unwrap());
        schema
            .iter_errors(&value)
            .map(|error| error.to_string())
            .collect()
    };
    let examples = crate::manual::examples("toml")
        .into_iter()
        .map(|(_, text)| text);
    for text in examples
        .filter(|text| !text.starts_with("# plugin.toml"))
        .chain([scene.config()])
    {
        assert_eq!(faults(&text), [""; 0], "{text}");
    }
    for wrong in [
        "modle = 'x'",
        "[sandbox]\nmemory = 1",
        "[sandbox]\nkind = 'vm'",
        "[sandbox]\nkind = 'kubernetes'\nnetwork = 'closed'",
        "[budget]\nmax_steps = 0",
        "[models.a]\napi = 'claude'\nmodel = 'x'",
        "[models.a]\napi = 'anthropic'",
    ] {
        scene.write_config(wrong);
        assert!(
            scene
                .engine
                .settings
                .current()
                .await
                .unwrap()
                .problem
                .is_some(),
            "{wrong}"
        );
        assert!(!faults(wrong).is_empty(), "{wrong}");
    }
}

#[tokio::test]
async fn on_a_korean_system_the_window_speaks_korean_from_the_tour_to_the_review() {
    let scene = Scene::new([]).await;
    // The system has the locale only if it was made, and a test makes its own.
    scene.shell("localedef -i ko_KR -f UTF-8 ../ko_KR.UTF-8");
    let locales = scene.root.path().display().to_string();
    let korean = [("LOCPATH", locales.as_str()), ("LC_ALL", "ko_KR.UTF-8")];
    let _desktop = desktop().await;
    let window = Window::of_program(&scene, &binary("paddock-desktop"), &korean).await;
    window.find("/html[@lang='ko']").await;
    window.sees("새 실행").await;
    window.screenshot("korean-new-run").await;
    window.press("둘러보기").await;
    window.sees("이 단계의 변경 사항을 유지할까요?").await;
    window.screenshot("korean-question").await;
    window.press("유지").await;
    window.sees("Review the changes").await;
    window.press("변경 사항").await;
    window.sees("tests.yml").await;
    window.screenshot("korean-changes").await;
    window.press("설정").await;
    window.sees("config.toml").await;
    window.screenshot("korean-settings").await;
}
