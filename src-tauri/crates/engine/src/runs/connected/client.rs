//! The hook's side. It opens no database, and has no runtime.

use super::{Conversation, HookRequest, wire::Address};
use crate::config::Home;
use paddock_agents::reply::Reply;
use paddock_core::prelude::*;
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, TcpStream},
    time::Instant,
};

/// For an owner that is starting, or one that is ending and still has the conversation.
const PATIENCE: Duration = Duration::from_secs(20);
const RETRY_TIME: Duration = Duration::from_millis(20);
const GREETING_TIME: Duration = Duration::from_secs(5);

/// `start_owner` returns once the new process listens, or has found that another does.
pub fn ask_owner(
    home: &Home,
    conversation: &Conversation,
    request: &HookRequest,
    start_owner: impl Fn() -> Result<()>,
) -> Result<Reply> {
    let begun = Instant::now();
    let mut tries = 0;
    let mut owner = loop {
        let reached = reach(home, conversation);
        if reached.is_ok() || begun.elapsed() > PATIENCE {
            break reached.explain(Code::Busy, "Paddock does not answer")?;
        }
        std::thread::sleep(RETRY_TIME * tries);
        tries += 1;
        start_owner()?;
    };
    let mut exchange = || -> io::Result<Reply> {
        owner
            .get_mut()
            .write_all(format!("{}\n", json!(request)).as_bytes())?;
        let mut line = String::new();
        owner.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    };
    exchange().map_err(|_| Problem::new(Code::Busy, "Paddock ended before it had decided."))
}

fn reach(home: &Home, conversation: &Conversation) -> io::Result<BufReader<TcpStream>> {
    let address: Address =
        serde_json::from_slice(&std::fs::read(conversation.address_file(home))?)?;
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, address.port))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(GREETING_TIME))?;
    stream.write_all(address.hooks_word.as_bytes())?;
    let mut word = vec![0; address.owners_word.len()];
    stream.read_exact(&mut word)?;
    if word != address.owners_word.as_bytes() {
        return Err(io::Error::other("another program has its port"));
    }
    stream.set_read_timeout(None)?;
    Ok(BufReader::new(stream))
}
