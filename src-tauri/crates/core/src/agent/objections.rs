//! What a hook has refused stays refused after a resume, for as long as the hook would refuse it.

use super::Agent;
use crate::Money;
use crate::event::Ending;
use crate::hooks::{AfterModelCall, MessageAdded};
use crate::journal::Journal;
use crate::message::{Block, Message};
use crate::model::{Reply, StopReason};
use crate::state::RunState;

impl Agent {
    /// Puts the last turn to the hooks again. They hear of a message only once it is in the
    /// conversation, so an objection cannot have kept it out.
    pub(super) async fn hear_objections_again(
        &self,
        journal: &mut Journal,
        has_new_prompt: bool,
    ) -> Result<(), Ending> {
        let guards = self.guards();
        let run = journal.state();
        for message in run
            .last_turn()
            .iter()
            .filter(|message| !matches!(message, Message::Assistant { .. }))
        {
            guards
                .registry
                .fire(&mut MessageAdded { run, message })
                .await
                .require_again()?;
        }
        let is_spent = run.awaits_reply() && run.open_calls.is_empty();
        let Some(reply @ Message::Assistant { blocks }) =
            run.last_turn().first().filter(|_| !is_spent)
        else {
            return Ok(());
        };
        match self.judge_reply(run, reply, blocks).await {
            // A new message moves on from the reply, of which nothing more is done.
            Err(_) if has_new_prompt => {
                journal.close_open_calls("A hook refused this reply");
                Ok(())
            }
            verdict => verdict,
        }
    }

    async fn judge_reply(
        &self,
        run: &RunState,
        message: &Message,
        blocks: &[Block],
    ) -> Result<(), Ending> {
        let guards = self.guards();
        let reply = Reply {
            blocks: blocks.to_vec(),
            stop: StopReason::Finished,
            usage: None,
        };
        let mut event = AfterModelCall {
            run,
            aside: None,
            reply: Some(&reply),
            usage: None,
            cost: None,
            estimate: Money::ZERO,
            saved: Money::ZERO,
            warnings: Vec::new(),
        };
        guards.registry.fire(&mut event).await.require_again()?;
        guards
            .registry
            .fire(&mut MessageAdded { run, message })
            .await
            .require_again()
    }
}
