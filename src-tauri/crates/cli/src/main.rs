//! `paddock`: the command line, a thin front on the same engine as the window.

mod answers;
mod arguments;
mod ask;
mod changes;
mod connect;
mod follow;
mod generated;
mod hook;
mod owner;
mod print;
mod sandbox;
mod show;
mod tour;

use arguments::{Cli, Command, PolicyCommand, RunArguments};
use clap::Parser;
use paddock_core::{approval::Decision, hooks::Registry, prelude::*, sandbox::Place};
use paddock_engine::{
    CheckName, Engine, Front, Health, Home,
    history::Export,
    inbox::{ApprovalChannel, Response, Slack},
    policy::Severity,
    runs::{Attachment, NewRun, Resume},
};
use print::{note, say};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const STOP_POLL_TIME: Duration = Duration::from_millis(50);
const STOP_POLLS: u32 = 1_200;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done,
    Failed,
    WrongUsage,
    Paused,
    Stopped,
    /// That of a command in the sandbox.
    OfCommand(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Failed => 1,
            Exit::WrongUsage => 2,
            Exit::Paused => 3,
            Exit::Stopped => 130,
            Exit::OfCommand(status) => status,
        })
    }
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
    if let Command::Hook(arguments) = command {
        return hook::answer(arguments);
    }
    let is_new_run = matches!(command, Command::Run(_));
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
    exit.into()
}

async fn open_and_execute(command: Command) -> Result<Exit> {
    if let Some(written) = generated::write(&command) {
        return written.map(|()| Exit::Done);
    }
    if let Command::Verify { file } = &command {
        return verify(file);
    }
    if let Command::OwnConversation { conversation } = &command {
        return owner::serve(conversation).await;
    }
    let engine = open_engine().await?;
    let exit = execute(&engine, command).await;
    engine.close().await;
    exit
}

async fn open_engine() -> Result<Arc<Engine>> {
    let home = Home::locate()?;
    home.start_logging()?;
    Engine::open(home, Front::CommandLine, Registry::default()).await
}

async fn execute(engine: &Arc<Engine>, mut command: Command) -> Result<Exit> {
    if let Some(run) = command.run_mut() {
        *run = engine
            .log
            .find_run(run, &std::env::current_dir().unwrap_or_default())
            .await?;
    }
    match command {
        Command::Run(arguments) => return start(engine, arguments).await,
        Command::Tour => return tour::take(engine).await,
        Command::Resume {
            run,
            prompt,
            model,
            options,
        } => {
            let seen = before_resuming(engine, &run, &options).await?;
            let resume = Resume {
                prompt,
                model,
                budget: options.budget,
                attachments: Vec::new(),
            };
            let invocation = engine.runs.resume(&run, resume).await?;
            return follow::follow(engine, invocation, seen, &options).await;
        }
        Command::Resolve { run, options } => {
            let seen = before_resuming(engine, &run, &options).await?;
            let resume = Resume {
                budget: options.budget,
                ..Resume::default()
            };
            let invocation = engine.runs.hand_over_conflicts(&run, resume).await?;
            return follow::follow(engine, invocation, seen, &options).await;
        }
        Command::Send { run, text, attach } => {
            engine
                .runs
                .leave_message(&run, &text, &attachments(&attach)?)
                .await?
        }
        Command::Include { run, paths } => engine.workspaces.include_in_run(&run, &paths).await?,
        Command::Rewind { run, step, .. } => changes::rewind(engine, &run, step).await?,
        Command::Shell { run, command } => return sandbox::shell(engine, &run, &command).await,
        Command::Forward { run, port } => sandbox::forward(engine, &run, port).await?,
        Command::Apply {
            run,
            paths,
            branch: Some(branch),
            message,
            ..
        } => {
            return changes::commit(engine, &run, &paths, &branch, message).await;
        }
        Command::Apply {
            run, paths, here, ..
        } => {
            if here {
                engine.workspaces.accept_folder(&run).await?;
            }
            return changes::apply(engine, &run, &paths).await;
        }
        Command::Undo { run, here } => {
            if here {
                engine.workspaces.accept_folder(&run).await?;
            }
            let outcome = engine.workspaces.undo_apply(&run).await?;
            return Ok(changes::report("restored", &outcome));
        }
        Command::Plugins => {
            let plugins = engine.extensions.plugins(true).await?;
            print::plugins(&plugins);
            if plugins
                .iter()
                .any(|plugin| plugin.enabled && plugin.problem.is_some())
            {
                return Ok(Exit::Failed);
            }
        }
        Command::Connect(arguments) => return connect::change(engine, arguments, true).await,
        Command::Disconnect(arguments) => return connect::change(engine, arguments, false).await,
        // They are handled before the engine opens.
        Command::Hook(_)
        | Command::OwnConversation { .. }
        | Command::Completions { .. }
        | Command::Schema
        | Command::ManualPages { .. } => {}
        Command::Secret { name } => {
            engine
                .settings
                .store_secret(&name, &ask::secret(&name)?)
                .await?
        }
        Command::Login { server } => login(engine, &server).await?,
        Command::Logout { server } => engine.extensions.sign_out(&server).await?,
        Command::Doctor => return Ok(doctor(engine).await),
        Command::Policy(PolicyCommand::Check { file }) => return check_policy(engine, &file),
        Command::Policy(PolicyCommand::Replay { file, json }) => {
            let draft = engine.policies.read_policy(&file)?;
            let replay = engine.policies.replay(draft, None, usize::MAX).await?;
            print::replay(&replay, json);
        }
        Command::Verify { file } => return verify(&file),
        Command::Export { run, out } => {
            let name = out.to_lowercase();
            let export = if name.ends_with(".html") || name.ends_with(".htm") {
                Export::Report { run }
            } else {
                Export::Log { run }
            };
            engine.history.export(export, &out, true).await?;
        }
        Command::Spending { days, out } => match out {
            Some(out) => {
                engine
                    .history
                    .export(Export::Spending { days }, &out, true)
                    .await?;
            }
            None => print::spending(&engine.history.spending(days).await?),
        },
        Command::Delete { run } => engine.history.delete(&run).await?,
        Command::Stop { run } => stop(engine, &run).await?,
        Command::Diff {
            run,
            applied: false,
            stat: false,
        } => changes::diff(engine, &run).await?,
        Command::Diff {
            run,
            applied,
            stat: true,
        } => changes::count_lines(engine, &run, applied).await?,
        Command::Diff { run, .. } => changes::applied_diff(engine, &run).await?,
        Command::Discard { run } => changes::discard(engine, &run).await?,
        Command::Approvals { json } => answers::list_approvals(engine, json).await?,
        Command::Questions { json } => answers::list_questions(engine, json).await?,
        Command::Answer { id, text } => answers::answer(engine, &id, &text).await?,
        Command::Approve {
            ids,
            always,
            whole_command,
        } => answers::approve(engine, &ids, always, whole_command).await?,
        Command::Deny { id, reason } => {
            let denial = Response {
                reason,
                ..Decision::Deny.into()
            };
            answers::respond(engine, &id, denial).await?
        }
        Command::Runs { search, json } => {
            print::runs(&engine.history.runs(&search, u32::MAX).await?, json)
        }
        Command::Show {
            run,
            digest,
            step,
            json,
        } => match step {
            Some(step) => show::step(engine, &run, step, json).await?,
            None if digest => show::digest(engine, &run, json).await?,
            None => show::transcript(engine, &run, json).await?,
        },
    }
    Ok(Exit::Done)
}

async fn start(engine: &Arc<Engine>, given: RunArguments) -> Result<Exit> {
    let in_place = given.in_place;
    let place = given.sandbox.map(|place| Place { in_place, ..place });
    let new = NewRun {
        task: given.prompt,
        attachments: attachments(&given.attach)?,
        workspace: given.workspace,
        agent: given.agent,
        model: given.model,
        policies: given.policy,
        budget: given.options.budget,
        context: given.context.into_iter().collect(),
        place,
        image: given.options.image.clone(),
        keep_home: given.keep_home,
        with_ignored: given.with_ignored,
        with_history: given.with_history,
    };
    if let Err(problem) = engine.history.tidy(Timestamp::now()).await {
        note(problem.message);
    }
    follow::follow(engine, engine.runs.start(new).await?, 0, &given.options).await
}

/// Returns the number of the last event that an earlier command has shown.
async fn before_resuming(
    engine: &Engine,
    run: &str,
    options: &arguments::RunOptions,
) -> Result<u64> {
    let seen = engine.log.run(run).await?.seq;
    if let Some(image) = &options.image {
        engine.workspaces.change_image(run, image).await?;
    }
    Ok(seen)
}

fn attachments(files: &[std::path::PathBuf]) -> Result<Vec<Attachment>> {
    files.iter().map(|file| Attachment::read(file)).collect()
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

async fn stop(engine: &Arc<Engine>, run: &str) -> Result<()> {
    engine.runs.stop(run).await?;
    for _ in 0..STOP_POLLS {
        let status = engine.log.run(run).await?.status;
        if !status.is_live() {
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
    let policy = engine.policies.read_policy(file)?;
    let found = engine.policies.check_policy(&policy);
    for diagnostic in &found {
        match diagnostic.severity {
            Severity::Warning => say(format!("warning: {diagnostic}")),
            _ => say(format!("error: {diagnostic}")),
        }
    }
    let has = |severity| {
        found
            .iter()
            .any(|diagnostic| diagnostic.severity == severity)
    };
    if has(Severity::Error) {
        return Ok(Exit::WrongUsage);
    }
    if has(Severity::Mismatch) {
        return Ok(Exit::Failed);
    }
    say(format!("{file} can be used."));
    Ok(Exit::Done)
}

async fn login(engine: &Engine, server: &str) -> Result<()> {
    let sign_in = engine.extensions.begin_sign_in(server).await?;
    note("Open this address in a browser on this computer:");
    say(sign_in.address());
    sign_in.finish().await?;
    note(format!("Signed in to {server}."));
    Ok(())
}

async fn doctor(engine: &Engine) -> Exit {
    let mut checks = engine.settings.checkup().await;
    checks.extend(Slack::new(engine.inbox.clone()).check().await);
    let mut exit = Exit::Done;
    for check in checks {
        let mark = match check.health {
            Health::Good => "ok",
            Health::Limited => "note",
            Health::Broken => "FAIL",
        };
        let name = format!("{:?}", check.name);
        say(format!("{mark:<5}{name:<15}{}", check.detail));
        if let Some(remedy) = check.remedy {
            say(format!("{:20}{remedy}", ""));
        }
        if check.health == Health::Broken {
            // A fault in the set-up outranks any other.
            exit = exit.max(match check.name {
                CheckName::Configuration | CheckName::Policy => Exit::WrongUsage,
                _ => Exit::Failed,
            });
        }
    }
    exit
}
