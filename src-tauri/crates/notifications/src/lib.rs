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

use tokio_util::sync::CancellationToken;

/// Desktops cut longer bodies short, and fold lines together, without saying so.
const MOST_CHARS_SHOWN_WHOLE: usize = 100;

/// Most desktops show no more.
const MOST_BUTTONS: usize = 3;
const MOST_LABEL_CHARS: usize = 30;
/// Each button's id is its label, because macOS reports the label.
const OPEN: &str = "Open Paddock";

/// Paddock's window, whether this process has it or not.
pub trait Window: Send + Sync {
    fn show(&self);
    fn is_focused(&self) -> bool;
}

pub struct Notifications {
    pub window: Box<dyn Window>,
    pub engine: Arc<Engine>,
}

impl Notifications {
    /// Pressing anything that does not answer opens the run.
    async fn show(
        &self,
        mut notification: Notification,
        answers: Vec<Button>,
        run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Response> {
        notification.appname("Paddock").icon("paddock");
        for (label, _) in &answers {
            notification.action(label, label);
        }
        let pressed = service::show(notification, withdrawn).await?;
        if let Some((_, response)) = answers.into_iter().find(|(label, _)| *label == pressed) {
            return Some(response);
        }
        self.window.show();
        self.engine.log.publish(Update::Show {
            run: run.id.clone(),
        });
        None
    }
}

/// A label, and what pressing it says.
type Button = (String, Response);

/// The body, and the buttons that answer if the body shows all that they would answer.
fn contents(approval: &Approval) -> (String, Vec<Button>) {
    let [yes, no] = approval.choices();
    let mut buttons = vec![
        (yes.into(), Decision::Approve.into()),
        (no.into(), Decision::Deny.into()),
    ];
    let subject = match &approval.preview {
        Preview::Arguments { .. } | Preview::Mcp { .. } => visible(&approval.input.to_string()),
        Preview::Question { question, options } => {
            buttons = options
                .iter()
                .map(|option| (visible(option), Response::saying(option)))
                .collect();
            visible(question)
        }
        // No diff fits, and taking a step back loses nothing that cannot be rewound.
        Preview::Changes { files, asked, .. } => {
            let named = files
                .iter()
                .take(*asked)
                .map(|file| format!("{} {}", file.path, file.change.name()));
            let body = visible(&first_line(
                &named.collect::<Vec<_>>().join(", "),
                MOST_CHARS_SHOWN_WHOLE,
            ));
            return (body, buttons.split_off(1));
        }
        _ => approval.subject(),
    };
    if subject.chars().count() > MOST_CHARS_SHOWN_WHOLE || subject.contains('\n') {
        let start = first_line(&subject, MOST_CHARS_SHOWN_WHOLE / 2);
        return (format!("{start} (too long to show here)"), Vec::new());
    }
    // A press on the notification itself is reported as "default".
    let fits = |(label, _): &Button| {
        label.chars().count() <= MOST_LABEL_CHARS
            && !label.contains('\n')
            && !["default", OPEN].contains(&label.as_str())
    };
    if buttons.len() > MOST_BUTTONS || !buttons.iter().all(fits) {
        buttons.clear();
    }
    (subject, buttons)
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
        let (body, buttons) = contents(approval);
        let mut notification = headed(&approval.title(), run);
        notification.body(&body).timeout(Timeout::Never);
        if buttons.len() < 2 {
            notification.action(OPEN, OPEN);
        }
        self.show(notification, buttons, run, withdrawn).await
    }

    async fn tell(&self, run: &RunSummary) {
        // Its own terminal says so, and there is nothing to review.
        if run.setup.place.is_connected() {
            return;
        }
        let (heading, body) = match &run.ending {
            Some(Ending::Paused { pause }) => ("Paused", pause.describe()),
            Some(Ending::Failed { problem }) => ("Failed", one_line(&problem.message)),
            // Someone who is watching needs no word that all went well.
            _ if self.window.is_focused() => return,
            _ => {
                let files = count(run.changes.files as usize, "file", "files");
                ("Finished", format!("{files} to review."))
            }
        };
        let mut notification = headed(heading, run);
        notification.body(&body).action(OPEN, OPEN);
        let outdated = CancellationToken::new();
        let mut shown = std::pin::pin!(self.show(notification, Vec::new(), run, outdated.clone()));
        tokio::select! {
            _ = &mut shown => return,
            () = moved_on(&self.engine, run) => outdated.cancel(),
        }
        shown.await;
    }

    async fn warn(&self, run: &RunSummary, text: &str) {
        let mut notification = headed("Warning", run);
        notification.body(&visible(text));
        self.show(notification, Vec::new(), run, CancellationToken::new())
            .await;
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
