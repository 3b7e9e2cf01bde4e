//! What the model is told about where it works.

use paddock_sandbox::copy::{Description, GitHistory};

const MOST_LEFT_OUT: usize = 30;

pub(crate) const FRESH_COPY: &str = "The user discarded the working copy. /workspace is a fresh copy of their folder, without changes that they did not apply.";

pub(crate) fn system_prompt(copy: &Description, network: bool) -> String {
    let mut prompt = String::from(
        "You are a coding agent in a sandbox. /workspace holds a copy of the user's folder. \
         They review your changes to its files afterwards; git commits are not delivered. \
         Each command starts a new shell in /workspace: files persist, variables and cd do not. \
         Some calls need the user's approval. If one is denied, heed the reason and do not work around it. \
         When the task is done, say briefly what you did.",
    );
    prompt.push_str(if network {
        "\npip, npm, cargo, git and curl reach the web through a proxy; each new host may need approval. You are not root."
    } else {
        "\nThere is no network."
    });
    if copy.history == GitHistory::Withheld {
        prompt.push_str("\nThe repository's history is not available here.");
    }
    if !copy.left_out.is_empty() {
        let paths: Vec<_> = copy.left_out.iter().take(MOST_LEFT_OUT).map(|left| format!("{:?}", left.path)).collect();
        let more = if copy.left_out.len() > MOST_LEFT_OUT { " and more" } else { "" };
        prompt.push_str(&format!("\nLeft out of the copy: {}{more}.", paths.join(", ")));
    }
    prompt
}
