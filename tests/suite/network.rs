//! Network by permission.
//! Every connection goes to a server that the test starts, or to an injected dialer.

use async_trait::async_trait;
use axum::{
    Router,
    extract::DefaultBodyLimit,
    response::Html,
    routing::{get, post},
};
use hyper_util::client::proxy::matcher::Matcher;
use paddock_core::{approval::Decision, event::Ending, network::ConnectRequest};
use paddock_engine::inbox::{GrantDraft, Response, Scope};
use paddock_sandbox::network::{Addresses, Dialer, Proxy, Resolver, Stream};
use paddock_tests::{
    assert_contains,
    model::{bash, call},
    scene::{PRICE, Scene, done, ending},
    serve, shell,
};
use serde_json::json;
use std::{
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex},
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

fn allow_test_servers(scene: &Scene) {
    scene.configure(
        "openai-chat",
        &format!(
            "{PRICE}\n\
             [network]\nallow_private = ['127.0.0.2']\ngroups.test = ['127.0.0.2', 'files.test']"
        ),
    );
}

async fn hello_server() -> SocketAddr {
    serve(Router::new().route("/", get(async || "hello\n"))).await
}

#[tokio::test]
async fn real_pip_installs_through_the_relay_and_the_projects_tests_run() {
    let scene = Scene::new([]).await;
    let make_wheel = r#"mkdir greet-1.0.dist-info; echo 'WORD = "hello"' > greet.py
        touch greet-1.0.dist-info/RECORD
        printf 'Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n' > greet-1.0.dist-info/METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' \
          > greet-1.0.dist-info/WHEEL
        python3 -m zipfile -c wheel greet.py greet-1.0.dist-info"#;
    shell(scene.root.path(), make_wheel);
    let wheel = std::fs::read(scene.root.path().join("wheel")).unwrap();
    let index = Router::new()
        .route(
            "/simple/greet/",
            get(async || {
                Html(r#"<a href="/greet-1.0-py3-none-any.whl">greet-1.0-py3-none-any.whl</a>"#)
            }),
        )
        .route("/greet-1.0-py3-none-any.whl", get(async || wheel));
    let index = serve(index).await;
    scene.put(
        "test_greet.py",
        "import unittest, greet\n\
         class T(unittest.TestCase):\n    def test(self): assert greet.WORD == 'hello'\n",
    );
    scene.model.then([
        bash(&format!(
            "pip install --index-url http://{index}/simple greet"
        )),
        bash("python -m unittest"),
    ]);
    allow_test_servers(&scene);

    let invocation = scene.start("autonomous").await;
    assert_eq!(
        scene.approve().await.input,
        json!({ "host": "127.0.0.2", "port": index.port() })
    );
    let run = done(invocation).await;

    assert_contains!(scene.model.results()[0], "Successfully installed greet-1.0");
    assert_contains!(scene.model.results()[1], "Ran 1 test", "OK\n[exit 0]");
    let steps = scene.engine.views.run_view(&run, 0).await.unwrap().steps;
    let connections: Vec<_> = steps
        .iter()
        .filter(|step| step.title == "network_connect")
        .map(|step| step.subject.clone())
        .collect();
    assert_eq!(connections, [index.to_string()]);
}

#[tokio::test]
async fn a_host_asks_once_a_denial_is_explained_and_waiting_costs_the_command_no_time() {
    let liked = hello_server().await;
    let disliked = hello_server().await;
    let fetch = format!("curl -s {liked} {liked}");
    let tunnel = format!("curl -sp {liked}");
    let impatient = call("sandbox_bash", json!({ "command": fetch, "timeout": 5 }));
    let scene = Scene::new([
        impatient,
        bash(&format!(
            "curl -s {disliked}; curl -s --noproxy '*' {liked}; echo direct $?"
        )),
    ])
    .await;
    allow_test_servers(&scene);
    let invocation = scene.start("autonomous").await;
    let asked = scene.question().await;
    // The passing of time is what is being tested.
    paddock_tests::eventually("the timeout to pass", async || {
        (paddock_core::Timestamp::now().millis_since(asked.requested_at) > 5_200).then_some(())
    })
    .await;
    scene.approve().await;
    scene
        .respond(Response {
            reason: Some("Not that one".into()),
            ..Decision::Deny.into()
        })
        .await;
    let run = done(invocation).await;
    scene.model.then([bash(&tunnel)]);
    scene.follow_up(&run, "Again").await;

    let results = scene.model.results();
    assert_eq!(
        [&results[0], &results[2]],
        ["hello\nhello\n[exit 0]", "hello\n[exit 0]"]
    );
    assert_contains!(results[1], "Paddock: DENIED", "Not that one", "direct 7");
}

#[tokio::test]
async fn one_grant_covers_a_group_of_hosts_and_large_transfers_arrive_whole() {
    let echo = Router::new()
        .route("/", post(async |body: axum::body::Bytes| body))
        .layer(DefaultBodyLimit::disable());
    let server = serve(echo).await;
    let transfer = format!(
        "head -c 9000000 /dev/urandom > /tmp/x; \
         for flag in -s -sp; do curl $flag --data-binary @/tmp/x {server} | cmp - /tmp/x; done"
    );
    let scene = Scene::new([bash(&transfer)]).await;
    allow_test_servers(&scene);
    let invocation = scene.start("autonomous").await;
    let group = scene
        .engine
        .inbox
        .grant_offers(&scene.question().await.id)
        .await
        .unwrap()
        .remove(1);
    assert_contains!(
        format!("{} {}", group.title, group.text),
        "the test hosts",
        r#"["127.0.0.2", "files.test"].contains"#
    );
    scene
        .respond(Response {
            grant: Some(GrantDraft {
                text: group.text,
                scope: Scope::Folder,
                expires_in_seconds: None,
            }),
            ..Decision::Approve.into()
        })
        .await;
    let run = done(invocation).await;
    assert_eq!(scene.model.results(), ["[exit 0]"]);

    scene.model.then([bash("kill -9 -1"), bash(&transfer)]);
    scene.finish("autonomous").await;
    assert_eq!(scene.model.results()[1], "[exit 0]");

    scene
        .engine
        .inbox
        .revoke_grant(&scene.engine.inbox.grants().await.unwrap()[0].grant.id)
        .await
        .unwrap();
    scene.model.then([bash(&transfer)]);
    let again = scene
        .engine
        .runs
        .send_message(&run, "Again")
        .await
        .unwrap()
        .unwrap();
    scene.respond(Decision::Deny).await;
    done(again).await;
}

#[tokio::test]
async fn a_stop_or_a_kill_during_the_question_leaves_no_question_and_repeats_no_command() {
    let server = hello_server().await;
    let scene = Scene::new([
        bash(&format!("curl {server}")),
        bash(&format!("curl {server}")),
    ])
    .await;
    allow_test_servers(&scene);
    let stopped = scene.start("autonomous").await;
    scene
        .engine
        .runs
        .stop(&scene.question().await.run)
        .await
        .unwrap();
    assert_eq!(ending(stopped).await, Ending::Stopped);

    let mut killed = scene.spawn_run("autonomous");
    let (run, _) = killed.question().await;
    killed.child.kill().await.unwrap();
    assert_eq!(scene.cli(&["approvals", "--json"]).await.json(), json!([]));
    scene.cli(&["resume", &run]).await.expect(0);
    assert_contains!(scene.model.results()[0], "outcome unknown");
}

/// Stands in for DNS and for every server, and writes down what it is asked.
#[derive(Default)]
struct Outside {
    answer: Vec<IpAddr>,
    log: Arc<Mutex<Vec<String>>>,
}

#[async_trait]
impl Resolver for Outside {
    async fn resolve(&self, host: &str) -> std::io::Result<Vec<IpAddr>> {
        self.log.lock().unwrap().push(format!("resolve {host}"));
        Ok(self.answer.clone())
    }
}

#[async_trait]
impl Dialer for Outside {
    async fn dial(&self, address: SocketAddr) -> std::io::Result<Box<dyn Stream>> {
        self.log.lock().unwrap().push(format!("dial {address}"));
        let ((near, mut far), log) = (tokio::io::duplex(4096), self.log.clone());
        tokio::spawn(async move {
            let mut heard = Vec::with_capacity(4096);
            far.read_buf(&mut heard).await.unwrap();
            log.lock()
                .unwrap()
                .extend((!heard.is_empty()).then(|| String::from_utf8(heard).unwrap()));
            let _ = far.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await;
        });
        Ok(Box::new(near))
    }
}

/// Returns the status and what the gate and the outside were asked.
/// The gate refuses only `denied.test`.
async fn through_proxy(
    request: &str,
    answer: &[&str],
    allow_private: &[&str],
    upstream: Matcher,
) -> (String, Vec<String>) {
    let outside = Arc::new(Outside {
        answer: answer.iter().map(|ip| ip.parse().unwrap()).collect(),
        ..Outside::default()
    });
    let rules = Addresses {
        resolver: outside.clone(),
        allow_private: allow_private
            .iter()
            .map(|entry| entry.to_string())
            .collect(),
        upstream,
    };
    let ((gate, mut questions), log) =
        (tokio::sync::mpsc::unbounded_channel(), outside.log.clone());
    tokio::spawn(async move {
        let Some(ConnectRequest {
            host,
            port,
            verdict,
        }) = questions.recv().await
        else {
            return;
        };
        log.lock().unwrap().push(format!("judge {host} {port}"));
        verdict
            .send(if host == "denied.test" {
                Err("no".into())
            } else {
                Ok(())
            })
            .unwrap();
    });
    let (mut client, served) = tokio::io::duplex(4096);
    client
        .write_all(format!("{request}\r\n\r\n").as_bytes())
        .await
        .unwrap();
    client.shutdown().await.unwrap();
    let _ = Proxy::new(Arc::new(rules), outside.clone(), gate)
        .serve(served)
        .await;
    let mut response = String::new();
    client.read_to_string(&mut response).await.unwrap();
    (response[9..12].into(), outside.log.lock().unwrap().clone())
}

fn no_upstream() -> Matcher {
    Matcher::builder().build()
}

#[tokio::test]
async fn a_name_is_judged_before_it_is_resolved_and_only_the_checked_address_is_dialled() {
    let connect = async |target: &str| {
        through_proxy(
            &format!("CONNECT {target} HTTP/1.1"),
            &["203.0.113.7"],
            &[],
            no_upstream(),
        )
        .await
    };
    assert_eq!(
        connect("DENIED.test.:443").await,
        ("403".into(), vec!["judge denied.test 443".into()])
    );
    let (status, log) = connect("Bücher.test:443").await;
    assert_eq!(status, "200");
    assert_eq!(
        log,
        [
            "judge xn--bcher-kva.test 443",
            "resolve xn--bcher-kva.test",
            "dial 203.0.113.7:443"
        ]
    );
    assert_eq!(
        through_proxy("GET / HTTP/1.1", &[], &[], no_upstream()).await,
        ("400".into(), vec![])
    );
}

#[tokio::test]
async fn local_and_private_addresses_are_refused_unless_listed() {
    let private = [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.31.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "224.0.0.1",
        "::1",
        "::",
        "fe80::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:7f00:1::",
    ];
    for address in private {
        let (status, log) = through_proxy(
            "CONNECT a.test:80 HTTP/1.1",
            &["203.0.113.7", address],
            &[],
            no_upstream(),
        )
        .await;
        assert_eq!(
            (status.as_str(), log.len()),
            ("403", 2),
            "{address}: {log:?}"
        );
    }
    for spelling in ["2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"] {
        let (status, log) = through_proxy(
            &format!("GET http://{spelling}/ HTTP/1.1"),
            &[],
            &[],
            no_upstream(),
        )
        .await;
        assert_eq!(
            (status.as_str(), log),
            ("403", vec!["judge 127.0.0.1 80".to_owned()])
        );
    }
    for (listed, status) in [
        ("10.0.0.0/8", "200"),
        ("A.test", "200"),
        ("a.test:80", "200"),
        ("10.1.2.3", "200"),
        ("a.test:81", "403"),
    ] {
        assert_eq!(
            through_proxy(
                "CONNECT a.test:80 HTTP/1.1",
                &["10.1.2.3"],
                &[listed],
                no_upstream()
            )
            .await
            .0,
            status,
            "{listed}"
        );
    }
}

#[tokio::test]
async fn the_users_own_proxy_is_used_for_one_request_at_a_time() {
    let upstream = || {
        Matcher::builder()
            .all("http://me:pw@192.0.2.1:8080")
            .no("direct.test")
            .build()
    };
    let send = async |request| {
        through_proxy(request, &["203.0.113.7"], &[], upstream())
            .await
            .1
            .split_off(2)
    };
    let credentials = "Proxy-Authorization: Basic bWU6cHc=\r\n";

    let tunnel = format!("CONNECT a.test:443 HTTP/1.1\r\nHost: a.test:443\r\n{credentials}\r\n");
    assert_eq!(
        send("CONNECT a.test:443 HTTP/1.1").await,
        ["dial 192.0.2.1:8080", &tunnel]
    );
    let plain = format!(
        "GET http://a.test/x?y HTTP/1.1\r\nHost: a.test\r\n\
         {credentials}Accept: */*\r\nConnection: close\r\n\r\n"
    );
    let smuggling = "GET http://a.test/x?y HTTP/1.1\r\nHost: denied.test\r\n\
                     Accept: */*\r\n\r\nGET http://denied.test/ HTTP/1.1";
    assert_eq!(send(smuggling).await, ["dial 192.0.2.1:8080", &plain]);
    assert_eq!(
        send("CONNECT direct.test:443 HTTP/1.1").await,
        ["dial 203.0.113.7:443"]
    );
}

/// The test image has neither npm nor cargo, so this computer's are mounted into an attached
/// container.
#[tokio::test]
async fn git_over_tls_npm_and_cargo_work_through_the_relay() {
    let scene = Scene::new([]).await;
    let port = paddock_tests::free_port();
    scene.shell(
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test \
            -addext subjectAltName=IP:127.0.0.2 -keyout ../key -out ca.crt 2>/dev/null
        git init -q ../origin; git -C ../origin commit -qm 'from the server' --allow-empty; \
            git -C ../origin update-server-info
        mkdir src; touch src/lib.rs; printf '[package]\\nname = \"a\"\\nedition = \"2021\"\\n\
            [dependencies]\\ngreet = { version = \"1\", registry = \"test\" }' > Cargo.toml",
    );
    let tls = format!(
        "import http.server as h, ssl; \
    s = h.HTTPServer(('127.0.0.2', {port}), h.SimpleHTTPRequestHandler); \
    c = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
c.load_cert_chain(r'{}', 'key'); \
    s.socket = c.wrap_socket(s.socket, server_side=True); s.serve_forever()",
        scene.folder.join("ca.crt").display()
    );
    let mut server = tokio::process::Command::new("python3");
    let _server = server
        .args(["-c", &tls])
        .current_dir(scene.root.path())
        .stderr(std::process::Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    paddock_tests::eventually("the server", async || {
        tokio::net::TcpStream::connect(("127.0.0.2", port))
            .await
            .ok()
    })
    .await;
    let package = json!({
        "name": "greet",
        "dist-tags": { "latest": "1.2.3" },
        "versions": { "1.2.3": { "name": "greet", "version": "1.2.3" } },
    });
    let entry = json!({
        "name": "greet",
        "vers": "1.2.3",
        "deps": [],
        "features": {},
        "cksum": "0".repeat(64),
    });
    let index = Router::new()
        .route("/greet", get(async || axum::Json(package)))
        .route(
            "/config.json",
            get(async || r#"{"dl": "http://127.0.0.2/"}"#),
        )
        .route("/gr/ee/greet", get(async || axum::Json(entry)));
    let index = serve(index).await;
    scene.model.then([
        bash(&format!(
            "GIT_SSL_CAINFO=$PWD/ca.crt \
             git clone -q https://127.0.0.2:{port}/origin/.git /tmp/clone \
             && git -C /tmp/clone log --format=%s"
        )),
        bash(&format!(
            "PATH=/node/bin:$PATH npm view --no-update-notifier \
             --registry http://{index} greet version"
        )),
        bash(&format!(
            "PATH=/rust/bin CARGO_REGISTRIES_TEST_INDEX=sparse+http://{index}/ \
             cargo -q generate-lockfile && grep -c 1.2.3 Cargo.lock"
        )),
    ]);
    allow_test_servers(&scene);
    let mounts = concat!(
        r#"-v "$(rustc --print sysroot)":/rust:ro "#,
        r#"-v "$(dirname "$(dirname "$(readlink -f "$(which node)")")")":/node:ro"#,
    );
    let container = paddock_tests::docker(&format!(
        "run -d --rm --network none {mounts} {} sleep 120",
        paddock_tests::IMAGE
    ));
    let place = Some(paddock_tests::places::place("attach", &container));

    let invocation = scene
        .engine
        .runs
        .start(paddock_engine::runs::NewRun {
            place,
            ..scene.new_run("autonomous")
        })
        .await
        .unwrap();
    assert_eq!(
        [
            scene.approve().await.input["port"].clone(),
            scene.approve().await.input["port"].clone()
        ],
        [port, index.port()]
    );
    done(invocation).await;
    paddock_tests::docker(&format!("rm -f {container}"));
    assert_eq!(
        scene.model.results(),
        [
            "from the server\n[exit 0]",
            "1.2.3\n[exit 0]",
            "1\n[exit 0]"
        ]
    );
}
