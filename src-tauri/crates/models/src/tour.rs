//! The tour: a sample project, and a model that plays a script on it.

use paddock_core::{
    Money,
    delta::Delta,
    message::{Block, Message, Outcome, ToolCall},
    model::{Failure, Model, Reply, Request, StopReason, Usage},
    money::Price,
    prelude::*,
};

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

/// What the model says at a step, and the call that it then makes.
fn script(step: usize, request: Request<'_>) -> (&'static str, Option<ToolCall>) {
    let tests_passed = request.messages.iter().any(|message| {
        matches!(message, Message::Tool { outcome: Outcome::Done, content, .. }
            if content.contains("\nOK"))
    });
    let read = |path: &str| call("read_file", json!({ "path": path }));
    let run = |command: &str| call("sandbox_bash", json!({ "command": command }));
    match step {
        0 => (
            "I am a script, not a real model, but the gate and the sandbox are real. \
             First I will find the parser.",
            call("search_files", json!({ "pattern": "parse_date" })),
        ),
        1 => ("Reading is allowed without a question.", read("dates.py")),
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
        4 if request.tools.iter().all(|tool| tool.name != "run_python") => (
            "The virtual shell cannot run the tests, so I would like to save a list of them. \
             That writes a file, so the choice is yours.",
            run("grep 'def test' test_dates.py | tee /tmp/tests.txt"),
        ),
        4 => (
            "I would like to run the tests. That executes code, so the choice is yours.",
            run("python3 -m unittest -v"),
        ),
        5 if tests_passed => (
            "`parse_date` now reads **25.12.2026** too, and both tests pass.\n\n\
             Open **Changes** to review the diff, then apply or discard it.",
            None,
        ),
        5 => (
            "I changed `parse_date` to read **25.12.2026**, but I have not seen the tests pass.\n\n\
             Open **Changes** to review the diff, then apply or discard it.",
            None,
        ),
        _ => (
            "That is the end of my script. \
             Connect a real model in **Settings** to give an agent tasks of your own.",
            None,
        ),
    }
}
