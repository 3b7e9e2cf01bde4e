//! Real programs and repositories in the managed container.

use paddock_tests::{
    assert_contains,
    model::{bash, call},
    scene::Scene,
};
use serde_json::json;

const GIT: &str = "git() { command git -c user.name=u -c user.email=u@example.org \"$@\"; }";

#[tokio::test]
async fn a_tree_that_is_clean_for_the_users_git_is_clean_for_the_agents() {
    let scene = Scene::new([bash("touch a; git status --short")]).await;
    scene.put("a", "one\r\n");
    scene.shell(&format!(
        "{GIT}; git init; git config core.autocrlf true; git config core.fileMode false
         git add .; git commit -m start; chmod +x a"
    ));
    scene.finish("contained").await;
    assert_eq!(scene.model.results(), ["[exit 0]"]);
}

#[tokio::test]
async fn an_open_merge_is_open_in_the_copy_and_ends_without_an_editor() {
    let scene = Scene::new([
        bash("git log --merge --format=%s"),
        bash("echo both >a; git add a; git merge --continue"),
    ])
    .await;
    scene.put("a", "base\n");
    scene.shell(&format!(
        "{GIT}; git init -b main; git add .; git commit -m start
         git switch -c side; echo theirs >a; git commit -am their-reason
         git switch main; echo ours >a; git commit -am our-reason
         git merge side || git branch -D side"
    ));
    scene.finish("contained").await;
    assert_contains!(scene.model.results()[0], "their-reason");
    assert_contains!(scene.model.results()[1], "Merge branch 'side'", "[exit 0]");
}

#[tokio::test]
async fn progress_bars_hide_no_output_and_shared_memory_has_room() {
    let bar = r"printf '\rDownloading the weights, part %d' $(seq 2000); printf '\r\n'";
    let scene = Scene::new([
        bash(&format!("{bar}; echo checksum differs; {bar}")),
        bash(r"printf '%d\r\n' $(seq 20)"),
        bash("head -c 200M /dev/zero >/dev/shm/block"),
    ])
    .await;
    scene.finish("contained").await;
    let results = scene.model.results();
    assert_contains!(
        results[0],
        "overwritten lines left out",
        "part 2000\r\nchecksum differs"
    );
    assert_eq!(results[1].lines().count(), 21);
    assert_eq!(results[2], "[exit 0]");
}

#[tokio::test]
async fn arguments_whose_meaning_is_plain_are_taken_and_neighbouring_matches_all_show() {
    let scene = Scene::new([
        call(
            "read_file",
            json!({ "path": "a", "offset": "", "limit": "1" }),
        ),
        call(
            "sandbox_bash",
            json!({ "command": "true", "timeout": 120_000 }),
        ),
        call("search_files", json!({ "pattern": "total" })),
    ])
    .await;
    scene.put("a", "total = 0\ntotal += 1\n");
    let run = scene.finish("contained").await;
    assert_eq!(scene.outcomes(&run).await, ["done"; 3]);
    assert_contains!(
        json!(scene.events(&run, "tool_started").await),
        r#""timeout":120}"#
    );
    assert_contains!(
        scene.model.results()[2],
        "a:1: total = 0\na:2: total += 1\n"
    );
}

#[tokio::test]
async fn a_name_that_only_looks_the_same_reaches_its_file_and_makes_no_twin() {
    let stored = "\u{1112}\u{1161}\u{11ab}/at 9\u{202f}am";
    let edit =
        json!({ "path": "한/at 9 am", "old_str": "aa", "new_str": "b\nc", "replace_all": true });
    let scene = Scene::new([call("edit_file", edit)]).await;
    scene.put(stored, "aa aaa\r\n");
    let run = scene.finish("contained").await;
    assert_eq!(scene.changed_paths(&run).await, [stored]);
    assert_eq!(
        scene.copied_file(&run, stored).unwrap(),
        "b\r\nc b\r\nca\r\n"
    );
}

#[tokio::test]
async fn git_works_in_a_submodule_and_a_file_under_a_filter_is_clean() {
    let scene = Scene::new([
        bash("git status --short; git stash -q"),
        bash("cd lib; echo more >>a; git diff --stat; git log --format=%s"),
        bash("ls -A secretive"),
    ])
    .await;
    scene.put("weights", "\0heavy");
    scene.put(".gitattributes", "weights filter=lfs -text\n");
    scene.shell(&format!(
        "{GIT}; mkdir ../lib ../secretive; echo a >../lib/a; echo A=1 >../secretive/.env
        git init; git config filter.lfs.clean sha256sum
        for name in lib secretive; do
          (cd ../$name; git init; git add .; git commit -m inner)
          git -c protocol.file.allow=always submodule add ../$name
        done
        git add .; git commit -m outer"
    ));
    let run = scene.finish("contained").await;

    let results = scene.model.results();
    assert_eq!(results[0], "[exit 0]");
    assert_contains!(results[1], "1 insertion(+)\ninner\n");
    assert_eq!(results[2], "[exit 0]");
    assert_eq!(scene.changed_paths(&run).await, ["lib/a"]);
}

#[tokio::test]
async fn the_file_tools_read_installed_packages_and_java_is_told_of_the_relay() {
    let scene = Scene::new([
        call(
            "find_files",
            json!({ "pattern": "python3*/json/tool.py", "path": "/usr/lib" }),
        ),
        call(
            "search_files",
            json!({ "pattern": "^def main", "glob": "**/json/tool.py", "path": "/usr/lib" }),
        ),
        bash("ln -s /workspace/.env /tmp/notes; echo $JAVA_TOOL_OPTIONS"),
        paddock_tests::model::read("/tmp/notes"),
    ])
    .await;
    scene.finish("contained").await;

    let results = scene.model.results();
    assert_eq!(results[0], "/usr/lib/python3.11/json/tool.py");
    assert_contains!(results[1], "json/tool.py:", "def main");
    assert_contains!(
        results[2],
        "-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=3128"
    );
    assert_contains!(results[3], "denied by no-secrets");
}

#[tokio::test]
async fn a_capable_model_is_told_where_it_works_and_a_small_one_gets_the_short_form() {
    let scene = Scene::new([]).await;
    scene.put("a", "one\n");
    scene.shell(&format!(
        "{GIT}; git init -b main; git add .; git commit -m start; echo two >>a; touch $(seq 50)"
    ));
    let prompt = async |window: u32| {
        scene.configure(
            "openai-chat",
            &format!("price = {{ input = 1, output = 1 }}\ncontext_window = {window}"),
        );
        scene.finish("contained").await;
        scene.model.last_request()["messages"][0]["content"]
            .as_str()
            .unwrap()
            .to_owned()
    };

    let full = prompt(200_000).await;
    assert_contains!(
        full,
        &paddock_core::Timestamp::now().day(),
        "Debian GNU/Linux 12",
        "git python3",
        "Git is at \"main\"",
        "\"M a\"",
        "and more",
        "DENIED",
        "through a proxy"
    );
    assert_eq!(prompt(200_000).await, full);
    // English prose has over four bytes a token in the vendors' encodings.
    assert!(full.len() < 1_200 * 3, "{}", full.len());
    assert!(prompt(32_768).await.len() < 700);
}
