//! The gate gives the same call the same end by every way in: fresh, edited, resumed after a kill,
//! or answered from another process. The guards are drawn at random, and change while the question
//! waits.

use paddock_core::approval::Decision;
use paddock_engine::{inbox::Response, runs::Resume};
use paddock_tests::{
    model::write,
    scene::{Scene, ending},
};
use serde_json::json;

const ASK: &str = "@requireApproval permit (principal, action, resource);";

#[derive(Debug, Clone, Copy)]
enum Way {
    Fresh,
    Edited,
    Resumed,
    OtherProcess,
}

/// Each of these keeps `target` from being written, and has a twin that is about something else.
#[derive(Debug, Clone, Copy)]
enum Guard {
    Forbid,
    Blocked,
    Rule,
    Plugin,
}

impl Guard {
    fn install(self, scene: &Scene, binds: bool) {
        let (path, tool) = if binds {
            ("target", "Write")
        } else {
            ("elsewhere", "Delete")
        };
        match self {
            Self::Forbid => drop(scene.policy(&format!(
                "{ASK} forbid (principal, action, resource) \
                 when {{ context.input.path == {path:?} }};"
            ))),
            Self::Blocked => scene.add_config(&format!("[hooks]\nblocked_tools = ['{tool}']")),
            Self::Rule => scene.add_config(&format!(
                "[[hooks.rules]]\non = 'arguments'\npattern = '{path}'\naction = 'deny'"
            )),
            Self::Plugin => scene.put_own(
                "plugins/guard/plugin.toml",
                format!("[[hooks]]\nevent = 'before_tool_call'\ncommand = '! grep -q {path}'"),
            ),
        }
    }
}

/// Whether `target` gets written, with a person who approves whatever they can.
async fn is_written(way: Way, guards: &[(Guard, bool)]) -> bool {
    let scene = Scene::new([write(
        if matches!(way, Way::Edited) {
            "harmless"
        } else {
            "target"
        },
        "x",
    )])
    .await;
    scene.use_virtual_shell();
    let policy = scene.policy(ASK);
    let install = || {
        guards
            .iter()
            .for_each(|(guard, binds)| guard.install(&scene, *binds))
    };

    let invocation = match way {
        Way::Fresh => {
            install();
            scene.start(&policy).await
        }
        Way::Resumed => {
            let mut owner = scene.spawn_run(&policy);
            let (run, question) = owner.question().await;
            owner.child.kill().await.unwrap();
            scene.cli(&["approve", &question]).await.expect(0);
            install();
            scene
                .engine
                .runs
                .resume(&run, Resume::default())
                .await
                .unwrap()
        }
        Way::Edited | Way::OtherProcess => {
            let invocation = scene.start(&policy).await;
            let question = scene.question().await;
            install();
            // Either may be refused, since the guards are in place by now.
            if matches!(way, Way::Edited) {
                let input = Some(json!({ "path": "./target", "content": "x" }));
                let _ = scene
                    .engine
                    .inbox
                    .answer(
                        &question.id,
                        Response {
                            input,
                            ..Decision::Approve.into()
                        },
                        "test",
                    )
                    .await;
            } else {
                scene.cli(&["approve", &question.id]).await;
            }
            invocation
        }
    };
    let run = invocation.run.clone();
    let approve_all = async {
        loop {
            let _ = scene
                .engine
                .inbox
                .answer(&scene.question().await.id, Decision::Approve.into(), "test")
                .await;
        }
    };
    tokio::select! { _ = ending(invocation) => {}, _ = approve_all => {} }
    scene.copied_file(&run, "target").is_some()
}

#[tokio::test]
async fn a_call_runs_if_and_only_if_no_guard_binds_it_whichever_way_it_comes() {
    for seed in 0..std::env::var("PADDOCK_TEST_SEEDS").map_or(20, |seeds| seeds.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let guards = [Guard::Forbid, Guard::Blocked, Guard::Rule, Guard::Plugin]
            .map(|guard| (guard, random.u8(..5) == 0));
        let is_free = guards.iter().all(|(_, binds)| !binds);
        for way in [Way::Fresh, Way::Edited, Way::Resumed, Way::OtherProcess] {
            assert_eq!(
                is_written(way, &guards).await,
                is_free,
                "seed {seed}: {way:?} under {guards:?}"
            );
        }
    }
}
