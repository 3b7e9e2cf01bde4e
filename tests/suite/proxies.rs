//! Behind a company's proxy, with its own certificate authority.

use paddock_tests::{
    assert_contains,
    cli::output,
    model::{bash, call},
    scene::{PRICE, Scene},
    serve,
    slack::{APP_TOKEN, BOT_TOKEN, FakeSlack},
    tls::TlsFront,
};
use serde_json::json;
use std::sync::{Arc, Mutex, OnceLock};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

/// Tunnels only to the tests' own sites. Returns its address, and those that it was asked for.
async fn company_proxy() -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://me:hunter2@{}", listener.local_addr().unwrap());
    let asked = Arc::<Mutex<Vec<String>>>::default();
    let noted = asked.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let noted = noted.clone();
            tokio::spawn(async move {
                let mut client = BufReader::new(client);
                let mut head = String::new();
                while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await.ok()? > 0 {}
                let target = head
                    .split(' ')
                    .nth(1)
                    .filter(|to| to.starts_with("127.0.0.2:"))?;
                noted.lock().unwrap().push(target.into());
                let mut site = TcpStream::connect(target).await.ok()?;
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
                tokio::io::copy_bidirectional(&mut client, &mut site)
                    .await
                    .ok()
            });
        }
    });
    (address, asked)
}

fn host_of(url: &str) -> &str {
    url.split('/').nth(2).unwrap()
}

#[tokio::test]
async fn the_model_and_slacks_socket_obey_the_proxy_and_the_certificates() {
    let scene = Scene::in_virtual_shell([bash("touch a")]).await;
    let (proxy, asked) = company_proxy().await;
    let socket = Arc::new(OnceLock::new());
    let slack = FakeSlack::with_socket_at(socket.clone()).await;
    let model_front = TlsFront::start(scene.root.path(), host_of(&scene.model.url)).await;
    let slack_front = TlsFront::start(&scene.home, host_of(&slack.url)).await;
    socket
        .set(format!("wss://{}/link", slack_front.address))
        .unwrap();
    let trusted = scene.root.path().join("trusted.pem");
    let both = [&model_front, &slack_front].map(|front| std::fs::read(&front.authority).unwrap());
    std::fs::write(&trusted, both.concat()).unwrap();
    let behind_tls = format!("https://{}/v1", model_front.address);
    scene.write_config(&scene.config().replace(&scene.model.url, &behind_tls));
    scene.add_config(&format!(
        "[slack]\nchannel = 'c'\napprovers = ['U1']\napi_url = '{}'\n\
         app_token_env = 'APP'\nbot_token_env = 'BOT'",
        slack.url
    ));

    let mut run = scene.bare_command(&["run", "--policy=strict", "--on-ask=wait", "task"]);
    run.envs([
        ("APP", APP_TOKEN),
        ("BOT", BOT_TOKEN),
        ("HTTPS_PROXY", &proxy),
    ])
    .env("SSL_CERT_FILE", &trusted);
    let approve = async {
        let message = slack.nth("chat.postMessage", 0).await;
        slack.nth("connected", 0).await;
        slack.press(&message, "Approve", "U1");
    };
    tokio::join!(output(&mut run), approve).0.expect(0);
    assert_eq!(scene.model.results(), ["[exit 0]"]);
    assert_contains!(
        asked.lock().unwrap().join(" "),
        &model_front.address,
        &slack_front.address
    );
}

#[tokio::test]
async fn programs_in_the_container_trust_the_companys_authority_and_do_not_get_its_key() {
    let site = serve(axum::Router::new().fallback(async || "served")).await;
    let scene = Scene::new([]).await;
    let front = TlsFront::start(scene.root.path(), &site.to_string()).await;
    let url = format!("https://{}/", front.address);
    scene.model.then([
        call("fetch_url", json!({ "url": url })),
        bash(&format!("curl -sS {url}")),
        bash(&format!(
            "python3 -c 'import urllib.request as r; print(r.urlopen(\"{url}\").read())'"
        )),
        bash("grep -c PRIVATE $SSL_CERT_FILE; (($(grep -c BEGIN $SSL_CERT_FILE) > 100))"),
    ]);
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\n[network]\nallow_private = ['127.0.0.2']"),
    );
    let policy = scene.policy("permit (principal, action, resource);");
    let mut run = scene.bare_command(&["run", "--policy", &policy, "task"]);
    output(run.env("SSL_CERT_FILE", &front.authority))
        .await
        .expect(0);
    assert_eq!(
        scene.model.results(),
        [
            "served",
            "served\n[exit 0]",
            "b'served'\n[exit 0]",
            "0\n[exit 0]"
        ]
    );
}

#[tokio::test]
async fn doctor_says_what_is_in_force_and_what_cannot_work() {
    let scene = Scene::in_virtual_shell([]).await;
    let (proxy, _) = company_proxy().await;
    let dead = format!("127.0.0.1:{}", paddock_tests::free_port());
    for (name, value, said) in [
        ("HTTPS_PROXY", proxy.as_str(), "answers. Paddock trusts"),
        ("HTTPS_PROXY", &dead, "does not answer"),
        (
            "https_proxy",
            "socks5://127.0.0.1:1",
            "not a plain HTTP one",
        ),
        (
            "HTTP_PROXY",
            "me:hunter2@a b",
            "HTTP_PROXY is not the address of a proxy",
        ),
        ("SSL_CERT_FILE", "/nowhere.pem", "/nowhere.pem"),
    ] {
        let report = output(scene.bare_command(&["doctor"]).env(name, value))
            .await
            .out;
        assert_contains!(
            report
                .lines()
                .find(|line| line.contains("Network"))
                .unwrap(),
            said
        );
        assert!(!report.contains("hunter2"));
    }
}
