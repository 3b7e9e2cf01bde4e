//! A company's own certificate authority, and a site that only it vouches for.

use crate::shell;
use std::{
    path::{Path, PathBuf},
    process::Stdio,
};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

/// Takes TLS for `127.0.0.2`, and passes the plain bytes on.
const FRONT: &str = "
import asyncio, ssl, sys
async def carry(source, sink):
    while data := await source.read(65536):
        sink.write(data)
    sink.close()
async def serve(from_client, to_client):
    from_site, to_site = await asyncio.open_connection(*sys.argv[1].split(':'))
    await asyncio.gather(carry(from_client, to_site), carry(from_site, to_client))
async def main():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain('site.pem', 'site.key')
    server = await asyncio.start_server(serve, '127.0.0.2', 0, ssl=tls)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()
asyncio.run(main())";

pub struct TlsFront {
    pub address: String,
    /// Holds the authority's certificate, and its key too.
    pub authority: PathBuf,
    _server: Child,
}

impl TlsFront {
    pub async fn start(folder: &Path, plain_site: &str) -> Self {
        shell(
            folder,
            "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
            $new -subj /CN=company -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign
            $new -subj /CN=site -keyout site.key -out site.pem -CA ca.pem -CAkey ca.key \\
              -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.2
            cat ca.key >>ca.pem",
        );
        let mut server = Command::new("python3")
            .args(["-c", FRONT, plain_site])
            .current_dir(folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let port = lines.next_line().await.unwrap().unwrap();
        Self {
            address: format!("127.0.0.2:{port}"),
            authority: folder.join("ca.pem"),
            _server: server,
        }
    }
}
