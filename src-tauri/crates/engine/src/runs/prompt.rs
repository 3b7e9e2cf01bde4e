//! What the model is told about where it works.

use paddock_core::{sandbox::WORKSPACE, text::listed};
use paddock_sandbox::{
    copy::{Description, GitHistory},
    provider::Started,
};

const ON_A_COPY: &str = "holds a copy of the user's folder. They review your changes to its files \
    afterwards; git commits are not delivered.";
const IN_PLACE: &str =
    "holds the user's real files. Your changes take effect at once and cannot be undone.";

pub(super) fn system_prompt(sandbox: &Started, copy: Option<&Description>) -> String {
    let files = if copy.is_some() { ON_A_COPY } else { IN_PLACE };
    let workspace = if sandbox.is_remote {
        "The workspace (use relative paths, and stay inside it)"
    } else {
        WORKSPACE
    };
    let mut prompt = format!(
        "You are a coding agent in a sandbox. {workspace} {files} \
         Each command starts a new shell there: files persist, variables and cd do not. \
         Some calls need the user's approval. \
         If one is denied, heed the reason and do not work around it. \
         A [masked …] label hides a value; leave it as it is. \
         Say that tests pass only if you saw them pass. \
         When the task is done, say briefly what you did.\n{}",
        sandbox.system
    );
    let Some(copy) = copy else { return prompt };
    if sandbox.is_remote {
        prompt += "\nWhat you change under .git is lost whenever you stop working.";
    }
    if copy.history == GitHistory::Withheld {
        prompt += "\nThe repository's history is not available here.";
    }
    if !copy.left_out.is_empty() {
        let paths: Vec<_> = copy.left_out.iter().map(|left| left.path.clone()).collect();
        prompt += &format!("\nLeft out of the copy: {}.", listed(&paths));
    }
    prompt
}
