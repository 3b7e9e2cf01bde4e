//! The real agents, where they always ran, under Paddock's hooks.

use paddock_core::{
    approval::Decision,
    event::{Ending, Pause},
    summary::Status,
};
use paddock_engine::inbox::Response;
use paddock_tests::{agents::Agent, assert_contains, cli::output, eventually, scene::Scene};

async fn a_conversation_is_one_supervised_run(agent: Agent) {
    let scene = Scene::for_agent(agent).await;
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    scene.put("token.txt", &token);
    let told = scene.play([
        agent.write(&scene.folder, "free.txt"),
        agent.write(&scene.folder, "locked.txt"),
        agent.shell("touch asked-yes"),
        agent.shell("true && touch asked-no"),
        agent.shell("cat token.txt"),
    ]);
    let mut command = scene.connected(agent).await;
    let heard = || {
        scene
            .home
            .join(format!("runs/agents/{}.heard", agent.name()))
            .exists()
    };
    assert!(!heard());
    let person = async {
        assert_eq!(
            scene.answer_foreign(Decision::Approve).await.input["command"],
            "touch asked-yes"
        );
        scene
            .answer_foreign(Response {
                reason: Some("use the other name".into()),
                ..Decision::Deny.into()
            })
            .await;
    };
    tokio::join!(output(&mut command), person).0.expect(0);

    let made =
        ["free.txt", "locked.txt", "asked-yes", "asked-no"].map(|path| scene.file(path).is_some());
    assert_eq!(made, [true, false, true, false]);
    let results = told.results();
    assert_contains!(results[1], "locked");
    assert_contains!(results[3], "use the other name");
    assert_contains!(results[4], "[masked");
    assert!(!told.all().contains(&token));

    let run = scene.only_run().await;
    assert_eq!(
        (run.status, run.setup.task.as_str()),
        (Status::Done, "Do the task")
    );
    assert_eq!(
        scene.outcomes(&run.id).await,
        ["done", "denied", "done", "denied", "done"]
    );
    // Six replies, each of 100 tokens in at $3 and 10 out at $15 a million.
    // Codex may report the last of them after its answer.
    let cost = "0.0027".parse().unwrap();
    eventually("the cost", async || {
        (scene.only_run().await.cost_usd == cost).then_some(())
    })
    .await;
    let digest = scene.engine.views.digest(&run.id).await.unwrap();
    assert_eq!(digest.summary, "All done.");
    assert_eq!(
        Vec::from_iter(digest.files.iter().map(|file| &file.path)),
        ["free.txt"]
    );
    assert!(heard());
}

async fn a_kill_in_mid_question_denies(agent: Agent) {
    let scene = Scene::for_agent(agent).await;
    let told = scene.play([agent.shell("touch asked"), agent.shell("touch later")]);
    let mut command = scene.connected(agent).await;
    let crash = async { scene.kill_owner(&scene.foreign_question().await.run) };
    tokio::join!(output(&mut command), crash).0.expect(0);

    assert_eq!(
        [scene.file("asked"), scene.file("later")],
        [None, Some(String::new())]
    );
    assert_contains!(told.results()[0], "Paddock ended before it had decided");
    let run = eventually("the run to rest", async || {
        Some(scene.only_run().await).filter(|run| run.status == Status::Done)
    })
    .await;
    assert_eq!(scene.outcomes(&run.id).await, ["not_started", "done"]);
    let endings = scene.events(&run.id, "after_invocation").await;
    assert_eq!(
        endings[0]["ending"],
        serde_json::json!(Ending::from(Pause::Interrupted))
    );
    assert!(scene.engine.inbox.approvals().await.unwrap().is_empty());
}

macro_rules! for_each_agent {
    ($($module:ident $agent:ident),*) => {$(
        mod $module {
            #[tokio::test]
            async fn a_conversation_is_one_supervised_run() {
                super::a_conversation_is_one_supervised_run(super::Agent::$agent).await
            }

            #[tokio::test]
            async fn a_kill_in_mid_question_denies() {
                super::a_kill_in_mid_question_denies(super::Agent::$agent).await
            }
        }
    )*};
}

for_each_agent!(claude Claude, codex Codex, strands Strands);
