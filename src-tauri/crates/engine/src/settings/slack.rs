//! Setting up approvals in Slack.

use super::SettingsEditor;
use crate::{
    config::{ConfigFile, filled, keys},
    inbox::token_account,
};
use paddock_core::prelude::*;

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SlackDraft {
    pub channel: String,
    /// The member ids of those who may answer.
    pub approvers: Vec<String>,
    /// These go to the keyring and never come back. `None` keeps the token that is there.
    pub app_token: Option<String>,
    pub bot_token: Option<String>,
}

impl SettingsEditor {
    /// `None` stops asking in Slack.
    pub async fn save_slack(&self, draft: Option<&SlackDraft>) -> Result<()> {
        let mut file = ConfigFile::open(&self.log.home)?;
        let Some(draft) = draft else {
            let old = file.config.slack.take();
            file.save()?;
            if let Some(slack) = old {
                keys::forget(token_account("app", &slack)).await;
                keys::forget(token_account("bot", &slack)).await;
            }
            return Ok(());
        };
        let slack = file.config.slack.get_or_insert_default();
        slack.channel = draft.channel.trim().into();
        slack.approvers = draft
            .approvers
            .iter()
            .filter_map(|id| filled(Some(id)))
            .collect();
        if slack.channel.is_empty() || slack.approvers.is_empty() {
            return Err(Problem::new(
                Code::Usage,
                "Slack needs a channel, and at least one person who may answer.",
            ));
        }
        let tokens = [
            ("app", &draft.app_token, &slack.app_token_env),
            ("bot", &draft.bot_token, &slack.bot_token_env),
        ];
        for (kind, token, variable) in tokens {
            let account = token_account(kind, slack);
            if let Some(token) = filled(token.as_ref()) {
                keys::store(account, token).await?;
            } else if variable.is_none() && keys::stored(account).await?.is_none() {
                return Err(Problem::new(
                    Code::Usage,
                    format!("Slack needs its {kind} token."),
                ));
            }
        }
        file.save()
    }
}
