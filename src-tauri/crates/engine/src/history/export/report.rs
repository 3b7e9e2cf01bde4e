//! A run as one HTML file, with no script and nothing to fetch.

use crate::views::{GateState, Step, StepDetail, StepKind, Timeline};
use paddock_core::{
    event::Event,
    summary::RunSummary,
    text::{count, first_line, visible},
};
use serde_json::json;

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
    let mut sections = String::new();
    let mut calls = 0;
    let mut asked = 0;
    for step in timeline.revised_between(0, u64::MAX) {
        if let Some(gates) = step.gates {
            calls += 1;
            asked += usize::from(gates.approval != GateState::Unused);
        }
        let own: Vec<_> = timeline
            .events_of(step.index)
            .iter()
            .filter_map(|seq| events.get(seq.checked_sub(1)? as usize))
            .cloned()
            .collect();
        sections += &step_section(step, StepDetail::of(&own));
    }

    let started = run
        .created_at
        .local()
        .strftime("%Y-%m-%d %H:%M %Z")
        .to_string();
    let files = format!(
        "{} applied, {} left to review",
        run.applied_files, run.changes.files
    );
    let title = escaped(&first_line(run.name(), 120));
    let facts = [
        ("Run", run.id),
        ("Status", run.status.name().into()),
        ("Started", started),
        ("Folder", run.setup.workspace),
        ("Model", run.setup.model_id),
        ("Policy", run.setup.policies.join(" + ")),
        ("Cost", format!("{} of {}", run.cost_usd, run.budget_usd)),
        (
            "Calls",
            format!("{calls}, of which {asked} raised a question"),
        ),
        ("Files", files),
    ];
    let facts = facts
        .map(|(name, value)| format!("<dt>{name}</dt><dd>{}</dd>", escaped(&value)))
        .concat();
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width\">\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>{title}</title><style>{STYLE}</style>\n\
         <main><h1>{title}</h1><dl>{facts}</dl><h2>Steps</h2>\n{sections}</main></html>\n"
    )
}

fn step_section(step: &Step, detail: StepDetail) -> String {
    let mut remarks = vec![step.result.clone(), step.verdict.clone()];
    remarks.extend(step.cost_usd.map(|cost| cost.to_string()));
    if let Some(checkpoint) = &step.checkpoint {
        let files = count(checkpoint.changes.files as usize, "file", "files");
        remarks.push(format!("changed {files}"));
    }
    remarks.retain(|remark| !remark.is_empty());

    let mut parts = String::new();
    let mut add = |name: &str, text: &str| {
        if !text.trim().is_empty() {
            parts += &format!("<h3>{name}</h3><pre>{}</pre>", escaped(text));
        }
    };
    if let Some(input) = &detail.proposed {
        add("Proposed", &format!("{input:#}"));
    }
    if let Some(input) = &detail.executed
        && detail.executed != detail.proposed
    {
        add("Executed instead", &format!("{input:#}"));
    }
    let rules: Vec<_> = detail.rules.into_iter().map(|rule| rule.text).collect();
    add("Deciding rules", &rules.join("\n"));
    match step.kind {
        StepKind::Tool => add("Result", &detail.text),
        _ => add("Text", &detail.text),
    }

    let spoken =
        matches!(step.kind, StepKind::Message | StepKind::Model) && !detail.text.trim().is_empty();
    format!(
        "<details class={}{}><summary><small>{}</small> <b>{}</b> <code>{}</code> \
         <small>{}</small></summary>{parts}</details>\n",
        json!(step.state),
        if spoken { " open" } else { "" },
        step.started_at.local().strftime("%H:%M:%S"),
        escaped(&step.title),
        escaped(&step.subject),
        escaped(&remarks.join(" · ")),
    )
}
