//! Asking on the terminal.

use crate::print::{self, note};
use paddock_core::{
    approval::{Answer, AnswerSource, Approval, Decision},
    prelude::*,
    summary::RunSummary,
    tool_kind::ToolKind,
};
use paddock_engine::{
    inbox::{ApprovalChannel, Inbox, Response},
    settings::PriceDraft,
};
use std::io::{IsTerminal, stdin};
use tokio::sync::{Mutex, mpsc, watch};
use tokio_util::sync::CancellationToken;

/// Standard input, a line at a time. A wait that is given up loses no line.
#[derive(Default)]
pub struct Lines(Mutex<Option<mpsc::UnboundedReceiver<String>>>);

impl Lines {
    pub async fn prompt(&self, question: &str) -> Option<String> {
        let mut slot = self.0.lock().await;
        // What was typed before the question appeared is no answer to it.
        if stdin().is_terminal() {
            #[cfg(unix)]
            let _ = rustix::termios::tcflush(stdin(), rustix::termios::QueueSelector::IFlush);
            #[cfg(windows)]
            while crossterm::event::poll(Duration::ZERO).unwrap_or(false)
                && crossterm::event::read().is_ok()
            {}
            if let Some(lines) = slot.as_mut() {
                while lines.try_recv().is_ok() {}
            }
        }
        let lines = slot.get_or_insert_with(|| {
            let (sender, lines) = mpsc::unbounded_channel();
            std::thread::spawn(move || {
                for line in stdin().lines().map_while(std::io::Result::ok).take(100_000) {
                    if sender.send(line).is_err() {
                        break;
                    }
                }
            });
            lines
        });
        eprint!("{question} ");
        lines.recv().await
    }

    pub async fn price(&self) -> Option<PriceDraft> {
        note("Give its price in US dollars for a million tokens; 0 is fine for a local model.");
        Some(PriceDraft {
            input: self.prompt("Input:").await?,
            output: self.prompt("Output:").await?,
            cache_read: String::new(),
            cache_write: String::new(),
        })
    }
}

/// Answers for this process's run only.
pub struct Terminal {
    pub run: String,
    pub inbox: Arc<Inbox>,
    /// `None` denies without asking.
    pub lines: Option<Arc<Lines>>,
    /// Moves on whenever the transcript has caught up with a question.
    pub printed: watch::Receiver<Option<String>>,
}

#[async_trait]
impl ApprovalChannel for Terminal {
    fn name(&self) -> &str {
        "terminal"
    }

    async fn ask(
        &self,
        approval: &Approval,
        _run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Response> {
        if approval.run != self.run {
            return None;
        }
        let unattended = || Response {
            reason: Some("nobody is there to give it".into()),
            by: Some(Answer::AUTOMATIC.into()),
            source: AnswerSource::Unattended,
            ..Decision::Deny.into()
        };
        let Some(lines) = &self.lines else {
            return Some(unattended());
        };
        let dialogue = async {
            self.printed
                .clone()
                .wait_for(|id| id.as_ref() == Some(&approval.id))
                .await
                .ok()?;
            note(format!("\n{}", print::question(approval)));
            loop {
                let Some(line) = lines.prompt(prompt_for(approval)).await else {
                    return Some(unattended());
                };
                if let Some(response) = self.read(line.trim(), approval).await {
                    return Some(response);
                }
            }
        };
        withdrawn
            .run_until_cancelled(dialogue)
            .await
            .unwrap_or_else(|| {
                note("\nThe question was settled elsewhere.");
                None
            })
    }
}

fn prompt_for(approval: &Approval) -> &'static str {
    match approval.tool_kind {
        ToolKind::Question => "Your answer:",
        ToolKind::Change => "Keep? [y, a for always, or n and a reason]",
        ToolKind::Connection => {
            "Approve? [y, a for always, c for all the command's hosts, or n and a reason]"
        }
        _ => "Approve? [y, a for always, or n and a reason]",
    }
}

impl Terminal {
    /// `None` if the line is no answer.
    async fn read(&self, line: &str, approval: &Approval) -> Option<Response> {
        if let Some(options) = approval.options() {
            // Where the options are numbers themselves, a number means itself.
            let number = line
                .parse::<usize>()
                .ok()
                .filter(|_| options.iter().all(|option| option != line));
            let chosen = number.and_then(|number| options.get(number.checked_sub(1)?));
            return (!line.is_empty())
                .then(|| Response::saying(chosen.map_or(line, String::as_str)));
        }
        let (word, rest) = line.split_once([' ', ',', ':']).unwrap_or((line, ""));
        let mut response = Response::from(Decision::Approve);
        match (word.to_lowercase().as_str(), rest) {
            ("y" | "yes", "") => {}
            ("c", "") if approval.tool_kind == ToolKind::Connection => {
                response.whole_command = true
            }
            ("a" | "always", "") => {
                let grant = self.inbox.narrowest_grant(&approval.id).await;
                response.grant = Some(grant.inspect_err(|problem| note(&problem.message)).ok()?);
            }
            ("n" | "no", _) => {
                response = Response {
                    reason: Some(rest.into()),
                    ..Decision::Deny.into()
                }
            }
            _ => return None,
        }
        Some(response)
    }
}

/// A terminal does not show what is typed.
pub fn secret(name: &str) -> Result<String> {
    let typed = if stdin().is_terminal() {
        rpassword::prompt_password(format!("The value of {name}: "))
    } else {
        stdin().lines().next().unwrap_or(Ok(String::new()))
    };
    typed.explain(Code::Usage, "Cannot read the value")
}
