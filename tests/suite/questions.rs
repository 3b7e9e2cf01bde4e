//! The agent's own questions and its plan, and several questions from one reply.

use paddock_core::{
    approval::{Approval, Decision},
    plan::PlanStatus,
    summary::Status,
};
use paddock_engine::inbox::Response;
use paddock_tests::{
    assert_contains,
    cli::output,
    model::{Turn, call, calls},
    scene::{Scene, done},
};
use serde_json::{Value, json};

pub fn which_database() -> Turn {
    call(
        "ask_user",
        json!({ "question": "Which database?", "options": ["SQLite", "Postgres"] }),
    )
}

fn command(line: &str) -> (&'static str, Value) {
    ("sandbox_bash", json!({ "command": line }))
}

async fn open_questions(scene: &Scene, count: usize) -> Vec<Approval> {
    scene
        .until("the questions", async || {
            let open = scene.engine.inbox.approvals().await.unwrap();
            (open.len() == count).then_some(open)
        })
        .await
}

#[tokio::test]
async fn a_question_outlives_its_process_and_needs_an_answer_in_words() {
    let scene = Scene::in_virtual_shell([which_database()]).await;
    let mut owner = scene.spawn_run("strict");
    let (run, id) = owner.question().await;
    owner.child.kill().await.unwrap();

    let options = ["SQLite", "Postgres"];
    assert_eq!(
        scene.cli(&["questions", "--json"]).await.json(),
        json!([{ "id": id, "run": run, "question": "Which database?", "options": options }])
    );
    assert_eq!(scene.cli(&["approvals", "--json"]).await.json(), json!([]));
    assert_contains!(
        scene.cli(&["approve", &id]).await.expect(2).err,
        "an answer in words"
    );
    scene.cli(&["answer", &id, " "]).await.expect(2);
    scene
        .cli(&["answer", &id, "-- neither, 둘 다 아님"])
        .await
        .expect(0);
    scene.resume_until_done(&run).await;
    assert_contains!(
        scene.model.results()[0],
        "The user answers: -- neither, 둘 다 아님"
    );
}

#[tokio::test]
async fn on_the_terminal_a_number_picks_an_option_and_with_nobody_there_the_agent_decides() {
    let scene = Scene::in_virtual_shell([which_database()]).await;
    let typed = scene.root.path().join("typed");
    std::fs::write(&typed, "\n2\n").unwrap();
    let mut run = scene.command(&["run", "--on-ask", "prompt", "task"]);
    let shown = output(run.stdin(std::fs::File::open(typed).unwrap()))
        .await
        .expect(0);
    assert_contains!(shown.err, "Which database?", "2. Postgres");
    assert_contains!(scene.model.results()[0], "The user answers: Postgres");

    scene.model.then([which_database()]);
    scene
        .cli(&["run", "--on-ask", "deny", "task"])
        .await
        .expect(0);
    assert_contains!(scene.model.results()[0], "Decide yourself");
}

#[tokio::test]
async fn a_plan_needs_no_permit_but_a_rule_that_names_it_counts() {
    let plan = |status| {
        let steps =
            json!([{ "text": "Find", "status": "done" }, { "text": "Fix", "status": status }]);
        call("update_plan", json!({ "steps": steps }))
    };
    let scene = Scene::in_virtual_shell([
        plan("pending"),
        plan("doing"),
        plan("soon"),
        which_database(),
    ])
    .await;
    let policy = scene.policy(r#"forbid (principal, action == Action::"ask_user", resource);"#);
    let run = scene.finish(&policy).await;
    assert_eq!(
        scene.outcomes(&run).await,
        ["done", "done", "failed", "denied"]
    );
    let plan = scene.engine.log.run(&run).await.unwrap().plan;
    let statuses: Vec<_> = plan.iter().map(|step| step.status).collect();
    assert_eq!(statuses, [PlanStatus::Done, PlanStatus::Doing]);
}

#[tokio::test]
async fn a_replys_questions_are_open_together_and_its_calls_run_in_order() {
    let reply = [
        command("echo 1 >> log"),
        command("cat log"),
        command("echo 2 >> log"),
        command("echo 3 >> log"),
    ];
    let scene = Scene::in_virtual_shell([calls(&reply)]).await;
    let invocation = scene.start("balanced").await;
    let open = open_questions(&scene, 3).await;
    let subjects: Vec<_> = open.iter().map(Approval::subject).collect();
    assert_eq!(
        subjects,
        ["echo 1 >> log", "echo 2 >> log", "echo 3 >> log"]
    );

    scene
        .cli(&["approve", &open[2].id, &open[1].id])
        .await
        .expect(0);
    assert_eq!(
        scene.engine.log.run(&invocation.run).await.unwrap().status,
        Status::Waiting
    );
    assert_eq!(scene.copied_file(&invocation.run, "log"), None);
    scene.approve().await;
    let run = done(invocation).await;
    assert_eq!(scene.copied_file(&run, "log").unwrap(), "1\n2\n3\n");
    assert_eq!(scene.model.results()[1], "1\n[exit 0]");
    assert_eq!(scene.events(&run, "before_tool_call").await.len(), 4);
    assert_eq!(scene.events(&run, "approval_requested").await.len(), 3);
}

#[tokio::test]
async fn a_denial_voids_the_later_approvals_and_so_does_a_change_of_their_file() {
    let scene = Scene::in_virtual_shell([calls(&[command("touch a"), command("touch b")])]).await;
    let invocation = scene.start("balanced").await;
    let answer = async |question: &Approval, decision: Decision| {
        let response = Response::from(decision);
        scene
            .engine
            .inbox
            .answer(&question.id, response, "test")
            .await
            .unwrap();
    };
    let open = open_questions(&scene, 2).await;
    answer(&open[1], Decision::Approve).await;
    answer(&open[0], Decision::Deny).await;
    assert_eq!(
        scene.outcomes(&done(invocation).await).await,
        ["denied", "not_started"]
    );

    scene.put("notes", "old\n");
    let delete = ("delete_file", json!({ "path": "notes" }));
    scene
        .model
        .then([calls(&[command("echo precious > notes"), delete])]);
    let invocation = scene.start("balanced").await;
    for question in open_questions(&scene, 2).await {
        answer(&question, Decision::Approve).await;
    }
    assert_contains!(scene.approve().await.subject(), "-precious");
    done(invocation).await;
}

#[tokio::test]
async fn nobody_is_asked_ahead_about_what_a_hook_would_block() {
    let delete = ("delete_file", json!({ "path": "a" }));
    let scene = Scene::in_virtual_shell([calls(&[command("touch b"), delete])]).await;
    scene.put("a", "");
    scene.add_config("[hooks]\nblocked_tools = ['delete_file']");
    let invocation = scene.start("balanced").await;
    scene.approve().await;
    let run = done(invocation).await;
    assert_eq!(scene.events(&run, "approval_requested").await.len(), 1);
}
