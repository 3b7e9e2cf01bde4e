//! What every kind of sandbox must do.
//! Each case runs on all of them, or on those that have real processes.

use paddock_core::event::Ending;
use paddock_engine::workspace::SandboxActivity;
use paddock_tests::{
    assert_contains, eventually,
    model::{Turn, bash, call, read, say, write},
    places::{Backend, Kind},
    scene::{Scene, done, ending},
};
use serde_json::json;

macro_rules! cases {
    (everywhere: $($all:ident),*; with_processes: $($real:ident),*) => {
        cases!(on docker, Docker, $($all),*, $($real),*);
        cases!(on attach, Attach, $($all),*, $($real),*);
        cases!(on ssh, Ssh, $($all),*, $($real),*);
        cases!(on kubernetes, Kubernetes, $(#[ignore = "needs a cluster"] $all),*,
            $(#[ignore = "needs a cluster"] $real),*);
        cases!(on virtual_shell, Virtual, $($all),*);
    };
    (on $name:ident, $kind:ident, $($(#[$mark:meta])? $case:ident),*) => {
        mod $name {
            $(#[tokio::test]
            $(#[$mark])?
            async fn $case() {
                super::$case(super::Kind::$kind).await;
            })*
        }
    };
}

cases! {
    everywhere:
        the_file_tools_work_on_the_copy_and_leave_the_folder_alone,
        commands_give_their_output_and_status_in_a_fresh_shell,
        paths_and_links_that_leave_the_workspace_are_refused,
        an_edit_keeps_line_ends_and_mode,
        finding_and_searching_take_filters_and_see_what_reading_shows,
        output_that_is_cut_can_be_read_whole,
        large_files_and_floods_stay_intact_within_the_caps,
        output_is_live_and_a_timeout_or_a_stop_ends_the_command,
        a_commands_changes_have_a_checkpoint_and_survive_into_a_follow_up;
    with_processes:
        a_timeout_ends_the_whole_tree,
        a_command_in_the_background_leaves_its_output_to_be_read_later,
        a_background_process_holds_up_no_call_and_leaks_into_none,
        a_background_process_is_listed_can_be_stopped_and_ends_with_the_run,
        a_worker_that_dies_is_restarted_on_the_same_files,
        git_and_python_work,
        many_commands_in_a_row_each_get_their_own_output,
        a_commands_shell_is_like_a_new_one_whether_or_not_its_file_may_be_run,
        a_timeout_spares_what_earlier_commands_have_left_running,
        commands_have_a_utf8_locale
}

async fn scene(kind: Kind, script: impl IntoIterator<Item = Turn>) -> (Scene, Backend) {
    let scene = Scene::new(script).await;
    scene.configure("openai-chat", "price = { input = 0, output = 0 }");
    let backend = scene.work_in(kind).await;
    (scene, backend)
}

/// A number of seconds that marks this test's processes among all others on the system.
fn marker() -> u32 {
    fastrand::u32(100_000..1_000_000)
}

async fn the_file_tools_work_on_the_copy_and_leave_the_folder_alone(kind: Kind) {
    let odd = "-a dir/it's $(한글).txt";
    let script = [
        call("list_files", json!({})),
        call("search_files", json!({ "pattern": r"def \w+" })),
        call(
            "read_file",
            json!({ "path": "/workspace/src/app.py", "offset": 2, "limit": "1" }),
        ),
        call(
            "edit_file",
            json!({ "path": "./src/app.py", "old_str": "return 1", "new_str": "return 2" }),
        ),
        write(odd, "안녕\n"),
        write(odd, "안녕\n"),
        call("delete_file", json!({ "path": "old.txt" })),
        call(
            "search_files",
            json!({ "pattern": "return|end", "path": "src/app.py" }),
        ),
        call("list_files", json!({ "path": "nowhere" })),
        read("src"),
    ];
    let (scene, _backend) = scene(kind, script).await;
    scene.put("src/app.py", "def one():\n    return 1\n# end\n");
    scene.put("old.txt", "old");
    let run = scene.finish("autonomous").await;

    assert_eq!(
        scene.model.results(),
        [
            "old.txt\nsrc/\nsrc/app.py",
            "src/app.py:1: def one():\n[Read a range with read_file.]",
            "    return 1\n\n[Lines 2 to 2 of 3. Go on with offset=3.]",
            "Changed src/app.py (+1 -1 lines).",
            &format!("Created {odd} (+1 -0 lines)."),
            &format!("{odd} already had this content. Nothing changed."),
            "Deleted old.txt.",
            "src/app.py:2: return 2\nsrc/app.py:3: # end\n[Read a range with read_file.]",
            "nowhere does not exist. Use list_files or search_files to find the right path.",
            "src is a folder.",
        ]
    );
    assert_eq!(
        scene.changed_paths(&run).await,
        [odd, "old.txt", "src/app.py"]
    );
    assert_eq!(
        scene.shell("cat src/app.py old.txt; echo; ls"),
        "def one():\n    return 1\n# end\nold\nold.txt\nsrc"
    );
}

async fn commands_give_their_output_and_status_in_a_fresh_shell(kind: Kind) {
    let commands = [
        "mkdir sub; cd sub; x=1; echo out; echo err >&2; exit 3",
        "echo \"[$x]\"; ls; cat",
        "sort -r a.txt | head -n 1",
        "if then",
    ];
    let (scene, _backend) = scene(kind, commands.map(bash)).await;
    scene.put("a.txt", "가\n나\n");
    scene.finish("autonomous").await;

    let results = scene.model.results();
    assert_eq!(
        results[..3],
        [
            "out\nerr\n[exit 3]",
            "[]\na.txt\nsub\n[exit 0]",
            "나\n[exit 0]"
        ]
    );
    assert_contains!(results[3], "error", "[exit 2]");
}

async fn paths_and_links_that_leave_the_workspace_are_refused(kind: Kind) {
    let outward = [
        "../workspace-other/x",
        "/workspace-other/x",
        "up/beside.txt",
        "host",
    ]
    .map(read);
    let others = [
        write("up/x", "x"),
        call("list_files", json!({ "path": "up" })),
        call("delete_file", json!({ "path": "up/x" })),
    ];
    let (scene, _backend) = scene(
        kind,
        outward
            .into_iter()
            .chain(others)
            .chain([write("notes", "x")]),
    )
    .await;
    scene.shell(
        "echo private > ../beside.txt; ln -s \"$PWD/../beside.txt\" host; \
         ln -s .. up; ln -s .env notes",
    );
    scene.finish("autonomous").await;

    let results = scene.model.results();
    results[..7]
        .iter()
        .for_each(|result| assert_contains!(result, "outside the workspace"));
    assert_contains!(results[7], "denied by no-secrets");
}

async fn an_edit_keeps_line_ends_and_mode(kind: Kind) {
    let (scene, _backend) = scene(
        kind,
        [call(
            "edit_file",
            json!({ "path": "run.sh", "old_str": "a\nb", "new_str": "a\nc" }),
        )],
    )
    .await;
    scene.shell(r"printf '\xef\xbb\xbfa\r\nb\r\nz\n' > run.sh; chmod 750 run.sh");
    scene.apply(&scene.finish("autonomous").await).await;

    assert_eq!(
        (
            scene.file("run.sh").unwrap().as_str(),
            scene.shell("stat -c %a run.sh").as_str()
        ),
        ("\u{feff}a\r\nc\r\nz\n", "750")
    );
}

async fn large_files_and_floods_stay_intact_within_the_caps(kind: Kind) {
    let large = "0123456789 한글\n".repeat(300_000);
    let (scene, _backend) = scene(
        kind,
        [
            write("large.txt", &large),
            read("large.txt"),
            bash("cat korean"),
        ],
    )
    .await;
    scene.put("korean", "가나다".repeat(120_000) + "\n");
    let run = scene.finish("autonomous").await;

    assert!(large.len() > 5_000_000 && scene.copied_file(&run, "large.txt").unwrap() == large);
    let results = scene.model.results();
    assert_eq!(
        results[1],
        "0123456789 한글\n".repeat(857) + "\n[Lines 1 to 857 of 300000. Go on with offset=858.]"
    );
    let head = "가나다".repeat(1_333) + "가";
    let tail = "가나다".repeat(1_333);
    let shown = format!("{head}\n[1056003 bytes of output left out]\n{tail}\n[The whole output");
    assert!(results[2].starts_with(&shown) && results[2].ends_with(".txt]\n[exit 0]"));
}

async fn output_is_live_and_a_timeout_or_a_stop_ends_the_command(kind: Kind) {
    let spin = call(
        "sandbox_bash",
        json!({ "command": "echo spinning; while true; do sleep 0.1; done", "timeout": 1 }),
    );
    let (scene, _backend) = scene(
        kind,
        [spin, bash("touch x; echo waiting; sleep 50; touch y")],
    )
    .await;
    let invocation = scene.start("autonomous").await;
    let run = invocation.run.clone();
    scene.until_output(&run, "waiting").await;
    scene.engine.runs.stop(&run).await.unwrap();

    assert_eq!(ending(invocation).await, Ending::Stopped);
    assert_contains!(
        scene.model.results()[0],
        "spinning\n",
        "Timed out after 1 s"
    );
    assert_eq!(
        (scene.outcomes(&run).await, scene.changed_paths(&run).await),
        (
            vec!["failed".into(), "interrupted".into()],
            vec!["x".into()]
        )
    );
}

async fn a_commands_changes_have_a_checkpoint_and_survive_into_a_follow_up(kind: Kind) {
    let script = [
        bash(
            "rm -r was-folder was-file; echo 1 > was-folder; \
             mkdir was-file node_modules; echo 2 > was-file/in; echo 3 > node_modules/x",
        ),
        bash("echo agent >> a.txt; chmod +x a.txt"),
        say("done"),
        bash("cat a.txt b.txt was-folder was-file/in node_modules/x"),
    ];
    let (scene, _backend) = scene(kind, script).await;
    scene.shell("echo a > a.txt; mkdir was-folder; touch was-folder/in was-file");
    let run = scene.finish("autonomous").await;
    assert_eq!(
        scene.changed_paths(&run).await,
        [
            "a.txt",
            "was-file",
            "was-file/in",
            "was-folder",
            "was-folder/in"
        ]
    );

    let second = scene.events(&run, "checkpoint_taken").await[1]["call"]
        .as_str()
        .unwrap()
        .to_owned();
    let diff = scene
        .engine
        .workspaces
        .checkpoint_diff(&run, second.clone())
        .await
        .unwrap()
        .remove(0)
        .diff;
    assert_eq!(
        (diff.added, diff.note.as_deref()),
        (1, Some("Now executable."))
    );
    scene.engine.workspaces.rewind(&run, second).await.unwrap();
    scene.put("b.txt", "mine\n");
    scene.follow_up(&run, "Look again").await;
    assert_eq!(scene.model.results()[2], "a\nmine\n1\n2\n3\n[exit 0]");
}

async fn a_commands_shell_is_like_a_new_one_whether_or_not_its_file_may_be_run(kind: Kind) {
    // Of a line of several commands Paddock takes notes, which shows. So this is one command.
    let look = || {
        bash(
            "echo $(($$ == BASHPID)) $BASH_SUBSHELL $- $(trap -p) \
             $(compgen -v paddock_) $(kill $PPID)",
        )
    };
    let script = [
        bash("#!/bin/false"),
        look(),
        bash("chmod -x \"$0\""),
        look(),
    ];
    let (scene, _backend) = scene(kind, script).await;
    scene
        .finish(&scene.policy("permit (principal, action, resource);"))
        .await;
    let fresh = "1 0 hB\n[exit 0]";
    assert_eq!(
        scene.model.results(),
        ["[exit 0]", fresh, "[exit 0]", fresh]
    );
}

/// `timeout` puts its command into a process group of its own.
async fn a_timeout_spares_what_earlier_commands_have_left_running(kind: Kind) {
    let (earlier, own) = (marker(), marker());
    let command = format!("(timeout 600 sleep {own} &); sleep 600");
    let script = [
        bash(&format!("timeout 600 sleep {earlier} >/dev/null 2>&1 &")),
        call("sandbox_bash", json!({ "command": command, "timeout": 1 })),
        bash(&format!(
            "pgrep -cfx 'sleep {earlier}'; pgrep -cfx 'sleep {own}'; true"
        )),
    ];
    let (scene, _backend) = scene(kind, script).await;
    scene.finish("autonomous").await;
    assert!(scene.model.results()[2].starts_with("1\n0\n"));
}

/// More of them than one pump of the worker serves.
async fn many_commands_in_a_row_each_get_their_own_output(kind: Kind) {
    let (scene, _backend) = scene(kind, (0..70).map(|step| bash(&format!("echo {step}")))).await;
    scene.finish("autonomous").await;
    let wanted = Vec::from_iter((0..70).map(|step| format!("{step}\n[exit 0]")));
    assert_eq!(scene.model.results(), wanted);
}

async fn a_timeout_ends_the_whole_tree(kind: Kind) {
    let seconds = marker();
    let command = format!("setsid sleep {seconds} & timeout 100 sleep {seconds}");
    let script = [
        call("sandbox_bash", json!({ "command": command, "timeout": 1 })),
        bash(&format!("pgrep -c -f '^sleep {seconds}'")),
    ];
    let (scene, _backend) = scene(kind, script).await;
    scene.finish("autonomous").await;

    assert_eq!(scene.model.results()[1], "0\n[exit 1]");
}

async fn a_background_process_holds_up_no_call_and_leaks_into_none(kind: Kind) {
    let chatter = "(until [ -e go ]; do sleep 0.01; done; seq 100000; touch said) & echo ok";
    let (scene, _backend) = scene(
        kind,
        [
            bash(chatter),
            bash("touch go; until [ -e said ]; do sleep 0.01; done; echo mine"),
        ],
    )
    .await;
    scene.finish("autonomous").await;

    assert_eq!(scene.model.results(), ["ok\n[exit 0]", "mine\n[exit 0]"]);
}

async fn a_background_process_is_listed_can_be_stopped_and_ends_with_the_run(kind: Kind) {
    let seconds = marker();
    let start = format!("bash -c 'sleep 301 & sleep 302; wait' & sleep {seconds} & echo ok");
    let (scene, _backend) = scene(kind, [bash(&start), bash("true")]).await;
    let invocation = scene.start("strict").await;
    let run = scene.approve().await.run;
    scene.question().await;
    let activity = async || {
        scene
            .engine
            .workspaces
            .sandbox_activity(&run)
            .await
            .unwrap()
    };
    let before = eventually("the shell and the three sleepers", async || {
        activity()
            .await
            .filter(|SandboxActivity { processes, .. }| {
                (
                    processes.len(),
                    processes
                        .iter()
                        .filter(|process| process.command.starts_with("sleep"))
                        .count(),
                ) == (4, 3)
            })
    })
    .await;
    assert_eq!(
        before.usage.is_some_and(|usage| usage.memory_bytes > 0),
        matches!(kind, Kind::Docker | Kind::Attach)
    );

    let parent = before
        .processes
        .iter()
        .find(|process| process.command.starts_with("bash -c"))
        .unwrap();
    scene
        .engine
        .workspaces
        .kill_process(&run, parent.pid)
        .await
        .unwrap();
    assert_contains!(
        scene
            .engine
            .workspaces
            .kill_process(&run, 1)
            .await
            .unwrap_err(),
        "already ended"
    );
    eventually("only the other process to be left", async || {
        activity()
            .await?
            .processes
            .into_iter()
            .map(|process| process.command)
            .eq([format!("sleep {seconds}")])
            .then_some(())
    })
    .await;

    scene.engine.runs.stop(&run).await.unwrap();
    assert_eq!(
        (ending(invocation).await, activity().await),
        (Ending::Stopped, None)
    );
    // A container's processes show on the host too.
    assert_eq!(
        scene.shell(&format!("pgrep -c -f '^sleep {seconds}' || true")),
        "0"
    );
}

async fn a_worker_that_dies_is_restarted_on_the_same_files(kind: Kind) {
    let careless = ["kill $PPID; echo alive", "exec >&- 2>&-; exit 3"];
    let fatal = r#"echo kept > file; pkill -KILL -f -- "${0%/*}/worker""#;
    let (scene, _backend) = scene(
        kind,
        careless
            .into_iter()
            .chain([fatal, "cat file", "kill -KILL $PPID", "cat file"])
            .map(bash),
    )
    .await;
    let run = done(scene.start("autonomous").await).await;

    let results = scene.model.results();
    assert_eq!(
        [&results[0], &results[1], &results[3]],
        ["alive\n[exit 0]", "[exit 3]", "kept\n[exit 0]"]
    );
    assert_eq!(
        scene.outcomes(&run).await[2..],
        ["interrupted", "done", "interrupted", "done"]
    );
}

async fn commands_have_a_utf8_locale(kind: Kind) {
    let (scene, _backend) = scene(
        kind,
        [bash(
            "word=한글; echo ${#word} $(printf $word | wc -m) ${LC_ALL-unset}",
        )],
    )
    .await;
    scene.finish("autonomous").await;
    assert_eq!(scene.model.results(), ["2 2 unset\n[exit 0]"]);
}

async fn git_and_python_work(kind: Kind) {
    let script = [
        call("run_python", json!({ "code": "open('a', 'w').write('2')" })),
        bash("git log --format=%s; git status --short; git commit -qam mine"),
    ];
    let (scene, _backend) = scene(kind, script).await;
    scene.shell("git init -q; echo 1 > a; git add a; git commit -qm start");
    let run = scene.finish("autonomous").await;

    assert_eq!(
        (
            scene.model.results()[1].as_str(),
            scene.changed_paths(&run).await
        ),
        ("start\n M a\n[exit 0]", vec!["a".into()])
    );
}

async fn finding_and_searching_take_filters_and_see_what_reading_shows(kind: Kind) {
    let find = |input| call("find_files", input);
    let search = |input| call("search_files", input);
    let script = [
        find(json!({ "pattern": "*.{py,md}" })),
        find(json!({ "pattern": "*/*.py", "path": "a/b" })),
        find(json!({ "pattern": "[" })),
        search(json!({ "pattern": "THREE", "ignore_case": true, "context": 1, "glob": "*.py" })),
        search(json!({ "pattern": "^total.* = 1$", "path": "forms" })),
        search(json!({ "pattern": ".", "glob": "*.absent" })),
    ];
    let (scene, _backend) = scene(kind, script).await;
    scene.put("a/b/c/deep.py", "one\ntwo\nthree\nfour\nfive\n");
    scene.put("-.md", "three\n");
    scene.put("forms/binary", "total = 1\n\0");
    scene.put("forms/crlf", "total = 1\r\n");
    scene.put("forms/latin1", b"total /* co\xfbt */ = 1\ntotal = 1\n");
    scene.put("forms/mark", "\u{feff}total = 1\n");
    let utf16 = "\u{feff}total = 1\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    scene.put("forms/utf16", Vec::from_iter(utf16));
    scene.finish("strict").await;

    let results = scene.model.results();
    assert_eq!(results[..2], ["-.md\na/b/c/deep.py", "a/b/c/deep.py"]);
    assert_contains!(results[2], "Wrong arguments", "unclosed character class");
    assert_eq!(
        results[3],
        "a/b/c/deep.py-2- two\na/b/c/deep.py:3: three\na/b/c/deep.py-4- four\n\
         [Read a range with read_file.]"
    );
    for place in ["crlf:1", "latin1:2", "mark:1", "utf16:1"] {
        assert_contains!(results[4], &format!("forms/{place}: total = 1\n"));
    }
    assert!(!results[4].contains("binary"));
    assert_eq!(results[5], "[No matches.]");
}

/// The absolute path of a text file that the last result names.
fn file_named_in(request: &serde_json::Value) -> String {
    let (_, result) = paddock_tests::model::history(request).1.swap_remove(0);
    let start = result.rfind(" /").unwrap() + 1;
    result[start..result.rfind(".txt").unwrap() + 4].into()
}

async fn output_that_is_cut_can_be_read_whole(kind: Kind) {
    let (scene, _backend) = scene(kind, [bash("seq 100000 110000")]).await;
    let mut step = 0;
    scene.model.improvise(move |request| {
        let path = file_named_in(request);
        step += 1;
        match step {
            1 => call(
                "read_file",
                json!({ "path": path, "offset": 5001, "limit": 1 }),
            ),
            2 => write(&path, "x"),
            3 => read("/etc/passwd"),
            _ => say("done"),
        }
    });
    scene.finish("autonomous").await;

    let results = scene.model.results();
    assert!(!results[0].contains("105000"));
    assert_contains!(results[1], "105000\n", "of 10001");
    assert_contains!(results[2], "outside the workspace");
    assert_contains!(results[3], "outside the workspace");
}

async fn a_command_in_the_background_leaves_its_output_to_be_read_later(kind: Kind) {
    let job = "until [[ -e go ]]; do sleep 0.05; done; echo \"it's late\"; exit 3";
    let (scene, _backend) = scene(
        kind,
        [call(
            "sandbox_bash",
            json!({ "command": job, "background": true }),
        )],
    )
    .await;
    let mut step = 0;
    scene.model.improvise(move |request| {
        let path = file_named_in(request);
        step += 1;
        match step {
            1 => bash(&format!(
                "touch go; until grep -q exit {path}; do sleep 0.05; done"
            )),
            2 => read(&path),
            _ => say("done"),
        }
    });
    scene.finish("autonomous").await;
    assert_eq!(scene.model.results()[2], "it's late\n[exit 3]\n");
}
