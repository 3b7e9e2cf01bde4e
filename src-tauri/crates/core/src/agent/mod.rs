//! The built-in agent loop: ask the model, have its calls run, and go round again.

mod compaction;
mod images;
mod model_call;
mod truncation;
mod unfinished;

use crate::{
    event::{Ending, Pause},
    hooks::AdvicePoint,
    journal::Journal,
    message::ToolCall,
    model::Model,
    prelude::*,
    supervisor::{Authorization, Supervisor},
};
use std::{collections::HashSet, sync::Mutex};

pub struct Agent {
    pub supervisor: Supervisor,
    pub model: Arc<dyn Model>,
    pub system_prompt: String,
    pub max_output_tokens: u64,
    /// If not, those that an earlier model of the run was sent are left out.
    pub takes_images: bool,
    /// The calls whose images the server has refused.
    pub refused_images: Mutex<HashSet<String>>,
    /// In tokens. If it is not known, the server's refusal sets off a compaction.
    pub context_window: Option<u64>,
}

impl Agent {
    /// Works until the model has no more to do, or something ends the invocation.
    pub async fn invoke(self) -> Ending {
        let ending = self.work().await.err().unwrap_or(Ending::Done);
        self.supervisor.finish(ending).await
    }

    async fn work(&self) -> Result<(), Ending> {
        let supervisor = &self.supervisor;
        supervisor.begin(&self.system_prompt, Some(self)).await?;
        for steps in 0.. {
            self.run_open_calls().await?;
            supervisor.take_prompts().await?;
            if self.journal().conversation().fresh_answer {
                supervisor
                    .seek_advice(AdvicePoint::Answer, Some(self))
                    .await?;
            }
            if !self.journal().conversation().awaits_reply() {
                break;
            }
            if steps >= supervisor.run.guards().max_steps {
                return Err(Pause::StepLimit { steps }.into());
            }
            self.call_model().await?;
        }
        Ok(self.check_that_it_had_its_task()?)
    }

    /// One at a time, until a person denies one.
    async fn run_open_calls(&self) -> Result<(), Ending> {
        while let Some(call) = self.next_call() {
            if self.journal().conversation().denied_by_person {
                self.journal()
                    .close_open_calls("The user denied an earlier call of this reply");
                break;
            }
            let authorization = self.supervisor.authorize(&call, Some(self)).await?;
            if let Authorization::Cleared(cleared) = authorization {
                let output = self.supervisor.execute(cleared).await?;
                self.supervisor.complete(&call.id, output).await?;
            }
        }
        Ok(())
    }

    fn next_call(&self) -> Option<ToolCall> {
        Some(self.journal().state().open_calls.first()?.call.clone())
    }

    /// A run whose last message was kept from the model is not done.
    fn check_that_it_had_its_task(&self) -> Result<(), Problem> {
        let conversation = self.journal().conversation();
        let why = match &conversation.refused_prompt {
            Some(why) => why,
            None if conversation.messages.is_empty() => "The agent never got its task.",
            None => return Ok(()),
        };
        Err(Problem::new(Code::Hook, why).remedy("Send the run another message."))
    }

    fn journal(&self) -> &Journal {
        self.supervisor.journal()
    }
}
