//! One installation of Paddock, with a folder to work on and a scripted model.

use crate::{
    IMAGE, in_time,
    model::{ScriptedModel, Turn},
};
use paddock_core::{
    approval::{Approval, Decision},
    event::Ending,
    hooks::Registry,
};
use paddock_engine::{
    Engine, Front, Home,
    inbox::Response,
    runs::{Invocation, NewRun, Resume},
    workspace::{Applied, Reviewed},
};
use serde_json::Value;
use std::{fs, path::PathBuf, sync::Arc};
use tempfile::TempDir;

pub const PRICE: &str = "price = { input = 3, output = 15, cache_read = 0.3, cache_write = 3.75 }";

pub struct Scene {
    pub root: TempDir,
    pub home: PathBuf,
    pub folder: PathBuf,
    pub model: ScriptedModel,
    pub engine: Arc<Engine>,
}

impl Scene {
    pub async fn new(script: impl IntoIterator<Item = Turn>) -> Self {
        Self::with_hooks(script, Registry::default()).await
    }

    /// For a test that is about something else than the sandbox.
    pub async fn in_virtual_shell(script: impl IntoIterator<Item = Turn>) -> Self {
        let scene = Self::new(script).await;
        scene.use_virtual_shell();
        scene
    }

    pub async fn with_hooks(script: impl IntoIterator<Item = Turn>, registry: Registry) -> Self {
        let root = tempfile::tempdir().unwrap();
        // A space and Korean in every path.
        let home = root.path().join("내 home");
        let folder = root.path().join("내 project");
        fs::create_dir(&folder).unwrap();
        let engine = Engine::open(Home::at(&home).unwrap(), Front::Window, registry)
            .await
            .unwrap();
        let scene = Self {
            root,
            home,
            folder,
            model: ScriptedModel::start(script).await,
            engine,
        };
        scene.configure("openai-chat", PRICE);
        scene
    }

    /// `rest` follows the model's own keys.
    pub fn configure(&self, api: &str, rest: &str) {
        let model = format!(
            "[models.test]\napi = \"{api}\"\nbase_url = \"{}\"\nmodel = \"scripted\"",
            self.model.url
        );
        // Any variable will do for a key, which keeps the test from this computer's AWS profile.
        let model = if api == "bedrock" && !rest.contains("aws_profile") {
            model + "\napi_key_env = 'PATH'"
        } else {
            model
        };
        self.write_config(&format!(
            "[sandbox]\nimage = \"{IMAGE}\"\n\n{model}\n{rest}\n"
        ));
    }

    pub async fn database(&self) -> sqlx::SqliteConnection {
        let options =
            sqlx::sqlite::SqliteConnectOptions::new().filename(self.home.join("paddock.db"));
        sqlx::ConnectOptions::connect(&options).await.unwrap()
    }

    /// For a test that needs a question about a command, in a run that names no policy.
    pub fn default_to_balanced(&self) {
        self.add_config("[policy]\ndefault = 'balanced'");
    }

    pub fn use_virtual_shell(&self) {
        self.write_config(
            &self
                .config()
                .replace("[sandbox]", "[sandbox]\nkind = 'virtual'"),
        );
    }

    /// The index of the last step with this in its subject.
    pub async fn step(&self, run: &str, subject: &str) -> usize {
        self.engine
            .views
            .run_view(run, 0)
            .await
            .unwrap()
            .steps
            .iter()
            .rfind(|step| step.subject.contains(subject))
            .unwrap()
            .index
    }

    pub fn add_config(&self, text: &str) {
        self.write_config(&format!("{}\n{text}\n", self.config()));
    }

    /// Writes a file below Paddock's own folder.
    pub fn put_own(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.home.join(path).parent().unwrap()).unwrap();
        fs::write(self.home.join(path), content).unwrap();
    }

    pub fn install_example(&self, plugin: &str) {
        let source = crate::repository().join("examples/plugins").join(plugin);
        crate::shell(
            &self.home,
            &format!("mkdir -p plugins; cp -r '{}' plugins", source.display()),
        );
    }

    /// The timeline's steps, each as its title and its subject.
    pub async fn timeline(&self, run: &str) -> String {
        self.engine
            .views
            .run_view(run, 0)
            .await
            .unwrap()
            .steps
            .iter()
            .map(|step| format!("{}: {} {}\n", step.title, step.subject, step.verdict))
            .collect()
    }

    pub fn write_config(&self, text: &str) {
        fs::write(self.home.join("config.toml"), text).unwrap();
    }

    pub fn config(&self) -> String {
        fs::read_to_string(self.home.join("config.toml")).unwrap()
    }

    /// Returns the policy's path.
    pub fn policy(&self, text: &str) -> String {
        let file = self.root.path().join("test.cedar");
        fs::write(&file, text).unwrap();
        file.display().to_string()
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.folder.join(path).parent().unwrap()).unwrap();
        fs::write(self.folder.join(path), content).unwrap();
    }

    /// A file in the user's folder.
    pub fn file(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(path)).ok()
    }

    pub fn copy(&self, run: &str) -> PathBuf {
        self.home.join("runs").join(run).join("copy/files")
    }

    pub fn copied_file(&self, run: &str, path: &str) -> Option<String> {
        fs::read_to_string(self.copy(run).join(path)).ok()
    }

    pub fn shell(&self, script: &str) -> String {
        crate::shell(&self.folder, script)
    }

    pub fn new_run(&self, policy: &str) -> NewRun {
        let workspace = self.folder.display().to_string();
        NewRun {
            task: "Do the task".into(),
            workspace,
            policies: vec![policy.into()],
            ..NewRun::default()
        }
    }

    pub async fn start(&self, policy: &str) -> Invocation {
        self.engine.runs.start(self.new_run(policy)).await.unwrap()
    }

    /// Runs the script to its end, and returns the run's id.
    pub async fn finish(&self, policy: &str) -> String {
        done(self.start(policy).await).await
    }

    pub async fn resume_until_done(&self, run: &str) {
        let resumed = self.engine.runs.resume(run, Resume::default()).await;
        done(resumed.unwrap()).await;
    }

    /// Sends a message to a run at rest, and waits until it is done again.
    pub async fn follow_up(&self, run: &str, text: &str) {
        done(
            self.engine
                .runs
                .send_message(run, text)
                .await
                .unwrap()
                .unwrap(),
        )
        .await;
    }

    /// Looks again at each of the engine's updates.
    pub async fn until<T>(&self, what: &str, look: impl AsyncFn() -> Option<T>) -> T {
        let mut updates = self.engine.log.subscribe();
        in_time(what, async {
            loop {
                if let Some(found) = look().await {
                    return found;
                }
                let _ = updates.recv().await;
            }
        })
        .await
    }

    pub async fn question(&self) -> Approval {
        self.until("an approval", async || {
            self.engine
                .inbox
                .approvals()
                .await
                .unwrap()
                .into_iter()
                .next()
        })
        .await
    }

    pub async fn respond(&self, response: impl Into<Response>) -> Approval {
        self.respond_to(self.question().await, response).await
    }

    pub async fn respond_to(&self, approval: Approval, response: impl Into<Response>) -> Approval {
        self.engine
            .inbox
            .answer(&approval.id, response.into(), "test")
            .await
            .unwrap();
        approval
    }

    pub async fn approve(&self) -> Approval {
        self.respond(Decision::Approve).await
    }

    pub async fn until_output(&self, run: &str, text: &str) {
        self.until(text, async || {
            self.engine
                .log
                .live(run)
                .output
                .contains(text)
                .then_some(())
        })
        .await;
    }

    pub async fn events(&self, run: &str, kind: &str) -> Vec<Value> {
        let events = self
            .engine
            .log
            .events(run, 0)
            .await
            .unwrap()
            .into_iter()
            .map(|event| serde_json::to_value(event).unwrap());
        events
            .filter(|event| kind.is_empty() || event["type"] == kind)
            .collect()
    }

    pub async fn outcomes(&self, run: &str) -> Vec<String> {
        self.events(run, "after_tool_call")
            .await
            .iter()
            .map(|event| event["outcome"].as_str().unwrap().into())
            .collect()
    }

    pub async fn changed_paths(&self, run: &str) -> Vec<String> {
        self.engine
            .workspaces
            .review(run)
            .await
            .unwrap()
            .files
            .into_iter()
            .map(|file| file.path)
            .collect()
    }

    pub async fn diff(&self, run: &str, path: &str) -> String {
        diff(&self.engine, run, path).await
    }

    /// What "everything" is in the window and on the command line.
    pub async fn reviewed(&self, run: &str) -> Vec<Reviewed> {
        let files = self.engine.workspaces.review(run).await.unwrap().files;
        files
            .iter()
            .filter(|file| !file.needs_choice)
            .map(Reviewed::from)
            .collect()
    }

    pub async fn apply(&self, run: &str) -> Applied {
        self.engine
            .workspaces
            .apply(run, self.reviewed(run).await)
            .await
            .unwrap()
    }
}

pub async fn ending(invocation: Invocation) -> Ending {
    in_time("the run to end", invocation.ending()).await
}

pub async fn done(invocation: Invocation) -> String {
    let run = invocation.run.clone();
    assert_eq!(ending(invocation).await, Ending::Done);
    run
}

pub async fn diff(engine: &Engine, run: &str, path: &str) -> String {
    let files = engine.workspaces.review(run).await.unwrap().files;
    let file = files
        .into_iter()
        .find(|file| file.path == path)
        .unwrap_or_else(|| panic!("{path} has not changed"));
    engine
        .workspaces
        .file_diff(run, file.path, file.digest)
        .await
        .unwrap()
        .text
}
