//! What is posted. Someone else's text goes only into elements that Slack does not interpret.

use paddock_core::approval::{Answer, Approval, Decision};
use paddock_core::summary::RunSummary;
use paddock_core::text::{first_line, visible};
use serde_json::{Value, json};

pub(super) const APPROVE: &str = "approve";
pub(super) const DENY: &str = "deny";
pub(super) const NOT_AN_APPROVER: &str =
    "You are not on the list of people who may answer Paddock's questions.";
const MOST_CHARS: usize = 2_500;

/// Whether the call can be shown whole. Only then can it be approved here.
pub(super) fn fits(approval: &Approval) -> bool {
    approval.subject().chars().count() <= MOST_CHARS
}

pub(super) fn question(channel: &str, approval: &Approval, run: &RunSummary) -> Value {
    let button = |action: &str, label: &str, style: &str| json!({ "type": "button", "action_id": action, "value": approval.id, "style": style, "text": plain(label) });
    let buttons: Vec<_> = fits(approval)
        .then(|| button(APPROVE, "Approve", "primary"))
        .into_iter()
        .chain([button(DENY, "Deny", "danger")])
        .collect();
    let blocks = blocks(
        approval,
        run,
        json!({ "type": "actions", "elements": buttons }),
    );
    json!({ "channel": channel, "text": approval.title(), "blocks": blocks, "unfurl_links": false, "unfurl_media": false })
}

/// Takes the buttons away, and says how the question ended.
pub(super) fn settled(
    posted: &Value,
    approval: &Approval,
    run: &RunSummary,
    answer: Option<&Answer>,
) -> Value {
    let outcome = answer.map_or("No longer open here.".into(), |answer| {
        let verb = if answer.decision == Decision::Approve {
            "Approved"
        } else {
            "Denied"
        };
        format!("{verb} by {} ({}).", answer.by, answer.via)
    });
    let blocks = blocks(
        approval,
        run,
        json!({ "type": "context", "elements": [plain(&outcome)] }),
    );
    json!({ "channel": posted.get("channel"), "ts": posted.get("ts"), "text": approval.title(), "blocks": blocks })
}

fn blocks(approval: &Approval, run: &RunSummary, last: Value) -> Value {
    let subject = match approval.subject() {
        whole if fits(approval) => whole,
        long => format!(
            "{}\n[Too long to show here. It can be approved in Paddock.]",
            first_line(&long, 200)
        ),
    };
    let about = visible(&format!(
        "{} · {}\n",
        first_line(&run.setup.task, 120),
        first_line(&approval.reason, 300)
    ));
    let element = |kind: &str, text: &str| json!({ "type": kind, "elements": [{ "type": "text", "text": text }] });
    json!([
        { "type": "header", "text": plain(&approval.title()) },
        { "type": "rich_text", "elements": [element("rich_text_section", &about), element("rich_text_preformatted", &subject)] },
        last,
    ])
}

fn plain(text: &str) -> Value {
    json!({ "type": "plain_text", "text": text, "emoji": false })
}
