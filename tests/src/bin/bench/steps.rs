//! What a step costs: beside Strands, late in a long run, among twenty runs, and at ten times the
//! usual sizes.

use crate::{Rounds, megabytes};
use paddock_core::model::Usage;
use paddock_engine::runs::NewRun;
use paddock_tests::{
    IMAGE, docker,
    model::{bash, call, history, say, write},
    repository,
    scene::Scene,
};
use serde_json::json;
use std::time::Duration;
use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

pub const FREE: &str = "price = { input = 0, output = 0 }\n[budget]\nmax_steps = 100000";

/// A model that asks for `steps` different commands.
/// Returns when each of its requests had been read.
pub async fn shell_steps(steps: usize) -> (Scene, Arc<Mutex<Vec<Instant>>>) {
    let scene = Scene::new([]).await;
    let times = Arc::<Mutex<Vec<_>>>::default();
    scene.configure("openai-chat", FREE);
    scene.shell(
        "git init -q; for number in $(seq 100); do echo $number > file-$number; done; \
         git add -A; git commit -qm start",
    );
    let noted = times.clone();
    scene.model.improvise(move |request| {
        noted.lock().unwrap().push(Instant::now());
        let tool = if request["tools"][0]["function"]["name"] == "read_file" {
            "sandbox_bash"
        } else {
            "sandbox_shell"
        };
        match history(request).0.len() {
            made if made < steps => call(tool, json!({ "command": format!("echo step-{made}") })),
            _ => say("done"),
        }
    });
    (scene, times)
}

/// From the first request to the last, so that neither side's start counts.
pub async fn beside_strands() {
    let (scene, times) = shell_steps(200).await;
    let step_time = || {
        let times = std::mem::take(&mut *times.lock().unwrap());
        assert!(times.len() == 201 && scene.model.results().last().unwrap().contains("step-199"));
        (times[200] - times[0]) / 200
    };
    let container = docker(&format!("run -d --rm --network none {IMAGE} sleep 600"));
    let allow_all = scene.policy("permit (principal, action, resource);");
    let empty = tempfile::tempdir().unwrap();
    let plain = [
        "run",
        "--json",
        "--policy",
        &allow_all,
        "--workspace",
        empty.path().to_str().unwrap(),
        "go",
    ];
    let mut rounds = vec![];
    // In turns, so that a slow spell of the machine falls on all.
    for _ in 0..7 {
        scene.cli(&["run", "go"]).await.expect(0);
        let usual = step_time();
        scene.cli(&plain).await.expect(0);
        let with_json = step_time();
        let mut peer =
            tokio::process::Command::new(std::env::var("RIG_STRANDS").expect("run scripts/bench"));
        peer.arg(repository().join("tests/rig/strands_peer.py"))
            .args([&scene.model.url, &container]);
        assert!(peer.status().await.unwrap().success());
        rounds.push([usual, with_json, step_time()]);
    }
    docker(&format!("rm -f {container}"));
    let column =
        |index: usize| Rounds::from(Vec::from_iter(rounds.iter().map(|round| round[index])));
    println!("A shell step in Strands: {:?}", column(2));
    for (index, name) in ["With the defaults", "With --json, in an empty folder"]
        .iter()
        .enumerate()
    {
        let mut ratios = Vec::from_iter(
            rounds
                .iter()
                .map(|round| round[2].div_duration_f64(round[index])),
        );
        ratios.sort_by(f64::total_cmp);
        println!(
            "  {name}: {:?}; ratio {:.1} (worst {:.1})",
            column(index),
            ratios[3],
            ratios[0]
        );
    }
}

/// With a conversation that grows all the way, and with one that is compacted.
pub async fn long_run() {
    for (api, context) in [
        ("openai-chat", ""),
        ("anthropic", ""),
        ("openai-chat", "context_window = 32000"),
    ] {
        let mut rounds = Vec::new();
        for _ in 0..3 {
            rounds.push(first_and_last_steps(api, context).await);
        }
        let column =
            |index: usize| Rounds::from(Vec::from_iter(rounds.iter().map(|round| round[index])));
        let mut growths = Vec::from_iter(
            rounds
                .iter()
                .map(|[first, last]| 100.0 * (last.div_duration_f64(*first) - 1.0)),
        );
        growths.sort_by(f64::total_cmp);
        println!(
            "2,000 steps, {api} {context}: one of the first 200 takes {:?}, \
             of the last {:?}; {:+.0}% (worst {:+.0}%)",
            column(0),
            column(1),
            growths[1],
            growths[2]
        );
    }
}

/// All of a step's time, but for what the scripted model takes to read a request and answer it.
async fn first_and_last_steps(api: &str, context: &str) -> [Duration; 2] {
    let scene = shell_steps(0).await.0;
    scene.configure(api, &format!("{context}\n{FREE}\nday_usd = 15"));
    let is_compacted = !context.is_empty();
    if !is_compacted {
        scene.model.stop_reading();
    }
    let numbers = Arc::<Mutex<Vec<_>>>::default();
    let noted = numbers.clone();
    let mut served = 0;
    scene.model.improvise(move |request| {
        let mut steps = noted.lock().unwrap();
        served += 1;
        if (is_compacted && request["tools"].is_null()) || steps.len() == 2_001 {
            return say("done");
        }
        steps.push(served - 1);
        let messages = request["messages"]
            .as_array()
            .map_or(2 * steps.len(), Vec::len);
        let input = 100 * messages as u64;
        bash(&format!("echo step-{}", steps.len())).using(Usage {
            input,
            ..Usage::default()
        })
    });
    paddock_tests::scene::done(scene.start("contained").await).await;
    let (numbers, waits) = (numbers.lock().unwrap(), scene.model.waits());
    [10, 1_800].map(|from| {
        waits[numbers[from]..numbers[from + 200]]
            .iter()
            .sum::<Duration>()
            / 200
    })
}

/// Meant to run first, since the peak is the whole process's, with the scripted model in it.
pub async fn twenty_at_once() {
    let (scene, _) = shell_steps(100).await;
    std::fs::write("/proc/self/clear_refs", "5").unwrap();
    let started = Instant::now();
    let invocations = futures::future::join_all((0..20).map(|_| scene.start("balanced"))).await;
    for invocation in invocations {
        let run = invocation.run.clone();
        assert_eq!(invocation.ending().await, paddock_core::event::Ending::Done);
        let events = scene.events(&run, "").await;
        assert!(
            events
                .iter()
                .map(|event| event["seq"].as_u64().unwrap())
                .eq(1..=events.len() as u64)
        );
        let results = events
            .iter()
            .filter_map(|event| event["message"]["content"].as_str());
        assert!(results.eq((0..100).map(|step| format!("step-{step}\n[exit 0]"))));
    }
    println!(
        "20 runs of 100 steps at once: {:.1?}, every event in order; peak memory {} MB",
        started.elapsed(),
        megabytes("/proc/self/status", "VmHWM:")
    );
}

/// Each run asks once, half-way, and is answered as soon as its question is listed.
pub async fn hundred_at_once() {
    let scene = shell_steps(0).await.0;
    scene.use_virtual_shell();
    scene
        .model
        .improvise(|request| match history(request).0.len() {
            10 => bash("echo asked"),
            made @ ..20 => bash(&format!("echo {made} >>file-1")),
            _ => say("done"),
        });
    let policy = scene.policy(paddock_tests::agents::POLICY);
    std::fs::write("/proc/self/clear_refs", "5").unwrap();
    let started = Instant::now();
    let invocations = futures::future::join_all((0..100).map(|_| scene.start(&policy))).await;
    let (mut lists, mut answers) = (Vec::new(), Vec::new());
    while answers.len() < 100 {
        let id = paddock_tests::eventually("a question", async || {
            let start = Instant::now();
            let pending = scene.engine.views.overview().await.unwrap().approvals;
            lists.push(start.elapsed());
            Some(pending.first()?.approval.id.clone())
        })
        .await;
        let start = Instant::now();
        scene
            .engine
            .inbox
            .answer(
                &id,
                paddock_core::approval::Decision::Approve.into(),
                "bench",
            )
            .await
            .unwrap();
        answers.push(start.elapsed());
    }
    for invocation in invocations {
        let run = paddock_tests::scene::done(invocation).await;
        let events = scene.engine.log.events(&run, 0).await.unwrap();
        assert!(
            events
                .iter()
                .map(|event| event.seq)
                .eq(1..=events.len() as u64)
        );
        assert_eq!(scene.outcomes(&run).await, ["done"; 20]);
    }
    println!(
        "100 runs of 20 steps at once: {:.1?}, no event lost; peak memory {} MB",
        started.elapsed(),
        megabytes("/proc/self/status", "VmHWM:")
    );
    println!(
        "  Listing the inbox: {:?}; an answer: {:?}",
        Rounds::from(lists),
        Rounds::from(answers)
    );
}

/// Each input at a large everyday size and at ten times that.
pub async fn sizes() {
    for kind in [
        "prompt",
        "policy",
        "argument",
        "stream",
        "output",
        "workspace",
    ] {
        let mut times = Vec::new();
        for scale in [1, 10] {
            let text = |bytes: usize| "0123456789 abcd\n".repeat(bytes * scale / 16);
            let scene = Scene::new([]).await;
            let mut rounds = Vec::new();
            scene.configure("openai-chat", FREE);
            let rule = |number| {
                format!(
                    "forbid (principal, action, resource) when {{ context.input has path \
                     && context.input.path like \"secret-{number}/*\" }};\n"
                )
            };
            let policy = scene.policy(
                &(0..if kind == "policy" { 200 * scale } else { 0 })
                    .map(rule)
                    .chain(["permit (principal, action, resource);".into()])
                    .collect::<String>(),
            );
            (0..if kind == "workspace" {
                2_000 * scale
            } else {
                0
            })
                .for_each(|number| scene.put(&format!("{}/{number}", number % 100), "x"));
            for _ in 0..3 {
                scene.model.then(match kind {
                    "argument" => [write("a", &text(1_000_000)), say("done")],
                    "stream" => [bash("true"), say(&text(1_000_000))],
                    "output" => [
                        bash(&format!("yes | head -c {}", 20_000_000 * scale)),
                        say("done"),
                    ],
                    _ => [write("a", "x"), say("done")],
                });
                let task = if kind == "prompt" {
                    text(100_000)
                } else {
                    "go".into()
                };
                let started = Instant::now();
                paddock_tests::scene::done(
                    scene
                        .engine
                        .runs
                        .start(NewRun {
                            task,
                            ..scene.new_run(&policy)
                        })
                        .await
                        .unwrap(),
                )
                .await;
                rounds.push(started.elapsed());
            }
            times.push(crate::Rounds::from(rounds));
        }
        let [usual, tenfold]: [_; 2] = times.try_into().unwrap();
        println!("A run with a large {kind}: {usual:.2?}; with ten times as much: {tenfold:.2?}");
    }
}
