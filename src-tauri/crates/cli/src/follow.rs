//! Showing a run while this process drives it.

use crate::{
    Exit,
    arguments::{OnAsk, RunOptions},
    ask::{Lines, Terminal},
    print::{self, Transcript, note},
};
use paddock_core::{
    approval::Approval,
    event::{Ending, Pause},
    prelude::*,
    state::RunState,
    summary::RunSummary,
    text::count,
};
use paddock_engine::{
    Engine,
    inbox::Slack,
    log::{TIME_BETWEEN_LOOKS, Update},
    runs::{Invocation, Resume},
};
use std::{collections::HashSet, io::IsTerminal};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

/// Prints the events after `seen` until the run comes to rest.
pub async fn follow(
    engine: &Arc<Engine>,
    mut invocation: Invocation,
    seen: u64,
    options: &RunOptions,
) -> Result<Exit> {
    let run = invocation.run.clone();
    let on_terminal = std::io::stdin().is_terminal();
    let on_ask = options.on_ask.or(on_terminal.then_some(OnAsk::Prompt));
    let lines = Arc::<Lines>::default();
    let (printed_sender, printed) = watch::channel(None);
    match on_ask {
        None => engine.runs.leave_unattended(),
        Some(OnAsk::Prompt | OnAsk::Wait) => engine
            .inbox
            .add_channel(Arc::new(Slack::new(engine.inbox.clone()))),
        Some(OnAsk::Deny) => {}
    }
    if matches!(on_ask, Some(OnAsk::Prompt | OnAsk::Deny)) {
        let lines = (on_ask == Some(OnAsk::Prompt)).then(|| lines.clone());
        engine.inbox.add_channel(Arc::new(Terminal {
            run: run.clone(),
            inbox: engine.inbox.clone(),
            lines,
            printed,
        }));
    }
    if !options.json {
        print::heading(&engine.log.run(&run).await?);
    }
    let transcript = Transcript::new(options.json, seen);
    let mut follower = Follower {
        engine,
        run: &run,
        transcript,
        on_ask,
        printed: printed_sender,
        state: RunState::default(),
        announced: HashSet::new(),
        progress: String::new(),
    };

    let ending = loop {
        match follower.until_end(invocation).await? {
            Ending::Paused {
                pause: Pause::UnknownPrice { model },
            } if on_terminal && on_ask == Some(OnAsk::Prompt) => {
                let typed = tokio::select! {
                    typed = lines.price() => typed,
                    () = interruption() => return Ok(Exit::Stopped),
                };
                let Some(price) = typed else {
                    return Ok(Exit::WrongUsage);
                };
                engine.settings.set_price(&model, &price)?;
                invocation = engine.runs.resume(&run, Resume::default()).await?;
            }
            ending => break ending,
        }
    };
    engine.inbox.close_channels().await;
    if ending == Ending::Done && options.apply {
        let exit = crate::changes::apply(engine, &run, &[]).await?;
        return follower.catch_up().await.map(|()| exit);
    }
    let summary = engine.log.run(&run).await?;
    sum_up(&summary);
    Ok(conclude(engine, &summary, &ending))
}

fn sum_up(summary: &RunSummary) {
    let run = &summary.id;
    note(format!(
        "Spent {} of {}.",
        summary.cost_usd, summary.budget_usd
    ));
    if summary.changes.files > 0 {
        let files = count(summary.changes.files as usize, "file", "files");
        note(format!(
            "{files} changed. Review with: paddock diff {run}   Apply with: paddock apply {run}"
        ));
    }
    if summary.ignored_paths > 0 {
        let paths = count(
            summary.ignored_paths as usize,
            "ignored path",
            "ignored paths",
        );
        note(format!(
            "The agent also wrote {paths}. See: paddock diff {run}"
        ));
    }
}

fn conclude(engine: &Engine, summary: &RunSummary, ending: &Ending) -> Exit {
    let run = &summary.id;
    let pause = match ending {
        Ending::Done => return Exit::Done,
        Ending::Stopped => return Exit::Stopped,
        Ending::Failed { problem } => {
            note(format!(
                "error: {problem}\nNothing is lost. Go on with: paddock resume {run}"
            ));
            return Exit::Failed;
        }
        Ending::Paused { pause } => pause,
    };
    let file = engine.home.config_file();
    let file = file.display();
    let advice = match pause {
        Pause::DayBudget { .. } => format!("Raise day_usd in {file}, or wait for tomorrow. "),
        Pause::MonthBudget { .. } => format!("Raise month_usd in {file}. "),
        Pause::UnknownPrice { model } => format!(
            "Add `price = {{ input = 0, output = 0 }}` (dollars for a million tokens) \
             under [models.{model}] in {file}. "
        ),
        _ => String::new(),
    };
    let flag = match pause {
        Pause::Budget { .. } => " --budget USD",
        Pause::Unanswered if summary.setup.agent.is_some() => " --on-ask wait",
        _ => "",
    };
    note(format!(
        "{} {advice}Go on with: paddock resume {run}{flag}",
        pause.describe()
    ));
    match pause {
        Pause::UnknownPrice { .. } => Exit::WrongUsage,
        _ => Exit::Paused,
    }
}

struct Follower<'a> {
    engine: &'a Engine,
    run: &'a str,
    transcript: Transcript,
    /// `None` if a question pauses the run.
    on_ask: Option<OnAsk>,
    printed: watch::Sender<Option<String>>,
    state: RunState,
    /// The ids of the questions that have been printed.
    announced: HashSet<String>,
    /// What the last progress line was about.
    progress: String,
}

impl Follower<'_> {
    async fn until_end(&mut self, invocation: Invocation) -> Result<Ending> {
        let mut updates = self.engine.log.subscribe();
        let mut ending = std::pin::pin!(invocation.ending());
        let mut interrupt = std::pin::pin!(interruption());
        let mut is_behind = true;
        let mut next_look = Instant::now();
        loop {
            tokio::select! {
                ending = &mut ending => return self.catch_up().await.map(|()| ending),
                () = &mut interrupt => {
                    interrupt.set(interruption());
                    self.engine.runs.stop(self.run).await?;
                }
                () = sleep_until(next_look), if is_behind => {
                    is_behind = false;
                    next_look = Instant::now() + TIME_BETWEEN_LOOKS;
                    self.catch_up().await?;
                }
                update = updates.recv() => match update {
                    Ok(Update::Live { .. }) => self.show_progress(),
                    _ => is_behind = true,
                },
            }
        }
    }

    async fn catch_up(&mut self) -> Result<()> {
        let events = self
            .engine
            .log
            .events(self.run, self.state.summary.seq)
            .await?;
        for event in &events {
            self.state.apply(event);
        }
        self.transcript.add(&events, false);
        if let Some(approval) = self.state.awaited_question() {
            self.printed.send_replace(Some(approval.id.clone()));
        }
        // A hosted agent gives its call up when the run pauses.
        let stays_open = self.on_ask.is_none() && self.state.summary.setup.agent.is_none();
        if stays_open || self.on_ask == Some(OnAsk::Wait) {
            for approval in &self.state.questions {
                if self.announced.insert(approval.id.clone()) {
                    announce(approval);
                }
            }
        }
        Ok(())
    }

    /// One line for each tenth of a download.
    fn show_progress(&mut self) {
        let live = self.engine.log.live(self.run);
        let stage = format!("{:.1}", live.fraction.unwrap_or(0.0));
        if live.is_download
            && stage != self.progress
            && let Some(label) = live.progress
        {
            self.progress = stage;
            note(label);
        }
    }
}

fn announce(approval: &Approval) {
    let id = &approval.id;
    let commands = match approval.options() {
        Some(_) => format!("paddock answer {id} TEXT"),
        None => format!("paddock approve {id}   paddock deny {id}"),
    };
    note(format!(
        "\n{}\nAnswer in the window, or with: {commands}",
        print::question(approval)
    ));
}

pub async fn interruption() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    #[cfg(windows)]
    if let Ok(mut close) = tokio::signal::windows::ctrl_close() {
        return tokio::select! { _ = close.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
