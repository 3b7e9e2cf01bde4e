//! Finding the engine, getting the image, and what the container is allowed.

use paddock_core::{delta::Delta, event::Ending};
use paddock_sandbox::docker::DockerEngine;
use paddock_tests::{
    IMAGE, assert_contains,
    cli::output,
    containers, docker, eventually, free_port,
    model::bash,
    scene::{Scene, done, ending},
    shell,
};
use serde_json::{Value, json};
use std::{process::Stdio, sync::Mutex};

#[tokio::test]
async fn the_container_is_hardened() {
    let probe = "id -un; touch /usr/x; grep -E '^(CapEff|NoNewPrivs)' /proc/self/status; \
                 grep -c . /proc/net/route; kill 1";
    let scene = Scene::new([bash(probe)]).await;
    let invocation = scene.start("strict").await;
    let run = scene.question().await.run;
    let inspected: Value =
        serde_json::from_str(&docker(&format!("inspect {}", containers(&run)[0]))).unwrap();
    scene.approve().await;
    done(invocation).await;

    let host = &inspected[0]["HostConfig"];
    assert_eq!(
        json!([
            host["NetworkMode"],
            host["Memory"],
            host["MemorySwap"],
            host["PidsLimit"],
            host["Init"],
            host["Privileged"]
        ]),
        json!(["none", 4u64 << 30, 4u64 << 30, 1024, true, false])
    );
    let writable = inspected[0]["Mounts"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|mount| mount["RW"] == true);
    let mut writable: Vec<_> = writable
        .map(|mount| mount["Destination"].as_str().unwrap())
        .collect();
    writable.sort();
    assert_eq!(writable, ["/home/agent", "/workspace"]);
    let said = &scene.model.results()[0];
    assert_contains!(
        said,
        "agent\n",
        "Read-only file system",
        "CapEff:\t0000000000000000",
        "NoNewPrivs:\t1",
        "not permitted"
    );
}

#[tokio::test]
async fn an_image_is_pulled_with_progress_and_a_bad_one_is_explained() {
    let scene = Scene::new([]).await;
    let address = format!("127.0.0.1:{}", free_port());
    let root = scene.root.path();
    let storage = root.join("registry").display().to_string();
    let settings = json!({
        "version": "0.1",
        "storage": { "filesystem": { "rootdirectory": storage } },
        "http": { "addr": address },
    });
    std::fs::write(root.join("registry.yml"), settings.to_string()).unwrap();
    let mut command = tokio::process::Command::new("docker-registry");
    command
        .arg("serve")
        .arg(root.join("registry.yml"))
        .env("OTEL_TRACES_EXPORTER", "none");
    let _registry = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    eventually("the registry", async || {
        tokio::net::TcpStream::connect(&address).await.ok()
    })
    .await;
    let image = format!("{address}/no-shell");
    shell(
        root,
        &format!(
            "head -c 3000000 /dev/urandom > noise; tar c noise | docker import - {image}; \
             docker push {image}; docker rmi {image}"
        ),
    );

    let engine = DockerEngine::find(None).await.unwrap();
    let reports = Mutex::new(Vec::new());
    engine
        .ensure_image(&image, &|delta| reports.lock().unwrap().push(delta))
        .await
        .unwrap();
    let last = reports.lock().unwrap().pop().unwrap();
    assert_eq!(
        last,
        Delta::Download {
            label: format!("Downloading {image}: 2 of 2 MB"),
            fraction: Some(1.0)
        }
    );

    let usual = scene.config();
    for (name, cause) in [
        (image.clone(), "needs bash"),
        (format!("{address}/absent"), "Cannot download the image"),
    ] {
        scene.write_config(&usual.replace(IMAGE, &name));
        let invocation = scene.start("balanced").await;
        let run = invocation.run.clone();
        let Ending::Failed { problem } = ending(invocation).await else {
            panic!("{name} worked")
        };
        assert_contains!(problem, cause);
        eventually("the container to go", async || {
            containers(&run).is_empty().then_some(())
        })
        .await;
    }
    docker(&format!("rmi {image}"));
}

#[tokio::test]
async fn the_engine_is_found_through_a_context_or_a_usual_socket() {
    let real = std::env::var("DOCKER_HOST").unwrap().replace("unix://", "");
    let meta = format!(".docker/contexts/meta/{}", paddock_core::digest("work"));
    let context = format!(
        "mkdir -p {meta}; echo '{{\"currentContext\": \"work\"}}' > .docker/config.json
           echo '{{\"Endpoints\": {{\"docker\": {{\"Host\": \"unix://'$PWD'/own.sock\"}}}}}}' \
               > {meta}/meta.json"
    );
    let scene = Scene::new([]).await;
    for (socket, preparation) in [
        ("own.sock", context.as_str()),
        (".colima/default/docker.sock", ""),
        ("run/docker.sock", ""),
        ("run/podman/podman.sock", ""),
    ] {
        let home = tempfile::tempdir().unwrap();
        shell(
            home.path(),
            &format!("mkdir -p $(dirname {socket}); ln -s {real} {socket}; {preparation}"),
        );
        let mut doctor = scene.command(&["doctor"]);
        doctor
            .env_remove("DOCKER_HOST")
            .env_remove("DOCKER_CONTEXT")
            .env_remove("DOCKER_CONFIG");
        let report = output(
            doctor
                .env("HOME", home.path())
                .env("XDG_RUNTIME_DIR", home.path().join("run")),
        )
        .await
        .expect(0);
        assert_contains!(
            report.out,
            &format!("at unix://{}/{socket}", home.path().display())
        );
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_dead_socket_is_named_and_no_run_is_recorded() {
    let scene = Scene::new([]).await;
    let socket = scene.root.path().join("dead.sock");
    drop(std::os::unix::net::UnixListener::bind(&socket).unwrap());
    let host = format!("unix://{}", socket.display());

    assert_contains!(
        output(scene.command(&["run", "task"]).env("DOCKER_HOST", &host))
            .await
            .expect(1)
            .err,
        &host,
        "refused",
        "Start Docker"
    );
    assert_contains!(
        output(scene.command(&["doctor"]).env("DOCKER_HOST", &host))
            .await
            .expect(1)
            .out,
        "FAIL Docker"
    );
    assert_eq!(scene.engine.history.runs("", 10).await.unwrap(), []);
}
