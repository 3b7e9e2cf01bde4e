//! What is posted. Someone else's text goes only into elements that Slack does not interpret.

use paddock_core::{
    approval::{Answer, Approval, Decision},
    summary::RunSummary,
    text::{first_line, visible},
};
use paddock_plugins::Masker;
use serde_json::{Value, json};

pub(super) const APPROVE: &str = "approve";
pub(super) const DENY: &str = "deny";
pub(super) const NOT_AN_APPROVER: &str =
    "You are not on the list of people who may answer Paddock's questions.";
const MOST_CHARS: usize = 2_500;

/// A question as the channel may see it, without secrets.
pub(super) struct Post {
    id: String,
    title: String,
    about: String,
    subject: String,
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
    if post.is_whole {
        buttons.push(button(APPROVE, "Approve", "primary"));
    }
    buttons.push(button(DENY, "Deny", "danger"));
    json!({
        "channel": channel,
        "text": post.title,
        "blocks": blocks(post, json!({ "type": "actions", "elements": buttons })),
        "unfurl_links": false,
        "unfurl_media": false,
    })
}

/// Takes the buttons away, and says how the question ended.
pub(super) fn settled(posted: &Value, post: &Post, answer: Option<&Answer>) -> Value {
    let outcome = answer.map_or("No longer open here.".into(), |answer| {
        let verb = match answer.decision {
            Decision::Approve => "Approved",
            Decision::Deny => "Denied",
        };
        format!("{verb} by {} ({}).", answer.by, answer.via)
    });
    json!({
        "channel": posted.get("channel"),
        "ts": posted.get("ts"),
        "text": post.title,
        "blocks": blocks(post, json!({ "type": "context", "elements": [plain(&outcome)] })),
    })
}

fn blocks(post: &Post, last: Value) -> Value {
    let text = |text: &str| json!([{ "type": "text", "text": text }]);
    json!([
        { "type": "header", "text": plain(&post.title) },
        { "type": "rich_text", "elements": [
            { "type": "rich_text_section", "elements": text(&post.about) },
            { "type": "rich_text_preformatted", "elements": text(&post.subject) },
        ] },
        last,
    ])
}

fn plain(text: &str) -> Value {
    json!({ "type": "plain_text", "text": text, "emoji": false })
}
