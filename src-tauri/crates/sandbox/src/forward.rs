//! Carrying a connection from this computer to a port inside a sandbox.

use crate::{
    host::{Pipes, send},
    provider::RemoteShell,
};
use futures::StreamExt;
use paddock_core::prelude::*;
use tokio::{io::AsyncWriteExt, net::TcpStream};

/// Bash itself connects, so the image needs no program for it. Either end's closing ends both.
const CONNECT: &str = r#"exec 2>/dev/null 3<>"/dev/tcp/localhost/$1" || exit
cat <&3 & cat <&0 >&3 &
wait -n; kill $(jobs -p)"#;
/// For the answer to a client that has said all that it has to say.
const LAST_ANSWER_TIME: Duration = Duration::from_secs(30);

pub async fn forward(shell: &dyn RemoteShell, port: u16, mut client: TcpStream) -> Result<()> {
    let Pipes {
        mut input,
        mut output,
    } = shell
        .bash(CONNECT, &["forward", &port.to_string()], &[])
        .await?;
    let (mut from_client, mut to_client) = client.split();
    let upload = async {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) =
            tokio::io::AsyncReadExt::read(&mut from_client, &mut buffer).await
            && send(&mut input, buffer.get(..length).unwrap_or_default())
                .await
                .is_ok()
        {}
        tokio::time::sleep(LAST_ANSWER_TIME).await;
    };
    let download = async {
        while let Some(bytes) = output.next().await
            && to_client.write_all(&bytes).await.is_ok()
        {}
    };
    tokio::select! {
        () = upload => {}
        () = download => {}
    }
    Ok(())
}
