//! Slack as an approval channel, over Socket Mode, which needs no public address.

mod messages;
mod socket;
mod web;

use super::{Inbox, answers::Response, channels::ApprovalChannel};
use crate::{
    config::{SlackConfig, keys},
    health::{Check, CheckName, Health},
};
use paddock_core::{
    approval::{Approval, Decision},
    prelude::*,
    summary::RunSummary,
};
use paddock_plugins::Masker;
use socket::{Choice, Socket};
use std::sync::Weak;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use web::WebApi;

const RETRY_TIME: Duration = Duration::from_secs(10);

/// Does nothing until `[slack]` is configured.
pub struct Slack {
    inbox: Arc<Inbox>,
    /// Open only while a question is.
    socket: Mutex<Weak<Socket>>,
}

impl Slack {
    pub fn new(inbox: Arc<Inbox>) -> Self {
        Self {
            inbox,
            socket: Mutex::default(),
        }
    }

    fn config(&self) -> Option<SlackConfig> {
        self.inbox.log.config().ok()?.slack
    }

    async fn socket(&self, api: &WebApi) -> Result<Arc<Socket>> {
        let mut shared = self.socket.lock().await;
        if let Some(socket) = shared.upgrade() {
            return Ok(socket);
        }
        let lock_file = self.inbox.log.home.data.join("slack.lock");
        let socket = Arc::new(Socket::open(api.clone(), lock_file).await?);
        *shared = Arc::downgrade(&socket);
        Ok(socket)
    }

    async fn put(
        &self,
        config: &SlackConfig,
        approval: &Approval,
        run: &RunSummary,
        withdrawn: &CancellationToken,
    ) -> Result<()> {
        let connect = async {
            let api = connect(config).await?;
            self.socket(&api).await.map(|socket| (api, socket))
        };
        let Some((api, socket)) = withdrawn.run_until_cancelled(connect).await.transpose()? else {
            return Ok(());
        };
        // With the salt, labels that the person in the window sees too stay as they are.
        let masker = Masker {
            salt: Some(self.inbox.log.installation.clone()),
            ..self.inbox.log.config()?.export_masker()
        };
        let post = messages::Post::of(approval, run, &masker);
        let mut presses = socket.presses();
        let question = messages::question(&config.channel, &post);
        let posted = api.as_bot("chat.postMessage", question).await?;

        while let Some(Ok(press)) = withdrawn.run_until_cancelled(presses.recv()).await {
            if press.approval != approval.id {
                continue;
            }
            // Read again, so that taking someone off the list takes effect at once.
            let approvers = self.config().unwrap_or_default().approvers;
            if !approvers.contains(&press.user) {
                let refusal = json!({
                    "channel": posted.get("channel"),
                    "user": press.user,
                    "text": messages::NOT_AN_APPROVER,
                });
                log_failure(api.as_bot("chat.postEphemeral", refusal).await);
            } else if let Some(response) = response_to(press.choice, approval, post.is_whole) {
                let response = Response {
                    by: Some(format!("{} {}", press.name, press.user).trim().into()),
                    ..response
                };
                log_failure(self.inbox.answer(&approval.id, response, self.name()).await);
            }
        }
        let answer = self.inbox.log.store.answer(&approval.id).await;
        let settled = messages::settled(&posted, &post, answer.unwrap_or_default().as_ref());
        log_failure(api.as_bot("chat.update", settled).await);
        Ok(())
    }
}

#[async_trait]
impl ApprovalChannel for Slack {
    fn name(&self) -> &str {
        "Slack"
    }

    /// Hands in the answer itself, because the message must then say whose answer won.
    async fn ask(
        &self,
        approval: &Approval,
        run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Response> {
        if run.setup.tour {
            return None;
        }
        while let Err(problem) = self.put(&self.config()?, approval, run, &withdrawn).await {
            tracing::warn!(%problem, "cannot ask in Slack");
            withdrawn
                .run_until_cancelled(tokio::time::sleep(RETRY_TIME))
                .await?;
        }
        None
    }

    async fn check(&self) -> Option<Check> {
        let config = self.config()?;
        let describe = async {
            let api = connect(&config).await?;
            api.socket_address().await?;
            let team = api.as_bot("auth.test", json!({})).await?;
            let team = team
                .get("team")
                .and_then(Value::as_str)
                .unwrap_or("your workspace");
            Ok(format!("Questions go to {} in {team}.", config.channel))
        };
        Some(Check::of(CheckName::Slack, describe.await, Health::Limited))
    }
}

/// What was not shown whole can only be denied.
fn response_to(choice: Choice, approval: &Approval, is_whole: bool) -> Option<Response> {
    Some(match choice {
        Choice::Deny => Decision::Deny.into(),
        _ if !is_whole => return None,
        Choice::Approve => Decision::Approve.into(),
        Choice::WholeCommand => Response {
            whole_command: true,
            ..Decision::Approve.into()
        },
        Choice::Option(index) => Response::saying(approval.options()?.get(index)?),
        Choice::Typed(text) => Response::saying(&text),
    })
}

fn log_failure<T>(result: Result<T>) {
    if let Err(problem) = result {
        tracing::warn!(%problem, "a step in Slack failed");
    }
}

pub(crate) fn token_account(kind: &str, config: &SlackConfig) -> String {
    keys::account(&format!("slack-{kind}"), config.api_url())
}

async fn connect(config: &SlackConfig) -> Result<WebApi> {
    let app_token = token("app", &config.app_token_env, config).await?;
    let bot_token = token("bot", &config.bot_token_env, config).await?;
    WebApi::new(config.api_url(), app_token, bot_token)
}

async fn token(kind: &str, variable: &Option<String>, config: &SlackConfig) -> Result<String> {
    if let Some(variable) = variable {
        return keys::from_environment(variable);
    }
    let stored = keys::stored(token_account(kind, config)).await?;
    stored.ok_or_else(|| {
        let remedy = format!("Enter it in Settings, or set {kind}_token_env under [slack].");
        Problem::new(Code::Key, format!("Slack's {kind} token is missing.")).remedy(remedy)
    })
}
