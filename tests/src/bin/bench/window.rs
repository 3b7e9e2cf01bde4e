//! The real window: its start, its rest, how quickly it answers, and a very long run.

use crate::large;
use crate::{
    history::{store_run, template},
    megabytes, percentile,
    steps::FREE,
};
use paddock_core::{
    Timestamp,
    event::{Event, EventKind},
    message::Message,
};
use paddock_store::Store;
use paddock_tests::{
    binary,
    model::{Turn, bash, history},
    scene::Scene,
    shell,
    window::Window,
};
use serde_json::{Value, json};
use std::time::Instant;
use std::{path::Path, time::Duration};

const STARTS: usize = 21;

/// Defines `painted(test)`, which gives the time of the first frame after which `test` holds.
const PAINTED: &str = "const painted = (test) => new Promise((resolve) => {
    const look = () => \
        requestAnimationFrame(() => (test() ? setTimeout(() => resolve(Date.now())) : look()));
    look();
});";

async fn evaluate(window: &Window, body: &str) -> Value {
    window
        .client
        .execute_async(
            &format!(
                "{PAINTED} (async () => {{ {body} }})()\
                 .then(arguments[0], (error) => arguments[0](String(error)))"
            ),
            Vec::new(),
        )
        .await
        .unwrap()
}

fn millis(values: impl IntoIterator<Item = i64>) -> Vec<Duration> {
    values
        .into_iter()
        .map(|millis| Duration::from_millis(millis.max(0) as u64))
        .collect()
}

/// The app and the web view's helpers, without the driver.
fn processes(window: &Window) -> Vec<String> {
    let group = window.process_group().to_string();
    shell(Path::new("/"), &format!("pgrep -g {group}"))
        .lines()
        .filter(|pid| *pid != group)
        .map(Into::into)
        .collect()
}

/// Both draw as Paddock does without a graphics card.
pub async fn start_and_idle() {
    let scene = Scene::new([]).await;
    let programs = [
        (
            "An empty window",
            binary("examples/empty-window"),
            "document.body",
        ),
        (
            "Paddock",
            binary("paddock-desktop"),
            "document.querySelector('textarea')",
        ),
    ];
    let start = async |program: &Path, ready: &str| {
        let window =
            Window::of_program(&scene, program, &[("WEBKIT_DISABLE_COMPOSITING_MODE", "1")]).await;
        evaluate(&window, &format!("await painted(() => {ready})")).await;
        window
    };
    let mut times = [Vec::new(), Vec::new()];
    // In turns, so that a slow spell of the machine falls on both.
    for _ in 0..STARTS {
        for ((_, program, ready), times) in programs.iter().zip(&mut times) {
            times.push(start(program, ready).await.launched.elapsed());
        }
    }
    for ((name, program, ready), times) in programs.iter().zip(times) {
        let window = start(program, ready).await;
        // A blinking caret is the web view's own work.
        window
            .script("document.activeElement.blur()", Vec::new())
            .await;
        tokio::time::sleep(Duration::from_secs(5)).await;
        let pids = processes(&window);
        let ticks = || -> u64 {
            let of = |pid| {
                std::fs::read_to_string(format!("/proc/{pid}/stat"))
                    .unwrap()
                    .rsplit(") ")
                    .next()
                    .unwrap()
                    .split(' ')
                    .skip(11)
                    .take(2)
                    .map(|ticks| ticks.parse::<u64>().unwrap())
                    .sum::<u64>()
            };
            pids.iter().map(of).sum()
        };
        let before = ticks();
        tokio::time::sleep(Duration::from_secs(20)).await;
        let memory: u64 = pids
            .iter()
            .map(|pid| megabytes(&format!("/proc/{pid}/smaps_rollup"), "Pss:"))
            .sum();
        println!(
            "{name}: starts in {:.0?}, holds {memory} MB, idles at {:.2}% of a core",
            crate::Rounds::from(times),
            (ticks() - before) as f64 / 20.0
        );
    }
}

pub async fn latency() {
    // Every other command takes a moment, so that the event after it comes alone and not behind
    // those of the approval.
    const QUESTIONS: usize = 160;
    let scene = Scene::new((0..=QUESTIONS).map(|question| {
        bash(&format!(
            "echo $EPOCHREALTIME > now; cat now; sleep 0.{}",
            question % 2 * 4
        ))
    }))
    .await;
    scene.add_config("[loop_guard]\nrepeats = 0");
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Measure").await;
    let approve = "[...document.querySelectorAll('[aria-label=Approval] button')]\
                   .find((button) => button.textContent.startsWith('Approve') \
                   && !button.disabled && button.ariaDisabled !== 'true')";
    let card = "document.querySelector('[data-approval]')";
    let mut times = Vec::new();
    for question in 0..QUESTIONS {
        // The next model call is the first new step after the click.
        let call = 3 + 2 * question;
        let next = 4 + 2 * question;
        let script = format!(
            "await painted(() => {approve}); \
                const answered = {card}, clicked = Date.now(); {approve}.click();
            const state = (step) => \
                document.querySelector(`[data-step='${{step}}']`)?.dataset.state;
            const tests = [() => state({call}) !== 'waiting', \
                () => state({next}), () => ![answered, null].includes({card})];
            return Promise.all([clicked, ...tests.map(painted)])"
        );
        times.push(serde_json::from_value::<[i64; 4]>(evaluate(&window, &script).await).unwrap());
    }
    let run = scene.engine.history.runs("", 1).await.unwrap().remove(0).id;
    let starts = scene
        .model
        .results()
        .into_iter()
        .map(|result| (result.lines().next().unwrap().parse::<f64>().unwrap() * 1e3) as i64);
    let events = scene.engine.log.events(&run, 0).await.unwrap();
    let since_events = |column: usize, skipped, is_wanted: fn(&EventKind) -> bool| {
        let recorded = events
            .iter()
            .filter(|event| is_wanted(&event.kind))
            .skip(skipped);
        millis(
            times
                .iter()
                .zip(recorded)
                .map(|(times, event)| times[column] - event.at.millis()),
        )
    };
    let to_call = since_events(1, 0, |kind| matches!(kind, EventKind::ToolStarted { .. }));
    let to_next = since_events(2, 1, |kind| {
        matches!(kind, EventKind::BeforeModelCall { .. })
    });
    let to_card = since_events(3, 1, |kind| {
        matches!(kind, EventKind::ApprovalRequested { .. })
    });
    let every_other = |first| to_next.iter().copied().skip(first).step_by(2).collect();
    for (name, times) in [
        (
            "From Approve until the command starts",
            millis(starts.zip(&times).map(|(start, times)| start - times[0])),
        ),
        (
            "From an event until it is painted",
            [to_call.as_slice(), &to_next].concat(),
        ),
        ("  A call's start", to_call),
        ("  The step after a quick call", every_other(0)),
        ("  The step after a slow call", every_other(1)),
        ("From a question until its card is painted", to_card),
    ] {
        println!(
            "{name}: median {:?}, 95th percentile {:?}",
            percentile(times.clone(), 50),
            percentile(times, 95)
        );
    }
}

/// The template's second step over and over, and 3 MB as the last result.
fn hundred_thousand(template: Vec<Event>) -> Vec<Event> {
    let calls: Vec<_> = template
        .iter()
        .enumerate()
        .filter(|(_, event)| matches!(event.kind, EventKind::BeforeModelCall { .. }))
        .map(|(index, _)| index)
        .collect();
    let step = serde_json::to_string(&template[calls[1]..calls[2]]).unwrap();
    let copies = (0..100_000 / (calls[2] - calls[1])).flat_map(|number| {
        serde_json::from_str::<Vec<Event>>(&step.replace("call_2_0", &format!("copy_{number}")))
            .unwrap()
    });
    let mut events: Vec<_> = template[..calls[1]]
        .iter()
        .cloned()
        .chain(copies)
        .chain(template[calls[1]..].iter().cloned())
        .collect();
    let last_result = events.iter_mut().rev().find_map(|event| {
        if let EventKind::MessageAdded {
            message: Message::Tool { content, .. },
            ..
        } = &mut event.kind
        {
            Some(content)
        } else {
            None
        }
    });
    *last_result.unwrap() = "0123456789 한글\n".repeat(170_000);
    events
}

pub async fn long_run() {
    let (scene, events) = template(2).await;
    let store = Store::open(&scene.home.join("paddock.db")).await.unwrap();
    let events = hundred_thousand(events);
    let count = events.len();
    let run = store_run(
        &store,
        events,
        Timestamp::now(),
        &mut fastrand::Rng::with_seed(1),
    )
    .await;
    store.update_index().await.unwrap();
    let open = format!(
        "const start = Date.now(); location.hash = '#/run/{run}/timeline';
        const shown = await painted(() => document.querySelector('[data-step]'));
        return [shown - start, await painted(() => [...document.querySelectorAll('[data-step]')]\
            .some((row) => row.dataset.step > 5000)) - start]"
    );
    let (mut ends, mut wholes) = (Vec::new(), Vec::new());
    let window = loop {
        let window = Window::open(&scene).await;
        window.sees("History").await;
        let times =
            millis(serde_json::from_value::<Vec<i64>>(evaluate(&window, &open).await).unwrap());
        ends.push(times[0]);
        wholes.push(times[1]);
        if ends.len() == crate::ROUNDS {
            break window;
        }
    };
    println!(
        "A run of {count} events: its end shows after {:?}, all of it after {:?}",
        crate::Rounds::from(ends),
        crate::Rounds::from(wholes)
    );

    let frames = async |name: &str, each_frame: &str| {
        let script = format!(
            "let list = document.querySelector('[data-step]'); \
                while (list.scrollHeight < list.clientHeight + 9999) list = list.parentElement;
            const gaps = [], field = document.querySelector('textarea'); \
                let last = await painted(() => true);
            for (let frame = 0; frame < 200; frame++) {{ {each_frame}; \
                const now = await painted(() => true); gaps.push(now - last); last = now; }}
            return gaps"
        );
        let gaps =
            millis(serde_json::from_value::<Vec<i64>>(evaluate(&window, &script).await).unwrap());
        println!(
            "  Frames while {name}: median {:?}, longest {:?}",
            percentile(gaps.clone(), 50),
            gaps.iter().max().unwrap()
        );
    };
    let scroll = "list.scrollTop -= 120";
    let typing = "field.focus(); document.execCommand('insertText', false, frame % 9 ? 'a' : ' ')";
    frames(
        "opening a 3 MB result",
        "if (frame === 0) [...document.querySelectorAll('[data-step]')]\
         .findLast((row) => row.textContent.includes('echo')).click()",
    )
    .await;
    frames("scrolling", scroll).await;
    frames("typing", typing).await;

    scene.configure("openai-chat", FREE);
    scene
        .model
        .improvise(|request| match history(request).0.len() {
            0..2 => bash("for n in $(seq 600); do echo line $n; sleep 0.05; done"),
            _ => Turn::Stall("done"),
        });
    for _ in 0..3 {
        let new_run = json!({
            "run": { "task": "Stream", "workspace": scene.folder, "policies": ["autonomous"] },
        });
        evaluate(
            &window,
            &format!(
                "await window.__TAURI_INTERNALS__\
                 .invoke('call', {{ name: 'start_run', params: {new_run} }})"
            ),
        )
        .await;
    }
    paddock_tests::eventually("three commands", async || {
        (scene
            .engine
            .history
            .runs("", 3)
            .await
            .unwrap()
            .iter()
            .all(|run| !run.running_calls.is_empty()))
        .then_some(())
    })
    .await;
    frames("scrolling beside three runs that stream", scroll).await;
    frames("typing beside three runs that stream", typing).await;
}

/// From the press on the tab until a diff is painted, and the frames while scrolling through it.
/// A long diff starts folded, and is opened at once.
pub async fn large_review() {
    for (name, files, bytes) in [
        ("5,000 changed files", 5_000, 1_000),
        ("a file of 100,000 lines", 1, 0),
    ] {
        let scene = large::repository(files, |random| large::source(random, bytes).into()).await;
        let change = if files == 1 {
            "seq 100000 >package_0/module_0/file_0.py"
        } else {
            "sed -i 3s/value/other/ */*/*.py"
        };
        scene.model.then([bash(change)]);
        let run = large::finish(&scene).await;
        let engine = crate::rounds(async || {
            let start = Instant::now();
            scene.engine.workspaces.review(&run).await.unwrap();
            start.elapsed()
        })
        .await;
        let (mut opens, mut frames) = (Vec::new(), Vec::new());
        for _ in 0..crate::ROUNDS {
            let window = Window::open(&scene).await;
            window.press("History").await;
            window.sees("Decisions").await;
            let script = format!(
                "location.hash = '#/run/{run}/digest';
                 await painted(() => document.querySelector('.digest .markdown p'));
                 const start = Date.now(); location.hash = '#/run/{run}/changes';
                 const folded = () => [...document.querySelectorAll('.changes-list button')]
                     .find((button) => button.textContent.endsWith('Show it'));
                 const diff = () => document.querySelector('.diff-lines')?.textContent;
                 let last = await painted(() => diff() || folded()?.click());
                 const times = [last - start];
                 const lists = [...document.querySelectorAll('.run-pane *')]
                     .filter((box) => box.scrollHeight > box.clientHeight + 9999);
                 for (let frame = 0; frame < 100; frame++) {{
                 for (const list of lists) list.scrollTop += 120;
                 const now = await painted(() => true); times.push(now - last); last = now;
                 }}
                 return times"
            );
            let mut times = millis(
                serde_json::from_value::<Vec<i64>>(evaluate(&window, &script).await).unwrap(),
            );
            opens.push(times.remove(0));
            frames.extend(times);
        }
        println!(
            "A review of {name}: opens in {:?}, of which the engine {engine:?}; a frame {:?}",
            crate::Rounds::from(opens),
            crate::Rounds::from(frames)
        );
    }
}
