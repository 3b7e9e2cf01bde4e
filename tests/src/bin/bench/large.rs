//! Large repositories beside a small one: a step, a start, and the room that runs take.

use crate::{Rounds, steps::FREE};
use paddock_core::event::Ending;
use paddock_tests::{
    model::{bash, history, say},
    pair::COMMIT,
    scene::Scene,
    shell,
};
use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

const STEPS: usize = 100;

/// Source code of about this size. It compresses as real code does, to about a quarter.
pub fn source(random: &mut fastrand::Rng, bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < bytes {
        text += &format!(
            "    value_{} = compute(items[{}], limit={})\n",
            random.u16(..),
            random.u8(..),
            random.u16(..)
        );
    }
    text
}

pub async fn repository(
    files: usize,
    mut content: impl FnMut(&mut fastrand::Rng) -> Vec<u8>,
) -> Scene {
    let scene = Scene::new([]).await;
    // The full prompt, which a real model gets, has `git status` run at the start.
    scene.configure("openai-chat", &format!("short_prompt = false\n{FREE}"));
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..files {
        let folder = number / 25;
        scene.put(
            &format!("package_{}/module_{folder}/file_{number}.py", folder % 40),
            content(&mut random),
        );
    }
    // Straight into a pack, as after a clone.
    scene.shell(&format!(
        "git init -q; git config gc.auto 0; git config core.bigFileThreshold 1; \
         git config core.compression 1; {COMMIT}; sync"
    ));
    scene
}

pub async fn finish(scene: &Scene) -> String {
    let invocation = scene.start("contained").await;
    let run = invocation.run.clone();
    assert_eq!(invocation.ending().await, Ending::Done);
    run
}

pub async fn step_and_start() {
    for files in [100, 50_000] {
        let scene = repository(files, |random| source(random, 1_000).into()).await;
        let times = Arc::<Mutex<Vec<_>>>::default();
        let noted = times.clone();
        scene.model.improvise(move |request| {
            noted.lock().unwrap().push(Instant::now());
            match history(request).0.len() {
                made @ ..STEPS => bash(&format!("echo {made} >>package_0/module_0/file_0.py")),
                _ => say("done"),
            }
        });
        let (mut starts, mut steps) = (Vec::new(), Vec::new());
        for _ in 0..4 {
            scene.shell("sync");
            let start = Instant::now();
            finish(&scene).await;
            let times = std::mem::take(&mut *times.lock().unwrap());
            starts.push(times[0] - start);
            steps.push((times[STEPS] - times[0]) / STEPS as u32);
        }
        let first = starts.remove(0);
        println!(
            "{files} files: a step {:?}; the first start {first:.2?}, a later one {:?}",
            Rounds::from(steps),
            Rounds::from(starts)
        );
    }
}

fn megabytes_in(folder: &std::path::Path) -> String {
    shell(folder, "du -s --block-size=1000000 . | cut -f1")
}

pub async fn disk() {
    let noise = |bytes| {
        move |random: &mut fastrand::Rng| {
            let mut content = vec![0; bytes];
            random.fill(&mut content);
            content
        }
    };
    let text = |bytes| move |random: &mut fastrand::Rng| source(random, bytes).into_bytes();
    for (kind, scene) in [
        ("text", repository(1, text(20_000_000)).await),
        ("noise", repository(1, noise(20_000_000)).await),
    ] {
        let change = |step| {
            format!(
                "echo {step} | dd of=package_0/module_0/file_0.py bs=600k seek={step} conv=notrunc"
            )
        };
        scene.model.then((0..30).map(|step| bash(&change(step))));
        finish(&scene).await;
        println!(
            "30 changes to 20 MB of {kind}: the home holds {} MB",
            megabytes_in(&scene.home)
        );
    }
    ten_runs(
        "25,000 source files",
        repository(25_000, text(30_000)).await,
    )
    .await;
    ten_runs(
        "500 files of noise",
        repository(500, noise(1_000_000)).await,
    )
    .await;
}

async fn ten_runs(kind: &str, scene: Scene) {
    for _ in 0..10 {
        scene.model.then([
            bash("echo more >>package_0/module_0/file_0.py"),
            say("done"),
        ]);
        finish(&scene).await;
    }
    println!(
        "Ten runs on {kind}, {} MB with the history: the home holds {} MB",
        megabytes_in(&scene.folder),
        megabytes_in(&scene.home)
    );
}
