//! The window's commands. This one list gives both the dispatcher and the TypeScript types.

mod typescript;

use crate::{
    Check, Engine, FolderSettings,
    extensions::PluginStatus,
    history::{CallRecord, Excerpt, Export, Filter, FilterChoices, Spending},
    inbox::{GrantDraft, GrantReach, ListedGrant, Offer, Response},
    log::Update,
    policy::{Diagnostic, PolicyFile, Replay, Source, ToolInfo, Trial, TrialCall},
    runs::{Attachment, BranchOutlook, Comment, Fork, MadeBranch, NewRun, Resume},
    settings::{
        AgentConnection, ConnectionChange, ConnectionPreview, Defaults, ModelDraft, Options,
        PriceDraft, Settings, SlackDraft,
    },
    views::{Digest, Overview, RunNews, RunView, SentToModel, StepDetail},
    workspace::{
        Applied, ConflictSides, DiskUse, FileDiff, FolderOutlook, Overlap, Resolution, Review,
        Reviewed, SandboxActivity, TerminalSize,
    },
};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use paddock_core::{
    diff::Diff,
    prelude::*,
    sandbox::{Place, Protection},
    summary::RunSummary,
};
use typescript::Declarations;

macro_rules! commands {
    ($engine:ident; $(
        $(#[doc = $doc:literal])*
        $name:ident($($parameter:ident: $kind:ty),*) -> $result:ty $body:block
    )*) => {
        /// The result is JSON.
        pub async fn call($engine: &Engine, name: &str, parameters: Value) -> Result<String> {
            match name {
                $(stringify!($name) => {
                    #[derive(Deserialize)]
                    struct Parameters { $($parameter: $kind),* }
                    let Parameters { $($parameter),* } =
                        serde_path_to_error::deserialize(parameters).map_err(wrong_parameter)?;
                    let result: $result = $body;
                    serde_json::to_string(&result).explain(Code::Usage, "Cannot encode the result")
                })*
                _ => Err(Problem::new(Code::Usage, format!("There is no command \"{name}\"."))),
            }
        }

        /// The text of `ui/src/api/generated.ts`.
        pub fn typescript() -> String {
            let mut types = Declarations::default();
            types.name::<Update>();
            types.name::<Problem>();
            $(
                let parameters = [$((stringify!($parameter), types.name::<$kind>())),*];
                let result = types.name::<$result>();
                types.add_command(&[$($doc),*], stringify!($name), &parameters, &result);
            )*
            types.into_file()
        }
    };
}

commands! { engine;
    overview() -> Overview { engine.views.overview().await? }
    /// Newest first.
    search(filter: Filter, limit: u32) -> Vec<RunSummary> {
        engine.history.search(&filter, limit).await?
    }
    /// Where a run that `search` found matches the text. Null if only its folder does.
    excerpt(run: String, text: String) -> Option<Excerpt> {
        engine.history.excerpt(&run, &text).await?
    }
    /// How many events a search would first have to index.
    index_backlog() -> crate::history::IndexBacklog { engine.log.store.index_backlog().await? }
    /// Until it is undone, or Paddock starts again. The next search does what is left.
    pause_indexing(is_paused: bool) -> () { engine.log.store.pause_indexing(is_paused) }
    filter_choices() -> FilterChoices { engine.history.filter_choices().await? }
    /// Calls across runs, newest first. For the next page, pass the last one's `id` as `before`.
    decisions(filter: Filter, before: Option<i64>, limit: u32) -> Vec<CallRecord> {
        engine.history.decisions(&filter, before, limit).await?
    }
    /// `busy` while the run is going. An empty title brings back the task.
    rename_run(run: String, title: String) -> () { engine.history.rename(&run, &title).await? }
    /// `busy` while the run is going.
    delete_run(run: String) -> () { engine.history.delete(&run).await? }
    /// `days` counts today.
    spending(days: u32) -> Spending { engine.history.spending(days).await? }
    /// Saves one of `spending`'s suggestions, whose `offer.text` is the grant's text.
    adopt_grant(run: String, call: String, grant: GrantDraft) -> () {
        engine.inbox.adopt_grant(&run, &call, grant).await?
    }
    export_path(export: Export) -> String { engine.history.export_path(&export) }
    /// Returns the file's path. `busy` if it exists and may not be replaced.
    export(export: Export, path: String, replace: bool) -> String {
        engine.history.export(export, &path, replace).await?.display().to_string()
    }

    /// The end of a long run, to show while `run_news` pages through it. Its steps have no details.
    run_tail(run: String) -> RunView { engine.views.run_tail(&run).await? }
    /// Waits until there are any. Pass 0 and no text first, then the last `through` and `mark`.
    run_news(run: String, after: u64, mark: String) -> RunNews {
        engine.views.run_news(&run, after, &mark).await?
    }
    digest(run: String) -> Digest { engine.views.digest(&run).await? }
    /// Takes them out of the overview's `unseen`.
    mark_seen(runs: Vec<String>) -> () { engine.views.mark_seen(&runs).await? }
    step_detail(run: String, index: usize) -> StepDetail {
        engine.views.step_detail(&run, index).await?
    }
    /// The index of the event's step.
    step_at(run: String, seq: u64) -> Option<usize> { engine.views.step_at(&run, seq).await? }
    /// For a step of the kind `model`.
    sent_to_model(run: String, step: usize) -> SentToModel {
        engine.views.sent_to_model(&run, step).await?
    }
    /// Starts a run from the conversation and the files after the step. Returns its id.
    fork_run(run: String, step: usize, fork: Fork) -> String {
        engine.runs.fork(&run, step, fork).await?.run
    }
    /// As it is stored.
    event(run: String, seq: u64) -> Value { json!(engine.log.event(&run, seq).await?) }

    /// Needs only the folder, the policies and the context.
    folder_outlook(run: NewRun) -> FolderOutlook { engine.runs.folder_outlook(run).await? }
    /// Reaches the place, and says what holds there and what does not.
    protections(place: Place) -> Vec<Protection> { engine.workspaces.protections(&place).await? }
    save_folder(workspace: String, settings: FolderSettings) -> () {
        engine.workspaces.save_folder(&workspace, settings)?
    }
    complete_paths(workspace: String, typed: String) -> Vec<String> {
        engine.workspaces.complete_paths(&workspace, typed).await?
    }
    /// Small ignored files among the source, which the run's copy lacks.
    ignored_files(run: String) -> Vec<String> { engine.workspaces.ignored_files(&run).await? }
    /// The folder remembers them. `busy` while the run is going.
    include_in_run(run: String, paths: Vec<String>) -> () {
        engine.workspaces.include_in_run(&run, &paths).await?
    }
    disk_use() -> DiskUse { engine.workspaces.disk_use().await? }
    clear_unused() -> () { engine.workspaces.clear_older_than(Timestamp::now()).await? }
    reset_home(workspace: String) -> () { engine.workspaces.reset_home(&workspace).await? }
    /// Keeps the working copy. `busy` while the run is going.
    change_image(run: String, image: String) -> () {
        engine.workspaces.change_image(&run, &image).await?
    }
    /// Returns the run's id.
    start_run(run: NewRun) -> String { engine.runs.start(run).await?.run }
    /// Returns the run's id.
    start_tour(virtual_shell: bool) -> String { engine.runs.start_tour(virtual_shell).await?.run }
    /// `budget` is the new total, as typed. `model` replaces the run's own from now on.
    resume_run(run: String, budget: Option<String>, model: Option<String>) -> () {
        let budget = budget.map(|typed| typed.parse()).transpose()?;
        engine.runs.resume(&run, Resume { budget, model, ..Resume::default() }).await?;
    }
    /// Steers a run that is going, or resumes one at rest.
    send_message(run: String, text: String, attachments: Vec<Attachment>) -> () {
        engine.runs.send_with(&run, &text, attachments).await?;
    }
    /// For one of the run view's `queued` messages. `settled` once the agent has read it.
    withdraw_message(run: String, id: i64) -> () { engine.runs.withdraw_message(&run, id).await? }
    stop_run(run: String) -> () { engine.runs.stop(&run).await? }
    answer(id: String, response: Response) -> () {
        engine.inbox.answer(&id, response, "window").await?
    }

    /// Null while the run has no sandbox with processes. Takes a second or two.
    sandbox_activity(run: String) -> Option<SandboxActivity> {
        engine.workspaces.sandbox_activity(&run).await?
    }
    /// Returns the terminal's id.
    open_terminal(run: String, size: TerminalSize) -> String {
        engine.workspaces.open_terminal(&run, &[], Some(size)).await?.id.clone()
    }
    /// Waits for more, and gives it in base64. Null once the terminal has ended.
    terminal_output(id: String) -> Option<String> {
        engine.workspaces.read_terminal(&id).await?.map(|bytes| BASE64_STANDARD.encode(bytes))
    }
    terminal_input(id: String, text: String) -> () {
        if let Some(terminal) = engine.workspaces.terminal(&id) {
            terminal.write(text.as_bytes()).await
        }
    }
    resize_terminal(id: String, size: TerminalSize) -> () {
        if let Some(terminal) = engine.workspaces.terminal(&id) {
            terminal.resize(size).await
        }
    }
    close_terminal(id: String) -> () { engine.workspaces.close_terminal(&id).await? }
    /// Returns the loopback port that leads to it.
    forward_port(run: String, port: u16) -> u16 {
        engine.workspaces.forward_port(&run, port).await?
    }
    /// Ends the process with its descendants.
    kill_process(run: String, pid: u32) -> () { engine.workspaces.kill_process(&run, pid).await? }

    /// The narrowest first. Empty if no grant may answer this approval.
    grant_offers(approval: String) -> Vec<Offer> { engine.inbox.grant_offers(&approval).await? }
    grant_reach(approval: String, grant: GrantDraft) -> GrantReach {
        engine.inbox.grant_reach(&approval, grant).await?
    }
    grants() -> Vec<ListedGrant> { engine.inbox.grants().await? }
    revoke_grant(id: String) -> () { engine.inbox.revoke_grant(&id).await? }

    policy_files() -> Vec<PolicyFile> { engine.policies.policy_files() }
    tools() -> Vec<ToolInfo> { engine.policies.tools() }
    check_policy(text: String) -> Vec<Diagnostic> { engine.policies.check_policy(&draft(text)) }
    try_call(text: String, call: TrialCall) -> Trial {
        engine.policies.try_call(draft(text), call).await?
    }
    /// Compares `text` with `saved`, or else with the verdicts that were given at the time.
    replay_policy(text: String, saved: Option<String>) -> Replay {
        engine.policies.replay(draft(text), saved.map(draft), 500).await?
    }
    /// `based_on` is the text that was loaded, or null for a new file. `busy` if it has changed.
    save_policy(name: String, text: String, based_on: Option<String>) -> () {
        engine.policies.save_policy(&name, &text, based_on.as_deref())?
    }

    /// `busy` while the settings or an open run use the policy.
    rename_policy(name: String, to: String) -> () {
        engine.policies.rename_policy(&name, &to).await?
    }
    /// `busy` while the settings or an open run use the policy.
    delete_policy(name: String) -> () { engine.policies.delete_policy(&name).await? }
    review(run: String) -> Review { engine.workspaces.review(&run).await? }
    /// For one of the review's files. `settled` if it has changed since.
    file_diff(run: String, path: String, digest: String) -> Diff {
        engine.workspaces.file_diff(&run, path, digest).await?
    }
    applied_diff(run: String, path: String) -> Diff {
        engine.workspaces.applied_diff(&run, path).await?
    }
    /// Since the last comments, Apply or commit.
    since_review(run: String) -> Vec<FileDiff> { engine.workspaces.since_review(&run).await? }
    send_review(run: String, comments: Vec<Comment>, note: String) -> () {
        engine.runs.send_review(&run, &comments, &note).await?;
    }
    conflict(run: String, path: String) -> ConflictSides {
        engine.workspaces.conflict(&run, path).await?
    }
    /// Changes only the copy. `busy` while the run is going.
    resolve_conflict(run: String, file: Reviewed, choice: Resolution) -> () {
        engine.workspaces.resolve_conflict(&run, file, choice).await?
    }
    hand_over_conflicts(run: String) -> () {
        engine.runs.hand_over_conflicts(&run, Resume::default()).await?;
    }
    overlaps(run: String) -> Vec<Overlap> { engine.workspaces.overlaps(&run).await? }
    branch_outlook(run: String) -> BranchOutlook { engine.runs.branch_outlook(&run).await? }
    /// `busy` while the run is going.
    create_branch(run: String, files: Vec<Reviewed>, name: String, message: String) -> MadeBranch {
        engine.runs.create_branch(&run, files, &name, Some(message)).await?
    }
    /// Ends the review's `mismatch`: the changes belong in the folder as it is now.
    accept_folder(run: String) -> () { engine.workspaces.accept_folder(&run).await? }
    /// `busy` while the run is going.
    apply(run: String, files: Vec<Reviewed>) -> Applied {
        engine.workspaces.apply(&run, files).await?
    }
    /// Brings these `ignored` paths into the review's files, in place of those `included` now.
    include_ignored(run: String, paths: Vec<String>) -> () {
        engine.workspaces.include_ignored(&run, paths).await?
    }
    /// `applied` lists the files that were put back.
    undo_apply(run: String) -> Applied { engine.workspaces.undo_apply(&run).await? }
    checkpoint_diff(run: String, checkpoint: String) -> Vec<FileDiff> {
        engine.workspaces.checkpoint_diff(&run, checkpoint).await?
    }
    /// Puts the copy back to before that step, and returns the paths that it had to leave.
    /// `busy` while the run is going.
    rewind(run: String, checkpoint: String) -> Vec<String> {
        engine.workspaces.rewind(&run, checkpoint).await?
    }
    discard(run: String) -> () { engine.workspaces.discard(&run).await? }

    /// With `start`, each enabled plugin and MCP server is started once, which can take a while.
    plugins(start: bool) -> Vec<PluginStatus> { engine.extensions.plugins(start).await? }
    /// Copies a plugin's folder into Paddock's own, and returns its name.
    add_plugin(folder: String) -> String { engine.extensions.add_plugin(&folder)? }
    /// Takes the usual `mcpServers` JSON, and returns the names of the servers that were added.
    import_mcp(json: String) -> Vec<String> { engine.settings.import_mcp(&json).await? }
    connections() -> Vec<AgentConnection> { engine.settings.connections() }
    preview_connection(change: ConnectionChange) -> ConnectionPreview {
        engine.settings.preview_connection(&change)?
    }
    /// `based_on` is the preview's. `busy` if the file has changed since.
    change_connection(change: ConnectionChange, based_on: String) -> () {
        engine.settings.change_connection(&change, &based_on)?
    }
    options() -> Options { engine.settings.options()? }
    /// Pass what `options` gave, changed. A secret goes to the keyring, and then reads
    /// `${keyring}`.
    save_options(options: Options) -> () { engine.settings.save_options(options).await? }

    settings() -> Settings { engine.settings.current().await? }
    checkup() -> Vec<Check> { engine.settings.checkup().await }
    save_defaults(defaults: Defaults) -> () { engine.settings.save_defaults(&defaults)? }
    save_model(model: ModelDraft) -> () { engine.settings.save_model(&model).await? }
    /// Null stops asking in Slack.
    save_slack(slack: Option<SlackDraft>) -> () {
        engine.settings.save_slack(slack.as_ref()).await?
    }
    remove_model(name: String) -> () { engine.settings.remove_model(&name).await? }
    set_price(model: String, price: PriceDraft) -> () { engine.settings.set_price(&model, &price)? }
    /// Tries the address and the key, and returns the ids that the server offers.
    list_models(model: ModelDraft) -> Vec<String> { engine.settings.list_models(&model).await? }
}

/// serde says only in words which kind of number it wanted.
fn in_plain_words(why: String) -> String {
    let range = match why.rsplit_once("expected ") {
        Some((_, "u8")) => "0 to 255",
        Some((_, "u16")) => "0 to 65,535",
        Some((_, "u32" | "u64" | "usize")) => "0 to 4,000,000,000",
        Some((_, "a nonzero u32")) => "1 to 4,000,000,000",
        _ => return why,
    };
    format!("it needs a whole number from {range}")
}

/// Names the field as a form would, and what it needs.
fn wrong_parameter(error: serde_path_to_error::Error<serde_json::Error>) -> Problem {
    let path = error.path().to_string();
    let field = path
        .split_once('.')
        .map_or(path.as_str(), |(_, inner)| inner)
        .replace('_', " ")
        .replace('.', ", ");
    let why = in_plain_words(error.inner().to_string());
    if field.is_empty() {
        return Problem::new(Code::Usage, why);
    }
    Problem::new(Code::Usage, format!("Check \"{field}\": {why}"))
}

fn draft(text: String) -> Source {
    Source {
        name: "draft".into(),
        text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_number_is_explained_by_its_range() {
        fn refusal<T: serde::de::DeserializeOwned>(value: Value) -> String {
            in_plain_words(
                serde_json::from_value::<T>(value)
                    .err()
                    .unwrap()
                    .to_string(),
            )
        }
        assert!(refusal::<u8>(json!(300)).ends_with("from 0 to 255"));
        assert!(refusal::<u32>(json!(-1)).ends_with("from 0 to 4,000,000,000"));
        assert!(refusal::<std::num::NonZeroU32>(json!(0)).ends_with("from 1 to 4,000,000,000"));
        assert!(refusal::<bool>(json!(1)).ends_with("expected a boolean"));
    }
}
