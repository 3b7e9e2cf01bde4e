//! `paddock`: the command line, a thin front on the same engine as the window.

mod arguments;
mod ask;
mod changes;
mod follow;
mod print;

use arguments::{Cli, Command, PolicyCommand};
use clap::Parser;
use paddock_core::approval::Decision;
use paddock_core::hooks::Registry;
use paddock_core::prelude::*;
use paddock_core::sandbox::Place;
use paddock_core::summary::Status;
use paddock_engine::history::Export;
use paddock_engine::inbox::{ApprovalChannel, Response, Slack};
use paddock_engine::policy::Severity;
use paddock_engine::runs::{NewRun, Resume};
use paddock_engine::{CheckName, Engine, Front, Health, Home};
use print::{note, say};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const STOP_POLL_TIME: Duration = Duration::from_millis(50);
const STOP_POLLS: u32 = 1_200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Paused = 3,
    Stopped = 130,
}

impl From<&Problem> for Exit {
    fn from(problem: &Problem) -> Self {
        match problem.code {
            Code::Usage
            | Code::NotFound
            | Code::Config
            | Code::Policy
            | Code::Key
            | Code::Keyring => Self::WrongUsage,
            _ => Self::Failed,
        }
    }
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let is_new_run = matches!(command, Command::Run { .. });
    let runtime = match tokio::runtime::Runtime::new() {
        Ok(runtime) => runtime,
        Err(error) => {
            note(format!("Cannot start: {error}"));
            return ExitCode::FAILURE;
        }
    };
    let exit = runtime
        .block_on(open_and_execute(command))
        .and_then(|exit| print::check_written().map(|()| exit))
        .unwrap_or_else(|problem| {
            note(format!("error: {problem}"));
            if is_new_run && problem.code == Code::Docker {
                note("Choose the virtual shell with --sandbox virtual.");
            }
            Exit::from(&problem)
        });
    // A thread may still be waiting for a line from the terminal.
    runtime.shutdown_background();
    ExitCode::from(exit as u8)
}

async fn open_and_execute(command: Command) -> Result<Exit> {
    if let Command::Verify { file } = &command {
        return verify(file);
    }
    let home = Home::locate()?;
    home.start_logging()?;
    let engine = Engine::open(home, Front::CommandLine, Registry::default()).await?;
    let exit = execute(engine.clone(), command).await;
    engine.close().await;
    exit
}

async fn execute(engine: Arc<Engine>, command: Command) -> Result<Exit> {
    match command {
        Command::Run {
            workspace,
            policy,
            model,
            context,
            mut sandbox,
            in_place,
            keep_home,
            with_ignored,
            with_history,
            prompt,
            options,
        } => {
            match &mut sandbox {
                Some(
                    Place::Attach {
                        in_place: folder, ..
                    }
                    | Place::Ssh {
                        in_place: folder, ..
                    },
                ) => *folder = in_place,
                _ if in_place.is_some() => {
                    return Err(Problem::new(
                        Code::Usage,
                        "--in-place goes with an attached container or an SSH host.",
                    ));
                }
                _ => {}
            }
            let context = context.into_iter().collect();
            let new = NewRun {
                task: prompt,
                workspace,
                model,
                policies: policy,
                budget: options.budget,
                context,
                place: sandbox,
                image: options.image.clone(),
                keep_home,
                with_ignored,
                with_history,
            };
            engine
                .history
                .tidy(paddock_core::Timestamp::now())
                .await
                .unwrap_or_else(|problem| note(problem.message));
            return follow::follow(&engine, engine.runs.start(new).await?, 0, &options).await;
        }
        Command::Resume {
            run,
            prompt,
            model,
            options,
        } => {
            let seen = engine.log.run(&run).await?.seq;
            if let Some(image) = &options.image {
                engine.workspaces.change_image(&run, image).await?;
            }
            let invocation = engine
                .runs
                .resume(
                    &run,
                    Resume {
                        prompt,
                        model,
                        budget: options.budget,
                    },
                )
                .await?;
            return follow::follow(&engine, invocation, seen, &options).await;
        }
        Command::Apply { run, paths, here } => {
            if here {
                engine.workspaces.accept_folder(&run).await?;
            }
            return changes::apply(&engine, &run, &paths).await;
        }
        Command::Undo { run, here } => {
            if here {
                engine.workspaces.accept_folder(&run).await?;
            }
            return changes::undo(&engine, &run).await;
        }
        Command::Plugins => {
            return Ok(if print::plugins(&engine.extensions.plugins(true).await?) {
                Exit::Done
            } else {
                Exit::Failed
            });
        }
        Command::Doctor => return Ok(doctor(&engine).await),
        Command::Policy(PolicyCommand::Check { file }) => return check_policy(&engine, &file),
        Command::Policy(PolicyCommand::Replay { file, json }) => {
            print::replay(
                &engine
                    .policies
                    .replay(engine.policies.read_policy(&file)?, None, usize::MAX)
                    .await?,
                json,
            );
        }
        Command::Verify { file } => return verify(&file),
        Command::Export { run, out } => {
            let report = [".html", ".htm"]
                .iter()
                .any(|ending| out.to_lowercase().ends_with(ending));
            engine
                .history
                .export(
                    if report {
                        Export::Report { run }
                    } else {
                        Export::Log { run }
                    },
                    &out,
                    true,
                )
                .await?;
        }
        Command::Spending {
            days,
            out: Some(out),
        } => drop(
            engine
                .history
                .export(Export::Spending { days }, &out, true)
                .await?,
        ),
        Command::Spending { days, out: None } => {
            print::spending(&engine.history.spending(days).await?)
        }
        Command::Delete { run } => engine.history.delete(&run).await?,
        Command::Stop { run } => stop(&engine, &run).await?,
        Command::Diff { run } => changes::diff(&engine, &run).await?,
        Command::Discard { run } => changes::discard(&engine, &run).await?,
        Command::Approvals { json } => print::approvals(&engine.inbox.approvals().await?, json),
        Command::Approve { id } => answer(&engine, &id, Decision::Approve.into()).await?,
        Command::Deny { id, reason } => {
            answer(
                &engine,
                &id,
                Response {
                    reason,
                    ..Decision::Deny.into()
                },
            )
            .await?
        }
        Command::Runs { search, json } => {
            print::runs(&engine.history.runs(&search, u32::MAX).await?, json)
        }
        Command::Show { run, json } => {
            let summary = engine.log.run(&run).await?;
            if !json {
                print::heading(&summary);
            }
            print::Transcript::new(json, 0).add(&engine.log.events(&run, 0).await?, true);
        }
    }
    Ok(Exit::Done)
}

/// Opens no database.
fn verify(file: &std::path::Path) -> Result<Exit> {
    let opened = std::fs::File::open(file)
        .explain(Code::Usage, format!("Cannot open {}", file.display()))?;
    let verified = paddock_engine::history::verify(std::io::BufReader::new(opened))?;
    say(format!(
        "Run {}: all {} events are whole and in order. Hash: {}",
        verified.run, verified.events, verified.hash
    ));
    Ok(Exit::Done)
}

async fn answer(engine: &Arc<Engine>, id: &str, response: Response) -> Result<()> {
    let run = engine
        .inbox
        .approvals()
        .await?
        .into_iter()
        .find(|approval| approval.id == id)
        .map(|approval| approval.run);
    engine.inbox.answer(id, response, "command line").await?;
    if let Some(run) = run
        && engine.log.run(&run).await?.status == Status::Paused
    {
        note(format!(
            "The answer is saved. Go on with: paddock resume {run}"
        ));
    }
    Ok(())
}

async fn stop(engine: &Arc<Engine>, run: &str) -> Result<()> {
    engine.runs.stop(run).await?;
    for _ in 0..STOP_POLLS {
        let status = engine.log.run(run).await?.status;
        if !matches!(status, Status::Running | Status::Waiting) {
            note(format!("The run is {}.", status.name()));
            return Ok(());
        }
        tokio::time::sleep(STOP_POLL_TIME).await;
    }
    Err(Problem::new(
        Code::Busy,
        "The run's process was asked to stop, but has not done so within a minute.",
    ))
}

fn check_policy(engine: &Engine, file: &str) -> Result<Exit> {
    let found = engine
        .policies
        .check_policy(&engine.policies.read_policy(file)?);
    for diagnostic in &found {
        say(format!(
            "{}: {diagnostic}",
            if diagnostic.severity == Severity::Warning {
                "warning"
            } else {
                "error"
            }
        ));
    }
    let has = |severity| {
        found
            .iter()
            .any(|diagnostic| diagnostic.severity == severity)
    };
    Ok(match (has(Severity::Error), has(Severity::Mismatch)) {
        (true, _) => Exit::WrongUsage,
        (_, true) => Exit::Failed,
        _ => {
            say(format!("{file} can be used."));
            Exit::Done
        }
    })
}

async fn doctor(engine: &Arc<Engine>) -> Exit {
    let mut checks = engine.settings.checkup().await;
    checks.extend(Slack::new(engine.inbox.clone()).check().await);
    for check in &checks {
        let mark = match check.health {
            Health::Good => "ok",
            Health::Limited => "note",
            Health::Broken => "FAIL",
        };
        say(format!(
            "{mark:<5}{:<15}{}",
            format!("{:?}", check.name),
            check.detail
        ));
        check
            .remedy
            .iter()
            .for_each(|remedy| say(format!("{:20}{remedy}", "")));
    }
    let broken: Vec<_> = checks
        .iter()
        .filter(|check| check.health == Health::Broken)
        .collect();
    match broken.as_slice() {
        [] => Exit::Done,
        _ if broken
            .iter()
            .any(|check| matches!(check.name, CheckName::Configuration | CheckName::Policy)) =>
        {
            Exit::WrongUsage
        }
        _ => Exit::Failed,
    }
}
