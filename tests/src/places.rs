//! The kinds of sandbox, each set up for one scene.

use crate::{IMAGE, docker, eventually, free_port, scene::Scene, shell};
use paddock_core::sandbox::Place;
use std::{path::PathBuf, process::Stdio};
use tokio::process::{Child, Command};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Docker,
    Attach,
    Ssh,
    Kubernetes,
    Virtual,
}

/// Holds whatever the place needs, and ends it when dropped.
pub struct Backend {
    pub place: Place,
    /// The user's known hosts, for an SSH host.
    pub known_hosts: PathBuf,
    _server: Option<Child>,
}

pub fn place(kind: &str, target: impl std::fmt::Display) -> Place {
    paddock_sandbox::kinds::parse(&format!("{kind}:{target}")).unwrap()
}

impl Drop for Backend {
    fn drop(&mut self) {
        if let Some(container) = self.place.fields.get("container") {
            docker(&format!("rm -f {container}"));
        }
    }
}

impl Scene {
    /// Makes a sandbox of this kind the configured one.
    pub async fn work_in(&self, kind: Kind) -> Backend {
        let (place, settings, server) = match kind {
            Kind::Docker => (Place::default(), "kind = 'docker'".into(), None),
            Kind::Virtual => (Place::of("virtual"), "kind = 'virtual'".into(), None),
            Kind::Attach => {
                let container = format!("mine-{}", paddock_core::new_id());
                docker(&format!(
                    "run -d --rm --init --network none --name {container} {IMAGE} sleep 600"
                ));
                (
                    place("attach", &container),
                    format!("kind = 'attach'\ncontainer = '{container}'"),
                    None,
                )
            }
            Kind::Kubernetes => {
                self.make_namespace("sealed");
                (
                    Place::of("kubernetes"),
                    "kind = 'kubernetes'\nkubeconfig = '../kubeconfig'".into(),
                    None,
                )
            }
            Kind::Ssh => {
                let settings = "kind = 'ssh'\nhost = 'box'\nssh_config = '../ssh/config'".into();
                (place("ssh", "box"), settings, Some(self.start_sshd().await))
            }
        };
        self.write_config(
            &self
                .config()
                .replace("[sandbox]", &format!("[sandbox]\n{settings}")),
        );
        Backend {
            place,
            known_hosts: self.root.path().join("ssh/known_hosts"),
            _server: server,
        }
    }

    /// Debian's sshd on loopback, with keys, a home and a temporary folder of its own.
    async fn start_sshd(&self) -> Child {
        let folder = self.root.path().join("ssh");
        let port = free_port();
        let at = folder.display();
        shell(
            self.root.path(),
            &format!(
                r#"mkdir -p ssh/tmp ssh/home; cd ssh; [[ $EUID != 0 ]] || mkdir -p /run/sshd
                for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
                echo "[127.0.0.1]:{port} $(cat host.pub)" > known_hosts
                printf '%s\n' 'ListenAddress 127.0.0.1:{port}' 'HostKey {at}/host' \
                  'AuthorizedKeysFile {at}/user.pub' 'StrictModes no' \
                  'PidFile none' 'PasswordAuthentication no' \
                  'SetEnv TMPDIR={at}/tmp HOME={at}/home' > server
                printf '%s\n' 'Host box' 'HostName 127.0.0.1' 'Port {port}' \
                  'IdentityFile {at}/user' 'IdentitiesOnly yes' \
                  'UserKnownHostsFile {at}/known_hosts' 'StrictHostKeyChecking no' > config"#
            ),
        );
        let server = Command::new("/usr/sbin/sshd")
            .args(["-D", "-f"])
            .arg(folder.join("server"))
            .stdin(Stdio::null())
            .kill_on_drop(true)
            .spawn();
        eventually("sshd", async || {
            tokio::net::TcpStream::connect(("127.0.0.1", port))
                .await
                .ok()
        })
        .await;
        server.unwrap()
    }
}
