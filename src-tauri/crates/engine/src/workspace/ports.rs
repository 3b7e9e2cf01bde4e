//! Previewing what a run serves, at an address that only this computer can reach.

use super::Workspaces;
use paddock_core::prelude::*;
use paddock_sandbox::{forward::forward, provider::RemoteShell};
use std::net::Ipv4Addr;
use tokio::net::TcpListener;

impl Workspaces {
    /// Returns the port on this computer, which serves for as long as this process lasts.
    pub async fn forward_port(self: &Arc<Self>, run: &str, port: u16) -> Result<u16> {
        self.running_sandbox(run).await?;
        let key = (run.to_owned(), port);
        if let Some(&known) = lock(&self.forwards).get(&key) {
            return Ok(known);
        }
        let failed = "Cannot open a port on this computer";
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .explain(Code::Sandbox, failed)?;
        let local = listener.local_addr().explain(Code::Sandbox, failed)?.port();
        lock(&self.forwards).insert(key, local);
        tokio::spawn(self.clone().serve(listener, run.to_owned(), port));
        Ok(local)
    }

    async fn serve(self: Arc<Self>, listener: TcpListener, run: String, port: u16) {
        while let Ok((client, _)) = listener.accept().await {
            let (workspaces, run) = (self.clone(), run.clone());
            // The sandbox is looked for each time, since every invocation has a new one.
            tokio::spawn(async move {
                forward(
                    workspaces.running_sandbox(&run).await?.as_ref(),
                    port,
                    client,
                )
                .await
            });
        }
    }

    async fn running_sandbox(&self, run: &str) -> Result<Arc<dyn RemoteShell>> {
        self.way_in(run).await?.ok_or_else(|| {
            Problem::new(Code::NotFound, "Nothing is running in this run's sandbox.")
                .remedy("Open a terminal in it, and start the server there.")
        })
    }
}
