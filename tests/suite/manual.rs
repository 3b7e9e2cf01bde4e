//! The examples in the manual.

use paddock_engine::policy::{Severity, Source};
use paddock_tests::{model::write, repository, scene::Scene};

/// Each fenced block in this language, with its page.
pub fn examples(language: &str) -> Vec<(String, String)> {
    let pages = std::fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([repository().join("README.md")]);
    let mut found = Vec::new();
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text
            .split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
        found.extend(blocks.map(|block| (page.display().to_string(), block.to_owned())));
    }
    assert!(!found.is_empty(), "no {language} example");
    found
}

#[tokio::test]
async fn every_configuration_manifest_policy_and_json_example_loads() {
    let scene = Scene::new([]).await;
    for (page, text) in examples("toml") {
        if text.starts_with("# plugin.toml") {
            scene.put_own("plugins/example/plugin.toml", &text);
            text.lines()
                .filter_map(|line| line.strip_prefix("file = \"")?.split('"').next())
                .for_each(|file| scene.put_own(&format!("plugins/example/{file}"), ""));
            assert_eq!(
                scene.engine.extensions.plugins(false).await.unwrap()[0].problem,
                None,
                "{page}"
            );
        } else {
            scene.write_config(&text);
            assert_eq!(
                scene.engine.settings.current().await.unwrap().problem,
                None,
                "{page}"
            );
        }
    }
    scene.write_config("");
    for (name, text) in examples("cedar") {
        let faults = scene.engine.policies.check_policy(&Source { name, text });
        assert!(
            faults
                .iter()
                .all(|fault| fault.severity == Severity::Warning),
            "{faults:?}"
        );
    }
    for (page, text) in examples("json") {
        assert!(text.parse::<serde_json::Value>().is_ok(), "{page}");
    }
}

/// `RUN` stands for a run that has changed a file.
/// A line that names a container, a host or a cluster is only parsed.
#[tokio::test]
async fn every_command_line_example_runs() {
    for (page, block) in examples("sh")
        .into_iter()
        .filter(|(_, block)| block.lines().any(|line| line.starts_with("paddock ")))
    {
        let scene = Scene::new([write("a", "x")]).await;
        scene.put("code/billing/dates.py", "");
        let run = scene.finish("balanced").await;
        for line in block
            .replace("\\\n", "")
            .lines()
            .filter(|line| line.starts_with("paddock "))
        {
            let line = line.split(" #").next().unwrap().replace("RUN", &run);
            let only_parsed = if ["attach:", "ssh:", "kubernetes"]
                .iter()
                .any(|place| line.contains(place))
            {
                "--help"
            } else {
                ""
            };
            let home = scene.home.display();
            let programs = paddock_tests::binary("paddock")
                .parent()
                .unwrap()
                .display()
                .to_string();
            let script = format!(
                "export PADDOCK_HOME='{home}' HOME=$PWD PATH='{programs}':$PATH; \
                 {line} {only_parsed} </dev/null"
            );
            let done = paddock_tests::cli::output(
                tokio::process::Command::new("bash")
                    .args(["-c", &script])
                    .current_dir(&scene.folder),
            )
            .await;
            assert_eq!(done.status, 0, "{page}: {line}\n{}{}", done.out, done.err);
        }
    }
}
