//! Writes the data folder that `stored_data` opens. Run it at the commit that is released.
//!
//! The folder holds every type of event, a repository, two Applies, an undo, a rewind, a discarded
//! copy, a waiting question, a grant and an export.

use paddock_engine::{Engine, Front, Home, runs::Resume};
use paddock_tests::{
    IMAGE, binary, eventually,
    model::{ScriptedModel, Turn, bash, read, say, write},
    repository,
    scene::{PRICE, done, ending},
    shell,
};
use serde_json::{Value, json};
use std::{path::Path, sync::Arc};

/// The same wherever it is made, since runs store their folder.
const ROOT: &str = "/tmp/paddock-fixture";

const PROJECT: &str = "mkdir project home; cd project; git init -qb main
    echo hello > greeting; seq 20 > numbers; echo old > gone; echo x > tool; chmod 755 tool
    echo out/ > .gitignore; git add -A; git commit -qm first
    echo more >> greeting; git commit -qam second; echo SECRET=1 > .env";

const GUARDS: &str = "[[hooks.rules]]\non = 'prompt'\npattern = 'forbidden'\naction = 'deny'
[[hooks.rules]]\non = 'result'\npattern = 'rewrite me'\n\
action = 'rewrite'\nreplacement = 'rewritten'
[skills]\nfolders = ['missing']";

struct Writer {
    engine: Arc<Engine>,
    model: ScriptedModel,
}

impl Writer {
    async fn call(&self, command: &str, parameters: Value) -> Value {
        paddock_tests::call_api(&self.engine, command, parameters)
            .await
            .unwrap()
    }

    async fn start(&self, task: &str, policy: &str) -> paddock_engine::runs::Invocation {
        let run =
            json!({ "task": task, "workspace": format!("{ROOT}/project"), "policies": [policy] });
        self.engine
            .runs
            .start(serde_json::from_value(run).unwrap())
            .await
            .unwrap()
    }

    async fn question(&self) -> String {
        eventually("a question", async || {
            self.engine.inbox.approvals().await.unwrap().pop()
        })
        .await
        .id
    }

    async fn answer(&self, response: Value) {
        self.call(
            "answer",
            json!({ "id": self.question().await, "response": response }),
        )
        .await;
    }

    async fn apply(&self, run: &str, paths: &[&str]) {
        let review = self.call("review", json!({ "run": run })).await;
        let mut files = review["files"].as_array().unwrap().clone();
        files.retain(|file| paths.iter().any(|path| file["path"] == *path));
        self.call("apply", json!({ "run": run, "files": files }))
            .await;
    }

    async fn run_with_changes(&self) -> String {
        let busy = Turn::Refuse {
            status: 503,
            retry_after_ms: Some(1),
            message: "busy",
        };
        let overflow = Turn::Refuse {
            status: 400,
            retry_after_ms: None,
            message: "prompt is too long: 250000 tokens > 200000 maximum",
        };
        self.model.then([
            busy,
            read(".env").signed("c2ln"),
            write("greeting", "안녕\n"),
            bash("sed -i s/^2$/two/ numbers; rm gone; ln -s tool link; mkdir out; echo x > out/x"),
            bash("echo rewrite me; curl -s http://site.invalid/"),
            overflow,
            say("A summary."),
            write("later", "rewound\n"),
            write("pending", "not applied\n"),
            say("Done."),
        ]);
        let invocation = self.start("Greet in Korean", "autonomous").await;
        self.answer(json!({ "decision": "deny", "reason": "not that" }))
            .await;
        let run = done(invocation).await;

        let view = self.engine.views.run_view(&run, 0).await.unwrap();
        let last = view
            .steps
            .into_iter()
            .filter_map(|step| step.checkpoint)
            .next_back()
            .unwrap();
        self.call("rewind", json!({ "run": run, "checkpoint": last.id }))
            .await;
        self.call("include_ignored", json!({ "run": run, "paths": ["out/"] }))
            .await;
        self.apply(&run, &["greeting"]).await;
        self.apply(&run, &["numbers", "gone"]).await;
        self.apply(&run, &["link"]).await;
        self.call("undo_apply", json!({ "run": run })).await;
        self.call("rename_run", json!({ "run": run, "title": "Renamed" }))
            .await;
        self.call("change_image", json!({ "run": run, "image": IMAGE }))
            .await;

        shell(Path::new(ROOT), "sed -i s/^19$/mine/ project/numbers");
        let resume = json!({ "run": run, "budget": "2" });
        let refused = Resume {
            prompt: Some("forbidden".into()),
            ..Resume::default()
        };
        ending(self.engine.runs.resume(&run, refused).await.unwrap()).await;
        self.call("resume_run", resume).await;
        let is_at_rest = async || self.engine.log.run(&run).await.unwrap().ending;
        eventually("the run to end", is_at_rest).await;
        run
    }

    async fn stopped_run(&self) {
        self.model
            .then([bash("pytest a"), bash("rm numbers"), bash("rm tool")]);
        let invocation = self.start("Stop me", "balanced").await;
        let run = invocation.run.clone();
        let offers = self
            .call("grant_offers", json!({ "approval": self.question().await }))
            .await;
        let grant = json!({ "text": offers[0]["text"], "scope": "everywhere" });
        self.answer(json!({ "decision": "approve", "grant": grant }))
            .await;
        self.answer(json!({ "decision": "approve", "input": { "command": "rm later || true" } }))
            .await;
        self.question().await;
        self.engine.runs.stop(&run).await.unwrap();
        ending(invocation).await;
        self.engine.workspaces.discard(&run).await.unwrap();
    }

    async fn killed_run(&self) {
        self.model.then([bash("echo yes > answered")]);
        let mut owner = tokio::process::Command::new(binary("paddock"))
            .args(["run", "--on-ask", "wait", "Wait for me"])
            .env("PADDOCK_HOME", format!("{ROOT}/home"))
            .current_dir(format!("{ROOT}/project"))
            .spawn()
            .unwrap();
        self.question().await;
        owner.kill().await.unwrap();
    }
}

pub async fn write_fixture(name: &str) {
    std::fs::create_dir(ROOT).unwrap();
    let root = Path::new(ROOT);
    shell(root, PROJECT);
    let model = ScriptedModel::start([]).await;
    let config = format!(
        "# Mine\n[sandbox]\nimage = '{IMAGE}'\n[models.test]\napi = 'anthropic'\n\
         base_url = '{}'\nmodel = 'scripted'\n{PRICE}\n{GUARDS}\n",
        model.url
    );
    std::fs::write(root.join("home/config.toml"), config).unwrap();
    let home = Home::at(&root.join("home")).unwrap();
    let engine = Engine::open(home, Front::Window, Default::default())
        .await
        .unwrap();
    let writer = Writer { engine, model };
    let changed = writer.run_with_changes().await;
    writer.stopped_run().await;
    writer.killed_run().await;

    let archive = repository().join(format!("tests/fixtures/{name}.tar.gz"));
    let script = format!(
        r#"export PADDOCK_HOME={ROOT}/home; paddock() {{ '{}' "$@"; }}
        paddock runs --json > runs.json
        for run in $(paddock runs | cut -d' ' -f1 | tac); do
          paddock show --json $run
        done > events.jsonl
        paddock export {changed} --out export.jsonl
        rm -rf home/logs home/runs/*/copy/home project/.git/hooks
        tar czf '{}' --numeric-owner *; rm -r {ROOT}"#,
        binary("paddock").display(),
        archive.display()
    );
    shell(root, &script);
}
