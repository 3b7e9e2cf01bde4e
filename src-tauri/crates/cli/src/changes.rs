//! The commands that show, apply and take back a run's changes. They report on standard error,
//! which leaves the output to the patch and to `--json`.

use crate::{
    Exit,
    print::{note, say, write_bytes},
};
use paddock_core::{
    prelude::*,
    text::{count, listed},
};
use paddock_engine::{
    Engine,
    workspace::{Applied, FileChange, Obstacle, Review, Reviewed},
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

fn print_part(file: &FileChange, part: &[u8]) {
    let obstacle = file.obstacle.iter().map(ToString::to_string);
    for remark in obstacle
        .chain(file.cautions.clone())
        .chain(file.note.clone())
    {
        say(format!("# {}: {remark}", file.path).replace('\n', "\\n"));
    }
    print_patch(part);
}

/// Into a pipe or a file the patch goes as it is, so that `patch` can read it.
fn print_patch(part: &[u8]) {
    if std::io::stdout().is_terminal() {
        say(String::from_utf8_lossy(part).trim_end_matches('\n'));
    } else {
        write_bytes(part);
    }
}

pub async fn applied_diff(engine: &Engine, run: &str) -> Result<()> {
    let applied = engine.workspaces.review(run).await?.applied;
    if applied.is_empty() {
        note("Nothing is applied.");
    }
    for file in applied {
        print_patch(&engine.workspaces.applied_patch(run, file.path).await?);
    }
    Ok(())
}

pub async fn count_lines(engine: &Engine, run: &str, applied: bool) -> Result<()> {
    let review = engine.workspaces.review(run).await?;
    let counts: Vec<_> = if applied {
        review
            .applied
            .iter()
            .map(|file| (&file.path, file.added, file.removed))
            .collect()
    } else {
        review
            .files
            .iter()
            .map(|file| (&file.path, file.added, file.removed))
            .collect()
    };
    for (path, added, removed) in &counts {
        say(format!(
            "{:>7} {:>7}  {path}",
            format!("+{added}"),
            format!("-{removed}")
        )
        .replace('\n', "\\n"));
    }
    say(count(counts.len(), "file", "files"));
    Ok(())
}

/// To before `step`, or else to before the last step that changed a file.
pub async fn rewind(engine: &Engine, run: &str, step: Option<usize>) -> Result<()> {
    let timeline = crate::show::timeline(engine, run).await?;
    let mut changing = timeline
        .revised_between(0, u64::MAX)
        .filter_map(|step| Some((step.index, step.checkpoint.clone()?)));
    let found = match step {
        Some(step) => changing.find(|(index, _)| *index >= step),
        None => changing.last(),
    };
    let (index, checkpoint) = found.ok_or_else(|| {
        Problem::new(Code::NotFound, "No step from there on has changed a file.")
            .remedy(format!("`paddock show {run}` lists them."))
    })?;
    let kept = engine.workspaces.rewind(run, checkpoint.id).await?;
    note(format!("The copy is as it was before step {index}."));
    if !kept.is_empty() {
        note(format!("Not taken back: {}.", listed(&kept)));
    }
    Ok(())
}

fn note_ignored(review: &Review) {
    if !review.ignored.is_empty() {
        note(format!(
            "Ignored, and delivered only if you tick them in the window: {}.",
            listed(&review.ignored)
        ));
    }
}

/// The files that need a choice and were not named, and those to take.
fn choose<'a>(
    review: &'a Review,
    run: &str,
    paths: &[String],
) -> Result<(Vec<&'a FileChange>, Vec<&'a FileChange>)> {
    let paths: Vec<_> = paths
        .iter()
        .map(|path| path.trim_start_matches("./").trim_end_matches('/'))
        .collect();
    let is_at = |file: &FileChange, path: &str| std::path::Path::new(&file.path).starts_with(path);
    if let Some(unknown) = paths
        .iter()
        .find(|path| !review.files.iter().any(|file| is_at(file, path)))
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
        .filter(|file| paths.is_empty() || paths.iter().any(|path| is_at(file, path)));
    Ok(wanted.partition(|file| file.needs_choice && !paths.contains(&file.path.as_str())))
}

/// As `apply`, but to a branch. The description for a pull request goes to standard output.
pub async fn commit(
    engine: &Engine,
    run: &str,
    paths: &[String],
    branch: &str,
    message: Option<String>,
) -> Result<Exit> {
    let review = engine.workspaces.review(run).await?;
    let (mut skipped, mut chosen) = choose(&review, run, paths)?;
    skipped.extend(chosen.extract_if(.., |file| {
        matches!(file.obstacle, Some(Obstacle::Held { .. }))
    }));
    let chosen = chosen.into_iter().map(Reviewed::from).collect();
    let made = engine
        .runs
        .create_branch(run, chosen, branch, message)
        .await?;
    for file in &skipped {
        let reasons = file
            .obstacle
            .iter()
            .map(ToString::to_string)
            .chain(file.cautions.clone());
        note(format!(
            "skipped  {}: {}",
            file.path,
            reasons.collect::<Vec<_>>().join(" ")
        ));
    }
    note(
        format!(
            "Committed {:.8} to {}. {}",
            made.commit,
            made.name,
            made.note.unwrap_or_default()
        )
        .trim_end(),
    );
    note(format!("Push it with: {}", made.push_command));
    say(made.description);
    Ok(if skipped.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    })
}

/// Applies `paths`, or else everything that needs no choice.
/// Fails if one of those changes stays behind.
pub async fn apply(engine: &Engine, run: &str, paths: &[String]) -> Result<Exit> {
    let review = engine.workspaces.review(run).await?;
    let (unchosen, chosen) = choose(&review, run, paths)?;
    let wanted = [unchosen.clone(), chosen.clone()].concat();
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
