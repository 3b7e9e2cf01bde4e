//! The commands that show, apply and take back a run's changes. They report on standard error,
//! which leaves the output to the patch and to `--json`.

use crate::{
    Exit,
    print::{note, say, write_bytes},
};
use paddock_core::{prelude::*, text::listed};
use paddock_engine::{
    Engine,
    workspace::{Applied, FileChange, Review, Reviewed},
};
use std::io::IsTerminal;

pub async fn diff(engine: &Engine, run: &str) -> Result<()> {
    let review = engine.workspaces.review(run).await?;
    engine
        .workspaces
        .patch(run, review.files.clone(), print_part)
        .await?;
    if review.files.is_empty() && review.ignored.is_empty() {
        note("No changes.");
    }
    if let Some(mismatch) = &review.mismatch {
        note(mismatch);
    }
    note_ignored(&review);
    if review.undo_unfinished {
        note("An undo was cut short. The next undo or apply finishes it.");
    }
    Ok(())
}

/// Into a pipe or a file the patch goes as it is, so that `patch` can read it.
fn print_part(file: &FileChange, part: &[u8]) {
    let obstacle = file.obstacle.iter().map(ToString::to_string);
    for remark in obstacle
        .chain(file.cautions.clone())
        .chain(file.note.clone())
    {
        say(format!("# {}: {remark}", file.path).replace('\n', "\\n"));
    }
    if std::io::stdout().is_terminal() {
        say(String::from_utf8_lossy(part).trim_end_matches('\n'));
    } else {
        write_bytes(part);
    }
}

fn note_ignored(review: &Review) {
    if !review.ignored.is_empty() {
        note(format!(
            "Ignored, and delivered only if you tick them in the window: {}.",
            listed(&review.ignored)
        ));
    }
}

/// Applies `paths`, or else everything that needs no choice.
/// Fails if one of those changes stays behind.
pub async fn apply(engine: &Engine, run: &str, paths: &[String]) -> Result<Exit> {
    let review = engine.workspaces.review(run).await?;
    let paths: Vec<_> = paths
        .iter()
        .map(|path| path.trim_start_matches("./"))
        .collect();
    if let Some(unknown) = paths
        .iter()
        .find(|path| review.files.iter().all(|file| file.path != **path))
    {
        return Err(Problem::new(
            Code::NotFound,
            format!("The run has no change to {unknown}."),
        )
        .remedy(format!("`paddock diff {run}` lists them.")));
    }
    let wanted = review
        .files
        .iter()
        .filter(|file| paths.is_empty() || paths.contains(&file.path.as_str()));
    let (unchosen, chosen): (Vec<_>, Vec<_>) = wanted
        .clone()
        .partition(|file| file.needs_choice && paths.is_empty());
    let chosen = chosen.into_iter().map(Reviewed::from).collect();
    let outcome = engine.workspaces.apply(run, chosen).await?;

    let exit = report("applied ", &outcome);
    for file in &unchosen {
        note(format!(
            "skipped  {0}: to apply it all the same: paddock apply {run} {0}",
            file.path
        ));
    }
    for file in wanted {
        for caution in &file.cautions {
            note(format!("note     {}: {caution}", file.path));
        }
    }
    if review.files.is_empty() {
        note("There are no changes to apply.");
    }
    note_ignored(&review);
    Ok(if unchosen.is_empty() {
        exit
    } else {
        Exit::Failed
    })
}

pub async fn discard(engine: &Engine, run: &str) -> Result<()> {
    let had_applied = engine.log.run(run).await?.applied_files > 0;
    engine.workspaces.discard(run).await?;
    if had_applied {
        note("What was applied stays in your folder. Without the copy there is no undo for it.");
    }
    Ok(())
}

pub fn report(verb: &str, outcome: &Applied) -> Exit {
    for path in &outcome.applied {
        note(format!("{verb} {path}"));
    }
    for skipped in &outcome.skipped {
        note(format!("skipped  {}: {}", skipped.path, skipped.reason));
    }
    if outcome.skipped.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    }
}
