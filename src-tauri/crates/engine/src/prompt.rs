//! What the model is told about where it works.

use paddock_sandbox::copy::{Description, GitHistory};

const MOST_PATHS: usize = 30;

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
        let paths: Vec<_> = copy.left_out.iter().map(|left| left.path.clone()).collect();
        prompt.push_str(&format!("\nLeft out of the copy: {}.", listed(&paths)));
    }
    prompt
}

pub(crate) fn rewound(paths: &[String]) -> String {
    format!(
        "The user rewound the workspace to an earlier step. These files are not as you left them: {}.",
        listed(paths)
    )
}

pub(crate) fn edited_by_user(paths: &[String]) -> String {
    format!("The user has changed these files since, and /workspace now has their edits: {}.", listed(paths))
}

fn listed(paths: &[String]) -> String {
    let quoted: Vec<_> = paths.iter().take(MOST_PATHS).map(|path| format!("{path:?}")).collect();
    quoted.join(", ") + if paths.len() > MOST_PATHS { " and more" } else { "" }
}
