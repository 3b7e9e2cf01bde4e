//! Spending as CSV, for a spreadsheet.

use paddock_core::problem::Explain;
use paddock_core::text::{first_line, visible};
use paddock_core::{Code, Money, Result};
use paddock_store::Spent;
use std::collections::BTreeMap;

/// One row for each day and run.
pub(super) fn spending(spent: &[(Spent, String, String)]) -> Result<String> {
    let mut rows = BTreeMap::<_, (i64, Money, Money)>::new();
    for (part, run, name) in spent {
        let row = rows
            .entry([
                part.at().day(),
                run.clone(),
                name.clone(),
                part.workspace.clone(),
                part.model.clone(),
            ])
            .or_default();
        *row = (
            row.0 + part.calls,
            row.1 + part.cost(),
            row.2 + part.saved(),
        );
    }
    // Without the mark, Excel takes the file for a legacy encoding.
    let mut table = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from("\u{feff}"));
    let failed = "Cannot write the table";
    table
        .write_record([
            "day",
            "run",
            "task",
            "folder",
            "model",
            "model_calls",
            "cost_usd",
            "cache_saved_usd",
        ])
        .explain(Code::Storage, failed)?;
    for ([day, names @ ..], (calls, cost, saved)) in rows {
        let numbers = [
            calls.to_string(),
            f64::from(cost).to_string(),
            f64::from(saved).to_string(),
        ];
        table
            .write_record(
                [day]
                    .into_iter()
                    .chain(names.map(|name| as_text(&name)))
                    .chain(numbers),
            )
            .explain(Code::Storage, failed)?;
    }
    String::from_utf8(table.into_inner().explain(Code::Storage, failed)?)
        .explain(Code::Storage, failed)
}

/// A spreadsheet runs a cell that starts like a formula, and where it splits at semicolons or tabs, a cell can start anywhere.
fn as_text(text: &str) -> String {
    let mut safe = String::from(if text.trim().parse::<f64>().is_ok() {
        "'"
    } else {
        ""
    });
    for character in visible(&first_line(text, 200)).replace('\t', " ").chars() {
        let opens_cell = safe
            .trim_end_matches([' ', '"'])
            .chars()
            .next_back()
            .is_none_or(|last| last == ';');
        safe.extend(
            (opens_cell && "=+-@＝＋－＠".contains(character))
                .then_some('\'')
                .into_iter()
                .chain([character]),
        );
    }
    safe
}
