//! Renaming and deleting runs, and how long they are kept.

use paddock_core::{Code, Timestamp, summary::Status};
use paddock_tests::{
    model::{bash, say, write},
    scene::Scene,
};
use std::time::Duration;

#[tokio::test]
async fn runs_are_renamed_deleted_and_kept_for_as_long_as_is_set() {
    let scene = Scene::in_virtual_shell([
        write("a", "unmistakable"),
        say("done"),
        say("done"),
        bash("touch x"),
    ])
    .await;
    let deleted = scene.finish("balanced").await;
    let old = scene.finish("balanced").await;
    scene
        .engine
        .history
        .rename(&old, " 새 name\n")
        .await
        .unwrap();
    assert_eq!(
        scene.engine.history.runs("새 NAME", 9).await.unwrap()[0].name(),
        "새 name"
    );
    let _waiting = scene.start("balanced").await;
    assert_eq!(
        scene
            .engine
            .history
            .delete(&scene.question().await.run)
            .await
            .unwrap_err()
            .code,
        Code::Busy
    );

    let spent = scene.engine.views.overview().await.unwrap().spent_today_usd;
    scene.cli(&["delete", &deleted]).await.expect(0);
    assert!(
        scene
            .engine
            .history
            .runs("unmistakable", 9)
            .await
            .unwrap()
            .is_empty()
            && !scene.home.join("runs").join(&deleted).exists()
    );
    assert_eq!(
        (
            scene
                .engine
                .views
                .run_view(&deleted, 0)
                .await
                .unwrap_err()
                .code,
            scene.engine.views.overview().await.unwrap().spent_today_usd
        ),
        (Code::NotFound, spent)
    );

    scene.add_config("[history]\nkeep_days = 7");
    assert!(
        scene
            .engine
            .log
            .run(&old)
            .await
            .is_ok_and(|run| run.ended_at.is_some_and(|ended| ended < run.updated_at))
    );
    let left_after = async |days: u64| {
        scene
            .engine
            .history
            .tidy(Timestamp::now().after(Duration::from_secs(days * 86_400)))
            .await
            .unwrap();
        scene
            .engine
            .history
            .runs("", 9)
            .await
            .unwrap()
            .into_iter()
            .map(|run| run.status)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [left_after(6).await, left_after(8).await],
        [vec![Status::Waiting, Status::Done], vec![Status::Waiting]]
    );
}
