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
            for (kind, token) in [("app", &draft.app_token), ("bot", &draft.bot_token)] {
                if let Some(token) = filled(token.as_ref()) {
                    keys::store(crate::slack::token_account(kind, &config), token).await?;
                }
            }
        }
        editor.save()
    }
}
