//! What a step has changed, which is judged after the fact and before anything else runs.

use super::{
    question::{ask, wait_for_answer},
    subject::{Judged, Subject},
};
use crate::{
    active_run::ActiveRun,
    approval::{Answer, Approval, Decision, Preview},
    changes::{CHANGE_FILE, IN_TERMINAL, UnjudgedStep},
    event::{Ending, EventKind},
    message::{Message, tool_calls},
    policy::Verdict,
    prelude::*,
    settings::Guards,
    snapshots::Snapshots,
    text::{describe_input, listed},
    tool_kind::ToolKind,
};
use std::collections::HashSet;

/// The question is stored in the log, and sent to the window at every change.
const MOST_FILES_SHOWN: usize = 200;

pub(crate) struct ChangeGate<'a> {
    pub run: &'a ActiveRun,
    pub snapshots: &'a dyn Snapshots,
    pub step: &'a UnjudgedStep,
}

impl ChangeGate<'_> {
    /// Keeps the changes or takes them back. After an error they are still unjudged.
    pub async fn pass(&self) -> Result<(), Ending> {
        let journal = &self.run.journal;
        let id = self.step.id();
        let mut answer: Option<Answer> = None;
        loop {
            // Policy has the last word, even after an approval.
            let (guards, judged) = self.judge().await?;
            let standing = journal.state().question_about(&id).cloned();
            let paths = listed(&self.step.marked_paths(&judged.judgement));
            match (judged.judgement.verdict, answer) {
                (Verdict::Deny, _) => {
                    journal.withdraw_question(&id, "The changes are no longer allowed");
                    let why = format!(
                        "Cedar policy does not allow its changes to {paths}: {}. \
                         Do not try to get around this.",
                        judged.judgement.reason
                    );
                    return self.take_back(&why).await;
                }
                (_, Some(answer)) if answer.decision == Decision::Deny => {
                    return self.take_back(&why_denied(&answer, &paths)).await;
                }
                (_, Some(answer)) => return self.keep(answer.reason),
                (Verdict::Allow, None) if standing.is_none() => return self.keep(None),
                (_, None) => {}
            }
            let question = match standing {
                Some(question) if !judged.outdates(&question) => question,
                _ => self.ask(&judged, &guards).await?,
            };
            answer = wait_for_answer(self.run, &question, Some(&guards)).await?;
        }
    }

    async fn judge(&self) -> Result<(Arc<Guards>, Judged), Ending> {
        let guards = self.run.follow_settings().await?;
        let subject = Subject {
            id: self.step.id(),
            action: CHANGE_FILE.into(),
            kind: ToolKind::Change,
            input: self.step.input(),
            checkpoint: Some(self.step.checkpoint.clone()),
            ..Subject::default()
        };
        let judged = subject.weigh(self.run, &guards).await;
        judged.record(self.run);
        Ok((guards, judged))
    }

    async fn ask(&self, judged: &Judged, guards: &Guards) -> Result<Approval, Ending> {
        let mut paths = self.step.marked_paths(&judged.judgement);
        let marked: HashSet<_> = paths.iter().cloned().collect();
        let all = self.step.files.iter().map(|file| file.path.clone());
        paths.extend(all.filter(|path| !marked.contains(path)));
        paths.truncate(MOST_FILES_SHOWN);
        let preview = Preview::Changes {
            step: self.describe_call(),
            asked: marked.len(),
            more: self.step.files.len() - paths.len(),
            files: self
                .snapshots
                .diffs(&self.step.checkpoint, paths, guards.sandbox.clone())
                .await?,
        };
        self.run
            .journal
            .withdraw_question(&self.step.id(), "The settings have changed");
        let question = judged.question(self.run, preview.into());
        ask(self.run, &question);
        Ok(question)
    }

    fn describe_call(&self) -> String {
        if self.step.checkpoint.starts_with(IN_TERMINAL) {
            return "the terminal, or a process in the background".into();
        }
        for message in self.run.journal.conversation().messages.iter().rev() {
            if let Message::Assistant { blocks } = message
                && let Some(call) = tool_calls(blocks).find(|call| call.id == self.step.checkpoint)
            {
                return format!("{} {}", call.name, describe_input(&call.input));
            }
        }
        "a process in the background".into()
    }

    fn keep(&self, note: Option<String>) -> Result<(), Ending> {
        self.conclude(
            true,
            note.map(|note| format!("The user kept your changes and says: {note}")),
        );
        Ok(())
    }

    async fn take_back(&self, why: &str) -> Result<(), Ending> {
        self.snapshots.take_users_changes(&self.run.journal).await?;
        let left = self
            .snapshots
            .take_back(&self.step.checkpoint, &self.step.id())
            .await?;
        let paths: Vec<_> = self
            .step
            .files
            .iter()
            .map(|file| file.path.clone())
            .collect();
        let mut told = format!(
            "TAKEN BACK: {}. These files are as they were before it: {}. {why}",
            self.describe_call(),
            listed(&paths)
        );
        if !left.is_empty() {
            told += &format!("\nThese could not be taken back: {}.", listed(&left));
        }
        self.conclude(false, Some(told));
        Ok(self.run.journal.commit().await?)
    }

    fn conclude(&self, kept: bool, told: Option<String>) {
        let journal = &self.run.journal;
        journal.record(EventKind::ChangesDecided {
            call: self.step.id(),
            checkpoint: self.step.checkpoint.clone(),
            kept,
        });
        if let Some(text) = told {
            journal.record(EventKind::NoticeQueued { text });
        }
    }
}

fn why_denied(answer: &Answer, paths: &str) -> String {
    match &answer.reason {
        Some(why) if answer.is_a_persons_denial() => {
            format!("The user denied its changes to {paths}: {why}")
        }
        Some(why) => format!("Its changes to {paths} need approval, and {why}."),
        None => format!("The user denied its changes to {paths}."),
    }
}
