//! `[secrets]`: the sandbox has a placeholder, and only the secret's own hosts get the value.

use axum::{
    Router,
    http::{HeaderMap, Uri},
};
use paddock_tests::{
    assert_contains, cli::output, model::bash, scene::Scene, serve, tls::TlsFront,
};
use std::sync::{Arc, Mutex};

const VALUE: &str = "the-real-value-0123456789";

/// A site that says back what it is sent, and what it has been sent.
async fn echo() -> (String, Arc<Mutex<Vec<String>>>) {
    let heard = Arc::<Mutex<Vec<String>>>::default();
    let hearing = heard.clone();
    let answer = async move |uri: Uri, headers: HeaderMap, body: String| {
        let line = format!(
            "{uri} {} {body}",
            headers["authorization"].to_str().unwrap()
        );
        hearing.lock().unwrap().push(line.clone());
        line
    };
    (
        serve(Router::new().fallback(answer)).await.to_string(),
        heard,
    )
}

#[tokio::test]
async fn the_value_is_put_in_on_the_way_to_its_own_hosts_and_taken_out_of_the_answer() {
    let scene = Scene::new([]).await;
    let ((own, own_heard), (other, other_heard)) = (echo().await, echo().await);
    let front = TlsFront::start(scene.root.path(), &own).await;
    let own = &front.address;
    scene.add_config(&format!(
        "[network]\nallow_private = ['{own}', '{other}']\n\
         [secrets.TRACKER_TOKEN]\nhosts = ['{own}']\n\
         [secrets.UNSET]\nhosts = ['example.invalid']"
    ));
    let value = scene.root.path().join("value");
    std::fs::write(&value, format!("{VALUE}\r\n")).unwrap();
    output(
        scene
            .bare_command(&["secret", "TRACKER_TOKEN"])
            .stdin(std::fs::File::open(value).unwrap()),
    )
    .await
    .expect(0);
    let bearer = r#"curl -sS -H "Authorization: Bearer $TRACKER_TOKEN""#;
    scene.model.then([
        bash(&format!(
            "{bearer} https://{own}/$TRACKER_TOKEN -d $TRACKER_TOKEN | tee answer"
        )),
        bash(&format!(
            "curl -sS -u me:$TRACKER_TOKEN https://{own}/ >>answer"
        )),
        bash(&format!("{bearer} http://{other}/")),
    ]);
    let policy = scene.policy("permit (principal, action, resource);");
    let mut command = scene.bare_command(&["run", "--json", "--policy", &policy, "Do it"]);
    let run = output(command.env("SSL_CERT_FILE", &front.authority))
        .await
        .expect(0)
        .run();

    let stand_in = "paddock-holds-TRACKER_TOKEN-outside";
    let basic = scene.shell(&format!("printf me:{VALUE} | base64"));
    assert_eq!(
        *own_heard.lock().unwrap(),
        [
            format!("/{stand_in} Bearer {VALUE} {stand_in}"),
            format!("/ Basic {basic} ")
        ]
    );
    assert_eq!(
        *other_heard.lock().unwrap(),
        [format!("/ Bearer {stand_in} ")]
    );
    let answer = scene.copied_file(&run, "answer").unwrap();
    assert_contains!(answer, &format!("Bearer {stand_in}"));
    assert!(
        !answer.contains(VALUE) && !answer.contains(&basic),
        "{answer}"
    );
    assert_contains!(
        scene.engine.log.run(&run).await.unwrap().warnings[0],
        "paddock secret UNSET"
    );
}

#[tokio::test]
async fn a_secret_that_is_written_wrongly_is_refused() {
    let scene = Scene::new([]).await;
    let config = scene.config();
    for (table, cause) in [
        ("[secrets.A]\nhosts = []", "must name a host"),
        (
            "[secrets.A]\nhosts = ['https://example.com/']",
            "is no host",
        ),
        ("[secrets.A]\nhosts = ['*.example.com']", "is no host"),
        (
            "[secrets.my-token]\nhosts = ['example.com']",
            "no name for a variable",
        ),
        (
            "[secrets.HOME]\nhosts = ['example.com']",
            "sets HOME itself",
        ),
        (
            "[secrets.A]\nhosts = ['example.com']\nvalue = 'x'",
            "unknown field",
        ),
    ] {
        scene.write_config(&format!("{config}\n{table}"));
        assert_contains!(scene.cli(&["run", "Do it"]).await.expect(2).err, cause);
    }
}
