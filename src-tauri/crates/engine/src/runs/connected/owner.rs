//! The process that owns a connected conversation, for as long as its agent is at work.

use super::{
    Conversation, HookRequest,
    turn::Turn,
    wire::{Address, MAX_LINE_BYTES},
};
use crate::{config::files, runs::Runs};
use paddock_agents::{
    event::{EventName, HookEvent},
    mediator::Caller,
    reply::Reply,
};
use paddock_core::{event::Ending, prelude::*};
use std::{fs::File, io, net::Ipv4Addr, sync::Mutex};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    time::Instant,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

const LOOK_TIME: Duration = Duration::from_millis(200);
const GREETING_TIME: Duration = Duration::from_secs(5);
/// An agent that is killed or interrupted sends no event to say so.
const IDLE_TIME: Duration = Duration::from_secs(1_800);

struct Owner {
    runs: Arc<Runs>,
    conversation: Conversation,
    address: Address,
    turn: tokio::sync::Mutex<Option<Arc<Turn>>>,
    last_event: Mutex<Instant>,
}

impl Runs {
    /// Answers the conversation's hooks until the agent rests. Returns at once if it has an owner.
    pub async fn own_conversation(
        self: &Arc<Self>,
        conversation: Conversation,
        on_listening: impl FnOnce(),
    ) -> Result<()> {
        let file = conversation.address_file(&self.log.home);
        let folder = self.log.home.run(&conversation.run);
        let failed = "Cannot listen for the agent's hooks";
        let own =
            std::fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("owner.lock")));
        let own = own.explain(Code::Storage, failed)?;
        if own.try_lock().is_err() {
            return Ok(());
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .explain(Code::Storage, failed)?;
        let address = Address::new(listener.local_addr().explain(Code::Storage, failed)?.port())?;
        files::replace(&file, &json!(address).to_string())?;
        let owner = Arc::new(Owner {
            runs: self.clone(),
            conversation,
            address,
            turn: Default::default(),
            last_event: Instant::now().into(),
        });
        on_listening();
        let hooks = TaskTracker::new();
        let mut looks = tokio::time::interval_at(Instant::now() + LOOK_TIME, LOOK_TIME);
        loop {
            tokio::select! {
                Ok((stream, _)) = listener.accept() => {
                    hooks.spawn(owner.clone().serve(stream));
                }
                // The file goes when the run or the home is deleted.
                _ = looks.tick() => {
                    if hooks.is_empty() && owner.is_at_rest(!file.exists()).await {
                        break;
                    }
                }
            }
        }
        let _ = std::fs::remove_file(file);
        Ok(())
    }
}

impl Owner {
    async fn serve(self: Arc<Self>, stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut hook = BufReader::new(stream);
        let mut word = vec![0; self.address.hooks_word.len()];
        tokio::time::timeout(GREETING_TIME, hook.read_exact(&mut word)).await??;
        if word != self.address.hooks_word.as_bytes() {
            return Ok(());
        }
        hook.write_all(self.address.owners_word.as_bytes()).await?;
        let mut line = String::new();
        (&mut hook)
            .take(MAX_LINE_BYTES)
            .read_line(&mut line)
            .await?;
        let HookRequest {
            event,
            waits_for_people,
        } = serde_json::from_str(&line)?;
        let caller = Caller {
            gone: CancellationToken::new(),
            waits_for_people,
        };
        let mut answering = std::pin::pin!(self.answer(&event, &caller));
        let reply = tokio::select! {
            reply = &mut answering => reply,
            _ = hook.read_u8() => { caller.gone.cancel(); answering.await }
        };
        hook.write_all(format!("{}\n", json!(reply)).as_bytes())
            .await
    }

    async fn answer(&self, event: &HookEvent, caller: &Caller) -> Reply {
        let replied = match self.turn_for(event).await {
            Ok(Some(turn)) => turn.take(event, caller).await,
            Ok(None) => Ok(Reply::default()),
            Err(ending) => Err(ending),
        };
        *lock(&self.last_event) = Instant::now();
        // Before the reply, so that the run is at rest by the time that the agent is.
        self.is_at_rest(false).await;
        replied.unwrap_or_else(|ending| self.conversation.protocol.failure(event, &ending))
    }

    /// `None` for the end of a conversation in which nothing has happened.
    async fn turn_for(&self, event: &HookEvent) -> Result<Option<Arc<Turn>>, Ending> {
        let mut slot = self.turn.lock().await;
        close_if_over(&mut slot).await;
        if slot.is_none() {
            let Conversation { run, protocol, .. } = &self.conversation;
            files::replace(&self.runs.log.home.heard_from(*protocol), "")?;
            let is_new = self
                .runs
                .log
                .run(run)
                .await
                .is_err_and(|problem| problem.code == Code::NotFound);
            if is_new && matches!(event.name, EventName::Stop | EventName::SessionEnd) {
                return Ok(None);
            }
            *slot = Some(Arc::new(
                Turn::open(&self.runs, &self.conversation, event).await?,
            ));
        }
        if let Some(turn) = slot.as_ref() {
            turn.begin_for(event).await?;
        }
        Ok(slot.clone())
    }

    async fn is_at_rest(&self, must_end: bool) -> bool {
        let mut slot = self.turn.lock().await;
        if let Some(turn) = slot.as_ref()
            && (must_end || lock(&self.last_event).elapsed() > IDLE_TIME)
        {
            turn.end(Ending::Done);
        }
        close_if_over(&mut slot).await;
        slot.is_none()
    }
}

/// A hook that is still being answered holds the turn too, and closes it in its turn.
async fn close_if_over(slot: &mut Option<Arc<Turn>>) {
    if let Some(turn) = slot.take_if(|turn| turn.is_over() && Arc::strong_count(turn) == 1) {
        turn.close().await;
    }
}
