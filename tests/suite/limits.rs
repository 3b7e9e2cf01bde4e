//! Input past each stated limit is refused in words, and in bounded memory.

use paddock_tests::{
    assert_contains, binary,
    cli::{Output, output},
    model::{Turn, bash, write},
    scene::Scene,
};

const MEMORY_CAP_MB: u64 = 400;

async fn within_the_memory_cap(scene: &Scene, policy: &str) -> Output {
    let measure = "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10); sys.exit(status)";
    let mut command = tokio::process::Command::new("python3");
    command
        .args(["-c", measure])
        .arg(binary("paddock"))
        .args(["run", "--policy", policy, "task"]);
    let result = output(
        command
            .env("PADDOCK_HOME", &scene.home)
            .current_dir(&scene.folder)
            .stdin(std::process::Stdio::null()),
    )
    .await;
    let peak: u64 = result.out.lines().next_back().unwrap().parse().unwrap();
    assert!(peak < MEMORY_CAP_MB, "{peak} MB");
    result
}

#[tokio::test]
async fn an_oversized_prompt_policy_argument_output_or_file_is_refused_or_cut() {
    let scene = Scene::new([
        write("a", &"x".repeat(21 << 20)),
        bash("head -c 420M /dev/zero | tr '\\0' x"),
    ])
    .await;
    let long = paddock_engine::runs::NewRun {
        task: "x".repeat((1 << 20) + 1),
        ..scene.new_run("balanced")
    };
    assert_contains!(
        scene.engine.runs.start(long).await.err().unwrap(),
        "longer than 1 MB"
    );
    scene.shell("truncate -s 10G ../huge.cedar huge.bin");
    assert_contains!(
        within_the_memory_cap(&scene, "../huge.cedar")
            .await
            .expect(2)
            .err,
        "larger than 4 MB"
    );

    within_the_memory_cap(&scene, "autonomous").await.expect(0);
    assert_contains!(scene.model.results()[0], "did not run", "longer than 20 MB");
    assert_contains!(scene.model.results()[1], "bytes of output left out");
    let run = scene.engine.history.runs("", 1).await.unwrap().remove(0).id;
    assert_contains!(
        scene.engine.workspaces.review(&run).await.unwrap().left_out[0].reason,
        "larger than 256 MB"
    );
}

#[tokio::test]
async fn a_stream_without_end_is_given_up_once() {
    let line = format!(": {}\n", "x".repeat(1 << 20));
    let scene = Scene::new([Turn::Bytes(line.repeat(130).into())]).await;
    assert_contains!(
        within_the_memory_cap(&scene, "balanced")
            .await
            .expect(1)
            .err,
        "longer than 128 MB"
    );
    assert_eq!(scene.model.requests().len(), 1);
}

#[tokio::test]
async fn a_folder_with_too_many_files_is_refused() {
    let scene = Scene::new([]).await;
    // Links are much quicker to make than files.
    scene.shell("mkdir 0; (cd 0; touch {1..5001}); for copy in {1..99}; do cp -al 0 $copy; done");
    assert_contains!(
        within_the_memory_cap(&scene, "balanced")
            .await
            .expect(1)
            .err,
        "more than 500,000 files"
    );
    assert_eq!(scene.model.requests().len(), 0);
}
