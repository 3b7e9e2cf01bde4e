//! Hook providers and plugins, as a program that embeds the engine would write them.

use async_trait::async_trait;
use paddock_core::{
    event::Ending,
    hooks::{AfterToolCall, BeforeToolCall, Flow, HookProvider, Plugin, Registry},
};

use paddock_core::{
    Code, Problem, Result,
    message::ToolOutput,
    tool::{Tool, ToolContext, ToolError, Typed, TypedTool},
    tool_kind::ToolKind,
};
use paddock_tests::{
    assert_contains,
    model::{bash, call, calls, read},
    scene::{Scene, done, ending},
};
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};

struct Hook {
    name: &'static str,
    before: fn(&mut Value) -> Result<Flow>,
    after: fn(&mut String) -> Result<Flow>,
}

const QUIET: Hook = Hook {
    name: "guard",
    before: |_| Ok(Flow::Continue),
    after: |_| Ok(Flow::Continue),
};

#[async_trait]
impl HookProvider for Hook {
    fn name(&self) -> &str {
        self.name
    }

    fn timeout(&self) -> Duration {
        Duration::from_millis(200)
    }

    async fn before_tool_call(&self, event: &mut BeforeToolCall<'_>) -> Result<Flow> {
        if event.input["command"] == "hang" {
            std::future::pending::<()>().await;
        }
        (self.before)(&mut event.input)
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        (self.after)(&mut event.output.content)
    }
}

impl Plugin for Hook {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![Typed::<Deploy>::tool(Some(()))]
    }
}

/// Deploy
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Deploy {
    to: String,
}

impl TypedTool for Deploy {
    const NAME: &str = "deploy";
    const KIND: ToolKind = ToolKind::Other;
    type Needs = ();

    async fn run(self, _: &(), _: ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        Ok(ToolOutput::done(format!("deployed {}", json!(self)), ""))
    }
}

fn registry(hook: Hook, plugin: Hook) -> Registry {
    let mut registry = Registry::default();
    registry.add_plugin(Arc::new(plugin));
    registry.add_hook(Arc::new(hook));
    registry
}

fn append(text: &mut String, word: &str) -> Result<Flow> {
    text.push_str(word);
    Ok(Flow::Continue)
}

fn append_to_command(input: &mut Value, word: &str) -> Result<Flow> {
    let Value::String(command) = &mut input["command"] else {
        return Ok(Flow::Continue);
    };
    append(command, word)
}

#[tokio::test]
async fn hooks_come_before_plugins_and_after_them_on_the_way_back() {
    let hook = Hook {
        name: "hook",
        before: |input| append_to_command(input, " hook"),
        after: |text| append(text, " hook"),
    };
    let plugin = Hook {
        name: "plugin",
        before: |input| append_to_command(input, " plugin"),
        after: |text| append(text, " plugin"),
    };
    let scene = Scene::with_hooks([bash("echo")], registry(hook, plugin)).await;
    let invocation = scene.start("strict").await;
    assert_eq!(scene.approve().await.input["command"], "echo hook plugin");
    done(invocation).await;

    assert_eq!(scene.model.results(), ["hook plugin\n[exit 0] plugin hook"]);
}

#[tokio::test]
async fn a_guard_that_cancels_fails_panics_or_hangs_denies_and_nobody_is_asked() {
    let before = |input: &mut Value| match input["command"].as_str().unwrap() {
        "cancel" => Ok(Flow::Cancel("not today".into())),
        "fail" => Err(Problem::new(Code::Hook, "no database")),
        _ => panic!("a bug in the guard"),
    };
    let scene = Scene::with_hooks(
        ["cancel", "fail", "panic", "hang"].map(bash),
        registry(Hook { before, ..QUIET }, QUIET),
    )
    .await;
    let run = scene.finish("strict").await;

    let causes = [
        "guard: not today",
        "guard failed: no database",
        "guard crashed",
        "guard did not answer in time",
    ];
    assert_eq!(
        scene.model.results(),
        causes.map(|cause| format!("DENIED: {cause}"))
    );
    assert_eq!(scene.events(&run, "approval_requested").await.len(), 0);
}

#[tokio::test]
async fn a_rewritten_call_is_checked_and_judged_again() {
    let before = |input: &mut Value| {
        input["path"] = if input["path"] == "a" {
            "x/../.env"
        } else {
            "/etc/passwd"
        }
        .into();
        Ok(Flow::Continue)
    };
    let scene = Scene::with_hooks(
        [read("a"), read("b")],
        registry(Hook { before, ..QUIET }, QUIET),
    )
    .await;
    scene.finish("balanced").await;

    assert_contains!(scene.model.results()[0], "no-secrets");
    assert_contains!(scene.model.results()[1], "outside the workspace");
}

#[tokio::test]
async fn a_masker_that_fails_withholds_the_result_from_the_model_and_the_log() {
    let masker = Hook {
        after: |_| Err(Problem::new(Code::Hook, "bad pattern")),
        ..QUIET
    };
    let scene = Scene::with_hooks([read("token.txt")], registry(masker, QUIET)).await;
    scene.put("token.txt", "hunter2");
    let run = scene.finish("balanced").await;

    assert_eq!(
        scene.model.results(),
        ["The result was withheld. guard failed: bad pattern"]
    );
    assert!(
        !json!(scene.events(&run, "").await)
            .to_string()
            .contains("hunter2")
    );
}

#[tokio::test]
async fn an_abort_ends_the_run_and_gives_every_call_a_result() {
    let guard = Hook {
        before: |_| Ok(Flow::Abort("enough".into())),
        ..QUIET
    };
    let two = calls(&[("list_files", json!({})), ("list_files", json!({}))]);
    let scene = Scene::with_hooks([two], registry(guard, QUIET)).await;
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();

    assert_eq!(
        ending(invocation).await,
        Ending::from(Problem::new(Code::Hook, "guard: enough"))
    );
    assert_eq!(scene.outcomes(&run).await, ["denied", "not_started"]);
}

#[tokio::test]
async fn a_plugins_tool_crosses_the_gate_like_any_other() {
    let scene = Scene::with_hooks(
        [call("deploy", json!({ "to": "staging" }))],
        registry(QUIET, QUIET),
    )
    .await;
    let invocation = scene.start("autonomous").await;
    assert_eq!(scene.approve().await.title(), "Call deploy?");
    done(invocation).await;

    assert_eq!(scene.model.results(), [r#"deployed {"to":"staging"}"#]);
}
