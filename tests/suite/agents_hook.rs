//! `paddock hook`, given events as the agents write them.

use paddock_core::{approval::Decision, summary::Status};
use paddock_engine::{inbox::Response, runs::Resume};
use paddock_tests::{
    agents::{Agent, before, before_shell, prompt, stop},
    assert_contains,
    cli::output,
    eventually,
    model::bash,
    scene::{Scene, done},
    slack::{APP_TOKEN, BOT_TOKEN, FakeSlack},
    window::{desktop, press_notification, until_buttons},
};
use serde_json::{Value, json};
use sqlx::Executor;

fn patch(body: &str) -> Value {
    before(
        "apply_patch",
        json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch") }),
    )
}

async fn at_status(scene: &Scene, status: Status) {
    eventually(status.name(), async || {
        (scene.only_run().await.status == status).then_some(())
    })
    .await
}

#[tokio::test]
async fn one_rule_binds_every_way_to_name_a_file() {
    let scene = Scene::for_agent(Agent::Claude).await;
    scene.shell("mkdir sub; ln -s locked.txt link; touch a.txt");
    let write = |path: &str| {
        before(
            "Write",
            json!({ "file_path": scene.folder.join(path), "content": "" }),
        )
    };
    let mut from_below = patch("*** Add File: ../locked.txt\n+x");
    from_below["cwd"] = json!(scene.folder.join("sub"));
    for (agent, event) in [
        ("claude", write("locked.txt")),
        ("claude", write("sub/../locked.txt")),
        ("claude", write("link")),
        (
            "codex",
            patch("*** Add File: free.txt\n+x\n*** Add File: locked.txt\n+x"),
        ),
        (
            "codex",
            patch("*** Update File: a.txt\n*** Move to: locked.txt\n@@\n+x"),
        ),
        ("codex", from_below),
        (
            "strands",
            before(
                "file_write",
                json!({ "path": "./locked.txt", "content": "" }),
            ),
        ),
    ] {
        let denial = scene.hook(&[agent], event.clone()).await.denial();
        assert_contains!(denial.unwrap_or_else(|| panic!("{event}")), "locked");
    }
    assert_contains!(
        scene
            .hook(&["codex"], patch("nonsense"))
            .await
            .denial()
            .unwrap(),
        "cannot read this patch"
    );
    // Nothing is said, so that the agent's own questions stay.
    assert_eq!(
        scene
            .hook(&["claude"], write("free.txt"))
            .await
            .expect(0)
            .out,
        ""
    );
}

#[tokio::test]
async fn the_default_policy_does_not_take_a_connected_agent_for_contained() {
    let scene = Scene::new([]).await;
    let read = |path: &str| before("Read", json!({ "file_path": scene.folder.join(path) }));
    for (event, is_free) in [
        (read("a.txt"), true),
        (before("TodoWrite", json!({})), true),
        (before_shell("python3 x.py"), false),
        (
            before(
                "Write",
                json!({ "file_path": scene.folder.join("a.txt"), "content": "" }),
            ),
            false,
        ),
        (read(".env"), false),
        (read("../test.cedar"), false),
        (before("PowerShell", json!({ "command": "ls" })), false),
        (before("mcp__tracker__close", json!({})), false),
    ] {
        let reply = scene
            .hook(&["claude", "--on-ask", "deny"], event.clone())
            .await;
        assert_eq!(
            reply.denial().is_none(),
            is_free,
            "{event}: {}{}",
            reply.out,
            reply.err
        );
    }
}

#[tokio::test]
async fn every_failure_denies_and_names_its_cause() {
    let scene = Scene::for_agent(Agent::Claude).await;
    let denial =
        async |arguments: &[&str], event| scene.hook(arguments, event).await.denial().unwrap();
    let nothing = output(&mut scene.own_command(&["hook", "claude"]))
        .await
        .expect(2);
    assert_contains!(nothing.err, "cannot be read");
    assert_contains!(
        denial(&["claude"], before("", json!({}))).await,
        "names no tool"
    );
    assert_contains!(
        denial(&["claude"], before("Bash", json!({ "command": 3 }))).await,
        "must be one text"
    );
    assert_contains!(
        denial(&["claude", "--policy", "gone.cedar"], before_shell("ls")).await,
        "gone.cedar"
    );

    assert_contains!(
        denial(&["claude", "--wait", "2"], before_shell("touch asked")).await,
        "in time"
    );
    eventually("the question to go", async || {
        scene
            .engine
            .inbox
            .approvals()
            .await
            .unwrap()
            .is_empty()
            .then_some(())
    })
    .await;

    let config = scene.config();
    scene.write_config("[budget");
    assert_contains!(denial(&["claude"], before_shell("ls")).await, "config.toml");
    let after = json!({
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_response": { "stdout": "private" },
    });
    let withheld = scene.hook(&["claude"], after).await.json();
    assert_contains!(
        withheld["hookSpecificOutput"]["updatedToolOutput"]["stdout"],
        "withheld"
    );
    assert_eq!(
        scene.hook(&["claude"], stop()).await.status,
        1,
        "2 would make the agent go on"
    );
    scene.write_config(&config);
    assert_eq!(
        scene.hook(&["claude"], before_shell("ls")).await.denial(),
        None
    );

    let mut database = scene.database().await;
    database.execute("BEGIN EXCLUSIVE").await.unwrap();
    denial(&["claude", "--wait", "2"], before_shell("pwd")).await;
}

#[tokio::test]
async fn an_edited_call_goes_back_in_the_agents_own_words() {
    let scene = Scene::for_agent(Agent::Claude).await;
    let event = before(
        "Bash",
        json!({ "command": "touch asked", "timeout": 5_000, "description": "Touch" }),
    );
    let edit = Response {
        input: Some(json!({ "command": "touch other", "timeout": 9 })),
        ..Decision::Approve.into()
    };
    let (reply, _) = tokio::join!(scene.hook(&["claude"], event), scene.answer_foreign(edit));
    let expected = json!({ "command": "touch other", "timeout": 9_000, "description": "Touch" });
    assert_eq!(reply.json()["hookSpecificOutput"]["updatedInput"], expected);
}

#[tokio::test]
async fn calls_at_once_share_one_run_and_none_waits_for_anothers_question() {
    let scene = Scene::for_agent(Agent::Claude).await;
    let others = async {
        let calls =
            (0..8).map(|number| scene.hook(&["claude"], before_shell(&format!("echo {number}"))));
        assert!(
            futures::future::join_all(calls)
                .await
                .iter()
                .all(|reply| reply.denial().is_none())
        );
        scene.answer_foreign(Decision::Approve).await;
    };
    let (asked, ()) = tokio::join!(scene.hook(&["claude"], before_shell("touch asked")), others);
    assert_eq!(
        asked.json()["hookSpecificOutput"]["permissionDecision"],
        "allow"
    );
    scene.hook(&["claude"], stop()).await.expect(0);
    let run = scene.only_run().await;
    assert_eq!(
        (run.status, scene.outcomes(&run.id).await.len()),
        (Status::Done, 9)
    );
}

#[tokio::test]
async fn a_stop_holds_until_the_next_prompt() {
    let scene = Scene::for_agent(Agent::Claude).await;
    scene.hook(&["claude"], prompt("First")).await.expect(0);
    let stopping = async {
        scene
            .engine
            .runs
            .stop(&scene.foreign_question().await.run)
            .await
            .unwrap()
    };
    let (asked, ()) = tokio::join!(
        scene.hook(&["claude"], before_shell("touch asked")),
        stopping
    );
    assert_contains!(asked.denial().unwrap(), "stopped this run");
    at_status(&scene, Status::Stopped).await;
    assert_contains!(
        scene
            .hook(&["claude"], before_shell("ls"))
            .await
            .denial()
            .unwrap(),
        "stopped this run"
    );
    scene.hook(&["claude"], stop()).await.expect(0);
    let run = scene.only_run().await;
    assert_eq!(run.status, Status::Stopped);
    let resumed = scene.engine.runs.resume(&run.id, Resume::default()).await;
    assert_contains!(resumed.err().unwrap(), "Go on in the agent itself");

    scene.hook(&["claude"], prompt("Second")).await.expect(0);
    assert_eq!(
        scene.hook(&["claude"], before_shell("ls")).await.denial(),
        None
    );
    assert_contains!(scene.timeline(&run.id).await, "You: First", "You: Second");
}

#[tokio::test]
async fn a_connected_agents_cost_counts_towards_the_days_budget() {
    let scene = Scene::for_agent(Agent::Codex).await;
    scene.add_config("[budget]\nday_usd = 1");
    let used = |model: &str, id: &str| {
        json!({
            "hook_event_name": "PostModelRequest", "model": model, "request_id": id,
            "token_usage": { "input_tokens": 1_200_000, "cached_input_tokens": 1_000_000 },
        })
    };
    let model = Agent::Codex.model();
    for event in [
        prompt("Go"),
        used(model, "a"),
        used(model, "a"),
        used("unheard-of", "b"),
        before_shell("ls"),
    ] {
        assert_eq!(scene.hook(&["codex"], event).await.denial(), None);
    }
    let run = scene.only_run().await;
    assert_eq!(run.cost_usd, "0.9".parse().unwrap());
    assert_contains!(
        run.warnings.join(" "),
        "The price of unheard-of is not known"
    );
    scene.hook(&["codex"], used(model, "c")).await.expect(0);
    assert_contains!(
        scene
            .hook(&["codex"], before_shell("pwd"))
            .await
            .denial()
            .unwrap(),
        "today's budget"
    );
}

#[tokio::test]
async fn with_the_window_closed_a_notification_answers() {
    let _desktop = desktop().await;
    let scene = Scene::for_agent(Agent::Claude).await;
    let mut hook = scene.hook_command(&["claude"], before_shell("touch asked"));
    hook.env(
        "DBUS_SESSION_BUS_ADDRESS",
        std::env::var("DBUS_SESSION_BUS_ADDRESS").unwrap(),
    );
    let person = async {
        until_buttons(&["Approve", "Deny", "Show"]).await;
        press_notification("Approve")
    };
    assert_eq!(tokio::join!(output(&mut hook), person).0.denial(), None);
    let answered = scene
        .events(&scene.only_run().await.id, "approval_answered")
        .await;
    assert_eq!(answered[0]["answer"]["via"], "notification");
}

#[tokio::test]
async fn with_the_window_closed_slack_answers() {
    let (scene, slack) = (
        Scene::for_agent(Agent::Claude).await,
        FakeSlack::start().await,
    );
    scene.add_config(&format!(
        "[slack]\nchannel = 'a'\napprovers = ['U1']\napi_url = '{}'\n\
         app_token_env = 'APP'\nbot_token_env = 'BOT'",
        slack.url
    ));
    let mut hook = scene.hook_command(&["claude"], before_shell("touch asked"));
    hook.envs([("APP", APP_TOKEN), ("BOT", BOT_TOKEN)]);
    let person = async { slack.press(&slack.nth("chat.postMessage", 0).await, "Deny", "U1") };
    assert_contains!(
        tokio::join!(output(&mut hook), person).0.denial().unwrap(),
        "DENIED"
    );
    let answered = scene
        .events(&scene.only_run().await.id, "approval_answered")
        .await;
    assert_eq!(answered[0]["answer"]["via"], "Slack");
}

#[tokio::test]
async fn a_grant_from_a_sandbox_does_not_answer_for_a_connected_agent() {
    let scene = Scene::for_agent(Agent::Claude).await;
    scene.model.then([bash("touch asked")]);
    let always = async || {
        let grant = scene
            .engine
            .inbox
            .narrowest_grant(&scene.foreign_question().await.id)
            .await;
        scene
            .answer_foreign(Response {
                grant: Some(grant.unwrap()),
                ..Decision::Approve.into()
            })
            .await
    };
    tokio::join!(done(scene.start("balanced").await), always());

    let unasked = async || {
        scene
            .hook(&["claude", "--on-ask", "deny"], before_shell("touch asked"))
            .await
            .denial()
    };
    assert_contains!(unasked().await.unwrap(), "needs approval");
    tokio::join!(
        scene.hook(&["claude"], before_shell("touch asked")),
        always()
    );
    assert_eq!(unasked().await, None);
}
