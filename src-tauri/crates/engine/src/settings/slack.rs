//! Setting up approvals in Slack.

use super::filled;
use crate::config::Editor;
use crate::{Engine, keys};
use paddock_core::{Code, Problem, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SlackDraft {
    pub channel: String,
    /// The member ids of those who may answer.
    pub approvers: Vec<String>,
    /// These go to the keyring and never come back. `None` keeps the token that is there.
    pub app_token: Option<String>,
    pub bot_token: Option<String>,
}

impl Engine {
    /// `None` stops asking in Slack.
    pub async fn save_slack(&self, draft: Option<&SlackDraft>) -> Result<()> {
        let mut editor = Editor::open(&self.home)?;
        let Some(draft) = draft else {
            if let Some(config) = editor.config()?.slack {
                for kind in ["app", "bot"] {
                    keys::forget(crate::slack::token_account(kind, &config)).await;
                }
            }
            editor.remove(&[], "slack");
            return editor.save();
        };
        let approvers: toml_edit::Array = draft
            .approvers
            .iter()
            .filter_map(|id| filled(Some(id)))
            .collect();
        if draft.channel.trim().is_empty() || approvers.is_empty() {
            return Err(Problem::new(
                Code::Usage,
                "Slack needs a channel, and at least one person who may answer.",
            ));
        }
        editor.set(&["slack"], "channel", Some(draft.channel.trim()));
        editor.set(&["slack"], "approvers", Some(approvers));
        if let Some(config) = editor.config()?.slack {
            let tokens = [
                ("app", &draft.app_token, &config.app_token_env),
                ("bot", &draft.bot_token, &config.bot_token_env),
            ];
            for (kind, token, variable) in tokens {
                let account = crate::slack::token_account(kind, &config);
                if let Some(token) = filled(token.as_ref()) {
                    keys::store(account, token).await?;
                } else if variable.is_none() && keys::stored(account).await?.is_none() {
                    return Err(Problem::new(
                        Code::Usage,
                        format!("Slack needs its {kind} token."),
                    ));
                }
            }
        }
        editor.save()
    }
}
