//! A file that both the user and the agent have changed.

use crate::branches::REPOSITORY;
use paddock_engine::workspace::{Obstacle, Resolution, Reviewed};
use paddock_tests::{
    assert_contains,
    model::{bash, read},
    scene::Scene,
};

/// Both change line 15, and each another line too.
async fn in_conflict() -> (Scene, String) {
    let scene =
        Scene::in_virtual_shell([bash("sed -i 's/^15$/agent/; s/^30$/last/' numbers")]).await;
    scene.shell(REPOSITORY);
    let run = scene.finish("contained").await;
    scene.shell("sed -i 's/^15$/user/; s/^5$/five/' numbers");
    let review = scene.engine.workspaces.review(&run).await.unwrap();
    assert!(matches!(
        review.files[0].obstacle,
        Some(Obstacle::Conflict { .. })
    ));
    (scene, run)
}

fn words(scene: &Scene) -> String {
    scene.shell("grep -v '^[0-9]' numbers | xargs")
}

#[tokio::test]
async fn each_choice_settles_the_shared_lines_and_keeps_the_rest_of_both() {
    for (choice, wanted) in [
        (Resolution::Mine, "mine five user last"),
        (Resolution::Agents, "mine five agent last"),
        (
            Resolution::Both,
            "mine five <<<<<<< user user ======= agent >>>>>>> agent last",
        ),
    ] {
        let (scene, run) = in_conflict().await;
        let workspaces = &scene.engine.workspaces;
        let sides = workspaces.conflict(&run, "numbers".into()).await.unwrap();
        assert_contains!(sides.mine.text, "+user");
        assert_contains!(sides.agents.text, "+agent");
        let file = scene.reviewed(&run).await.remove(0);
        workspaces
            .resolve_conflict(&run, file, choice)
            .await
            .unwrap();
        assert_eq!(words(&scene), "mine five user");
        if choice == Resolution::Both {
            assert_contains!(
                scene.cli(&["apply", &run]).await.expect(1).err,
                "between markers"
            );
        }
        scene.cli(&["apply", &run, "numbers"]).await.expect(0);
        assert_eq!(words(&scene), wanted);
        assert_eq!(scene.changed_paths(&run).await, [""; 0]);
    }
}

#[tokio::test]
async fn the_agent_sees_both_sides_and_its_merge_ends_the_conflict() {
    let (scene, run) = in_conflict().await;
    scene
        .model
        .then([read("numbers"), bash("sed -i '/^[<=>]/d' numbers")]);
    scene.cli(&["resolve", &run, "--apply"]).await.expect(0);
    assert_contains!(scene.model.results()[1], "user\n=======\nagent");
    assert_eq!(words(&scene), "mine five user agent last");
    assert_contains!(
        scene.cli(&["resolve", &run]).await.expect(2).err,
        "no conflict"
    );
}

#[tokio::test]
async fn a_merge_by_hand_ends_it_too() {
    let (scene, run) = in_conflict().await;
    scene.shell("sed -i 's/^user$/user\\nagent/' numbers");
    scene.cli(&["apply", &run]).await.expect(1);
    scene.shell("sed -i 's/^30$/last/' numbers");
    scene.cli(&["apply", &run]).await.expect(0);
    assert_eq!(words(&scene), "mine five user agent last");
}

#[tokio::test]
async fn a_deletion_can_be_chosen_and_a_secret_never_enters_the_copy_this_way() {
    let scene = Scene::in_virtual_shell([bash("echo more >> gone; echo A=1 > .env")]).await;
    scene.shell(&format!("{REPOSITORY}; echo KEY=real > .env"));
    let run = scene.finish("contained").await;
    scene.shell("rm gone");
    let workspaces = &scene.engine.workspaces;
    let files = workspaces.review(&run).await.unwrap().files;
    let [secret, gone] = [0, 1].map(|index| Reviewed::from(&files[index]));
    workspaces
        .resolve_conflict(&run, secret, Resolution::Mine)
        .await
        .unwrap_err();
    workspaces
        .resolve_conflict(&run, gone, Resolution::Mine)
        .await
        .unwrap();
    assert_eq!(scene.copied_file(&run, ".env").unwrap(), "A=1\n");
    assert_eq!(scene.changed_paths(&run).await, [".env"]);
}

#[tokio::test]
async fn a_line_that_only_the_agent_has_moved_is_not_taken_for_merged() {
    let scene = Scene::in_virtual_shell([bash("printf 'b\\nc\\na\\nnew\\n' > list")]).await;
    scene.put("list", "a\nb\nc\n");
    let run = scene.finish("contained").await;
    scene.put("list", "a\nb\nc\nmine\nnew\n");
    assert_contains!(scene.cli(&["apply", &run]).await.expect(1).err, "conflict");
}
