//! `paddock show`: a run's steps, one of them whole, or its digest.

use crate::print::{self, say, step_line};
use paddock_core::{prelude::*, text::count};
use paddock_engine::{
    Engine,
    views::{Digest, Timeline},
};

pub async fn transcript(engine: &Engine, run: &str, as_json: bool) -> Result<()> {
    let summary = engine.log.run(run).await?;
    if !as_json {
        print::heading(&summary);
    }
    print::Transcript::new(as_json, 0).add(&engine.log.events(run, 0).await?, true);
    Ok(())
}

pub async fn step(engine: &Engine, run: &str, index: usize, as_json: bool) -> Result<()> {
    let detail = engine.views.step_detail(run, index).await?;
    if as_json {
        print::json(&detail);
        return Ok(());
    }
    let timeline = timeline(engine, run).await?;
    let step = timeline
        .revised_between(0, u64::MAX)
        .find(|step| step.index == index);
    say(step.map(step_line).unwrap_or_default());
    let arguments = detail.executed.or(detail.proposed).unwrap_or_default();
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let text = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        say(format!("{name}: {text}"));
    }
    section(
        "Parts",
        detail
            .parts
            .iter()
            .map(|part| format!("exit {:<4}{}", part.status, part.command)),
    );
    section("Rules", detail.rules.iter().map(|rule| rule.name.clone()));
    if !detail.text.is_empty() {
        say(format!("\n{}", detail.text));
    }
    if let Some(checkpoint) = step.and_then(|step| step.checkpoint.clone()) {
        // The working copy may have been discarded.
        let files = engine.workspaces.checkpoint_diff(run, checkpoint.id).await;
        for file in files.unwrap_or_default() {
            say(format!(
                "\n{} ({})\n{}",
                file.path,
                file.change.name(),
                file.diff
            ));
        }
    }
    Ok(())
}

pub async fn digest(engine: &Engine, run: &str, as_json: bool) -> Result<()> {
    let digest = engine.views.digest(run).await?;
    if as_json {
        print::json(&digest);
    } else {
        print::heading(&engine.log.run(run).await?);
        print_digest(&digest);
    }
    engine.views.mark_seen(&[run.into()]).await
}

pub async fn timeline(engine: &Engine, run: &str) -> Result<Timeline> {
    let mut timeline = Timeline::default();
    for event in engine.log.events(run, 0).await? {
        timeline.apply(&event);
    }
    Ok(timeline)
}

fn print_digest(digest: &Digest) {
    let at = |step: Option<usize>| {
        step.map(|step| format!("  (step {step})"))
            .unwrap_or_default()
    };
    section("The agent says", digest.summary.lines().map(str::to_owned));
    section(
        "Files changed",
        digest
            .files
            .iter()
            .map(|file| format!("{:<9}{}{}", file.change.name(), file.path, at(file.step))),
    );
    section(
        "Commands that failed",
        digest.failed.iter().map(|failure| {
            let since = match failure.passed_step {
                Some(step) => format!("passed later, at step {step}"),
                None => "has not passed since".into(),
            };
            format!(
                "{} · {}{} · {since}",
                failure.command,
                failure.result,
                at(Some(failure.step))
            )
        }),
    );
    section(
        "Hosts reached",
        digest
            .hosts
            .iter()
            .map(|host| format!("{}:{}{}", host.host, host.port, at(Some(host.step)))),
    );
    section(
        "Denied",
        digest.denied.iter().map(|denial| {
            format!(
                "{} {} · {}{}",
                denial.tool,
                denial.subject,
                denial.reason,
                at(Some(denial.step))
            )
        }),
    );
    let commands = count(digest.commands.len(), "command", "commands");
    say(format!("\n{commands} · {}", digest.cost_usd));
    section(
        "Next",
        digest
            .next
            .iter()
            .map(|next| format!("{}{}", next.text, at(next.step))),
    );
}

/// Prints nothing if it has no lines.
fn section(title: &str, lines: impl Iterator<Item = String>) {
    for (position, line) in lines.enumerate() {
        if position == 0 {
            say(format!("\n{title}"));
        }
        say(format!("  {}", line.replace('\n', "\\n")));
    }
}
