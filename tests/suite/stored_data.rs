//! Data folders that released versions wrote. Every later version must open each of them whole.
//!
//! `bench fixture NAME` writes a new one. An existing one is never changed.

use paddock_core::{approval::Decision, policy::Verdict};
use paddock_engine::{Engine, Front, Home, history::Filter, policy::Source, runs::Resume};
use paddock_tests::{
    IMAGE, assert_contains,
    model::{ScriptedModel, bash},
    repository,
    scene::{diff, done},
    shell,
};
use serde_json::{Value, json};
use std::{path::Path, sync::Arc};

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

/// Unpacks a fixture, and checks that its runs and their events read as they did.
async fn open_whole(name: &str, root: &Path) -> Arc<Engine> {
    shell(
        root,
        &format!(
            "tar xzpf '{}/tests/fixtures/{name}.tar.gz'",
            repository().display()
        ),
    );
    let text = |name: &str| std::fs::read_to_string(root.join(name)).unwrap();
    let engine = Engine::open(
        Home::at(&root.join("home")).unwrap(),
        Front::Window,
        Default::default(),
    )
    .await
    .unwrap();

    let runs = engine.history.runs("", 9).await.unwrap();
    let mut then: Value = text("runs.json").parse().unwrap();
    // These two have become lists.
    for run in then.as_array_mut().unwrap() {
        let run = run.as_object_mut().unwrap();
        assert_eq!(run.remove("call_running"), Some(false.into()));
        let approval = run.remove("approval").filter(|id| !id.is_null());
        run.insert("approvals".into(), Vec::from_iter(approval).into());
        run.insert("running_calls".into(), json!([]));
    }
    assert!(keeps(&json!(runs), &then), "{name}: {runs:#?}");
    let mut events = Vec::new();
    for run in runs.iter().rev() {
        events.extend(engine.log.events(&run.id, 0).await.unwrap());
    }
    let then = text("events.jsonl")
        .lines()
        .map(|line| line.parse::<Value>().unwrap())
        .collect();
    assert!(keeps(&json!(events), &then), "{name}");
    assert_eq!(engine.settings.current().await.unwrap().problem, None);
    engine
}

/// Resumes the run that was waiting when its process was killed.
async fn go_on(engine: &Arc<Engine>, waiting: &str) {
    let model = ScriptedModel::start([bash("cat answered")]).await;
    let config = format!(
        "[sandbox]\nimage = '{IMAGE}'\n[models.test]\napi = 'anthropic'\n\
         base_url = '{}'\nmodel = 'scripted'\nprice = {{ input = 1, output = 1 }}",
        model.url
    );
    std::fs::write(engine.home.config_file(), config).unwrap();
    let invocation = engine
        .runs
        .resume(waiting, Resume::default())
        .await
        .unwrap();
    let question = engine.inbox.approvals().await.unwrap().remove(0);
    engine
        .inbox
        .answer(&question.id, Decision::Approve.into(), "test")
        .await
        .unwrap();
    done(invocation).await;
    assert_eq!(model.results().pop().unwrap(), "yes\n[exit 0]");
}

#[tokio::test]
async fn the_full_data_folder_keeps_its_applies_its_export_and_its_history() {
    // Its runs have stored this path.
    let root = Path::new("/tmp/paddock-fixture");
    shell(
        Path::new("/"),
        &format!("rm -rf {0}; mkdir {0}", root.display()),
    );
    let engine = open_whole("schema-4-full", root).await;
    let runs = engine.history.runs("", 9).await.unwrap();
    let [waiting, stopped, changed] = runs.as_slice() else {
        panic!("{runs:?}")
    };
    let folder = |script| shell(&root.join("project"), script);

    let export = std::fs::read(root.join("export.jsonl")).unwrap();
    assert_eq!(
        paddock_engine::history::verify(export.as_slice())
            .unwrap()
            .run,
        changed.id
    );
    let text = "permit (principal, action, resource); forbid (principal, action, resource) \
                when { context.input has command && context.input.command like \"rm later*\" };";
    let replay = engine
        .policies
        .replay(
            Source {
                name: "draft".into(),
                text: text.into(),
            },
            None,
            99,
        )
        .await
        .unwrap();
    assert!(
        replay
            .listed
            .iter()
            .any(|edited| edited.after == Verdict::Deny && edited.call.run == stopped.id)
    );

    assert_eq!(
        engine
            .workspaces
            .undo_apply(&changed.id)
            .await
            .unwrap()
            .applied,
        ["gone", "numbers"]
    );
    assert_eq!(
        engine
            .workspaces
            .undo_apply(&changed.id)
            .await
            .unwrap()
            .applied,
        ["greeting"]
    );
    assert_eq!(
        folder("git diff --name-only; git diff -U0 | tail -n 2"),
        "numbers\n-19\n+mine"
    );

    let files = engine.workspaces.review(&changed.id).await.unwrap().files;
    let applied = engine
        .workspaces
        .apply(&changed.id, files.iter().map(Into::into).collect())
        .await
        .unwrap();
    assert_eq!(
        applied.applied,
        ["gone", "greeting", "later", "link", "numbers", "out/x"]
    );
    assert_eq!(
        folder("sed -n '2p;19p' numbers; cat greeting link"),
        "two\nmine\n안녕\nx"
    );

    let steps = engine.views.run_view(&changed.id, 0).await.unwrap().steps;
    let first = steps.into_iter().find_map(|step| step.checkpoint).unwrap();
    engine
        .workspaces
        .rewind(&changed.id, first.id)
        .await
        .unwrap();
    assert_contains!(diff(&engine, &changed.id, "greeting").await, "+hello");
    go_on(&engine, &waiting.id).await;
    std::fs::remove_dir_all(root).unwrap();
}

#[tokio::test]
async fn every_released_data_folder_opens_whole_and_its_runs_go_on() {
    for name in ["schema-2", "schema-3", "schema-4"] {
        let root = tempfile::tempdir().unwrap();
        let engine = open_whole(name, root.path()).await;
        let runs = engine.history.runs("", 9).await.unwrap();
        let waiting = &runs[0].id;
        let finished = &runs[1].id;
        assert_eq!(
            &engine.history.runs("안녕", 9).await.unwrap()[0].id,
            finished
        );
        assert_eq!(
            engine
                .history
                .decisions(&Filter::default(), None, 99)
                .await
                .unwrap()
                .len(),
            6
        );
        assert_eq!(
            engine.history.spending(3_660).await.unwrap().by_model[0].cost_usd,
            runs[0].cost_usd + runs[1].cost_usd
        );
        assert_eq!(
            engine.inbox.grants().await.unwrap()[0].grant.title,
            "pytest"
        );
        assert_eq!(
            diff(&engine, finished, "greeting").await,
            "@@ -1 +1 @@\n-hello\n+안녕\n"
        );
        let checkpoint = engine
            .views
            .run_view(finished, 0)
            .await
            .unwrap()
            .steps
            .into_iter()
            .find_map(|step| step.checkpoint)
            .unwrap();
        engine
            .workspaces
            .rewind(finished, checkpoint.id)
            .await
            .unwrap();
        assert_eq!(engine.workspaces.review(finished).await.unwrap().files, []);
        go_on(&engine, waiting).await;
    }
}
