//! Data folders that released versions wrote. Every later version must open each of them whole.
//!
//! `bench fixture NAME` writes a new one. An existing one is never changed.

use paddock_engine::{Engine, Filter, Front, Home, Resume};
use paddock_tests::model::{ScriptedModel, bash};
use paddock_tests::scene::done;
use paddock_tests::{IMAGE, repository, shell};
use serde_json::{Value, json};

/// Later versions may add fields.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .all(|(name, then)| now.get(name).is_some_and(|now| keeps(now, then))),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

#[tokio::test]
async fn every_released_data_folder_opens_whole_and_its_runs_go_on() {
    let fixtures: Vec<_> = std::fs::read_dir(repository().join("tests/fixtures"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        let root = tempfile::tempdir().unwrap();
        shell(root.path(), &format!("tar xzpf '{}'", fixture.display()));
        let text = |name: &str| std::fs::read_to_string(root.path().join(name)).unwrap();
        let engine = Engine::open(
            Home::at(&root.path().join("home")).unwrap(),
            Front::Window,
            Default::default(),
        )
        .await
        .unwrap();
        let runs = engine.runs("", 9).await.unwrap();
        let (waiting, finished) = (&runs[0].id, &runs[1].id);

        assert!(
            keeps(&json!(runs), &text("runs.json").parse().unwrap()),
            "{fixture:?}"
        );
        let then: Value = text("events.jsonl")
            .lines()
            .map(|line| line.parse::<Value>().unwrap())
            .collect();
        assert!(
            keeps(
                &json!(
                    [
                        engine.events(finished, 0).await.unwrap(),
                        engine.events(waiting, 0).await.unwrap()
                    ]
                    .concat()
                ),
                &then
            ),
            "{fixture:?}"
        );
        assert_eq!(engine.settings().await.unwrap().problem, None);
        assert_eq!(&engine.runs("안녕", 9).await.unwrap()[0].id, finished);
        assert_eq!(
            engine
                .decisions(&Filter::default(), None, 99)
                .await
                .unwrap()
                .len(),
            6
        );
        assert_eq!(
            engine.spending(3_660).await.unwrap().by_model[0].cost_usd,
            runs[0].cost_usd + runs[1].cost_usd
        );
        assert_eq!(engine.grants().await.unwrap()[0].grant.title, "pytest");
        assert_eq!(
            engine.review(finished).await.unwrap().files[0].diff.text,
            "@@ -1 +1 @@\n-hello\n+안녕\n"
        );
        let checkpoint = engine
            .run_view(finished, 0)
            .await
            .unwrap()
            .steps
            .into_iter()
            .find_map(|step| step.checkpoint)
            .unwrap();
        engine.rewind(finished, checkpoint.id).await.unwrap();
        assert_eq!(engine.review(finished).await.unwrap().files, []);

        let model = ScriptedModel::start([bash("cat answered")]).await;
        let config = format!(
            "[sandbox]\nimage = '{IMAGE}'\n[models.test]\napi = 'anthropic'\nbase_url = '{}'\nmodel = 'scripted'\nprice = {{ input = 1, output = 1 }}",
            model.url
        );
        std::fs::write(root.path().join("home/config.toml"), config).unwrap();
        let invocation = engine.resume(waiting, Resume::default()).await.unwrap();
        engine
            .answer(
                &engine.approvals().await.unwrap()[0].id,
                paddock_core::approval::Decision::Approve.into(),
                "test",
            )
            .await
            .unwrap();
        done(invocation).await;
        assert_eq!(model.results()[1], "yes\n[exit 0]");
    }
}
