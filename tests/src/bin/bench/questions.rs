//! How often each preset asks during ten bug fixes, whose commands really run.
//!
//! Every question is approved once: no grant is saved, and no approval is for a whole command.

use axum::{
    Router,
    http::{StatusCode, Uri},
    response::Html,
};
use paddock_core::{approval::Decision, event::Ending};
use paddock_engine::runs::NewRun;
use paddock_policy::PRESETS;
use paddock_tests::{
    model::{Turn, bash, call},
    repository,
    scene::Scene,
    serve, shell,
};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// `scripts/bench` builds it, with pytest, npm and cargo.
const IMAGE: &str = "paddock-bench:bookworm";

/// As with the public registry, pip's index sends it to another host for the file.
const PUBLISH: &str = r#"
mkdir -p greet-1.0.dist-info simple/greet npm package
echo 'WORD = "hello"' > greet.py
touch greet-1.0.dist-info/RECORD
printf 'Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n' > greet-1.0.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' > greet-1.0.dist-info/WHEEL
wheel=greet-1.0-py3-none-any.whl
python3 -m zipfile -c $wheel greet.py greet-1.0.dist-info
echo "<a href='$downloads/$wheel'>$wheel</a>" > simple/greet/index.html
echo 'exports.WORD = "hello";' > package/index.js
package='"name": "greet", "version": "1.0.0"'
echo "{ $package }" > package/package.json
tar -czf greet.tgz package
version="{ $package, \"dist\": { \"tarball\": \"$registry/greet.tgz\" } }"
echo "{ \"name\": \"greet\", \"versions\": { \"1.0.0\": $version } }" > npm/greet
echo 'Compare each part as a number.' > ordering.txt"#;

pub async fn count() {
    let site = tempfile::tempdir().unwrap();
    let registry = serve_folder(site.path()).await;
    let downloads = serve_folder(site.path()).await;
    shell(
        site.path(),
        &format!("registry={registry} downloads={downloads}{PUBLISH}"),
    );

    let folder = std::fs::read_dir(repository().join("tests/src/bin/bench/tasks")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    for (preset, _) in PRESETS {
        let mut counts = Vec::new();
        for file in &files {
            let text = std::fs::read_to_string(file)
                .unwrap()
                .replace("REGISTRY", &registry);
            let task: Value = toml::from_str(&text).unwrap();
            let questions = play(&task, preset).await;
            let steps = task["steps"].as_array().unwrap();
            let commands = steps.iter().filter(|step| step.is_string()).count();
            let name = file.file_stem().unwrap().display();
            println!("{preset} {name}: {questions} questions, {commands} commands");
            counts.push(questions);
        }
        counts.sort();
        let median = f64::from(counts[4] + counts[5]) / 2.0;
        println!("{preset}: median {median}, worst {}", counts[9]);
    }
}

async fn serve_folder(folder: &Path) -> String {
    let folder = PathBuf::from(folder);
    let file = async move |address: Uri| {
        let mut path = folder.join(&address.path()[1..]);
        if path.is_dir() {
            path.push("index.html");
        }
        std::fs::read(path)
            .map(Html)
            .map_err(|_| StatusCode::NOT_FOUND)
    };
    format!("http://{}", serve(Router::new().fallback(file)).await)
}

fn turn_for(step: &Value) -> Turn {
    match step {
        Value::String(command) => bash(command),
        _ if step.get("content").is_some() => call("write_file", step.clone()),
        _ => call("edit_file", step.clone()),
    }
}

async fn play(task: &Value, preset: &str) -> u32 {
    let scene = Scene::new(task["steps"].as_array().unwrap().iter().map(turn_for)).await;
    scene.add_config("[network]\nallow_private = ['127.0.0.2']");
    for (path, content) in task["files"].as_object().unwrap() {
        scene.put(path, content.as_str().unwrap());
    }
    scene.shell("git init -q; git add -A; git commit -qm start");
    let new = NewRun {
        image: Some(IMAGE.into()),
        ..scene.new_run(preset)
    };
    let invocation = scene.engine.runs.start(new).await.unwrap();
    let mut updates = scene.engine.log.subscribe();
    let mut ending = std::pin::pin!(invocation.ending());
    let mut questions = 0;
    loop {
        for approval in scene.engine.inbox.approvals().await.unwrap() {
            questions += 1;
            let approved =
                scene
                    .engine
                    .inbox
                    .answer(&approval.id, Decision::Approve.into(), "bench");
            approved.await.unwrap();
        }
        tokio::select! {
            ending = &mut ending => break assert_eq!(ending, Ending::Done),
            _ = updates.recv() => {}
        }
    }
    // Each task ends by running its tests.
    let results = scene.model.results();
    assert!(
        results.last().unwrap().ends_with("[exit 0]"),
        "{results:#?}"
    );
    questions
}
