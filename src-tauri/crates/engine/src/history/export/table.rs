//! Spending as CSV, for a spreadsheet.

use crate::history::spending::Share;
use paddock_core::{
    prelude::*,
    text::{first_line, visible},
};
use paddock_store::Spent;
use std::collections::BTreeMap;

const COLUMNS: &str = "day,run,task,folder,model,model_calls,cost_usd,cache_saved_usd";

/// One row for each day and run.
pub(super) fn spending(spent: &[(Spent, String, String)]) -> Result<String> {
    let mut rows = BTreeMap::<_, Share>::new();
    for (part, run, task) in spent {
        let names = [run, task, &part.workspace, &part.model];
        rows.entry((part.at().day(), names))
            .or_default()
            .include(part);
    }
    // Without the mark, Excel takes the file for a legacy encoding.
    let mut table = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from("\u{feff}"));
    let failed = "Cannot write the table";
    table
        .write_record(COLUMNS.split(','))
        .explain(Code::Storage, failed)?;
    for ((day, names), share) in rows {
        let mut cells = vec![day];
        cells.extend(names.map(|name| as_text(name)));
        cells.push(share.model_calls.to_string());
        cells.push(f64::from(share.cost_usd).to_string());
        cells.push(f64::from(share.saved_usd).to_string());
        table.write_record(cells).explain(Code::Storage, failed)?;
    }
    let bytes = table.into_inner().explain(Code::Storage, failed)?;
    String::from_utf8(bytes).explain(Code::Storage, failed)
}

/// A spreadsheet runs a cell that starts like a formula, and where it splits at semicolons or tabs,
/// a cell can start anywhere.
fn as_text(text: &str) -> String {
    let line = first_line(text, 200);
    let mut safe = String::new();
    if passes_for_a_value(&line) {
        safe.push('\'');
    }
    for character in visible(&line).replace('\t', " ").chars() {
        let before = safe.trim_end_matches([' ', '"']);
        let opens_cell = before.is_empty() || before.ends_with(';');
        if opens_cell && "=+-@＝＋－＠".contains(character) {
            safe.push('\'');
        }
        safe.push(character);
    }
    safe
}

/// Whether a spreadsheet might read the text as a number, a date, a time or a truth value.
fn passes_for_a_value(text: &str) -> bool {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    let text = text.to_lowercase();
    let is_notation = |word: &str| {
        matches!(word, "" | "e" | "t" | "z" | "am" | "pm")
            || (word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word)))
    };
    let is_numeric = text.contains(char::is_numeric)
        && text.split(|c: char| !c.is_alphabetic()).all(is_notation);
    is_numeric || text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn what_a_spreadsheet_would_convert_is_marked_as_text() {
        for text in [
            "007",
            "1,000",
            "50%",
            "1/2",
            "2024-03-05",
            "$5",
            "(3)",
            "1e5",
            "Mar 5",
            "3:30 PM",
            "TRUE",
            "=1+1",
        ] {
            assert_eq!(as_text(text), format!("'{text}"));
        }
        for text in ["fix 2 bugs", "2 bugs", "march on", "/home/a/v2"] {
            assert_eq!(as_text(text), text);
        }
    }
}
