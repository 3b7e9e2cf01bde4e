//! What the model is told about where it works.

use paddock_core::sandbox::{Place, WORKSPACE};
use paddock_core::text::listed;
use paddock_sandbox::copy::{Description, GitHistory};

pub(crate) const FRESH_COPY: &str = "The user discarded the working copy. /workspace is a fresh copy of their folder, without changes that they did not apply.";

pub(crate) fn system_prompt(place: &Place, copy: Option<&Description>, relayed: bool) -> String {
    let files = match copy {
        Some(_) => {
            "holds a copy of the user's folder. They review your changes to its files afterwards; git commits are not delivered."
        }
        None => {
            "holds the user's real files. Your changes take effect at once and cannot be undone."
        }
    };
    let workspace = match place {
        Place::Docker | Place::Virtual => WORKSPACE,
        Place::Attach { .. } | Place::Ssh { .. } => {
            "The workspace (use relative paths, and stay inside it)"
        }
    };
    let system = match (place, relayed) {
        (Place::Virtual, _) => {
            "The shell is simulated: it has the usual text and file commands, but no network, git, Python or other programs."
        }
        (Place::Docker, true) => {
            "pip, npm, cargo, git and curl reach the web through a proxy; each new host may need approval. You are not root."
        }
        (Place::Docker, false) => "There is no network.",
        (_, true) => {
            "The system is the user's. The web is reached through a proxy; each new host may need approval."
        }
        (_, false) => "The system is the user's. Change nothing outside the workspace.",
    };
    let mut prompt = format!(
        "You are a coding agent in a sandbox. {workspace} {files} \
         Each command starts a new shell there: files persist, variables and cd do not. \
         Some calls need the user's approval. If one is denied, heed the reason and do not work around it. \
         A [masked …] label hides a value; leave it as it is. \
         When the task is done, say briefly what you did.\n{system}"
    );
    let Some(copy) = copy else { return prompt };
    if matches!(place, Place::Attach { .. } | Place::Ssh { .. }) {
        prompt.push_str("\nWhat you change under .git is lost whenever you stop working.");
    }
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
    format!(
        "The user has changed these files since, and /workspace now has their edits: {}.",
        listed(paths)
    )
}
