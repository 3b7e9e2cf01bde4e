//! What the views give of a run: its pages, and what the model was sent.

use paddock_tests::{
    model::{APIS, bash, read},
    scene::{PRICE, Scene},
};

#[tokio::test]
async fn what_the_model_was_sent_at_a_step_is_what_its_server_received() {
    for api in APIS {
        let scene = Scene::new([read("a").signed("c2ln"), read("b")]).await;
        scene.configure(api, &format!("{PRICE}\nextra_body = {{ seed = 1 }}"));
        scene.use_virtual_shell();
        let run = scene.finish("balanced").await;
        let steps = scene
            .engine
            .views
            .run_view(&run, 0)
            .await
            .unwrap()
            .steps
            .into_iter()
            .filter(|step| step.title == "Model call");
        for (step, received) in steps.zip(scene.model.requests()) {
            assert_eq!(
                scene
                    .engine
                    .views
                    .sent_to_model(&run, step.index)
                    .await
                    .unwrap()
                    .body,
                Some(received),
                "{api}"
            );
        }
    }
}

#[tokio::test]
async fn a_long_run_is_paged_and_its_pages_add_up() {
    let scene =
        Scene::in_virtual_shell((0..200).map(|number| bash(&format!("echo {number}")))).await;
    scene.add_config("[budget]\nmax_steps = 999");
    let run = scene.finish("autonomous").await;
    let first = scene.engine.views.run_view(&run, 0).await.unwrap();
    let second = scene
        .engine
        .views
        .run_view(&run, first.through)
        .await
        .unwrap();
    let tail = scene.engine.views.run_tail(&run).await.unwrap();

    assert!(first.through < first.summary.seq && second.through == first.summary.seq);
    assert!(
        first
            .events
            .iter()
            .chain(&second.events)
            .map(|row| row.seq)
            .eq(1..=second.through)
    );
    let subjects = |steps: &[paddock_engine::views::Step]| {
        steps
            .iter()
            .rev()
            .take(20)
            .map(|step| step.subject.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (second.steps.last().unwrap().index, subjects(&tail.steps)),
        (403, subjects(&second.steps))
    );
}
