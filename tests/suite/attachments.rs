//! Images and files that go with a task or a message.

use paddock_tests::{
    assert_contains,
    model::APIS,
    scene::{PRICE, Scene},
};

/// A PNG's signature, and enough after it to cost dearly if it were counted as text.
fn image() -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n"[..], &vec![0; 3_000_000]].concat()
}

#[tokio::test]
async fn an_image_reaches_every_api_in_its_own_form_and_text_joins_the_message() {
    let forms = [
        r#"{"image_url":{"url":"data:image/png;base64,iVBORw0KGgo"#,
        r#"{"source":{"data":"iVBORw0KGgo"#,
        r#""image_url":"data:image/png;base64,iVBORw0KGgo"#,
        r#"{"image":{"format":"png","source":{"bytes":"iVBORw0KGgo"#,
    ];
    for (api, form) in APIS.into_iter().zip(forms) {
        let scene = Scene::new([]).await;
        scene.configure(api, PRICE);
        scene.use_virtual_shell();
        scene.put("shot", image());
        scene.put("log.txt", "\u{feff}line one\r\n");
        let arguments = [
            "run", "--json", "--attach", "shot", "--attach", "log.txt", "Fix this",
        ];
        let run = scene.cli(&arguments).await.expect(0).run();
        let raw = scene.model.last_raw_request();
        let mut sent: serde_json::Value = raw["body"].as_str().unwrap().parse().unwrap();
        sent.sort_all_objects();
        let sent = sent.to_string();
        assert!(sent.contains(form), "{api}: {sent:.3000}");
        assert!(
            sent.contains(r#"Fix this\n\n<attached_file name=\"log.txt\">\nline one\n"#),
            "{api}"
        );

        // The run can go on with a model that takes none.
        scene.write_config(&scene.config().replace(
            "model = \"scripted\"",
            "model = \"scripted\"\nimages = false",
        ));
        scene.follow_up(&run, "Again").await;
        let sent = scene.model.last_raw_request().to_string();
        assert!(
            sent.contains("[Image, not shown: shot]") && !sent.contains("iVBOR"),
            "{api}"
        );
    }
}

#[tokio::test]
async fn what_cannot_be_sent_is_refused_before_there_is_a_run() {
    let scene = Scene::in_virtual_shell([]).await;
    scene.write_config(&scene.config().replace("scripted", "gpt-oss-20b"));
    scene.put("shot.png", image());
    scene.put("huge.png", [image(), image()].concat());
    scene.put("a.zip", b"PK\x03\x04\0\0");
    for (file, cause) in [
        ("shot.png", "takes no images"),
        ("huge.png", "larger than 3.75 MB"),
        ("a.zip", "neither UTF-8 text"),
        ("absent", "Cannot read absent"),
    ] {
        assert_contains!(
            scene
                .cli(&["run", "--attach", file, "Go"])
                .await
                .expect(2)
                .err,
            cause
        );
    }
    assert_eq!(scene.engine.history.runs("", 1).await.unwrap(), []);
}
