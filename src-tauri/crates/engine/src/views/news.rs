//! Waiting for a run's view to change. The request is there before the event, which saves the
//! window a frame.

use super::{RunView, Views};
use crate::log::{TIME_BETWEEN_LOOKS, Update};
use paddock_core::prelude::*;
use tokio::time::{Instant, timeout_at};

/// Ends the wait of a screen that has been closed.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

#[derive(Debug, Serialize, TS)]
pub struct RunNews {
    pub view: RunView,
    /// Stands for the parts of the view that are not in the log.
    pub mark: String,
}

impl Views {
    /// As `run_view`, but waits for something new. `mark` is that of the caller's last news.
    pub async fn run_news(&self, run: &str, after: u64, mark: &str) -> Result<RunNews> {
        let mut updates = self.log.subscribe();
        let news = self.news_now(run, after).await?;
        if news.view.through > after {
            return Ok(news);
        }
        // Streamed text gathers for a moment, but an event ends the wait at once.
        let wait = if news.mark == mark {
            LONGEST_WAIT
        } else {
            TIME_BETWEEN_LOOKS
        };
        let mut deadline = Instant::now() + wait;
        while let Ok(Ok(update)) = timeout_at(deadline, updates.recv()).await {
            match update {
                Update::Changed { run: changed } if changed == run => break,
                Update::Live { run: moved } if moved == run => {
                    deadline = deadline.min(Instant::now() + TIME_BETWEEN_LOOKS)
                }
                _ => {}
            }
        }
        self.news_now(run, after).await
    }

    async fn news_now(&self, run: &str, after: u64) -> Result<RunNews> {
        let view = self.run_view(run, after).await?;
        Ok(RunNews {
            mark: paddock_core::digest(format!("{:?}", (&view.live, &view.queued))),
            view,
        })
    }
}
