//! A folder's image and home, and what is said and chosen before its copy is made.

use paddock_core::{Code, Timestamp, event::Ending};
use paddock_engine::runs::NewRun;
use paddock_tests::{
    IMAGE, assert_contains, docker,
    model::{bash, call, say, write},
    scene::{Scene, done, ending},
    serve,
};
use std::time::Duration;

#[tokio::test]
async fn a_kept_home_makes_the_next_task_start_warm_until_it_is_reset() {
    let visit = || [bash("echo x >> ~/visits; wc -l < ~/visits"), say("done")];
    let scene = Scene::new([visit(), visit(), visit(), visit()].concat()).await;
    let visits = async |keep_home| {
        done(
            scene
                .engine
                .runs
                .start(NewRun {
                    keep_home,
                    ..scene.new_run("autonomous")
                })
                .await
                .unwrap(),
        )
        .await;
        scene.model.results()[0].lines().next().unwrap().to_owned()
    };
    assert_eq!([visits(Some(true)).await, visits(None).await], ["1", "2"]);
    assert!(
        scene
            .engine
            .runs
            .folder_outlook(scene.new_run("balanced"))
            .await
            .unwrap()
            .has_home
    );
    assert_eq!(visits(Some(false)).await, "1");
    scene
        .engine
        .workspaces
        .reset_home(scene.folder.to_str().unwrap())
        .await
        .unwrap();
    assert_eq!(visits(Some(true)).await, "1");
}

#[tokio::test]
async fn an_image_is_suggested_can_be_changed_with_the_copy_kept_and_is_remembered() {
    let scene = Scene::new([write("kept", "x"), say("done"), bash("ls")]).await;
    scene.put("Cargo.toml", "");
    let outlook = async || {
        scene
            .engine
            .runs
            .folder_outlook(scene.new_run("balanced"))
            .await
            .unwrap()
    };
    assert_eq!(
        (
            outlook().await.image.as_str(),
            outlook().await.suggested_image
        ),
        (IMAGE, Some("rust:1-bookworm".into()))
    );
    let run = scene.finish("balanced").await;

    let empty = format!("paddock-test:empty-{run}");
    let other = format!("paddock-test:other-{run}");
    scene.shell(&format!(
        "tar c Cargo.toml | docker import - {empty}; docker tag {IMAGE} {other}"
    ));
    assert_eq!(
        scene
            .engine
            .workspaces
            .change_image(&run, "not an image")
            .await
            .unwrap_err()
            .code,
        Code::Config
    );
    scene
        .engine
        .workspaces
        .change_image(&run, &empty)
        .await
        .unwrap();
    assert!(matches!(
        ending(
            scene
                .engine
                .runs
                .send_message(&run, "Look")
                .await
                .unwrap()
                .unwrap()
        )
        .await,
        Ending::Failed { .. }
    ));
    scene
        .engine
        .workspaces
        .change_image(&run, &other)
        .await
        .unwrap();
    scene.resume_until_done(&run).await;

    assert_eq!(
        (scene.model.results()[1].as_str(), outlook().await.image),
        ("Cargo.toml\nkept\n[exit 0]", other.clone())
    );
    docker(&format!("rmi -f {empty} {other}"));
}

#[tokio::test]
async fn a_tracked_secret_is_named_beforehand_and_history_and_ignored_files_come_on_request() {
    let scene = Scene::new([bash(
        "git log --format=%s; ls -A . build; git status --short",
    )])
    .await;
    scene.shell(
        "git init -q; echo build > .gitignore; mkdir build sub; \
         touch .env build/out; git add -A; git commit -qm start",
    );
    let outlook = async |new| {
        scene
            .engine
            .runs
            .folder_outlook(new)
            .await
            .unwrap()
            .repository
    };
    assert_eq!(
        outlook(scene.new_run("balanced")).await.tracked_secrets,
        [".env"]
    );
    let inner = NewRun {
        workspace: scene.folder.join("sub").display().to_string(),
        ..scene.new_run("balanced")
    };
    assert_eq!(
        outlook(inner).await.root,
        Some(scene.folder.display().to_string())
    );

    let run = done(
        scene
            .engine
            .runs
            .start(NewRun {
                with_history: true,
                with_ignored: true,
                ..scene.new_run("balanced")
            })
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(
        scene.model.results(),
        ["start\n.:\n.git\n.gitignore\nbuild\nsub\n\nbuild:\nout\n[exit 0]"]
    );
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn the_copy_of_a_run_that_has_ended_expires_and_that_of_a_paused_one_does_not() {
    let scene = Scene::new([]).await;
    let finished = scene.finish("balanced").await;
    let paused = scene
        .cli(&["run", "--json", "--budget", "0", "task"])
        .await
        .expect(3)
        .run();
    let remaining_after = async |days: u64| {
        scene
            .engine
            .history
            .tidy(Timestamp::now().after(Duration::from_secs(days * 86_400)))
            .await
            .unwrap();
        [&finished, &paused].map(|run| scene.copy(run).exists())
    };
    assert_eq!(
        [remaining_after(29).await, remaining_after(31).await],
        [[true, true], [false, true]]
    );
    assert_contains!(scene.cli(&["show", &finished]).await.out, "Discarded");
}

#[tokio::test]
async fn system_packages_come_by_approval_through_an_image_that_the_folder_keeps() {
    let install = |packages: &str| {
        call(
            "install_packages",
            serde_json::json!({ "packages": packages }),
        )
    };
    let scene = Scene::new([
        install("-o x"),
        install("absent"),
        install("greet"),
        bash("greet; id -u"),
    ])
    .await;
    scene.shell(
        "mkdir -p ../deb/DEBIAN ../deb/usr/bin; cd ..; \
            printf '#!/bin/sh\\necho hello\\n' > deb/usr/bin/greet; chmod 755 deb/usr/bin/greet
        printf '%s\\n' 'Package: greet' 'Version: 1' 'Architecture: all' \
            'Maintainer: none' 'Description: says hello' > deb/DEBIAN/control
        dpkg-deb -b deb greet.deb
        (cat deb/DEBIAN/control; echo Filename: greet.deb; echo Size: $(stat -c %s greet.deb); \
            echo SHA256: $(sha256sum < greet.deb | cut -c-64)) > Packages",
    );
    let root = scene.root.path().to_owned();
    let file = async move |uri: axum::http::Uri| {
        std::fs::read(root.join(uri.path().rsplit('/').next().unwrap()))
            .map_err(|_| axum::http::StatusCode::NOT_FOUND)
    };
    let server = serve(axum::Router::new().fallback(file)).await;
    let base = format!("apt-{}", paddock_core::new_id());
    let only_source = format!(
        "rm -f /etc/apt/sources.list.d/*; \
         echo deb [trusted=yes] http://{server}/ ./ > /etc/apt/sources.list"
    );
    docker(&format!(
        "run --network none --name {base} {IMAGE} bash -c '{only_source}'; \
         docker commit {base} {base}; docker rm {base}"
    ));
    scene.write_config(&format!(
        "{}\n[network]\nallow_private = ['127.0.0.2']",
        scene.config().replace(IMAGE, &base)
    ));

    let invocation = scene.start("autonomous").await;
    let asked = [
        scene.approve().await.tool,
        scene.approve().await.tool,
        scene.approve().await.tool,
    ];
    let run = done(invocation).await;
    assert_eq!(
        asked,
        ["install_packages", "network_connect", "install_packages"]
    );
    let results = scene.model.results();
    assert_contains!(results[0], "must be names");
    assert_contains!(results[1], "Unable to locate package absent");
    assert!(
        results[3].starts_with("hello\n") && !results[3].contains("\n0\n"),
        "{results:?}"
    );
    let kept = scene
        .engine
        .runs
        .folder_outlook(scene.new_run("balanced"))
        .await
        .unwrap()
        .image;
    assert!(kept.starts_with("paddock-derived:"));

    let images = async || {
        let workspaces = &scene.engine.workspaces;
        workspaces
            .clear_older_than(paddock_core::Timestamp::now())
            .await
            .unwrap();
        workspaces.disk_use().await.unwrap().images
    };
    assert_eq!(images().await[0].name, kept);
    scene.engine.history.delete(&run).await.unwrap();
    assert_eq!(images().await, []);
    docker(&format!("rmi -f {base}"));
}
