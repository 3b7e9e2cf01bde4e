//! A run as one HTML file, with no script and nothing to fetch.

use crate::views::{Step, StepDetail, StepKind, Timeline};
use paddock_core::event::Event;
use paddock_core::summary::RunSummary;
use paddock_core::text::{first_line, visible};
use serde_json::{Value, json};

const STYLE: &str = include_str!("report.css");

fn escaped(text: &str) -> String {
    visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub(super) fn page(events: &[Event]) -> String {
    let mut run = RunSummary::default();
    let mut timeline = Timeline::default();
    for event in events {
        run.apply(event);
        timeline.apply(event);
    }
    let steps: Vec<_> = timeline.revised_between(0, u64::MAX).collect();
    let calls = || steps.iter().filter_map(|step| step.gates);
    let asked = calls()
        .filter(|gates| gates.approval != Default::default())
        .count();
    let facts = [
        ("Run", run.id.clone()),
        ("Status", run.status.name().into()),
        (
            "Started",
            run.created_at
                .local()
                .strftime("%Y-%m-%d %H:%M %Z")
                .to_string(),
        ),
        ("Folder", run.setup.workspace.clone()),
        ("Model", run.setup.model_id.clone()),
        ("Policy", run.setup.policies.join(" + ")),
        ("Cost", format!("{} of {}", run.cost_usd, run.budget_usd)),
        (
            "Calls",
            format!("{}, of which {asked} raised a question", calls().count()),
        ),
        (
            "Files",
            format!(
                "{} applied, {} left to review",
                run.applied_files, run.changes.files
            ),
        ),
    ];
    let facts: String = facts
        .iter()
        .map(|(name, value)| format!("<dt>{name}</dt><dd>{}</dd>", escaped(value)))
        .collect();
    let section = |step: &&Step| {
        let own: Vec<_> = timeline
            .events_of(step.index)
            .iter()
            .filter_map(|seq| events.get(seq.checked_sub(1)? as usize))
            .cloned()
            .collect();
        step_section(step, &StepDetail::of(&own))
    };
    let title = escaped(&first_line(run.name(), 120));
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>{title}</title><style>{STYLE}</style>\n<main><h1>{title}</h1><dl>{facts}</dl><h2>Steps</h2>\n{}</main></html>\n",
        steps.iter().map(section).collect::<String>()
    )
}

fn step_section(step: &Step, detail: &StepDetail) -> String {
    let cost = step
        .cost_usd
        .map(|cost| cost.to_string())
        .unwrap_or_default();
    let changed = step.checkpoint.as_ref().map(|checkpoint| {
        format!(
            "changed {}",
            paddock_core::text::count(checkpoint.changes.files as usize, "file", "files")
        )
    });
    let remarks: Vec<_> = [step.result.clone(), step.verdict.clone(), cost]
        .into_iter()
        .chain(changed)
        .filter(|remark| !remark.is_empty())
        .collect();
    let arguments = |input: &Option<Value>| {
        input
            .as_ref()
            .map(|input| format!("{input:#}"))
            .unwrap_or_default()
    };
    let parts = [
        ("Proposed", arguments(&detail.proposed)),
        (
            "Executed instead",
            if detail.executed == detail.proposed {
                String::new()
            } else {
                arguments(&detail.executed)
            },
        ),
        (
            "Deciding rules",
            detail
                .rules
                .iter()
                .map(|rule| rule.text.as_str())
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        (
            if step.kind == StepKind::Tool {
                "Result"
            } else {
                "Text"
            },
            detail.text.clone(),
        ),
    ];
    let parts = parts
        .iter()
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(name, text)| format!("<h3>{name}</h3><pre>{}</pre>", escaped(text)));
    let spoken =
        matches!(step.kind, StepKind::Message | StepKind::Model) && !detail.text.trim().is_empty();
    format!(
        "<details class={}{}><summary><small>{}</small> <b>{}</b> <code>{}</code> <small>{}</small></summary>{}</details>\n",
        json!(step.state),
        if spoken { " open" } else { "" },
        step.started_at.local().strftime("%H:%M:%S"),
        escaped(&step.title),
        escaped(&step.subject),
        escaped(&remarks.join(" · ")),
        parts.collect::<String>()
    )
}
