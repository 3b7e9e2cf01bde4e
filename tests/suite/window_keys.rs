//! What keys and hurried clicks do in the real window, and what they never do.

use fantoccini::{
    actions::{InputSource, KeyAction, KeyActions},
    key::Key,
};
use paddock_core::approval::{Approval, Decision};
use paddock_tests::{
    eventually,
    model::{bash, say, write},
    scene::Scene,
    window::{Window, desktop},
};
use serde_json::json;

const CARD: &str = "//section[@aria-label='Approval']";
const ARMED: &str = "//button[.='Approve' or .='Run edited'][not(@disabled)]";

/// The page itself, and all that can take the focus in it.
const PLACES: &str = "[document.body, ...document.querySelectorAll(\
        'a[href], button, input, select, textarea, summary, [tabindex]')]
    .filter((place) => !place.disabled && place.getClientRects().length > 0)";

async fn chord(window: &Window) {
    window
        .type_keys(&format!("{}{}{}", Key::Control, Key::Enter, Key::Null))
        .await;
}

/// Types without regard to what has the focus, which may go at any key.
async fn type_on(window: &Window, text: &str) {
    let keys = text
        .chars()
        .fold(KeyActions::new("keyboard".into()), |keys, value| {
            keys.then(KeyAction::Down { value })
                .then(KeyAction::Up { value })
        });
    window.client.perform_actions(keys).await.unwrap();
}

async fn open_screen(window: &Window, hash: &str) {
    window
        .script("location.hash = arguments[0]", vec![json!(hash)])
        .await;
}

async fn until_focus(window: &Window, selector: &str) {
    eventually(&format!("the focus on {selector}"), async || {
        let has_focus = window.script(
            "return document.activeElement.matches(arguments[0])",
            vec![json!(selector)],
        );
        (has_focus.await == true).then_some(())
    })
    .await;
}

fn prose(random: &mut fastrand::Rng) -> String {
    const WORDS: [&str; 12] = [
        "a", "A", "yes", "Okay", "approve", "and", "just", "edit", "data", "Y", "don't", "run",
    ];
    const GAPS: [&str; 8] = [
        " ",
        " ",
        ", ",
        ". ",
        "! ",
        "? ",
        "\u{e007}",
        ".\u{e007}\u{e007}",
    ];
    let words: String = (0..4)
        .flat_map(|_| {
            [
                WORDS[random.usize(..WORDS.len())],
                GAPS[random.usize(..GAPS.len())],
            ]
        })
        .collect();
    // Space and Enter come first, before a letter can move the focus away from a button.
    format!("{}{words}", [" \u{e007}a", "\u{e007} a"][random.usize(..2)])
}

/// Typing may have denied the last question, or stopped its run.
async fn a_question(scene: &Scene) -> Approval {
    eventually("a question", async || {
        let runs = scene.engine.history.runs("", 1).await.unwrap();
        if runs.first().is_none_or(|run| run.ending.is_some()) {
            scene.start("strict").await;
        }
        scene.engine.inbox.approvals().await.unwrap().pop()
    })
    .await
}

/// A message that was typed may start a run again just after it has stopped.
async fn stop_all(scene: &Scene) {
    eventually("every run to stop", async || {
        let active = scene.engine.views.overview().await.unwrap().active;
        for run in &active {
            scene.engine.runs.stop(&run.id).await.unwrap();
        }
        active.is_empty().then_some(())
    })
    .await;
}

#[tokio::test]
async fn prose_approves_nothing_wherever_the_focus_is_while_questions_arrive() {
    let _desktop = desktop().await;
    let scene = Scene::new([]).await;
    scene.use_virtual_shell();
    let mut files = 0;
    scene.model.improvise(move |_| {
        files += 1;
        write(&format!("file-{files}"), "text\n")
    });
    // Typing may save an export, which goes to the home folder.
    let window = Window::open_with(&scene, &[("HOME", scene.root.path().to_str().unwrap())]).await;
    let seed = std::env::var("PADDOCK_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let mut visited = Vec::new();
    let focus = format!(
        "const place = {PLACES}[arguments[0]];
         document.activeElement.blur();
         place?.focus();
         return place ? place.textContent.slice(0, 40) : null"
    );

    for (is_inbox, is_editing) in [(true, false), (true, true), (false, false)] {
        for place in 0.. {
            // A run of its own, since the last place's typing may still be stopping the one before.
            stop_all(&scene).await;
            let question = a_question(&scene).await;
            let screen = if is_inbox {
                "#/inbox".into()
            } else {
                format!("#/run/{}/timeline", question.run)
            };
            open_screen(&window, &screen).await;
            // Without what the last place's typing left: dialogs and begun answers.
            window.script("localStorage.clear()", Vec::new()).await;
            window.client.refresh().await.unwrap();
            window.sees("Needs approval").await;
            if is_editing {
                window.press("Edit").await;
            } else {
                window
                    .find("//button[.='Save rule and approve'][not(@disabled)]")
                    .await;
            }
            window.find(ARMED).await;
            let focused = window.script(&focus, vec![json!(place)]).await;
            let Some(name) = focused.as_str() else { break };
            visited.push(name.to_owned());

            type_on(&window, &prose(&mut random)).await;
            // The typing may have denied it first.
            let _ = scene
                .engine
                .inbox
                .answer(&question.id, Decision::Deny.into(), "test")
                .await;
            type_on(&window, &prose(&mut random)).await;
            a_question(&scene).await;
            type_on(&window, &prose(&mut random)).await;
        }
    }

    for button in ["Approve", "Run edited", "Save rule and approve"] {
        assert!(
            visited.iter().any(|name| name == button),
            "{button}: {visited:?}"
        );
    }
    assert!(scene.engine.inbox.grants().await.unwrap().is_empty());
    let mut decisions = Vec::new();
    for run in scene.engine.history.runs("", 1_000).await.unwrap() {
        let answers = scene.events(&run.id, "approval_answered").await;
        decisions.extend(
            answers
                .into_iter()
                .map(|event| event["answer"]["decision"].clone()),
        );
    }
    decisions.dedup();
    assert_eq!(decisions, ["deny"], "seed {seed}");
}

#[tokio::test]
async fn the_keys_deny_edit_and_approve_from_anywhere_but_a_field() {
    let _desktop = desktop().await;
    let scene = Scene::new([
        write("one", "1"),
        write("two", "2"),
        write("three", "3"),
        say("done"),
    ])
    .await;
    scene.use_virtual_shell();
    let run = scene.start("strict").await.run;
    let window = Window::open(&scene).await;
    window.press("Inbox").await;

    // Without waiting for the card to be armed.
    window.find(CARD).await;
    window.type_keys("dnot that, a bad name").await;
    window.type_keys(&Key::Tab).await;
    window
        .field("Note for the agent")
        .await
        .send_keys(&Key::Enter)
        .await
        .unwrap();

    window
        .click(&format!("{CARD}//*[@aria-label='Diff of two']"))
        .await;
    window.type_keys(&format!("ex{}", Key::Escape)).await;
    until_focus(&window, "[role=listbox]").await;
    window.type_keys(&format!("e.txt{}", Key::Enter)).await;
    assert_eq!(window.value("path").await, "two.txt");
    chord(&window).await;

    window
        .find(&format!("{CARD}[contains(., 'three')]{ARMED}"))
        .await;
    until_focus(&window, "[role=listbox]").await;
    chord(&window).await;
    window.sees("Nothing needs you").await;
    eventually("the last file", async || scene.copied_file(&run, "three")).await;
    assert_eq!(scene.changed_paths(&run).await, ["three", "two.txt"]);
    assert_eq!(
        scene.model.results()[0],
        "DENIED: The user denied this call: not that, a bad name"
    );
}

#[tokio::test]
async fn a_double_click_starts_one_run_and_takes_back_one_apply() {
    let _desktop = desktop().await;
    let scene = Scene::new([write("first", "1"), write("second", "2"), say("done")]).await;
    scene.use_virtual_shell();
    let window = Window::open(&scene).await;
    let double_click = async |label: &str| {
        let button = window
            .find(&format!("//button[.={label:?}][not(@disabled)]"))
            .await;
        window
            .script(
                "arguments[0].click(); arguments[0].click()",
                vec![json!(button)],
            )
            .await;
    };
    window.fill("Folder", scene.folder.to_str().unwrap()).await;
    window.fill("Task", "Two files").await;
    double_click("Start run").await;
    window.press("Review changes").await;
    assert_eq!(scene.engine.history.runs("", 9).await.unwrap().len(), 1);

    window.click("//input[@aria-label='second']").await;
    window.press("Apply 1 file").await;
    window.sees("0 of 1 file").await;
    window.click("//input[@aria-label='second']").await;
    window.press("Apply 1 file").await;
    window.sees("Nothing left to review").await;
    double_click("Undo apply").await;
    window.sees("Restored 1 file").await;
    window
        .find("//button[.='Undo apply'][not(@disabled)]")
        .await;
    assert_eq!(scene.shell("ls"), "first");
}

#[tokio::test]
async fn a_long_command_opens_on_the_part_that_is_asked_about() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash(&format!("{}rm -r docs", "ls\n".repeat(40)))]).await;
    scene.use_virtual_shell();
    let _invocation = scene.start("balanced").await;
    let window = Window::open(&scene).await;
    window.press("Inbox").await;
    window.sees("lines above").await;
    let mark = window.find(&format!("{CARD}//mark[.='rm -r docs']")).await;
    let is_seen = "const { x, y, width, height } = arguments[0].getBoundingClientRect();
                   return arguments[0]\
                       .contains(document.elementFromPoint(x + width / 2, y + height / 2))";
    assert_eq!(window.script(is_seen, vec![json!(mark)]).await, true);
}
