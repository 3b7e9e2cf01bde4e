//! The stored log, and the types that the window is built against.

use paddock_core::summary::RunSummary;
use paddock_tests::{assert_contains, model::bash, repository, scene::Scene};
use sqlx::Executor;

#[tokio::test]
async fn the_log_is_chained_append_only_and_the_source_of_the_run_list() {
    let scene = Scene::new([bash("touch x")]).await;
    let run = scene.finish("autonomous").await;
    let mut database = scene.database().await;
    let rows: Vec<(String, String)> = sqlx::query_as("SELECT json, hash FROM events ORDER BY seq")
        .fetch_all(&mut database)
        .await
        .unwrap();

    let mut previous = String::new();
    for (json, hash) in rows {
        assert_eq!(hash, paddock_core::digest(format!("{previous}\n{json}")));
        previous = hash;
    }
    assert_contains!(
        database
            .execute("UPDATE events SET json = '{}'")
            .await
            .unwrap_err(),
        "cannot be changed"
    );
    assert_eq!(
        RunSummary::fold(&scene.engine.log.events(&run, 0).await.unwrap()),
        scene.engine.log.run(&run).await.unwrap()
    );
}

#[tokio::test]
async fn a_summary_from_an_older_process_is_read_at_once_and_folded_again_at_the_next_start() {
    let scene = Scene::new([bash("touch x")]).await;
    let run = scene.finish("autonomous").await;
    let whole = scene.engine.log.run(&run).await.unwrap();
    let older = "UPDATE runs SET summary = \
                 json_remove(summary, '$.running_calls', '$.approvals', '$.ended_at')";
    scene.database().await.execute(older).await.unwrap();

    assert_eq!(scene.engine.log.run(&run).await.unwrap().ended_at, None);
    scene.cli(&["runs"]).await.expect(0);
    assert_eq!(scene.engine.log.run(&run).await.unwrap(), whole);
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused() {
    let scene = Scene::new([]).await;
    let later = "INSERT INTO _sqlx_migrations \
                 (version, description, success, checksum, execution_time) \
                 VALUES (9999, '', 1, x'00', 0)";
    scene.database().await.execute(later).await.unwrap();

    assert_contains!(
        scene.cli(&["runs"]).await.expect(1).err,
        "newer Paddock",
        "Nothing has been changed"
    );
}

#[test]
fn the_uis_types_are_those_of_the_engine() {
    let committed = std::fs::read_to_string(repository().join("ui/src/api/generated.ts")).unwrap();
    assert!(
        committed == paddock_engine::api::typescript(),
        "run scripts/types"
    );
}
