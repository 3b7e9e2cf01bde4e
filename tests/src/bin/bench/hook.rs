//! What Paddock adds to a connected agent's call.

use crate::{Rounds, percentile, rounds};
use paddock_tests::{
    agents::{before_shell, prompt, stop},
    cli::output,
    scene::Scene,
};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const CALLS: usize = 200;

async fn timed(scene: &Scene, event: Value) -> Duration {
    let mut command = scene.hook_command(&["claude", "--policy", "autonomous"], event);
    let start = Instant::now();
    let reply = output(&mut command).await;
    assert_eq!(reply.denial(), None);
    start.elapsed()
}

pub async fn allowed_call() {
    let (mut first, mut slow) = (Vec::new(), Vec::new());
    let call = rounds(async || {
        let scene = Scene::new([]).await;
        first.push(timed(&scene, prompt("Go")).await);
        let mut times = Vec::new();
        for number in 0..CALLS {
            let result = json!({
                "hook_event_name": "PostToolUse",
                "tool_name": "Bash",
                "tool_response": { "stdout": "ok\n".repeat(300) },
            });
            let line = format!("cargo test case_{number} | tail -3");
            let before = timed(&scene, before_shell(&line)).await;
            times.push(before + timed(&scene, result).await);
        }
        timed(&scene, stop()).await;
        slow.push(percentile(times.clone(), 95));
        percentile(times, 50)
    })
    .await;
    println!(
        "both hooks of an allowed call: {call:?}; 95th percentile: {:?}",
        Rounds::from(slow)
    );
    println!("a turn's first hook: {:?}", Rounds::from(first));
}
