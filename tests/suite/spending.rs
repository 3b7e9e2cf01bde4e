//! What runs have cost, and the grants that would save questions.

use paddock_core::model::Usage;
use paddock_engine::inbox::{GrantDraft, Scope};
use paddock_tests::{
    model::{bash, say},
    scene::{Scene, done},
};
use serde_json::json;

#[tokio::test]
async fn spending_is_summed_and_the_grant_that_saves_most_can_be_adopted() {
    let cached = Usage {
        input: 1_000,
        cache_read: 9_000,
        cache_write: 0,
        output: 100,
    };
    let scene = Scene::in_virtual_shell([
        bash("pytest a").using(cached),
        bash("pytest b"),
        bash("pytest c"),
        bash("touch once"),
        say("done"),
        bash("pytest d"),
    ])
    .await;
    let invocation = scene.start("balanced").await;
    for _ in 0..4 {
        scene.approve().await;
    }
    done(invocation).await;

    let spending = scene.engine.history.spending(7).await.unwrap();
    assert_eq!(
        json!([
            spending.total_usd,
            spending.saved_usd,
            spending.by_day.len(),
            spending.runs,
            spending.prompts
        ]),
        json!([0.009, 0.0243, 7, 1, 4])
    );
    assert!(
        [
            &spending.by_day[6],
            &spending.by_model[0],
            &spending.by_folder[0]
        ]
        .iter()
        .all(|share| (share.cost_usd, share.model_calls) == (spending.total_usd, 5))
    );
    let [best] = spending.suggestions.as_slice() else {
        panic!("{:?}", spending.suggestions)
    };
    assert_eq!((best.offer.title.as_str(), best.prompts), ("pytest", 3));
    let grant = GrantDraft {
        text: best.offer.text.clone(),
        scope: Scope::Folder,
        expires_in_seconds: None,
    };
    let waiting = scene.start("balanced").await;
    scene.question().await;
    scene
        .engine
        .inbox
        .adopt_grant(&best.run, &best.call, grant)
        .await
        .unwrap();
    done(waiting).await;
    assert_eq!(
        scene.engine.history.spending(7).await.unwrap().suggestions,
        []
    );
}
