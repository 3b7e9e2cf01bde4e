//! Making the working copy, with the policy asked about every file, beside `cp -a`.

use crate::{policy::past_call, rounds};
use paddock_core::{new_id, policy::PolicyRequest, tool_kind::ToolKind};
use paddock_policy::{AllowedTools, Judge, RuleSet, preset};
use paddock_sandbox::copy::WorkingCopy;
use paddock_tests::scene::Scene;
use serde_json::json;
use std::time::Instant;

pub async fn copy() {
    let scene = Scene::new([]).await;
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..20_000 {
        let line = format!("value_{number} = {}\n", random.u64(..));
        scene.put(
            &format!(
                "package_{}/module_{}/file_{number}.py",
                number % 40,
                number % 1_000
            ),
            line.repeat(random.usize(10..500)),
        );
    }
    scene.shell(
        "git init -q; git -c gc.auto=0 add -A; git -c gc.auto=0 commit -qm start; git gc -q",
    );
    let rules = RuleSet::load(&[preset("balanced").unwrap()]).unwrap();
    let forbids = |kind: ToolKind, path: &str| {
        let request = PolicyRequest {
            tool: kind.usual_tool().into(),
            input: json!({ "path": path }),
            ..past_call(0)
        };
        Judge {
            rules: &rules,
            allowed_tools: &AllowedTools(None),
        }
        .forbids(&request)
        .map(|denial| denial.reason)
    };
    let timed = |work: &dyn Fn()| {
        scene.shell("sync");
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let plain =
        rounds(async || timed(&|| drop(scene.shell(&format!("cp -a . ../{}", new_id()))))).await;
    let own = rounds(async || {
        let copy = WorkingCopy {
            folder: scene.folder.clone(),
            store: scene.root.path().join(new_id()),
            ..Default::default()
        };
        timed(&|| {
            drop(
                copy.create(&forbids, &Default::default(), &|_| {})
                    .and_then(|()| copy.checkpoints())
                    .unwrap(),
            )
        })
    });
    let own = own.await;
    println!(
        "Working copy of 20,000 files: {own:.2?}; cp -a: {plain:.2?}; ratio {:.2}",
        own.median.div_duration_f64(plain.median)
    );
}
