//! `ask_user`. The gate puts the question, and hands the answer to the model.

use crate::prelude::*;
use paddock_core::approval::Preview;

const MOST_OPTIONS: usize = 8;
const MAX_QUESTION_CHARS: usize = 4_000;
const MAX_OPTION_CHARS: usize = 300;

/// Ask the user, and wait for the answer. Only for a choice that is theirs to make.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct AskUser {
    question: String,
    /// Short answers to choose from
    options: Option<Vec<String>>,
}

impl TypedTool for AskUser {
    const NAME: &str = "ask_user";
    const KIND: ToolKind = ToolKind::Question;
    type Needs = ();

    fn check(&mut self) -> Result<(), String> {
        check_text("question", &self.question, MAX_QUESTION_CHARS)?;
        let options = self.options.as_deref().unwrap_or_default();
        if options.len() > MOST_OPTIONS {
            return Err(format!("there can be {MOST_OPTIONS} options at most"));
        }
        options
            .iter()
            .try_for_each(|option| check_text("an option", option, MAX_OPTION_CHARS))
    }

    async fn propose(&self, _: &dyn Sandbox) -> Result<Option<Proposal>> {
        let preview = Preview::Question {
            question: self.question.clone(),
            options: self.options.clone().unwrap_or_default(),
        };
        Ok(Some(preview.into()))
    }

    async fn run(self, _: &(), _: ToolContext<'_>) -> Result<ToolOutput> {
        Ok(ToolOutput::done("Go on accordingly.", "answered"))
    }
}

pub(crate) fn check_text(name: &str, text: &str, most_chars: usize) -> Result<(), String> {
    if text.trim().is_empty() {
        return Err(format!("{name} is empty"));
    }
    if text.chars().count() > most_chars {
        return Err(format!("{name} is longer than {most_chars} characters"));
    }
    Ok(())
}
