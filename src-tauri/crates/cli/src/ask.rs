//! Asking on the terminal.

use crate::print::{self, note};
use paddock_core::{
    approval::{Answer, AnswerSource, Approval, Decision},
    prelude::*,
    summary::RunSummary,
};
use paddock_engine::{
    inbox::{ApprovalChannel, Response},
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
                let Some(line) = lines.prompt("Approve? [y/n, or n and a reason]").await else {
                    return Some(unattended());
                };
                let line = line.trim();
                let (word, rest) = line.split_once([' ', ',', ':']).unwrap_or((line, ""));
                match word.to_lowercase().as_str() {
                    "y" | "yes" if rest.is_empty() => return Some(Decision::Approve.into()),
                    "n" | "no" => {
                        return Some(Response {
                            reason: Some(rest.into()),
                            ..Decision::Deny.into()
                        });
                    }
                    _ => {}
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
