//! Replaying a policy over history.

use crate::rounds;
use paddock_core::{
    Timestamp,
    event::{Event, EventKind, FORMAT_VERSION},
    new_id,
    policy::PolicyRequest,
    summary::RunSummary,
};
use paddock_policy::{AllowedTools, Judge, RuleSet, Source, preset};
use paddock_store::Store;
use paddock_tests::scene::Scene;
use serde_json::json;
use std::time::Instant;

/// No two calls are alike. Four in ten are shell lines, of one to three commands.
pub fn past_call(number: usize) -> PolicyRequest {
    let path = format!("src/module_{}/file_{number}.py", number % 97);
    let (tool, input) = match number % 10 {
        0..=2 => ("read_file", json!({ "path": path })),
        3 => (
            "search_files",
            json!({ "pattern": format!("name_{number}"), "path": "." }),
        ),
        4 => (
            "edit_file",
            json!({
                "path": path,
                "old_str": "return 1\n".repeat(10),
                "new_str": "return 2\n".repeat(10),
            }),
        ),
        5 => (
            "write_file",
            json!({ "path": path, "content": "print('hello')\n".repeat(100) }),
        ),
        6 => (
            "sandbox_bash",
            json!({ "command": format!("pytest -q {path}") }),
        ),
        7 => (
            "sandbox_bash",
            json!({ "command": format!("grep -rn 'name_{number}' src | head -20") }),
        ),
        8 => (
            "sandbox_bash",
            json!({ "command": format!("cd src && git diff -- \"{path}\" 2>&1 | tail") }),
        ),
        _ => (
            "sandbox_bash",
            json!({ "command": format!("pip install package{number}") }),
        ),
    };
    let session = json!({ "hour_utc": number % 24, "call_count": number % 50 })
        .as_object()
        .unwrap()
        .clone();
    PolicyRequest {
        fixture: false,
        tool_kind: Default::default(),
        sandbox: Default::default(),
        principal: Some(Judge::ANONYMOUS.into()),
        tool: tool.into(),
        input,
        session,
    }
}

pub async fn replay() {
    let scene = Scene::new([]).await;
    let store = Store::open(&scene.home.join("paddock.db")).await.unwrap();
    let saved = preset("balanced").unwrap();
    let judge = Judge {
        rules: &RuleSet::load(std::slice::from_ref(&saved)).unwrap(),
        allowed_tools: &AllowedTools(None),
    };
    for run in 0..100 {
        let summary = RunSummary {
            id: new_id(),
            ..RunSummary::default()
        };
        let verdict = |step: usize| {
            let request = past_call(run * 1_000 + step);
            let kind = EventKind::PolicyVerdict {
                call: new_id(),
                judgement: judge.judge(&request),
                request,
                policy_version: String::new(),
            };
            Event {
                run: summary.id.clone(),
                seq: step as u64 + 1,
                at: Timestamp::now(),
                v: FORMAT_VERSION,
                kind,
            }
        };
        store
            .append(&(0..1_000).map(verdict).collect::<Vec<_>>(), &summary)
            .await
            .unwrap();
    }
    let rule = "forbid (principal, action == Action::\"sandbox_bash\", resource) \
                when { context.command.verb == \"install\" };";
    let draft = Source {
        name: "draft".into(),
        text: format!("{}\n{rule}", saved.text),
    };
    for (label, saved) in [
        ("an unsaved change", Some(saved.clone())),
        ("a file, against the recorded verdicts", None),
    ] {
        let time = rounds(async || {
            let start = Instant::now();
            let replay = scene
                .engine
                .policies
                .replay(draft.clone(), saved.clone(), 500)
                .await
                .unwrap();
            assert_eq!((replay.calls, replay.altered), (100_000, 10_000));
            start.elapsed()
        });
        println!("Replay of {label}, 100,000 calls: {:.2?}", time.await);
    }
}
