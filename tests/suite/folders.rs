//! What a folder remembers: its set-up, variables, image, policy, ignored files and fixtures.

use axum::{Router, routing::get};
use paddock_core::event::Ending;
use paddock_engine::{FolderSettings, runs::NewRun, workspace::FolderOutlook};
use paddock_tests::{
    assert_contains,
    model::{bash, read},
    places::Kind,
    scene::{Scene, done, ending},
    serve,
};

fn remember(scene: &Scene, settings: &str) {
    scene.add_config(&format!(
        "[folders.\"{}/\"]\n{settings}",
        scene.folder.display()
    ));
}

fn unnamed(scene: &Scene) -> NewRun {
    NewRun {
        policies: Vec::new(),
        ..scene.new_run("")
    }
}

async fn outlook(scene: &Scene) -> FolderOutlook {
    scene
        .engine
        .runs
        .folder_outlook(unnamed(scene))
        .await
        .unwrap()
}

#[tokio::test]
async fn the_set_up_asks_for_its_hosts_once_and_is_reused_until_its_inputs_change() {
    let host = serve(Router::new().fallback(get(async || "fetched"))).await;
    let scene = Scene::new([]).await;
    scene.put("requirements.txt", "one");
    scene.put("app.py", "original");
    scene.add_config("[network]\nallow_private = ['127.0.0.2']");
    let setup = format!("mkdir deps; curl -s {host} | tee deps/a > ~/tool; echo x > app.py");
    remember(
        &scene,
        &format!("setup = '{setup}'\nenv = {{ MODE = 'a b' }}"),
    );
    let look = || {
        bash("cat deps/a ~/tool app.py; echo $MODE; ls -A ~ | grep tar; echo x | tee deps/a ~/tool")
    };
    let seen = "fetchedfetchedoriginala b\nx\n[exit 0]";

    for (change, is_reused) in [
        ("app.txt", false),
        ("notes.txt", true),
        ("requirements.txt", false),
    ] {
        scene.put(change, "changed");
        scene.model.then([look()]);
        let invocation = scene.start("contained").await;
        if !is_reused {
            scene.approve().await;
        }
        let run = done(invocation).await;
        assert_eq!(scene.model.results(), [seen]);
        assert_eq!(
            scene.events(&run, "set_up_finished").await[0]["reused"],
            is_reused
        );
        let summary = scene.engine.log.run(&run).await.unwrap();
        assert_eq!([summary.changes.files, summary.ignored_paths], [0, 0]);
        scene.model.then([bash("touch deps/agents")]);
        scene.follow_up(&run, "Again").await;
        assert_eq!(scene.events(&run, "set_up_started").await.len(), 1);
        assert_eq!(scene.changed_paths(&run).await, ["deps/agents"]);
    }
    assert_eq!(scene.file("deps/a"), None);

    let workspaces = &scene.engine.workspaces;
    let used = workspaces.disk_use().await.unwrap();
    assert!(used.prepared_bytes > 0 && used.copies_bytes > 0);
    workspaces
        .clear_older_than(paddock_core::Timestamp::now())
        .await
        .unwrap();
    assert_eq!(workspaces.disk_use().await.unwrap().prepared_bytes, 0);
}

#[tokio::test]
async fn a_set_up_that_fails_costs_nothing_and_runs_again_once_it_is_mended() {
    for kind in [Kind::Docker, Kind::Attach] {
        let scene = Scene::new([bash("cat made; echo $MODE")]).await;
        let _backend = scene.work_in(kind).await;
        remember(
            &scene,
            "setup = \"echo x >> made\\ncat absent\\ntrue\"\nenv.MODE = 'set'",
        );
        let invocation = scene.start("autonomous").await;
        let run = invocation.run.clone();
        let Ending::Failed { problem } = ending(invocation).await else {
            panic!("it did not fail")
        };
        assert_contains!(
            problem,
            "set-up command failed (exit 1)",
            "absent: No such file"
        );
        assert_eq!(scene.model.requests().len(), 0);

        scene.write_config(&scene.config().replace("cat absent", ""));
        scene.resume_until_done(&run).await;
        assert_eq!(scene.model.results(), ["x\nset\n[exit 0]"]);
        assert_eq!(scene.changed_paths(&run).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_set_up_is_proposed_from_the_folder_and_saved_beside_the_users_comments() {
    let scene = Scene::new([]).await;
    assert_eq!(outlook(&scene).await.proposal, None);
    scene.shell("touch requirements.txt package.json package-lock.json");
    let proposal = outlook(&scene).await.proposal.unwrap();
    assert_eq!(
        proposal.setup.unwrap(),
        "pip install -r requirements.txt\nnpm ci"
    );

    scene.put(
        ".devcontainer/devcontainer.json",
        "\u{feff}{ // ours\r\n \"image\": \"node:22\", \"initializeCommand\": \"touch ran\",\r\n\
         \"postCreateCommand\": [\"npm\", \"run\", \"set up\"],\r\n\
         \"containerEnv\": { \"CI\": \"1\", \"KEY\": \"${localEnv:KEY}\", }, }",
    );
    let proposal = outlook(&scene).await.proposal.unwrap();
    assert_eq!(proposal.setup.as_deref(), Some("npm run 'set up'"));
    assert_eq!(Vec::from_iter(proposal.env.keys()), ["CI"]);

    remember(&scene, "policy = 'strict' # on purpose");
    let settings = FolderSettings {
        setup: proposal.setup,
        image: proposal.image,
        env: proposal.env,
        ..outlook(&scene).await.settings
    };
    let save = |settings| {
        scene
            .engine
            .workspaces
            .save_folder(scene.folder.to_str().unwrap(), settings)
    };
    save(settings.clone()).unwrap();
    assert_contains!(scene.config(), "# on purpose");
    let now = outlook(&scene).await;
    assert_eq!((now.settings, now.proposal), (settings.clone(), None));
    assert_eq!([now.policy, now.image], ["strict", "node:22"]);

    let outside = FolderSettings {
        include: vec!["../secret".into()],
        ..settings.clone()
    };
    assert_contains!(save(outside).unwrap_err(), "no path inside");
    let reserved = FolderSettings {
        env: [("https_proxy".into(), "x".into())].into(),
        ..settings
    };
    assert_contains!(save(reserved).unwrap_err(), "Paddock sets itself");
}

#[tokio::test]
async fn ignored_files_are_offered_added_to_a_run_and_remembered() {
    let scene = Scene::in_virtual_shell([]).await;
    scene.shell(
        r"git init -q; mkdir -p src build/locale; printf '_*\n*.log\n.env\nbuild\n' > .gitignore
        echo 1.0 > src/_version.py; touch src/app.py debug.log .env build/locale/ko.mo build/other
        head -c 999999 /dev/zero > _huge",
    );
    assert_eq!(outlook(&scene).await.ignored_files, ["src/_version.py"]);
    let run = scene.finish("contained").await;
    assert_eq!(scene.copied_file(&run, "src/_version.py"), None);
    assert_contains!(
        scene.cli(&["include", &run, ".env"]).await.expect(2).err,
        "no-secrets"
    );
    assert_contains!(
        scene.cli(&["include", &run, "../x"]).await.expect(2).err,
        "has no ../x"
    );
    scene
        .cli(&["include", &run, "./src/_version.py", "build/locale/"])
        .await
        .expect(0);

    for run in [run, scene.finish("contained").await] {
        let has = |path| scene.copied_file(&run, path).is_some();
        assert_eq!(
            ["src/_version.py", "build/locale/ko.mo", "build/other"].map(has),
            [true, true, false]
        );
        assert_eq!(scene.changed_paths(&run).await, [""; 0]);
    }
    assert_eq!(outlook(&scene).await.ignored_files, ["build/other"]);
    let workspace = scene.folder.to_str().unwrap();
    let paths = scene
        .engine
        .workspaces
        .complete_paths(workspace, "APP".into())
        .await;
    assert_eq!(paths.unwrap(), ["src/app.py"]);
}

#[tokio::test]
async fn a_fixture_is_no_secret_if_git_tracks_it() {
    let scene = Scene::in_virtual_shell(["tests/a.pem", "tests/own.pem", "b.pem"].map(read)).await;
    scene.shell(
        "git init -q; mkdir tests; echo x | tee tests/a.pem b.pem; git add -A; touch tests/own.pem",
    );
    remember(&scene, "fixtures = ['tests/*.pem']");
    let run = scene.finish("balanced").await;
    assert_eq!(scene.outcomes(&run).await, ["done", "denied", "denied"]);
    assert_eq!(scene.copied_file(&run, "tests/own.pem"), None);
}

#[tokio::test]
async fn claude_md_is_read_where_there_is_no_agents_md() {
    let scene = Scene::in_virtual_shell([]).await;
    scene.put("CLAUDE.md", "Use tabs.");
    scene.finish("contained").await;
    assert_contains!(scene.model.last_request(), "CLAUDE.md says", "Use tabs.");
    scene.put("AGENTS.md", "Use spaces.");
    scene.finish("contained").await;
    assert!(!scene.model.last_request().to_string().contains("Use tabs."));
}
