//! History, forks and exports in the real window, its manners, and the installed package.

use paddock_core::approval::Decision;
use paddock_engine::inbox::Response;
use paddock_tests::{
    assert_contains, binary, eventually,
    model::{bash, read, say, write},
    repository,
    scene::{Scene, done},
    shell,
    window::{Window, desktop},
};
use serde_json::json;

#[tokio::test]
async fn a_person_finds_a_step_forks_from_it_and_exports_the_fork() {
    let _desktop = desktop().await;
    let scene = Scene::new([
        bash("cat log > copy; cat copy"),
        write("later", "x"),
        say("done"),
        say("Other"),
        bash("ls"),
        say("Forked well."),
    ])
    .await;
    scene.put("log", "12개 테스트를 실행했습니다");
    let source = scene.finish("autonomous").await;
    scene
        .engine
        .history
        .rename(&scene.finish("balanced").await, "Unrelated")
        .await
        .unwrap();
    let window = Window::open(&scene).await;
    window.press("History").await;
    window.find("//main//a[contains(., 'Unrelated')]").await;
    window.fill("Search", "실행").await;
    window
        .find("//main[not(.//a[contains(., 'Unrelated')])]//mark")
        .await;
    window.screenshot("search").await;

    window.click("//main//mark").await;
    window.press("Fork from here").await;
    window.fill("Prompt", "Try another way").await;
    window.screenshot("fork").await;
    window.press("Start fork").await;
    window.sees(&format!("from run {source}")).await;
    window.sees("Finished").await;
    assert_eq!(scene.model.results()[1], "copy\nlog\n[exit 0]");
    window
        .click("(//*[@role='option'][contains(., 'Model call')])[1]")
        .await;
    window.press("What the model was sent").await;
    window
        .find("//*[@role='dialog'][contains(., 'Try another way')][contains(., 'cat log')]")
        .await;
    window.type_keys(&fantoccini::key::Key::Escape).await;

    window.press("Export").await;
    for (format, file) in [
        ("Log (JSON Lines)", "log.jsonl"),
        ("Report (HTML)", "report.html"),
    ] {
        window.press(format).await;
        window
            .fill("Save as", scene.folder.join(file).to_str().unwrap())
            .await;
        window.click("//*[@role='dialog']//button[.='Save']").await;
        window
            .sees(&format!("Saved to {}", scene.folder.join(file).display()))
            .await;
    }
    scene.cli(&["verify", "log.jsonl"]).await.expect(0);
    assert_contains!(scene.file("report.html").unwrap(), "Forked well.");
}

#[tokio::test]
async fn a_person_examines_a_run_adopts_the_grant_that_it_suggests_then_renames_and_deletes_it() {
    let _desktop = desktop().await;
    let scene = Scene::new([
        read(".env"),
        bash("pytest a"),
        bash("pytest b"),
        bash("pytest c; sleep 0.3"),
    ])
    .await;
    let invocation = scene.start("balanced").await;
    for _ in 0..3 {
        scene.approve().await;
    }
    let run = done(invocation).await;
    let window = Window::open(&scene).await;
    window.press("Do the task").await;
    window.press("Timeline").await;
    window.press("Waterfall").await;
    window
        .find("//*[@class='waterfall-row'][contains(., 'pytest a')][.//*[@data-time='waiting']]")
        .await;
    window.screenshot("waterfall").await;
    for _ in 0..2 {
        window.press("Zoom in").await;
    }
    window
        .click("//*[@role='option'][contains(., 'container ready')]")
        .await;
    window
        .find("(//*[@class='time-bar'])[last()][@data-beyond='end']")
        .await;
    window.choose("Step state", "Denied").await;
    window
        .find("//*[@role='listbox'][count(.//*[@role='option']) = 1][contains(., '.env')]")
        .await;
    window.fill("Filter steps", "pytest").await;
    window.sees("No step matches").await;

    window.press("Spending").await;
    window.press("Save for this folder").await;
    window.sees("The grant is saved").await;
    assert_contains!(
        scene.engine.inbox.grants().await.unwrap()[0].grant.text,
        "pytest"
    );

    window.press("Do the task").await;
    window.press("Rename").await;
    window.fill("Name", "Three tests").await;
    window.press("Save name").await;
    window.find("//h1[.='Three tests']").await;
    window.press("Delete").await;
    window.press("Delete run").await;
    window.no_longer_sees("Three tests").await;
    assert_contains!(
        scene.engine.log.run(&run).await.unwrap_err(),
        "There is no run"
    );
}

/// Every tab of every screen, in both themes.
async fn serious_faults(window: &Window, screens: &[String], state: &str) -> Vec<String> {
    let mut faults = Vec::new();
    let axe =
        std::fs::read_to_string(repository().join("ui/node_modules/axe-core/axe.min.js")).unwrap();
    let check = "const [theme, finish] = arguments; document.documentElement.dataset.theme = theme;
        Promise.allSettled(document.getAnimations()\
            .filter((motion) => motion instanceof CSSTransition).map((motion) => motion.finished))
            .then(() => axe.run({ resultTypes: ['violations'] }))
            .then(({ violations }) => finish(violations\
                .filter(({ impact }) => ['serious', 'critical'].includes(impact))\
                .map(({ id, nodes }) => `${id}: ${nodes[0].html}`)))";
    window.script(&axe, Vec::new()).await;
    for (number, screen) in screens.iter().enumerate() {
        window
            .script("location.hash = arguments[0]", vec![json!(screen)])
            .await;
        window.frames().await;
        window.find("//main//h1").await;
        let tabs = window
            .script(
                "return document.querySelector('main [role=tablist]')\
                 ?.querySelectorAll('[role=tab]').length ?? 0",
                Vec::new(),
            )
            .await
            .as_u64()
            .unwrap();
        for tab in 1..=tabs.max(1) {
            if tabs > 0 {
                window
                    .click(&format!("(//main//*[@role='tab'])[{tab}]"))
                    .await;
            }
            for theme in ["dark", "light"] {
                window.frames().await;
                let found = window
                    .client
                    .execute_async(check, vec![json!(theme)])
                    .await
                    .unwrap();
                faults.extend(
                    found
                        .as_array()
                        .unwrap()
                        .iter()
                        .map(|fault| format!("{screen}, tab {tab}, {theme}: {fault}")),
                );
            }
            window
                .screenshot(&format!(
                    "{state}-{number}-{}-{tab}",
                    screen.split('/').nth(1).unwrap()
                ))
                .await;
        }
    }
    faults
}

#[tokio::test]
async fn no_screen_has_a_serious_accessibility_fault_empty_or_full_in_either_theme() {
    let _desktop = desktop().await;
    let scene = Scene::new([
        read(".env"),
        write("app.py", "print(2)\n"),
        bash("pytest a"),
        bash("pytest b"),
        bash("pytest c"),
        say("It is **done**."),
        bash("rm -r docs"),
    ])
    .await;
    let window = Window::open(&scene).await;
    window.sees("History").await;
    let links = window
        .script(
            "return [...new Set([...document.querySelectorAll('a[href^=\"#/\"]')]\
             .map((link) => link.getAttribute('href')))]",
            Vec::new(),
        )
        .await;
    let mut screens: Vec<String> = serde_json::from_value(links).unwrap();
    screens.push("#/new".into());
    assert_eq!(screens.len(), 7, "{screens:?}");
    let mut faults = serious_faults(&window, &screens, "empty").await;

    scene.install_example("operations");
    scene.install_example("token-guard");
    let invocation = scene.start("balanced").await;
    scene
        .respond(Response {
            input: Some(json!({ "command": "echo edited" })),
            ..Decision::Approve.into()
        })
        .await;
    scene.approve().await;
    scene.approve().await;
    let finished = done(invocation).await;
    let waiting = scene.start("balanced").await;
    scene.question().await;
    window.client.refresh().await.unwrap();
    screens.extend([finished, waiting.run].map(|run| format!("#/run/{run}/timeline")));
    faults.extend(serious_faults(&window, &screens, "full").await);
    assert_eq!(faults, [""; 0]);
}

/// WebKit's order of events: the composition ends first, and its Enter follows with the code 229.
#[tokio::test]
async fn the_enter_that_confirms_a_composition_sends_nothing_and_the_next_sends_it_whole() {
    let _desktop = desktop().await;
    let scene = Scene::new([]).await;
    let run = scene.finish("balanced").await;
    let window = Window::open(&scene).await;
    window.press("Do the task").await;
    let confirm = "for (const key of [{ keyCode: 229, isComposing: true }, { keyCode: 229 }]) {
        const event = new KeyboardEvent('keydown', { key: 'Enter', code: 'Enter', \
            isComposing: key.isComposing, bubbles: true, cancelable: true });
        document.activeElement.dispatchEvent(\
            Object.defineProperty(event, 'keyCode', { value: key.keyCode }));
    }";
    for typed in ["変換", "테스트 실", "테스트 실행"] {
        window.fill("Message", typed).await;
        window.script(confirm, Vec::new()).await;
    }
    window.type_keys(&fantoccini::key::Key::Enter).await;
    eventually("the message", async || {
        (scene.events(&run, "after_invocation").await.len() == 2).then_some(())
    })
    .await;
    assert_eq!(
        (
            scene.model.requests().len(),
            scene.model.last_message().as_str()
        ),
        (2, "테스트 실행")
    );
}

#[tokio::test]
async fn the_window_keeps_its_size_and_a_preset_starts_from_the_palette() {
    let _desktop = desktop().await;
    let scene = Scene::new([]).await;
    let window = Window::open(&scene).await;
    window.fill("Folder", scene.folder.to_str().unwrap()).await;
    window.fill("Task", "Update the dependencies").await;
    window.press("Save as preset").await;
    window.fill("Preset name", "Weekly").await;
    window.type_keys(&fantoccini::key::Key::Enter).await;
    shell(
        &scene.folder,
        "xdotool search --onlyvisible --name '^Paddock$' windowsize 900 600",
    );
    eventually("both to be saved", async || {
        (scene.config().contains("[presets.Weekly]")
            && std::fs::read_to_string(scene.home.join("window.json"))
                .ok()?
                .contains(r#""width":900"#))
        .then_some(())
    })
    .await;

    drop(window);
    let window = Window::open(&scene).await;
    window.press("Commands").await;
    eventually("the size", async || {
        (window
            .script("return [innerWidth, innerHeight]", Vec::new())
            .await
            == json!([900, 600]))
        .then_some(())
    })
    .await;
    window.click("//*[@cmdk-item][contains(., 'Weekly')]").await;
    window.screenshot("small").await;
    window.press("Start run").await;
    window.sees("Finished").await;
    assert_eq!(scene.model.last_message(), "Update the dependencies");
}

#[tokio::test]
async fn the_package_holds_everything_and_completes_a_run_away_from_the_checkout() {
    let scene = Scene::new([write("made", "x"), say("done"), bash("cat made")]).await;
    let package = shell(
        &repository(),
        &format!(
            "scripts/package --from '{}'",
            binary("paddock").parent().unwrap().display()
        ),
    );
    let fields = shell(
        scene.root.path(),
        &format!(
            "dpkg-deb -x '{package}' root; desktop-file-validate root/usr/share/applications/*; \
             dpkg-deb -f '{package}'; rm '{package}'"
        ),
    );
    assert_contains!(fields, "libwebkit2gtk-4.1-0");
    let usr = scene.root.path().join("root/usr");
    let page = shell(
        &usr,
        "zcat share/man/man1/paddock-run.1.gz; ls share/man/man1",
    );
    assert_contains!(page, ".SH OPTIONS", "Give an agent a task", "paddock.1.gz");
    for file in [
        "bash-completion/completions/paddock",
        "zsh/vendor-completions/_paddock",
        "fish/vendor_completions.d/paddock.fish",
        "paddock/config.schema.json",
    ] {
        assert!(
            usr.join("share").join(file).metadata().unwrap().len() > 1_000,
            "{file}"
        );
    }
    let mut command = tokio::process::Command::new(usr.join("bin/paddock"));
    command
        .args(["run", "--apply", "task", "--policy"])
        .arg(usr.join("share/paddock/policies/balanced.cedar"))
        .env("PADDOCK_HOME", &scene.home);
    paddock_tests::cli::output(command.current_dir(&scene.folder))
        .await
        .expect(0);

    let _desktop = desktop().await;
    let window = Window::of_program(&scene, &usr.join("bin/paddock-desktop"), &[]).await;
    window.start_run(&scene, "From the package").await;
    window.sees("Finished").await;
    assert_eq!(scene.model.results(), ["x\n[exit 0]"]);
}

#[tokio::test]
async fn history_says_how_much_is_left_to_index_and_can_pause_that() {
    let scene = Scene::in_virtual_shell([]).await;
    let run = scene.finish("contained").await;
    let _desktop = desktop().await;
    let window = Window::open(&scene).await;
    window.sees("History").await;
    // As an upgrade leaves it. While this holds the database, nothing can be indexed.
    let mut database = scene.database().await;
    let behind = "BEGIN IMMEDIATE; UPDATE indexed_through SET id = -50000; COMMIT; BEGIN IMMEDIATE";
    sqlx::raw_sql(behind).execute(&mut database).await.unwrap();
    window.press("History").await;
    window.sees("Indexing, with 50 thousand events to go").await;
    window.screenshot("indexing").await;
    window.press("Pause").await;
    window.sees("Indexing is paused").await;

    window.screenshot("indexing-paused").await;
    window.press("Resume").await;
    window.sees("Indexing, with 50 thousand events to go").await;

    sqlx::raw_sql("COMMIT")
        .execute(&mut database)
        .await
        .unwrap();
    assert_eq!(
        scene.engine.history.runs("task", 9).await.unwrap()[0].id,
        run
    );
    window.find("//body[not(contains(., 'Indexing'))]").await;
}
