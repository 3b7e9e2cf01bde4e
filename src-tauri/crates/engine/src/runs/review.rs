//! Handing a review back to the agent: comments on lines, and conflicts to merge.

use super::{Invocation, Resume, Runs};
use paddock_core::{
    prelude::*,
    text::{first_line, listed},
};

/// The first line of a review's message, and so the subject of the commit that answers it.
const OPENING: &str = "Address the review's comments";

#[derive(Debug, Clone, Deserialize, TS)]
pub struct Comment {
    pub path: String,
    pub line: u32,
    pub side: Side,
    /// The line's text.
    pub quote: String,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// A line that the change removes.
    Old,
    New,
}

impl Runs {
    pub async fn send_review(
        self: &Arc<Self>,
        run: &str,
        comments: &[Comment],
        note: &str,
    ) -> Result<Option<Invocation>> {
        if comments.is_empty() && note.trim().is_empty() {
            return Err(Problem::new(Code::Usage, "The review has no comment."));
        }
        // A quote comes from a file, which the model otherwise sees only masked.
        let masker = self.log.config()?.hooks.masker();
        let mut message = format!("{OPENING}\n\n{}", note.trim())
            .trim_end()
            .to_owned();
        for Comment {
            path,
            line,
            side,
            quote,
            text,
        } in comments
        {
            let version = if *side == Side::Old {
                " (a line that you removed)"
            } else {
                ""
            };
            let quote = first_line(&masker.mask(quote), 500);
            message += &format!("\n\n{path}:{line}{version}\n> {quote}\n{}", text.trim());
        }
        self.workspaces.close_terminals(Some(run)).await;
        self.workspaces
            .mark_reviewed(&self.log.run(run).await?)
            .await;
        self.send_message(run, &message).await
    }

    /// `resume` may set a budget or a model.
    pub async fn hand_over_conflicts(
        self: &Arc<Self>,
        run: &str,
        resume: Resume,
    ) -> Result<Invocation> {
        let journal = self.workspaces.claim_at_rest(run).await?;
        let paths = self.workspaces.mark_conflicts(&journal).await?;
        if paths.is_empty() {
            return Err(Problem::new(
                Code::Usage,
                "This run has no conflict in a text file.",
            ));
        }
        self.workspaces.commit_measured(&journal).await?;
        let prompt = format!(
            "I changed these files while you did: {}. Each now holds both versions between \
             conflict markers, mine first and yours second. Merge them so that both changes \
             work, and remove the markers.",
            listed(&paths)
        );
        self.resume_owned(
            journal,
            Resume {
                prompt: Some(prompt),
                ..resume
            },
        )
        .await
    }
}
