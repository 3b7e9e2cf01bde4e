// Generated from the Rust types by `scripts/types`. Do not edit.

/** A code in these docs, such as `busy`, is that of a refusal. */
export type Commands = {
  overview: { params: Record<string, never>; result: Overview };
  /** Newest first. */
  search: { params: { filter: Filter; limit: number }; result: Array<RunSummary> };
  /** Where a run that `search` found matches the text. Null if only its folder does. */
  excerpt: { params: { run: string; text: string }; result: Excerpt | null };
  /** How many events a search would first have to index. */
  index_backlog: { params: Record<string, never>; result: IndexBacklog };
  /** Until it is undone, or Paddock starts again. The next search does what is left. */
  pause_indexing: { params: { is_paused: boolean }; result: null };
  filter_choices: { params: Record<string, never>; result: FilterChoices };
  /** Calls across runs, newest first. For the next page, pass the last one's `id` as `before`. */
  decisions: { params: { filter: Filter; before: number | null; limit: number }; result: Array<CallRecord> };
  /** `busy` while the run is going. An empty title brings back the task. */
  rename_run: { params: { run: string; title: string }; result: null };
  /** `busy` while the run is going. */
  delete_run: { params: { run: string }; result: null };
  /** `days` counts today. */
  spending: { params: { days: number }; result: Spending };
  /** Saves one of `spending`'s suggestions, whose `offer.text` is the grant's text. */
  adopt_grant: { params: { run: string; call: string; grant: GrantDraft }; result: null };
  export_path: { params: { export: Export }; result: string };
  /** Returns the file's path. `busy` if it exists and may not be replaced. */
  export: { params: { export: Export; path: string; replace: boolean }; result: string };
  /** The end of a long run, to show while `run_news` pages through it. Its steps have no details. */
  run_tail: { params: { run: string }; result: RunView };
  /** Waits until there are any. Pass 0 and no text first, then the last `through` and `mark`. */
  run_news: { params: { run: string; after: number; mark: string }; result: RunNews };
  digest: { params: { run: string }; result: Digest };
  /** Takes them out of the overview's `unseen`. */
  mark_seen: { params: { runs: Array<string> }; result: null };
  step_detail: { params: { run: string; index: number }; result: StepDetail };
  /** The index of the event's step. */
  step_at: { params: { run: string; seq: number }; result: number | null };
  /** For a step of the kind `model`. */
  sent_to_model: { params: { run: string; step: number }; result: SentToModel };
  /** Starts a run from the conversation and the files after the step. Returns its id. */
  fork_run: { params: { run: string; step: number; fork: Fork }; result: string };
  /** As it is stored. */
  event: { params: { run: string; seq: number }; result: JsonValue };
  /** Needs only the folder, the policies and the context. */
  folder_outlook: { params: { run: NewRun }; result: FolderOutlook };
  /** Reaches the place, and says what holds there and what does not. */
  protections: { params: { place: Place }; result: Array<Protection> };
  save_folder: { params: { workspace: string; settings: FolderSettings }; result: null };
  complete_paths: { params: { workspace: string; typed: string }; result: Array<string> };
  /** Small ignored files among the source, which the run's copy lacks. */
  ignored_files: { params: { run: string }; result: Array<string> };
  /** The folder remembers them. `busy` while the run is going. */
  include_in_run: { params: { run: string; paths: Array<string> }; result: null };
  disk_use: { params: Record<string, never>; result: DiskUse };
  clear_unused: { params: Record<string, never>; result: null };
  reset_home: { params: { workspace: string }; result: null };
  /** Keeps the working copy. `busy` while the run is going. */
  change_image: { params: { run: string; image: string }; result: null };
  /** Returns the run's id. */
  start_run: { params: { run: NewRun }; result: string };
  /** Returns the run's id. */
  start_tour: { params: { virtual_shell: boolean }; result: string };
  /** `budget` is the new total, as typed. `model` replaces the run's own from now on. */
  resume_run: { params: { run: string; budget: string | null; model: string | null }; result: null };
  /** Steers a run that is going, or resumes one at rest. */
  send_message: { params: { run: string; text: string; attachments: Array<Attachment> }; result: null };
  /** For one of the run view's `queued` messages. `settled` once the agent has read it. */
  withdraw_message: { params: { run: string; id: number }; result: null };
  stop_run: { params: { run: string }; result: null };
  answer: { params: { id: string; response: Response }; result: null };
  /** Null while the run has no sandbox with processes. Takes a second or two. */
  sandbox_activity: { params: { run: string }; result: SandboxActivity | null };
  /** Returns the terminal's id. */
  open_terminal: { params: { run: string; size: TerminalSize }; result: string };
  /** Waits for more, and gives it in base64. Null once the terminal has ended. */
  terminal_output: { params: { id: string }; result: string | null };
  terminal_input: { params: { id: string; text: string }; result: null };
  resize_terminal: { params: { id: string; size: TerminalSize }; result: null };
  close_terminal: { params: { id: string }; result: null };
  /** Returns the loopback port that leads to it. */
  forward_port: { params: { run: string; port: number }; result: number };
  /** Ends the process with its descendants. */
  kill_process: { params: { run: string; pid: number }; result: null };
  /** The narrowest first. Empty if no grant may answer this approval. */
  grant_offers: { params: { approval: string }; result: Array<Offer> };
  grant_reach: { params: { approval: string; grant: GrantDraft }; result: GrantReach };
  grants: { params: Record<string, never>; result: Array<ListedGrant> };
  revoke_grant: { params: { id: string }; result: null };
  policy_files: { params: Record<string, never>; result: Array<PolicyFile> };
  tools: { params: Record<string, never>; result: Array<ToolInfo> };
  check_policy: { params: { text: string }; result: Array<Diagnostic> };
  try_call: { params: { text: string; call: TrialCall }; result: Trial };
  /** Compares `text` with `saved`, or else with the verdicts that were given at the time. */
  replay_policy: { params: { text: string; saved: string | null }; result: Replay };
  /** `based_on` is the text that was loaded, or null for a new file. `busy` if it has changed. */
  save_policy: { params: { name: string; text: string; based_on: string | null }; result: null };
  /** `busy` while the settings or an open run use the policy. */
  rename_policy: { params: { name: string; to: string }; result: null };
  /** `busy` while the settings or an open run use the policy. */
  delete_policy: { params: { name: string }; result: null };
  review: { params: { run: string }; result: Review };
  /** For one of the review's files. `settled` if it has changed since. */
  file_diff: { params: { run: string; path: string; digest: string }; result: Diff };
  applied_diff: { params: { run: string; path: string }; result: Diff };
  /** Since the last comments, Apply or commit. */
  since_review: { params: { run: string }; result: Array<FileDiff> };
  send_review: { params: { run: string; comments: Array<Comment>; note: string }; result: null };
  conflict: { params: { run: string; path: string }; result: ConflictSides };
  /** Changes only the copy. `busy` while the run is going. */
  resolve_conflict: { params: { run: string; file: Reviewed; choice: Resolution }; result: null };
  hand_over_conflicts: { params: { run: string }; result: null };
  overlaps: { params: { run: string }; result: Array<Overlap> };
  branch_outlook: { params: { run: string }; result: BranchOutlook };
  /** `busy` while the run is going. */
  create_branch: { params: { run: string; files: Array<Reviewed>; name: string; message: string }; result: MadeBranch };
  /** Ends the review's `mismatch`: the changes belong in the folder as it is now. */
  accept_folder: { params: { run: string }; result: null };
  /** `busy` while the run is going. */
  apply: { params: { run: string; files: Array<Reviewed> }; result: Applied };
  /** Brings these `ignored` paths into the review's files, in place of those `included` now. */
  include_ignored: { params: { run: string; paths: Array<string> }; result: null };
  /** `applied` lists the files that were put back. */
  undo_apply: { params: { run: string }; result: Applied };
  checkpoint_diff: { params: { run: string; checkpoint: string }; result: Array<FileDiff> };
  /** Puts the copy back to before that step, and returns the paths that it had to leave. `busy` while the run is going. */
  rewind: { params: { run: string; checkpoint: string }; result: Array<string> };
  discard: { params: { run: string }; result: null };
  /** With `start`, each enabled plugin and MCP server is started once, which can take a while. */
  plugins: { params: { start: boolean }; result: Array<PluginStatus> };
  /** Copies a plugin's folder into Paddock's own, and returns its name. */
  add_plugin: { params: { folder: string }; result: string };
  /** Takes the usual `mcpServers` JSON, and returns the names of the servers that were added. */
  import_mcp: { params: { json: string }; result: Array<string> };
  connections: { params: Record<string, never>; result: Array<AgentConnection> };
  preview_connection: { params: { change: ConnectionChange }; result: ConnectionPreview };
  /** `based_on` is the preview's. `busy` if the file has changed since. */
  change_connection: { params: { change: ConnectionChange; based_on: string }; result: null };
  options: { params: Record<string, never>; result: Options };
  /** Pass what `options` gave, changed. A secret goes to the keyring, and then reads `${keyring}`. */
  save_options: { params: { options: Options }; result: null };
  settings: { params: Record<string, never>; result: Settings };
  checkup: { params: Record<string, never>; result: Array<Check> };
  save_defaults: { params: { defaults: Defaults }; result: null };
  save_model: { params: { model: ModelDraft }; result: null };
  /** Null stops asking in Slack. */
  save_slack: { params: { slack: SlackDraft | null }; result: null };
  remove_model: { params: { name: string }; result: null };
  set_price: { params: { model: string; price: PriceDraft }; result: null };
  /** Tries the address and the key, and returns the ids that the server offers. */
  list_models: { params: { model: ModelDraft }; result: Array<string> };
};

/**
 * What a running run is busy with.
 */
export type Activity = "preparing" | "thinking" | "working";

export type AgentChoice = { name: string, 
/**
 * The names of the models that it can use.
 */
models: Array<string>, };

export type AgentConnection = { agent: Protocol, 
/**
 * Whether the user's own settings of that agent have Paddock's hooks.
 */
has_hooks: boolean, 
/**
 * When its last turn began. Null if no event has come since it was connected.
 */
heard_at: Timestamp | null, };

export type AlteredCall = { call: CallSummary, before: Verdict, after: Verdict, 
/**
 * For the new verdict.
 */
reason: string, };

export type Api = "openai-chat" | "anthropic" | "openai-responses" | "bedrock";

export type Applied = { applied: Array<string>, skipped: Array<Skipped>, };

export type AppliedChange = { path: string, change: ChangeKind, 
/**
 * Lines.
 */
added: number, removed: number, };

export type Approval = { title: string, 
/**
 * Whether its command would run in another container than the earlier ones did.
 */
in_new_container: boolean, id: string, run: string, call: string, tool: string, tool_kind?: ToolKind, input: JsonValue, preview: Preview, 
/**
 * See [`crate::tool::Proposal::binding`].
 */
binding: string | null, 
/**
 * Why this is being asked, in words.
 */
reason: string, rules: Array<Rule>, 
/**
 * The parts of a command that caused the question.
 */
marks: Array<Span>, 
/**
 * What the model said along with the call.
 */
agent_said: string, requested_at: Timestamp, 
/**
 * When it is denied for want of an answer.
 */
expires_at: Timestamp | null, };

export type Attachment = { name: string, base64: string, };

export type BranchOutlook = { 
/**
 * Why this run can have no branch.
 */
refusal: string | null, 
/**
 * The run's own branch, or else a free name.
 */
name: string, message: string, made: MadeBranch | null, };

/**
 * One call, and how it came to run or not to.
 */
export type CallRecord = { id: number, run: string, 
/**
 * The call's first event.
 */
seq: number, task: string, at: Timestamp, tool: string, subject: string, verdict: CallVerdict, reason: string, rules: Array<string>, outcome: Outcome | null, waited_ms: number | null, 
/**
 * As the model gave them.
 */
proposed: JsonValue, 
/**
 * As a person was last shown them.
 */
asked: JsonValue | null, edited: JsonValue | null, executed: JsonValue | null, };

export type CallSummary = { run: string, at: Timestamp, tool: string, subject: string, };

/**
 * How a call came to run, or not to.
 */
export type CallVerdict = "allowed" | "granted" | "approved" | "edited" | "denied" | "refused" | "undecided";

export type ChangeCount = { files: number, added: number, removed: number, };

export type ChangeKind = "added" | "modified" | "deleted";

export type ChatEntry = { seq: number, speaker: Speaker, 
/**
 * Markdown from the agent, plain text from the others.
 */
text: string, thinking: string, 
/**
 * For a tool, the step that has the call.
 */
step: number | null, };

export type Check = { name: CheckName, health: Health, detail: string, remedy: string | null, };

export type CheckName = "Docker" | "Sandbox" | "Model" | "Policy" | "Configuration" | "Keyring" | "Network" | "Slack" | "Notifications";

export type Code = "usage" | "not_found" | "config" | "policy" | "key" | "keyring" | "model" | "docker" | "sandbox" | "workspace" | "storage" | "hook" | "busy" | "settled";

export type Comment = { path: string, line: number, side: Side, 
/**
 * The line's text.
 */
quote: string, text: string, };

/**
 * Each side's change to the version that both began with.
 */
export type ConflictSides = { mine: Diff, agents: Diff, 
/**
 * Whether both can be kept, between markers.
 */
is_text: boolean, };

/**
 * What is to be done to which settings.
 */
export type ConnectionChange = { agent: Protocol, 
/**
 * False to disconnect.
 */
connect: boolean, 
/**
 * A folder, to change its settings in place of the user's.
 */
project?: string, };

export type ConnectionPreview = { path: string, 
/**
 * Null if nothing is to be changed.
 */
diff: Diff | null, 
/**
 * Identifies the file as it was read.
 */
based_on: string, };

export type ContainerUsage = { 
/**
 * 100 is one core.
 */
cpu_percent: number, memory_bytes: number, memory_limit_bytes: number, };

export type Decision = "approve" | "deny";

/**
 * Amounts are text, as they are typed. An empty budget for the day or the month means no limit.
 */
export type Defaults = { model: string | null, policy: string, run_budget: string, day_budget: string, month_budget: string, max_steps: number, image: string, 
/**
 * After this long, a question is denied.
 */
approval_timeout_seconds: number | null, };

export type Denial = { tool: string, subject: string, reason: string, step: number, };

export type Diagnostic = { severity: Severity, file: string, line: number, 
/**
 * Offsets in UTF-16 code units, as an editor counts.
 */
from: number, to: number, message: string, };

export type Diff = { 
/**
 * Unified hunks without a file header. Only a line feed ends a line.
 */
text: string, added: number, removed: number, 
/**
 * Said in place of, or beside, the hunks: a binary file, a changed mode.
 */
note: string | null, };

/**
 * Each `step` is the index of a step in the timeline.
 */
export type Digest = { 
/**
 * The agent's last words, in Markdown. Nothing else here rests on them.
 */
summary: string, summary_step: number | null, 
/**
 * Without those that were put back as they had been.
 */
files: Array<DigestFile>, commands: Array<DigestCommand>, 
/**
 * Each once, with its last failure. Those that have not passed since come first.
 */
failed: Array<FailedCommand>, hosts: Array<ReachedHost>, denied: Array<Denial>, cost_usd: Money, next: Array<NextStep>, };

export type DigestCommand = { command: string, 
/**
 * Such as "exit 0".
 */
result: string, step: number, };

export type DigestFile = { path: string, change: ChangeKind, 
/**
 * The last that changed it. Null for a process in the background.
 */
step: number | null, };

export type DiskUse = { 
/**
 * With their checkpoints and their homes.
 */
copies_bytes: number, prepared_bytes: number, 
/**
 * Those that Paddock has made. None if Docker does not answer.
 */
images: Array<ImageUse>, };

export type Ending = { "kind": "done" } | { "kind": "stopped" } | { "kind": "paused", pause: Pause, } | { "kind": "failed", problem: Problem, };

export type Endpoint = { host: string, port: number, };

export type EventRow = { seq: number, at: Timestamp, 
/**
 * The event's type.
 */
name: string, 
/**
 * Whether it is one of the eight that hooks receive.
 */
hook: boolean, text: string, };

/**
 * Where a run matches a search.
 */
export type Excerpt = { 
/**
 * The event that holds it.
 */
seq: number, before: string, 
/**
 * The words that hold the match.
 */
found: string, after: string, };

export type Export = { "kind": "log", run: string, } | { "kind": "report", run: string, } | { "kind": "spending", days: number, };

export type FailedCommand = { 
/**
 * Only the part of the line that failed.
 */
command: string, 
/**
 * Such as "exit 1" or "timed out".
 */
result: string, step: number, passed_later: boolean, 
/**
 * The step at which it did.
 */
passed_step: number | null, };

/**
 * One changed file. Its diff is fetched by itself, since all of them together can be huge.
 */
export type FileChange = { path: string, change: ChangeKind, 
/**
 * Lines.
 */
added: number, removed: number, 
/**
 * What the lines do not show: binary content, a link, a changed mode.
 */
note: string | null, 
/**
 * Identifies this version of the change, and whether it needed a choice.
 */
digest: string, obstacle: Obstacle | null, 
/**
 * Reasons to look twice.
 */
cautions: Array<string>, 
/**
 * It would lose something of the user's or is not approved, so "everything" leaves it out.
 */
needs_choice: boolean, 
/**
 * For a deleted or replaced file whose content is now at another path.
 */
moved_to: string | null, 
/**
 * Whether this very version is on the run's branch.
 */
on_branch: boolean, };

export type FileDiff = { path: string, change: ChangeKind, diff: Diff, };

/**
 * Everything that is set must hold.
 */
export type Filter = { 
/**
 * Words that must all occur in a run's prompts, replies, arguments or results.
 * Double quotes keep several together.
 */
text?: string, workspace?: string, status?: Status, model?: string, 
/**
 * These three describe one and the same call.
 */
tool?: string, verdict?: CallVerdict, rule?: string, 
/**
 * Only calls that ran with nobody looking: those allowed by policy or a grant.
 */
unattended?: boolean, 
/**
 * When the run started, or for a call when it was made.
 */
from?: Timestamp, until?: Timestamp, };

/**
 * The values that a filter can take.
 */
export type FilterChoices = { workspaces: Array<string>, models: Array<string>, tools: Array<string>, rules: Array<string>, };

/**
 * What to tell someone before they start a run in a folder.
 */
export type FolderOutlook = { 
/**
 * The name of the policy that a run gets unless it says otherwise.
 */
policy: string, 
/**
 * What a run gets unless it says otherwise: the folder's last choice, or else the default.
 */
image: string, keep_home: boolean, 
/**
 * From the folder's manifest, if that differs from `image`.
 */
suggested_image: string | null, 
/**
 * Whether there is a kept home to reset.
 */
has_home: boolean, repository: RepositoryOutlook, settings: FolderSettings, 
/**
 * Null once the folder has a set-up command.
 */
proposal: SetupProposal | null, 
/**
 * Small ignored files among the source, which the copy would lack.
 */
ignored_files: Array<string>, };

export type FolderSettings = { 
/**
 * A command that runs in the sandbox before the first step.
 */
setup: string | null, env: { [key in string]: string }, image: string | null, policy: string | null, 
/**
 * Ignored paths that the project needs in order to run.
 */
include: Array<string>, 
/**
 * Patterns of tracked files that the presets' rule on secrets is not to cover.
 */
fixtures: Array<string>, };

/**
 * What is left out stays as it is in the run that is forked.
 */
export type Fork = { 
/**
 * Needed unless the model has something to answer at that step.
 */
prompt: string | null, model: string | null, policies: Array<string>, budget: string | null, };

export type GateState = "unused" | "passed" | "waiting" | "refused";

export type Gates = { hooks: GateState, plugins: GateState, cedar: GateState, approval: GateState, sandbox: GateState, };

export type GrantDraft = { 
/**
 * The text of one of the offers, so that what is saved is what was shown.
 */
text: string, scope: Scope, 
/**
 * `None` never expires.
 */
expires_in_seconds: number | null, };

/**
 * What a grant would have done, had it always been there.
 */
export type GrantReach = { saved_prompts: number, 
/**
 * How many of those a person denied.
 */
denied: number, 
/**
 * The newest of them.
 */
denied_calls: Array<CallSummary>, 
/**
 * How many other questions are waiting now, and would be approved with this one.
 */
waiting: number, };

export type Health = "good" | "limited" | "broken";

export type HistorySettings = { 
/**
 * A run is deleted when it has been at an end for this long. Unless it is set, runs are kept.
 */
keep_days: number | null, };

export type HookRule = { on: RuleSubject, 
/**
 * Empty means every tool.
 */
tools: Array<string>, 
/**
 * Looks at this argument alone.
 */
argument: string | null, 
/**
 * A regular expression.
 */
pattern: string, action: RuleAction, 
/**
 * The reason or the guidance, for the model and the timeline.
 */
message: string | null, 
/**
 * For `rewrite`. `$1` stands for the pattern's first group.
 */
replacement: string | null, };

export type HookSettings = { 
/**
 * A name may end in `*`.
 */
blocked_tools: Array<string>, 
/**
 * Unset, what is surely a secret is masked.
 * `true` adds what is likely one, and `false` masks neither.
 */
mask_secrets: boolean | null, mask_personal_data: boolean, 
/**
 * Regular expressions for more that is to be masked in results.
 */
mask_patterns: Array<string>, rules: Array<HookRule>, };

export type ImageUse = { name: string, bytes: number, in_use: boolean, };

export type IndexBacklog = { 
/**
 * About how many have yet to be taken in.
 */
events: number, is_paused: boolean, };

export type Injection = { 
/**
 * `{time}` and `{budget_left}` are filled in.
 */
text: string | null, 
/**
 * A file in the workspace.
 */
file: string | null, 
/**
 * Before every model call at which it has changed, and not only after a person's message.
 */
every_step: boolean, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Judgement = { verdict: Verdict, 
/**
 * The names of the deciding rules.
 */
rules: Array<string>, 
/**
 * The verdict in words, such as "denied by no-secrets".
 */
reason: string, 
/**
 * The parts of a shell line, or the files of a step, that are asked about or denied.
 */
marks: Array<Span>, 
/**
 * Whether this is a question that a grant may answer.
 */
grantable: boolean, 
/**
 * The ids of the grants that answered it.
 */
grants: Array<string>, };

export type LeftOut = { 
/**
 * A folder's ends in a slash.
 */
path: string, reason: string, 
/**
 * Whether it is policy that keeps the file from the agent.
 */
forbidden: boolean, };

export type LinePart = { command: string, status: number, 
/**
 * False for a status that only answers a question, or that comes of a closed pipe.
 */
failed: boolean, };

export type ListedGrant = { grant: SavedGrant, 
/**
 * The task of the run that it was made in.
 */
task: string, };

/**
 * What is not in the log yet. Only the owner's process has it.
 */
export type Live = { text: string, thinking: string, 
/**
 * The end of the running command's output.
 */
output: string, progress: string | null, fraction: number | null, };

export type LoopGuardSettings = { 
/**
 * How often a call or a cycle must come with the same results. 0 switches the guard off.
 */
repeats: number, };

export type MadeBranch = { name: string, commit: string, push_command: string, 
/**
 * For the pull request, in Markdown.
 */
description: string, 
/**
 * How it differs from what the user would expect.
 */
note: string | null, };

/**
 * Either a `command` or a `url`.
 * In `env` and `headers`, `${NAME}` is an environment variable and `${keyring}` a stored value.
 */
export type McpSettings = { command: string | null, args: Array<string>, env: { [key in string]: string }, 
/**
 * Where the command starts, if not in the configuration folder.
 */
cwd?: string, url: string | null, headers: { [key in string]: string }, 
/**
 * For one call.
 */
timeout_seconds: number | null, disabled: boolean, };

export type ModelDraft = { name: string, api: Api, base_url: string, model: string, 
/**
 * Goes to the keyring. `None` keeps the key that is there.
 */
key: string | null, api_key_env: string | null, 
/**
 * For Bedrock, whose `base_url` may then be empty.
 */
region: string | null, aws_profile: string | null, 
/**
 * In tokens. `None` leaves it to the bundled table.
 */
context_window: number | null, 
/**
 * `None` leaves the price to the bundled table.
 */
price: PriceDraft | null, };

export type ModelSettings = { name: string, api: Api, base_url: string, model: string, api_key_env: string | null, region: string | null, aws_profile: string | null, context_window: number | null, 
/**
 * The user's own, which wins over the bundled one.
 */
price: Price | null, bundled_price: Price | null, };

/**
 * Written as a number of US dollars.
 */
export type Money = number;

export type Network = { allow_private: Array<string>, groups: { [key in string]: Array<string> }, 
/**
 * Whether the sandbox's package managers go to their usual registries, not to the user's.
 */
ignore_registries: boolean, };

/**
 * What is left out comes from the configuration.
 */
export type NewRun = { task: string, attachments: Array<Attachment>, workspace: string, 
/**
 * A hosted agent, in place of the built-in loop.
 */
agent?: string | null, model: string | null, policies: Array<string>, 
/**
 * A number, or text as it was typed.
 */
budget: string | null, context: Record<string, JsonValue>, place: Place | null, 
/**
 * Unless given, these two are as in the folder's last run.
 */
image: string | null, keep_home: boolean | null, with_ignored: boolean, with_history: boolean, };

export type NextKind = "answer" | "resume" | "check" | "review";

export type NextStep = { kind: NextKind, text: string, step: number | null, };

export type Obstacle = { "kind": "conflict", reason: string, } | { "kind": "held", reason: string, };

/**
 * A rule that "Always allow" could save.
 */
export type Offer = { 
/**
 * What it allows, in words.
 */
title: string, text: string, 
/**
 * Too wide to be saved for more than one run.
 */
run_only: boolean, };

export type OffloadSettings = { 
/**
 * Unless this is set, only the results of plugins and MCP servers are long enough.
 */
above_bytes: number | null, };

export type Options = { hooks: HookSettings, steering: SteeringSettings, inject: Array<Injection>, offload: OffloadSettings, skills: SkillSettings, loop_guard: LoopGuardSettings, plugins: PluginSettings, mcp: { [key in string]: McpSettings }, network: Network, search: Search | null, history: HistorySettings, telemetry: Telemetry | null, presets: { [key in string]: Preset }, };

/**
 * How a tool call ended. Every call gets exactly one.
 */
export type Outcome = "done" | "failed" | "denied" | "not_started" | "interrupted";

/**
 * Another run on the same folder, with the files that both have changed and not delivered.
 */
export type Overlap = { run: string, name: string, paths: Array<string>, };

export type Overview = { 
/**
 * Running, waiting or paused.
 */
active: Array<RunSummary>, 
/**
 * The newest of the others.
 */
recent: Array<RunSummary>, 
/**
 * Those that have finished, failed or paused since a person last looked at them.
 */
unseen: Array<RunSummary>, approvals: Array<Approval>, spent_today_usd: Money, day_budget_usd: Money | null, spent_this_month_usd: Money, month_budget_usd: Money | null, };

export type Pause = { "reason": "budget", needed_usd: Money, } | { "reason": "day_budget", limit_usd: Money, } | { "reason": "month_budget", limit_usd: Money, } | { "reason": "loop", calls: Array<RepeatedCall>, repeats: number, } | { "reason": "steering", guidance: string, } | { "reason": "unknown_price", model: string, } | { "reason": "step_limit", steps: number, } | { "reason": "unknown_outcome", tool: string, 
/**
 * The argument that says most about the call.
 */
subject: string, } | { "reason": "interrupted" } | { "reason": "answered" } | { "reason": "timed_out" } | { "reason": "unanswered" } | { "reason": "cut_off" } | { "reason": "no_answer" } | { "reason": "filtered" } | { "reason": "truncated", tokens: number, };

/**
 * Where a run's tools work. The sandbox crate knows the kinds, and what fields each has.
 */
export type Place = { kind: string; in_place?: string | null; [field: string]: JsonValue | undefined };

export type PlanStatus = "pending" | "doing" | "done";

export type PlanStep = { text: string, status: PlanStatus, };

export type PluginKind = "own" | "mcp" | "skill";

export type PluginSettings = { disabled: Array<string>, };

/**
 * The last stage of its lifecycle that a plugin has completed.
 */
export type PluginStage = "discovered" | "hooks_registered" | "tools_registered" | "initialised" | "ready";

export type PluginStatus = { name: string, kind: PluginKind, description: string, 
/**
 * Its folder, command or address.
 */
source: string, enabled: boolean, 
/**
 * One that has not been started since Paddock was opened stays before `initialised`.
 */
stage: PluginStage, 
/**
 * Why it got no further.
 */
problem: Problem | null, hooks: Array<string>, tools: Array<string>, };

export type PolicyChoice = { name: string, 
/**
 * The comment on the file's first line.
 */
description: string, };

export type PolicyFile = { 
/**
 * What a new run calls it by.
 */
name: string, 
/**
 * `None` for a preset, which can only be saved under another name.
 */
path: string | null, text: string, 
/**
 * The comment on its first line.
 */
description: string, 
/**
 * Why it cannot be used.
 */
problem: Problem | null, };

/**
 * A saved way to start a run. What it leaves out is chosen as usual.
 */
export type Preset = { task: string | null, workspace: string | null, agent?: string | null, model: string | null, policy: string | null, 
/**
 * Also taken as text, as it was typed.
 */
budget_usd: number | string | null, context: Record<string, JsonValue>, place: Place | null, };

export type Preview = { "kind": "command", command: string, 
/**
 * 0 if it is not known.
 */
timeout_seconds: number, 
/**
 * If so, it has no time limit.
 */
background: boolean, } | { "kind": "code", code: string, timeout_seconds: number, } | { "kind": "change", path: string, change: ChangeKind, diff: Diff, } | { "kind": "connection", host: string, port: number, 
/**
 * Hosts that the command is likely to reach too. The answer is also theirs.
 */
others: Array<Endpoint>, 
/**
 * The line that is running, if it is a shell's.
 */
command: string | null, } | { "kind": "changes", 
/**
 * The call that did it, in a line.
 */
step: string, 
/**
 * Those that are asked about come first.
 */
files: Array<FileDiff>, 
/**
 * How many are asked about.
 */
asked: number, 
/**
 * How many more files it changed than are listed.
 */
more: number, } | { "kind": "question", question: string, options: Array<string>, } | { "kind": "arguments", json: string, } | { "kind": "mcp", server: string, description: string, json: string, };

/**
 * Dollars for a million tokens. A cache price that is left out equals the input price.
 */
export type Price = { input: Money, output: Money, cache_read: Money | null, cache_write: Money | null, };

/**
 * Dollars for a million tokens, as they are typed. The cache prices may be empty.
 */
export type PriceDraft = { input: string, output: string, cache_read: string, cache_write: string, };

export type Problem = { code: Code, message: string, remedy: string | null, };

export type Process = { pid: number, parent: number, command: string, };

/**
 * One plain statement about a sandbox.
 */
export type Protection = { 
/**
 * False for a protection that is lacking.
 */
holds: boolean, text: string, };

/**
 * Whose hooks an agent has.
 */
export type Protocol = "claude" | "codex" | "strands";

/**
 * A person's message that the model has not seen yet.
 */
export type Queued = { id: number, text: string, };

export type ReachedHost = { host: string, port: number, step: number, };

export type RepeatedCall = { tool: string, input: string, result: string, };

export type Replay = { calls: number, 
/**
 * How many would get another verdict.
 */
altered: number, 
/**
 * The newest of those.
 */
listed: Array<AlteredCall>, };

/**
 * What a folder's repository means for its copy.
 */
export type RepositoryOutlook = { 
/**
 * Set if the folder lies below it, in which case the copy has no history.
 */
root: string | null, 
/**
 * Files that policy keeps from the agent, and that the history would reveal.
 */
tracked_secrets: Array<string>, };

/**
 * For the lines that both have changed. All other changes of both are kept.
 */
export type Resolution = "mine" | "agents" | "both";

/**
 * What a person says to a question.
 */
export type Response = { decision: Decision, reason: string | null, 
/**
 * With an approval: the arguments to run instead.
 */
input?: JsonValue, 
/**
 * With an approval: a rule that answers such questions from now on.
 */
grant?: GrantDraft, 
/**
 * With the approval of a connection: it is also for the hosts that the command goes on to
 * reach, and so is the grant.
 */
whole_command?: boolean, };

export type Review = { files: Array<FileChange>, 
/**
 * New paths that the starting ignore rules cover. A folder's ends in a slash.
 */
ignored: Array<string>, 
/**
 * Those that the user has brought into `files`.
 */
included: Array<string>, left_out: Array<LeftOut>, 
/**
 * What has reached the user's folder.
 */
applied: Array<AppliedChange>, 
/**
 * Whether the user has commented on, applied or committed an earlier state.
 */
has_earlier_review: boolean, 
/**
 * Whether there is an Apply to take back.
 */
can_undo: boolean, 
/**
 * Whether a crash cut an undo short. The next undo or Apply finishes it.
 */
undo_unfinished: boolean, 
/**
 * Set while the folder is on another branch, or is not the one that was copied. Nothing is
 * written to it until it is put back, or accepted as it is.
 */
mismatch: string | null, };

/**
 * A change as the user saw it.
 */
export type Reviewed = { path: string, digest: string, 
/**
 * Only these hunks of its diff, counted from 0.
 */
hunks?: Array<number>, };

export type Rule = { name: string, text: string, };

export type RuleAction = "deny" | "steer" | "rewrite" | "abort";

export type RuleSubject = "prompt" | "arguments" | "result" | "answer";

export type RunNews = { view: RunView, 
/**
 * Stands for the parts of the view that are not in the log.
 */
mark: string, };

export type RunSummary = { id: string, 
/**
 * The name that a person gave it.
 */
title: string | null, status: Status, activity: Activity, 
/**
 * How the last invocation ended; `None` while one is going.
 */
ending: Ending | null, 
/**
 * The ids of the approvals that the run has yet to take an answer to.
 */
approvals: Array<string>, 
/**
 * The ids of the calls that are executing, which they may be while a connection is asked
 * about.
 */
running_calls: Array<string>, setup: Setup, cost_usd: Money, 
/**
 * The part of the cost for which no usage was reported.
 */
estimated_usd: Money, reserved_usd: Money, budget_usd: Money, 
/**
 * Model calls that gave a reply.
 */
steps: number, 
/**
 * The agent's own checklist.
 */
plan: Array<PlanStep>, 
/**
 * What was left to review when the run last came to rest.
 */
changes: ChangeCount, 
/**
 * How many ignored paths the agent had made by then, but for caches.
 */
ignored_paths: number, applied_files: number, 
/**
 * The branch of the user's repository that its work was last committed to.
 */
branch: string | null, discarded: boolean, warnings: Array<string>, created_at: Timestamp, updated_at: Timestamp, 
/**
 * The number of the last event.
 */
seq: number, };

/**
 * What has changed in a run since the event that the caller saw last.
 */
export type RunView = { 
/**
 * As it is now.
 */
summary: RunSummary, 
/**
 * This page's last event, and the next `after`. More follows while it is below `summary.seq`.
 */
through: number, 
/**
 * New and revised steps. Each takes the place that its `index` names.
 */
steps: Array<Step>, 
/**
 * To be appended.
 */
events: Array<EventRow>, 
/**
 * To be appended.
 */
chat: Array<ChatEntry>, 
/**
 * All the messages that the agent has yet to read.
 */
queued: Array<Queued>, live: Live, 
/**
 * What held when the sandbox last started.
 */
protections: Array<Protection>, };

export type SandboxActivity = { 
/**
 * Only a container is measured.
 */
usage: ContainerUsage | null, processes: Array<Process>, };

export type SandboxField = { 
/**
 * Its key under `[sandbox]`.
 */
name: string, label: string, hint: string, required: boolean, 
/**
 * Set for a choice between yes and no: the value that says yes.
 */
ticked: string | null, };

export type SandboxKind = { 
/**
 * In the configuration, the log and policies.
 */
name: string, 
/**
 * As it stands in the middle of a sentence.
 */
noun: string, description: string, 
/**
 * What commands can reach over the network.
 */
reach: string, 
/**
 * The first may follow a colon in `--sandbox`.
 */
fields: Array<SandboxField>, 
/**
 * Whether it can work on files that are already there.
 */
works_in_place: boolean, };

export type SavedGrant = { id: string, title: string, text: string, scope: Scope, 
/**
 * The run that it was made in, and that run's folder.
 */
run: string, workspace: string, created_at: Timestamp, created_by: string, expires_at: Timestamp | null, 
/**
 * How many questions it has answered since.
 */
uses: number, };

export type Scope = "run" | "folder" | "everywhere";

export type Search = { provider: SearchProvider, base_url: string | null, api_key_env: string | null, };

export type SearchProvider = "searxng" | "brave" | "tavily";

export type SentMessage = { speaker: Speaker, text: string, };

export type SentToModel = { system: string, 
/**
 * Each with its `name`, `description` and `schema`.
 */
tools: Array<JsonValue>, messages: Array<SentMessage>, max_output_tokens: number, 
/**
 * The request's body, with the model's present settings. Null if the model is gone.
 */
body: JsonValue | null, };

export type Settings = { 
/**
 * Why the file cannot be read. The rest then shows the defaults, and nothing can be saved.
 */
problem: Problem | null, config_file: string, log_folder: string, plugin_folder: string, skill_folder: string, 
/**
 * For showing paths with a tilde.
 */
user_home: string | null, models: Array<ModelSettings>, 
/**
 * Those that Paddock can host.
 */
agents: Array<AgentChoice>, defaults: Defaults, 
/**
 * Where a run works unless it says otherwise.
 */
place: Place, policies: Array<PolicyChoice>, slack: SlackDraft | null, recent_folders: Array<string>, };

/**
 * What was chosen for a run.
 */
export type Setup = { task: string, workspace: string, 
/**
 * Who proposes the calls, unless it is the built-in loop.
 */
agent?: string, 
/**
 * The model's name in the configuration.
 */
model: string, 
/**
 * The model's name at its server.
 */
model_id: string, 
/**
 * Preset names and absolute paths.
 */
policies: Array<string>, context: Record<string, JsonValue>, place: Place, image: string, 
/**
 * Whether a person chose the image, so that the folder's next run gets it too.
 */
own_image: boolean, 
/**
 * Whether the sandbox's home is the one that this folder's runs share.
 */
keep_home: boolean, 
/**
 * Whether the copy has what git ignores.
 */
with_ignored: boolean, 
/**
 * Whether the copy has the history although that reveals a file which was left out.
 */
with_history: boolean, budget_usd: Money, 
/**
 * The bundled sample with the scripted model. Its costs are pretend.
 */
tour: boolean, 
/**
 * The run whose conversation and files this one started with.
 */
forked_from: string | null, };

export type SetupProposal = { setup: string | null, image: string | null, env: { [key in string]: string }, 
/**
 * The files that it comes from.
 */
source: string, };

export type Severity = "error" | "mismatch" | "warning";

export type Share = { name: string, cost_usd: Money, saved_usd: Money, model_calls: number, };

export type Side = "old" | "new";

export type SkillSettings = { 
/**
 * Folders of skills, beside Paddock's own.
 */
folders: Array<string>, agents_md: boolean, };

export type Skipped = { path: string, reason: string, };

export type SlackDraft = { channel: string, 
/**
 * The member ids of those who may answer.
 */
approvers: Array<string>, 
/**
 * These go to the keyring and never come back. `None` keeps the token that is there.
 */
app_token: string | null, bot_token: string | null, };

/**
 * A stretch of text, counted in Unicode code points, or of a step's files.
 */
export type Span = { from: number, to: number, };

export type Speaker = "user" | "agent" | "paddock" | "tool";

export type Spending = { total_usd: Money, 
/**
 * What the input would have cost on top without the cache.
 */
saved_usd: Money, 
/**
 * Every day of the period, as YYYY-MM-DD in local time, the oldest first.
 */
by_day: Array<Share>, 
/**
 * The dearest first.
 */
by_model: Array<Share>, by_folder: Array<Share>, 
/**
 * Those that cost something, deleted ones too.
 */
runs: number, 
/**
 * Those that were started in the period and are still in history, as their questions are.
 */
started_runs: number, 
/**
 * Questions that a person answered.
 */
prompts: number, median_answer_ms: number | null, 
/**
 * The grants that would have saved the most prompts.
 */
suggestions: Array<Suggestion>, };

export type Status = "running" | "waiting" | "paused" | "done" | "failed" | "stopped";

export type SteeringSettings = { 
/**
 * With these, the run's model judges steps against them.
 */
guidelines: string | null, 
/**
 * The tools whose calls are judged. Empty means all.
 */
tools: Array<string>, 
/**
 * Whether the final answer is judged too.
 */
answers: boolean, 
/**
 * After this much guidance in a row, the run pauses.
 */
max_retries: number, };

export type Step = { index: number, kind: StepKind, 
/**
 * For a tool call, the tool's name.
 */
title: string, tool_kind: ToolKind | null, 
/**
 * Whether a fork took it over from its source.
 */
inherited: boolean, subject: string, 
/**
 * A few words on how it came out, such as "exit 1".
 */
result: string, state: StepState, gates: Gates | null, 
/**
 * Who or what decided, such as "allowed by read-workspace".
 */
verdict: string, cost_usd: Money | null, 
/**
 * Set if the step changed files in the working copy.
 */
checkpoint: StepCheckpoint | null, started_at: Timestamp, 
/**
 * When a person was first asked.
 */
asked_at: Timestamp | null, 
/**
 * When the wait for a person ended. The step worked from then on.
 */
answered_at: Timestamp | null, ended_at: Timestamp | null, };

export type StepCheckpoint = { id: string, changes: ChangeCount, };

export type StepDetail = { 
/**
 * The arguments that the model gave.
 */
proposed: JsonValue | null, 
/**
 * The arguments that the tool ran with.
 */
executed: JsonValue | null, 
/**
 * What a person was shown.
 */
preview: Preview | null, 
/**
 * The deciding rules, as they read at the time.
 */
rules: Array<Rule>, 
/**
 * A message, a tool's result or an error, in full.
 */
text: string, 
/**
 * For a shell line of several commands.
 */
parts: Array<LinePart>, thinking: string, usage: Usage | null, events: Array<EventRow>, };

export type StepKind = "sandbox" | "message" | "model" | "tool" | "note";

export type StepState = "running" | "waiting" | "done" | "denied" | "failed" | "halted";

export type Suggestion = { offer: Offer, workspace: string, 
/**
 * The questions in that folder that it would have answered.
 */
prompts: number, 
/**
 * How many of them a person denied or edited.
 */
objections: number, 
/**
 * One of those questions, for `adopt_grant`.
 */
run: string, call: string, };

export type Telemetry = { 
/**
 * A collector's address for OTLP over HTTP.
 */
otlp_endpoint: string, 
/**
 * `${NAME}` is an environment variable.
 */
headers: { [key in string]: string }, };

export type TerminalSize = { rows: number, columns: number, };

/**
 * An instant to the millisecond, written as RFC 3339 in UTC.
 */
export type Timestamp = string;

export type ToolInfo = { name: string, 
/**
 * JSON Schema of the arguments.
 */
schema: JsonValue, };

export type ToolKind = "read" | "list" | "find" | "search" | "write" | "draft" | "edit" | "delete" | "editor" | "shell" | "code" | "install" | "plugin_command" | "fetch" | "web_search" | "lookup" | "mcp" | "question" | "plan" | "internal" | "connection" | "change" | "other";

export type Trial = { judgement: Judgement, rules: Array<Rule>, 
/**
 * `context.command` for each part of a shell line.
 */
commands: Array<JsonValue>, };

export type TrialCall = { tool: string, input: JsonValue, 
/**
 * Joins `context.session`. Here it may also set `hour_utc` and `call_count`.
 */
context: Record<string, JsonValue>, };

/**
 * A hint to look again. The log is the truth, so a listener that misses one loses nothing.
 */
export type Update = { "kind": "changed", run: string, } | { "kind": "live", run: string, } | { "kind": "show", run: string, };

/**
 * Disjoint counts of tokens: `input` leaves out what was read from or written to the cache.
 */
export type Usage = { input: number, cache_read: number, cache_write: number, output: number, };

/**
 * Ordered by strictness.
 */
export type Verdict = "allow" | "ask" | "deny";

export const SANDBOX_KINDS: SandboxKind[] = [
  {
    "name": "docker",
    "noun": "container",
    "description": "A new one for this run. Needs Docker.",
    "reach": "Only hosts that policy or you allow",
    "fields": [],
    "works_in_place": false
  },
  {
    "name": "virtual",
    "noun": "virtual shell",
    "description": "For file work. Needs nothing installed.",
    "reach": "No network",
    "fields": [],
    "works_in_place": false
  },
  {
    "name": "attach",
    "noun": "attached container",
    "description": "One of yours that is already running.",
    "reach": "Anything on its own network, if it has one; otherwise hosts that policy or you allow",
    "fields": [
      {
        "name": "container",
        "label": "Container name",
        "hint": "Check it to see which protections it has and lacks.",
        "required": true,
        "ticked": null
      }
    ],
    "works_in_place": true
  },
  {
    "name": "ssh",
    "noun": "SSH host",
    "description": "Another machine, with your account there.",
    "reach": "Whatever that machine can reach",
    "fields": [
      {
        "name": "host",
        "label": "Host",
        "hint": "As you would give it to ssh. Check connects, and shows what holds there.",
        "required": true,
        "ticked": null
      }
    ],
    "works_in_place": true
  },
  {
    "name": "kubernetes",
    "noun": "Kubernetes pod",
    "description": "A new one for this run, in your cluster.",
    "reach": "Only hosts that policy or you allow, unless you go without a sealed network",
    "fields": [
      {
        "name": "namespace",
        "label": "Namespace",
        "hint": "Leave it empty for that of your kubeconfig.",
        "required": false,
        "ticked": null
      },
      {
        "name": "context",
        "label": "Context",
        "hint": "Leave it empty for the current one.",
        "required": false,
        "ticked": null
      },
      {
        "name": "runtime_class",
        "label": "Runtime class",
        "hint": "Such as gvisor or kata, if the cluster has one.",
        "required": false,
        "ticked": null
      },
      {
        "name": "network",
        "label": "Go without a sealed network",
        "hint": "For a cluster that enforces no network policy. Commands are then asked about.",
        "required": false,
        "ticked": "open"
      }
    ],
    "works_in_place": false
  }
];
