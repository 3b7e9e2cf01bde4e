//! Signing in to remote MCP servers. The tokens live in the keyring.

use super::Extensions;
use crate::config::{Home, keys, secrets::with_variables};
use paddock_core::prelude::*;
use paddock_plugins::mcp::{McpSettings, SignIn, TokenStore};
use std::fs::File;

struct InKeyring {
    account: String,
    home: Home,
}

#[async_trait]
impl TokenStore for InKeyring {
    async fn load(&self) -> Result<Option<String>> {
        keys::stored(self.account.clone()).await
    }

    async fn save(&self, tokens: String) -> Result<()> {
        keys::store(self.account.clone(), tokens).await
    }

    async fn clear(&self) {
        keys::forget(self.account.clone()).await;
    }

    async fn lock(&self) -> Result<File> {
        self.home.lock("sign-in.lock").await
    }
}

impl Extensions {
    pub async fn begin_sign_in(&self, server: &str) -> Result<SignIn> {
        let settings = self.remote_server(server)?;
        let url = settings.url.as_deref().unwrap_or_default().trim();
        SignIn::begin(server, url, self.tokens(server, &settings)).await
    }

    pub async fn sign_out(&self, server: &str) -> Result<()> {
        self.tokens(server, &self.remote_server(server)?)
            .clear()
            .await;
        Ok(())
    }

    /// They are tied to the address, so that no other server of that name gets them.
    pub(super) fn tokens(&self, server: &str, settings: &McpSettings) -> Arc<dyn TokenStore> {
        let url = settings.url.as_deref().unwrap_or_default();
        Arc::new(InKeyring {
            account: keys::account(&format!("mcp/{server}/sign-in"), url),
            home: self.log.home.clone(),
        })
    }

    /// With the variables in its address filled in.
    fn remote_server(&self, name: &str) -> Result<McpSettings> {
        let mut settings = self.log.config()?.mcp.remove(name).unwrap_or_default();
        let Some(url) = &mut settings.url else {
            let why = format!("There is no remote MCP server named \"{name}\".");
            return Err(Problem::new(Code::NotFound, why).remedy("`paddock plugins` lists them."));
        };
        *url = with_variables(url, &mut Vec::new())?;
        Ok(settings)
    }
}
