//! Listing and searching a large history.

use crate::rounds;
use paddock_core::{
    Timestamp,
    event::{Event, EventKind},
    message::Message,
    new_id,
    summary::RunSummary,
};
use paddock_engine::history::Filter;
use paddock_store::Store;
use paddock_tests::scene::Scene;
use serde_json::json;
use std::time::Instant;

const WORDS: [&str; 12] = [
    "passed",
    "failed",
    "src/main.py",
    "import",
    "warning:",
    "테스트",
    "실행",
    "pytest",
    "error",
    "return",
    "def",
    "collected",
];

/// A real run of `steps` shell steps, whose events the generated ones are copies of.
pub async fn template(steps: usize) -> (Scene, Vec<Event>) {
    let (scene, _) = crate::steps::shell_steps(steps).await;
    let run = scene.finish("balanced").await;
    let events = scene.engine.log.events(&run, 0).await.unwrap();
    (scene, events)
}

/// Stores the events as a new run, in which each result is 40 words of its own.
pub async fn store_run(
    store: &Store,
    mut events: Vec<Event>,
    at: Timestamp,
    random: &mut fastrand::Rng,
) -> String {
    let run = new_id();
    let mut summary = RunSummary::default();
    for (seq, event) in (1..).zip(&mut events) {
        event.run = run.clone();
        event.seq = seq;
        event.at = Timestamp::from_millis(at.millis() + seq as i64);
        if let EventKind::MessageAdded {
            message: Message::Tool { content, .. },
            ..
        } = &mut event.kind
            && content.len() < 1_000
        {
            *content = (0..40)
                .map(|_| {
                    if random.bool() {
                        format!("{} ", WORDS[random.usize(..12)])
                    } else {
                        format!("name_{} ", random.u32(..2_000_000))
                    }
                })
                .collect();
        }
        summary.apply(event);
    }
    store.append(&events, &summary).await.unwrap();
    run
}

pub async fn search() {
    let ((scene, events), mut random) = (template(8).await, fastrand::Rng::with_seed(1));
    let store = Store::open(&scene.home.join("paddock.db")).await.unwrap();
    for hours in (0..10_000).rev() {
        store_run(
            &store,
            events.clone(),
            Timestamp::from_millis(Timestamp::now().millis() - hours * 3_600_000),
            &mut random,
        )
        .await;
    }
    let started = Instant::now();
    store.update_index().await.unwrap();
    println!(
        "10,000 runs, {} events; indexing them all once: {:.0?}",
        events.len() * 10_000,
        started.elapsed()
    );
    let texts = [
        "pytest",
        "실행",
        "name_123456",
        "failed src/main.py error",
        "nowhere",
    ]
    .map(|text| json!({ "text": text }));
    for filter in [
        json!({}),
        json!({ "status": "failed" }),
        json!({ "tool": "sandbox_bash", "verdict": "refused" }),
    ]
    .into_iter()
    .chain(texts)
    {
        let parsed: Filter = serde_json::from_value(filter.clone()).unwrap();
        let time = rounds(async || {
            let started = Instant::now();
            scene.engine.history.search(&parsed, 100).await.unwrap();
            started.elapsed()
        });
        println!("  {filter}: {:.1?}", time.await);
    }
}
