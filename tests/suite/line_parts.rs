//! The status of each part of a shell line.

use paddock_engine::views::StepState;
use paddock_tests::{assert_contains, model::bash, places::Kind, scene::Scene};

/// Each line, and the failures that its own status hides.
const LINES: [(&str, &str); 22] = [
    ("./fails | tail -3", "`./fails` exit 3"),
    (
        "./fails 2>&1 | grep -v x | tail -3",
        "`./fails 2>&1` exit 3",
    ),
    (
        "cd . && ./fails -q | tee out; echo done",
        "`./fails -q` exit 3",
    ),
    ("./fails || true", "`./fails` exit 3"),
    ("./fails\necho done", "`./fails` exit 3"),
    ("./fails >out; cat out", "`./fails > out` exit 3"),
    ("(cd . && ./fails | tail -1); true", "`./fails` exit 3"),
    ("(cd . && ./fails); echo done", "`./fails` exit 3"),
    (
        "(cd . && ./fails) 2>&1 | tail -1",
        "`part 1 of a pipeline` exit 3",
    ),
    (
        "./fails | while read line; do echo $line; done",
        "`./fails` exit 3",
    ),
    ("for n in 1 2; do ./fails | cat; done", "`./fails` exit 3"),
    ("out=$(./fails | tail -1); echo $out", "`./fails` exit 3"),
    ("f() { ./fails; }; f | cat; true", "`f` exit 3"),
    ("exec 3>&1; ./fails | cat", "`./fails` exit 3"),
    ("trap 'echo bye' EXIT; ./fails | cat", "`./fails` exit 3"),
    ("./fails | cat; exit 1", "`./fails` exit 3"),
    ("true; ./fails", ""),
    ("yes | head -1", ""),
    ("python3 -c 'while 1: print(1)' | head -1", ""),
    ("grep absent fails | wc -l; test -e absent || echo no", ""),
    ("! true; true", ""),
    (
        "true & wait; for n in $(seq 20000); do :; done; echo end",
        "",
    ),
];

async fn scene_with_failing_program<'a>(lines: impl IntoIterator<Item = &'a str>) -> Scene {
    let scene = Scene::new(lines.into_iter().map(bash)).await;
    scene.add_config("[loop_guard]\nrepeats = 0");
    scene.shell("printf '#!/bin/sh\\necho 1 failed; exit 3' > fails; chmod +x fails");
    scene
}

#[tokio::test]
async fn a_failure_anywhere_in_a_line_is_seen_and_a_closed_pipe_is_none() {
    let scene = scene_with_failing_program(LINES.map(|(line, _)| line)).await;
    let run = scene.finish("contained").await;
    let mut seen = Vec::new();
    for ((line, _), result) in LINES.iter().zip(scene.model.results()) {
        let note = result
            .split_once("[Part of this line failed: ")
            .unwrap_or_default()
            .1;
        seen.push((*line, note.trim_end_matches(".]").to_owned()));
    }
    assert_eq!(
        seen,
        LINES.map(|(line, failures)| (line, failures.to_owned()))
    );

    let steps = scene.engine.views.run_view(&run, 0).await.unwrap().steps;
    let step = |line: &str| steps.iter().find(|step| step.subject == line).unwrap();
    assert_eq!(step(LINES[0].0).state, StepState::Failed);
    assert_eq!(step(LINES[0].0).result, "exit 0, but `./fails` exit 3");
    assert_eq!(step("yes | head -1").state, StepState::Done);
}

#[tokio::test]
async fn a_line_means_what_it_means_to_a_plain_shell() {
    let lines = [
        "./fails | cat; echo $? ${PIPESTATUS[@]}",
        "./fails; echo $?; echo last word; echo $_",
        "set -e; ./fails | cat; echo on; ./fails; echo never",
        "set -euo pipefail; trap 'echo trapped' ERR; ./fails | cat; echo never",
        "set -x; true | cat >/dev/null; echo traced",
        "IFS=:; a=(1 2); echo \"${a[*]}\" | cat; [[ ab =~ a(b) ]]; echo ${BASH_REMATCH[1]}",
        "cat <<E | tr a b\naaa\nE\nexit 7",
        "(cd . && sleep 30) & sleep 0.2; kill $!; wait $!; pgrep -c -f '^sleep 30'",
        "echo $?; break 2>/dev/null; local a 2>/dev/null; echo on $?",
        "env | grep -c __paddock; echo $#; f() { return 4; }; f; echo $?",
    ];
    let plain = lines.map(|line| format!("exec bash -c {}", shlex::try_quote(line).unwrap()));
    let scene =
        scene_with_failing_program(lines.into_iter().chain(plain.iter().map(String::as_str))).await;
    scene.finish("contained").await;
    let mut results = scene.model.results();
    for result in &mut results {
        result.truncate(result.find("\n[Part of this").unwrap_or(result.len()));
        // A shell that was forked counts one level more.
        *result = result.replace("++ ", "+ ");
        // The two sides of a pipe are traced in either order.
        *result = result.replace("+ cat\n+ true\n", "+ true\n+ cat\n");
    }
    assert_eq!(results[..lines.len()], results[lines.len()..]);
}

#[tokio::test]
async fn it_holds_in_the_other_kinds_of_sandbox() {
    for kind in [Kind::Virtual, Kind::Attach, Kind::Ssh] {
        let scene = Scene::new([bash("cat absent | tail -1")]).await;
        let _backend = scene.work_in(kind).await;
        scene.finish("autonomous").await;
        assert_contains!(scene.model.results()[0], "[exit 0]", "`cat absent` exit 1");
    }
}
