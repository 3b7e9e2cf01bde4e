//! Desktop notifications, as a channel for approvals.

#[cfg_attr(target_os = "linux", path = "freedesktop.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod service;

use notify_rust::{Notification, Timeout};
use paddock_core::{
    approval::{Approval, Decision, Preview},
    event::Ending,
    prelude::*,
    summary::RunSummary,
    text::{count, first_line, one_line, visible},
};
use paddock_engine::{
    Check, CheckName, Engine, Health,
    inbox::{ApprovalChannel, Response},
    log::Update,
};
use tauri::AppHandle;
use tokio_util::sync::CancellationToken;

/// Desktops cut longer bodies short, and fold lines together, without saying so.
const MOST_CHARS_SHOWN_WHOLE: usize = 100;

/// Each button's id is its label, because macOS reports the label.
const APPROVE: &str = "Approve";
const DENY: &str = "Deny";
const OPEN: &str = "Open Paddock";

pub struct Notifications {
    pub app: AppHandle,
    pub engine: Arc<Engine>,
}

impl Notifications {
    /// Returns the button that was pressed. Pressing anything that does not answer opens the run.
    async fn show(
        &self,
        mut notification: Notification,
        run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Decision> {
        notification.appname("Paddock").icon("paddock");
        match service::show(notification, withdrawn).await?.as_str() {
            APPROVE => return Some(Decision::Approve),
            DENY => return Some(Decision::Deny),
            _ => crate::window::show(&self.app),
        }
        self.engine.log.publish(Update::Show {
            run: run.id.clone(),
        });
        None
    }
}

#[async_trait]
impl ApprovalChannel for Notifications {
    fn name(&self) -> &str {
        "notification"
    }

    async fn ask(
        &self,
        approval: &Approval,
        run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Response> {
        let subject = match approval.preview {
            Preview::Arguments { .. } | Preview::Mcp { .. } => visible(&approval.input.to_string()),
            _ => approval.subject(),
        };
        let mut notification = headed(&approval.title(), run);
        notification.timeout(Timeout::Never);
        if subject.chars().count() <= MOST_CHARS_SHOWN_WHOLE && !subject.contains('\n') {
            notification
                .body(&subject)
                .action(APPROVE, APPROVE)
                .action(DENY, DENY);
        } else {
            let body = format!(
                "{} (too long to show here)",
                first_line(&subject, MOST_CHARS_SHOWN_WHOLE / 2)
            );
            notification.body(&body).action(OPEN, OPEN);
        }
        self.show(notification, run, withdrawn)
            .await
            .map(Response::from)
    }

    async fn tell(&self, run: &RunSummary) {
        let (heading, body) = match &run.ending {
            Some(Ending::Paused { pause }) => ("Paused", pause.describe()),
            Some(Ending::Failed { problem }) => ("Failed", one_line(&problem.message)),
            // Someone who is watching needs no word that all went well.
            _ if crate::window::is_focused(&self.app) => return,
            _ => {
                let files = count(run.changes.files as usize, "file", "files");
                ("Finished", format!("{files} to review."))
            }
        };
        let mut notification = headed(heading, run);
        notification.body(&body).action(OPEN, OPEN);
        let outdated = CancellationToken::new();
        let mut shown = std::pin::pin!(self.show(notification, run, outdated.clone()));
        tokio::select! {
            _ = &mut shown => return,
            () = moved_on(&self.engine, run) => outdated.cancel(),
        }
        shown.await;
    }

    async fn warn(&self, run: &RunSummary, text: &str) {
        let mut notification = headed("Warning", run);
        notification.body(&visible(text));
        self.show(notification, run, CancellationToken::new()).await;
    }

    async fn check(&self) -> Option<Check> {
        Some(Check::of(
            CheckName::Notifications,
            service::describe().await,
            Health::Limited,
        ))
    }
}

fn headed(heading: &str, run: &RunSummary) -> Notification {
    let task = visible(&first_line(&run.setup.task, 40));
    let mut notification = Notification::new();
    notification.summary(&format!("{heading} · {task}"));
    notification
}

async fn moved_on(engine: &Engine, run: &RunSummary) {
    let mut updates = engine.log.subscribe();
    let changed = Update::Changed {
        run: run.id.clone(),
    };
    while let Ok(now) = engine.log.run(&run.id).await
        && now.seq == run.seq
    {
        while updates.recv().await.is_ok_and(|update| update != changed) {}
    }
}
