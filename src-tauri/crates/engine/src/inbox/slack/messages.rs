//! What is posted. Someone else's text goes only into elements that Slack does not interpret.

use paddock_core::{
    approval::{Answer, Approval, Decision},
    summary::RunSummary,
    text::{first_line, visible},
    tool_kind::ToolKind,
};
use paddock_plugins::Masker;
use serde_json::{Value, json};

pub(super) const APPROVE: &str = "approve";
pub(super) const DENY: &str = "deny";
pub(super) const WHOLE_COMMAND: &str = "whole_command";
/// The option's number follows.
pub(super) const OPTION: &str = "option_";
pub(super) const TYPED: &str = "typed";
pub(super) const NOT_AN_APPROVER: &str =
    "You are not on the list of people who may answer Paddock's questions.";
const MOST_CHARS: usize = 2_500;
/// Slack takes 75 for a button's label.
const MOST_LABEL_CHARS: usize = 60;

/// A question as the channel may see it, without secrets.
pub(super) struct Post {
    id: String,
    title: String,
    about: String,
    subject: String,
    kind: ToolKind,
    choices: [&'static str; 2],
    options: Vec<String>,
    /// Whether the call is shown whole. Only then can it be approved here.
    pub is_whole: bool,
}

impl Post {
    pub fn of(approval: &Approval, run: &RunSummary, masker: &Masker) -> Self {
        let whole = approval.subject();
        let subject = match masker.mask(&whole) {
            long if long.chars().count() > MOST_CHARS => {
                format!(
                    "{}\n[Too long to show here. It can be approved in Paddock.]",
                    first_line(&long, 200)
                )
            }
            masked if masked != whole => {
                format!("{masked}\n[Partly masked here. It can be approved in Paddock.]")
            }
            same => same,
        };
        let task = first_line(&masker.mask(&run.setup.task), 120);
        let reason = first_line(&masker.mask(&approval.reason), 300);
        Self {
            id: approval.id.clone(),
            title: approval.title(),
            about: visible(&format!("{task} · {reason}\n")),
            is_whole: subject == whole,
            kind: approval.tool_kind,
            choices: approval.choices(),
            options: approval.options().unwrap_or_default().to_vec(),
            subject,
        }
    }
}

pub(super) fn question(channel: &str, post: &Post) -> Value {
    let button = |action: &str, label: &str, style: &str| {
        json!({
            "type": "button",
            "action_id": action,
            "value": post.id,
            "style": style,
            "text": plain(label),
        })
    };
    let mut buttons = Vec::new();
    let [yes, no] = post.choices;
    let mut last = Vec::new();
    if post.is_whole && post.kind == ToolKind::Question {
        for (index, option) in post.options.iter().enumerate() {
            let label = first_line(&visible(option), MOST_LABEL_CHARS);
            buttons.push(button(&format!("{OPTION}{index}"), &label, "primary"));
        }
        last.push(json!({
            "type": "input",
            "block_id": post.id,
            "dispatch_action": true,
            "label": plain("Your answer"),
            "element": { "type": "plain_text_input", "action_id": TYPED },
        }));
    } else if post.is_whole {
        buttons.push(button(APPROVE, yes, "primary"));
    }
    if post.is_whole && post.kind == ToolKind::Connection {
        buttons.push(button(WHOLE_COMMAND, "Approve all its hosts", "primary"));
    }
    buttons.push(button(DENY, no, "danger"));
    last.push(json!({ "type": "actions", "elements": buttons }));
    json!({
        "channel": channel,
        "text": post.title,
        "blocks": blocks(post, last),
        "unfurl_links": false,
        "unfurl_media": false,
    })
}

/// Takes the buttons away, and says how the question ended.
pub(super) fn settled(posted: &Value, post: &Post, answer: Option<&Answer>) -> Value {
    let outcome = answer.map_or("No longer open here.".into(), |answer| {
        let verb = match (answer.decision, post.kind) {
            (Decision::Approve, ToolKind::Change) => "Kept",
            (Decision::Deny, ToolKind::Change) => "Taken back",
            (Decision::Approve, ToolKind::Question) => "Answered",
            (Decision::Deny, ToolKind::Question) => "Skipped",
            (Decision::Approve, _) => "Approved",
            (Decision::Deny, _) => "Denied",
        };
        format!("{verb} by {} ({}).", answer.by, answer.via)
    });
    json!({
        "channel": posted.get("channel"),
        "ts": posted.get("ts"),
        "text": post.title,
        "blocks": blocks(post, vec![json!({ "type": "context", "elements": [plain(&outcome)] })]),
    })
}

fn blocks(post: &Post, last: Vec<Value>) -> Vec<Value> {
    let text = |text: &str| json!([{ "type": "text", "text": text }]);
    let heading = json!({ "type": "header", "text": plain(&post.title) });
    let body = json!({
        "type": "rich_text",
        "elements": [
            { "type": "rich_text_section", "elements": text(&post.about) },
            { "type": "rich_text_preformatted", "elements": text(&post.subject) },
        ],
    });
    [vec![heading, body], last].concat()
}

fn plain(text: &str) -> Value {
    json!({ "type": "plain_text", "text": text, "emoji": false })
}
