//! Images that the model cannot be sent.

use super::Agent;
use crate::{conversation::Conversation, message::Message, model::Failure, prelude::*};
use std::borrow::Cow;

impl Agent {
    pub(super) fn without_unsendable_images<'a>(
        &self,
        conversation: &'a Conversation,
    ) -> Cow<'a, Conversation> {
        let refused = lock(&self.refused_images);
        let must_drop = |message: &Message| {
            let is_refused =
                matches!(message, Message::Tool { call, .. } if refused.contains(call));
            !message.images().is_empty() && (is_refused || !self.takes_images)
        };
        let mut sendable = Cow::Borrowed(conversation);
        if conversation.messages.iter().any(must_drop) {
            sendable.to_mut().edition = None;
            for message in &mut sendable.to_mut().messages {
                if must_drop(message) {
                    message.drop_images();
                }
            }
        }
        sendable
    }

    /// A damaged or huge image that a tool has read would be refused at every later step. Returns
    /// whether the request is worth sending again without such images.
    pub(super) fn gives_up_images(&self, failure: &Failure) -> bool {
        if failure.problem.code != Code::Model || !self.takes_images {
            return false;
        }
        let mut refused = lock(&self.refused_images);
        let known = refused.len();
        for message in &self.journal().conversation().messages {
            if let Message::Tool { call, images, .. } = message
                && !images.is_empty()
            {
                refused.insert(call.clone());
            }
        }
        refused.len() > known
    }
}
