//! The tour: a sample project, and a model that plays a script on it.

use paddock_core::{
    Money,
    delta::Delta,
    message::{Block, Message, Outcome, ToolCall},
    model::{Failure, Model, Reply, Request, StopReason, Usage},
    money::Price,
    prelude::*,
};
use std::cmp::Ordering;

pub const NAME: &str = "Scripted model";
pub const TASK: &str = "Fix the failing date parser";

pub const SAMPLE: [(&str, &str); 3] = [
    ("dates.py", include_str!("../tour/sample/dates.py")),
    (
        "test_dates.py",
        include_str!("../tour/sample/test_dates.py"),
    ),
    (".env", "BILLING_TOKEN=not-a-real-secret\n"),
];

/// Pretend, so that the budget meter has something to show.
pub const PRICE: Price = Price {
    input: Money::dollars(3),
    output: Money::dollars(15),
    cache_read: None,
    cache_write: None,
};

/// Slow enough to watch.
const WORD_TIME: Duration = Duration::from_millis(25);

const OLD_CODE: &str = r#"    """Read a date written as 2026-12-25."""
    year, month, day = text.split("-")
"#;
const NEW_CODE: &str = r#"    """Read a date written as 2026-12-25 or 25.12.2026."""
    if "." in text:
        day, month, year = text.split(".")
    else:
        year, month, day = text.split("-")
"#;

const PLAN: [&str; 3] = [
    "See the tests fail",
    "Fix the parser",
    "Run the tests in CI",
];
/// As models write it. Its status is that of `tail`.
const RUN_TESTS: &str = "python3 -m unittest 2>&1 | tail -3";
const LIST_TESTS: &str = "grep 'def test' test_dates.py";
const ADD_WORKFLOW: &str = "mkdir -p .github/workflows && cat > .github/workflows/tests.yml <<'END'
on: push
jobs:
  tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: python3 -m unittest
END";

pub struct TourModel;

#[async_trait]
impl Model for TourModel {
    async fn reply(
        &self,
        request: Request<'_>,
        stream: &(dyn Fn(Delta) + Sync),
    ) -> Result<Reply, Failure> {
        let step = request
            .messages
            .iter()
            .filter(|message| matches!(message, Message::Assistant { .. }))
            .count();
        let (text, call) = script(step, request);
        for word in text.split_inclusive(' ') {
            stream(Delta::Text(word.into()));
            tokio::time::sleep(WORD_TIME).await;
        }
        let usage = Usage {
            input: 1_100 + 180 * step as u64,
            output: 40 + text.len() as u64 / 4,
            ..Usage::default()
        };
        let mut blocks = vec![Block::Text { text: text.into() }];
        blocks.extend(call.map(Block::ToolCall));
        Ok(Reply {
            blocks,
            stop: StopReason::Finished,
            surcharge_percent: 0,
            usage: Some(usage),
        })
    }
}

fn call(name: &str, input: Value) -> Option<ToolCall> {
    Some(ToolCall {
        name: name.into(),
        input,
        ..ToolCall::default()
    })
}

/// The plan, with so many of its steps done.
fn plan(done: usize) -> Option<ToolCall> {
    let steps = PLAN.iter().enumerate().map(|(index, text)| {
        let status = match index.cmp(&done) {
            Ordering::Less => "done",
            Ordering::Equal => "doing",
            Ordering::Greater => "pending",
        };
        json!({ "text": text, "status": status })
    });
    call("update_plan", json!({ "steps": Vec::from_iter(steps) }))
}

/// What the model says at a step, and the call that it then makes.
fn script(step: usize, request: Request<'_>) -> (&'static str, Option<ToolCall>) {
    let tests_passed = request.messages.iter().any(|message| {
        matches!(message, Message::Tool { outcome: Outcome::Done, content, .. }
            if content.contains("\nOK"))
    });
    // Paddock speaks up only if the user took the step back, or left a note.
    let user_had_a_say = matches!(request.messages.last(), Some(Message::Notice { .. }));
    let runs_programs = request.tools.iter().any(|tool| tool.name == "run_python");
    let read = |path: &str| call("read_file", json!({ "path": path }));
    let run = |command: &str| call("sandbox_bash", json!({ "command": command }));
    match step {
        0 => (
            "I am a script, not a real model, but the gate and the sandbox are real. \
               First I will make a plan.",
            plan(0),
        ),
        1 if runs_programs => (
            "Commands need no approval, since they run in a sealed copy of your folder.",
            run(RUN_TESTS),
        ),
        1 => (
            "The virtual shell cannot run the tests, so I will only list them.",
            run(LIST_TESTS),
        ),
        2 => (
            "Now I will try to read `.env`, so that you can see policy refuse it.",
            read(".env"),
        ),
        3 => (
            "Dates with dots are not handled. \
               I will edit the working copy; your folder stays as it is.",
            call(
                "edit_file",
                json!({ "path": "dates.py", "old_str": OLD_CODE, "new_str": NEW_CODE }),
            ),
        ),
        4 if runs_programs => ("Now the tests again.", run(RUN_TESTS)),
        4 => ("I will read the result.", read("dates.py")),
        5 => ("The parser is done.", plan(2)),
        6 => (
            "A workflow would run outside the sandbox, with your CI's secrets. \
               So whether this one stays is your choice.",
            run(ADD_WORKFLOW),
        ),
        7 if user_had_a_say => ("You have had your say, so I will leave CI to you.", plan(2)),
        7 => ("That was the one question of this task.", plan(3)),
        8 if tests_passed => (
            "`parse_date` now reads **25.12.2026** too, and both tests pass.\n\n\
             Review the changes, then apply or discard them.",
            None,
        ),
        8 => (
            "I changed `parse_date` to read **25.12.2026**, but I have not seen the tests pass.\n\n\
             Review the changes, then apply or discard them.",
            None,
        ),
        _ => (
            "That is the end of my script. \
             Connect a real model in **Settings** to give an agent tasks of your own.",
            None,
        ),
    }
}
