//! Adding to the conversation, with the hooks' consent.

use super::Supervisor;
use crate::{
    event::{Ending, EventKind},
    hooks::{Answers, BeforePrompt, MessageAdded, Objection},
    inbox::Queued,
    message::Message,
};

impl Supervisor {
    /// Adds what Paddock and people have left for the model. Returns the people's messages, as the
    /// hooks have passed them.
    pub async fn take_prompts(&self) -> Result<Vec<String>, Ending> {
        let journal = self.journal();
        let guards = self.run.follow_settings().await?;
        self.add_notices().await?;
        let mut prompts = Vec::new();
        for queued in self.run.inbox.messages().await? {
            let mut event = BeforePrompt {
                run: &journal.state(),
                text: queued.text.clone(),
            };
            let answers = self
                .run
                .unless_stopped(guards.registry.fire(&mut event))
                .await?;
            let Some(objection) = answers.record(journal).pop() else {
                prompts.push(event.text.clone());
                let message = Message::User {
                    text: event.text,
                    images: queued.images,
                };
                self.add(message, Some(queued.id)).await?;
                continue;
            };
            // Work that is under way goes on without a message that was merely refused.
            let goes_on =
                matches!(objection, Objection::Cancel(_)) && journal.conversation().awaits_reply();
            let ending = self.refuse_prompts(&[queued], objection);
            if !goes_on {
                return Err(ending);
            }
        }
        Ok(prompts)
    }

    pub async fn add_message(&self, message: Message) -> Result<(), Ending> {
        self.add(message, None).await
    }

    pub(super) async fn add_notices(&self) -> Result<(), Ending> {
        let waiting = || self.journal().conversation().notices.clone();
        while let Some(text) = waiting().pop_front() {
            let others = waiting().iter().filter(|other| **other != text).count();
            self.add_message(Message::Notice { text }).await?;
            // A hook that answers every message with guidance would never let the model speak.
            if waiting().len() > others {
                break;
            }
        }
        Ok(())
    }

    async fn add(&self, message: Message, queued: Option<i64>) -> Result<(), Ending> {
        self.journal().record(EventKind::MessageAdded {
            message: message.clone(),
            queued,
        });
        self.announce(&message).await.require(self.journal())
    }

    /// Tells the hooks of a message that is in the conversation.
    pub(super) async fn announce(&self, message: &Message) -> Answers {
        let mut event = MessageAdded {
            run: &self.journal().state(),
            message: &self.journal().without_keys(message.clone()),
        };
        self.run.guards().registry.fire(&mut event).await
    }

    /// Takes the messages out of the inbox, where they would be refused again at every invocation.
    /// After a hook that only failed or paused they stay, for when the run goes on.
    pub(super) fn refuse_prompts(&self, prompts: &[Queued], objection: Objection) -> Ending {
        if !matches!(objection, Objection::Broken(_))
            && let Some(reason) = objection.reason()
        {
            for prompt in prompts {
                self.journal().record(EventKind::PromptRefused {
                    queued: prompt.id,
                    reason: reason.into(),
                });
            }
        }
        objection.into()
    }
}
