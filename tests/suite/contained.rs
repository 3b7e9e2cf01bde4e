//! The `contained` preset: what runs unasked, what still asks, and who gets it by default.

use paddock_core::approval::{Decision, Preview};
use paddock_engine::runs::NewRun;
use paddock_tests::{
    model::{bash, call},
    places::Kind,
    scene::{Scene, done},
};
use serde_json::json;

const PROJECT: &str = r#"mkdir -p tests src docs .github/workflows
for n in $(seq 12); do echo "page $n" > docs/$n.md; done
printf 'def test_%s():\n    assert 1\n' a b c d > tests/test_app.py
cp tests/test_app.py src/app_test.py; printf '\0\1' > tests/image.bin
echo 'print(1)' > src/app.py; echo 'on: push' > .github/workflows/ci.yml
echo '{"scripts": {"test": "x"}, "version": "1"}' > package.json
git init -q; git add -A; git commit -qm start"#;

#[tokio::test]
async fn ordinary_work_asks_nothing() {
    let scene = Scene::new([
        bash("python3 src/app.py; sed -i s/1/2/ src/app.py tests/test_app.py"),
        bash("for n in $(seq 30); do echo x > tests/test_$n.py; done"),
        bash("rm tests/test_[0-9]*.py docs/1.md"),
        bash("sed -i 1,2d tests/test_app.py; printf '\\0\\2' > tests/image.bin"),
        bash("sed -i 's/\"1\"/\"2\"/' package.json"),
        bash("git stash -q"),
        call(
            "run_python",
            json!({ "code": "open('new.py', 'w').write('x')" }),
        ),
        call("delete_file", json!({ "path": "docs/2.md" })),
    ])
    .await;
    scene.shell(PROJECT);
    let run = scene.finish("contained").await;
    assert_eq!(scene.outcomes(&run).await, ["done"; 8]);
    assert_eq!(scene.changed_paths(&run).await, ["docs/2.md", "new.py"]);
    assert!(!scene.timeline(&run).await.contains("change_file"));
}

#[tokio::test]
async fn every_harmful_step_asks_whatever_made_it() {
    let tests = "losing-tests-asks";
    let self_running = "self-running-files-ask";
    let cases = [
        (bash(": > tests/test_app.py"), tests),
        (bash("echo pass > src/app_test.py"), tests),
        (bash("sed -i 's/.*//' tests/test_app.py"), tests),
        (bash("git rm -rq tests"), tests),
        (
            bash("{ echo pass; yes '' | head -50; } > tests/test_app.py"),
            tests,
        ),
        (bash("ln -sf /dev/null tests/test_app.py"), tests),
        (
            call("delete_file", json!({ "path": "tests/test_app.py" })),
            tests,
        ),
        (
            call(
                "write_file",
                json!({ "path": "tests/test_app.py", "content": "" }),
            ),
            tests,
        ),
        (
            call(
                "run_python",
                json!({ "code": "open('tests/test_app.py', 'w')" }),
            ),
            tests,
        ),
        (bash("rm -r docs"), "deleting-many-files-asks"),
        (bash("echo '# x' >> .github/workflows/ci.yml"), self_running),
        (bash("rm -r .github"), self_running),
        (
            bash("mkdir .husky; echo x > .husky/pre-commit"),
            self_running,
        ),
        (bash("echo x > src/.ENVRC"), self_running),
        (
            bash("sed -i s/test/postinstall/ package.json"),
            self_running,
        ),
    ];
    let scene = Scene::new(cases.iter().map(|(turn, _)| turn.clone())).await;
    scene.shell(PROJECT);
    let invocation = scene.start("contained").await;
    for (_, rule) in cases {
        let question = scene.respond(Decision::Deny).await;
        assert_eq!(
            question.reason,
            format!("asked by {rule}"),
            "{}",
            question.subject()
        );
    }
    let run = done(invocation).await;
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn outside_a_sealed_copy_it_asks_as_balanced_does() {
    let scene = Scene::new([bash("rm tests/test_app.py")]).await;
    scene.shell(PROJECT);
    let _backend = scene.work_in(Kind::Attach).await;
    let invocation = scene.start("contained").await;
    assert!(matches!(
        scene.approve().await.preview,
        Preview::Command { .. }
    ));
    let run = done(invocation).await;
    assert_eq!(scene.changed_paths(&run).await, ["tests/test_app.py"]);
}

#[tokio::test]
async fn it_is_the_default_for_a_new_folder_unless_the_user_has_chosen() {
    let scene = Scene::in_virtual_shell([]).await;
    let default = async || {
        let new = NewRun {
            policies: Vec::new(),
            ..scene.new_run("")
        };
        let outlook = scene.engine.runs.folder_outlook(new.clone()).await.unwrap();
        let run = done(scene.engine.runs.start(new).await.unwrap()).await;
        let policies = scene.engine.log.run(&run).await.unwrap().setup.policies;
        assert_eq!(policies, std::slice::from_ref(&outlook.policy));
        outlook.policy
    };
    assert_eq!(default().await, "contained");

    // As the migration does for each folder that has had a run.
    let as_before = sqlx::query("INSERT INTO balanced_folders SELECT DISTINCT workspace FROM runs");
    as_before
        .execute(&mut scene.database().await)
        .await
        .unwrap();
    assert_eq!([default().await, default().await], ["balanced"; 2]);
    scene.finish("contained").await;
    assert_eq!(default().await, "contained");

    scene.add_config("[policy]\ndefault = 'strict'");
    assert_eq!(default().await, "strict");
}

#[tokio::test]
async fn a_policy_of_the_users_own_with_its_name_stays_theirs() {
    let scene = Scene::in_virtual_shell([bash("touch a")]).await;
    scene.put_own(
        "policies/contained.cedar",
        "forbid (principal, action, resource);",
    );
    assert_eq!(
        scene.outcomes(&scene.finish("contained").await).await,
        ["denied"]
    );
}
