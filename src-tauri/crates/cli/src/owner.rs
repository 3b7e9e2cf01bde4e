//! The process that a connected agent's first hook starts. It asks people while no window does.

use crate::{
    Exit, open_engine,
    print::{json, say},
};
use paddock_core::{approval::Approval, prelude::*, summary::RunSummary};
use paddock_engine::{
    Home,
    inbox::{ApprovalChannel, Response, Slack},
    runs::connected::Conversation,
};
use paddock_notifications::{Notifications, Window};
use tokio_util::sync::CancellationToken;

const WINDOW_POLL_TIME: Duration = Duration::from_secs(1);

/// The hook reads a problem from standard output.
pub async fn serve(conversation: &str) -> Result<Exit> {
    own(conversation)
        .await
        .inspect_err(json)
        .map(|()| Exit::Done)
}

async fn own(conversation: &str) -> Result<()> {
    let conversation: Conversation = serde_json::from_str(conversation)
        .explain(Code::Usage, "Only `paddock hook` starts this")?;
    let engine = open_engine().await?;
    let notifications = Notifications {
        window: Box::new(ClosedWindow),
        engine: engine.clone(),
    };
    let channels: [Box<dyn ApprovalChannel>; 2] = [
        Box::new(notifications),
        Box::new(Slack::new(engine.inbox.clone())),
    ];
    for channel in channels {
        engine.inbox.add_channel(Arc::new(StandIn {
            channel,
            run: conversation.run.clone(),
            home: engine.home.clone(),
        }));
    }
    let owned = engine.runs.own_conversation(conversation, || say("")).await;
    engine.close().await;
    owned
}

/// A channel for one run's questions. An open window has the same channels, for all runs.
struct StandIn {
    channel: Box<dyn ApprovalChannel>,
    run: String,
    home: Home,
}

#[async_trait]
impl ApprovalChannel for StandIn {
    fn name(&self) -> &str {
        self.channel.name()
    }

    async fn ask(
        &self,
        approval: &Approval,
        run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Response> {
        if run.id != self.run {
            return None;
        }
        while self.home.has_window() {
            withdrawn
                .run_until_cancelled(tokio::time::sleep(WINDOW_POLL_TIME))
                .await?;
        }
        self.channel.ask(approval, run, withdrawn).await
    }
}

struct ClosedWindow;

impl Window for ClosedWindow {
    fn show(&self) {
        let name = format!("paddock-desktop{}", std::env::consts::EXE_SUFFIX);
        // The question stays open either way.
        let _ = std::env::current_exe().and_then(|own| {
            tokio::process::Command::new(own.with_file_name(name))
                .stdout(std::process::Stdio::null())
                .spawn()
        });
    }

    fn is_focused(&self) -> bool {
        false
    }
}
