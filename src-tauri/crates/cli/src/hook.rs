//! `paddock hook`. An agent takes a hook's crash or time-out for a yes, so this has neither.

use crate::arguments::HookArguments;
use paddock_agents::{
    event::{EventName, HookEvent, MAX_EVENT_BYTES},
    reply::Reply,
};
use paddock_core::prelude::*;
use paddock_engine::{
    Home,
    runs::connected::{Conversation, HookRequest, ask_owner},
};
use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Command, ExitCode, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
};

pub fn answer(arguments: HookArguments) -> ExitCode {
    let reply = match read_event() {
        Ok(event) if event.name == EventName::Other => Reply::default(),
        Ok(event) => reply_in_time(event, arguments),
        Err(problem) => Reply::blocking(&problem.message),
    };
    let written = match reply.status {
        0 => std::io::stdout()
            .write_all(reply.text.as_bytes())
            .and_then(|()| std::io::stdout().flush()),
        _ => std::io::stderr().write_all(reply.text.as_bytes()),
    };
    written.map_or(Reply::BLOCKING, |()| reply.status).into()
}

fn read_event() -> Result<HookEvent> {
    let mut bytes = Vec::new();
    let read = std::io::stdin()
        .take(MAX_EVENT_BYTES as u64 + 1)
        .read_to_end(&mut bytes);
    read.explain(Code::Usage, "The event cannot be read")?;
    HookEvent::parse(&bytes)
}

/// The work has a thread of its own, so that neither a wait nor a panic there keeps the reply back.
fn reply_in_time(event: HookEvent, arguments: HookArguments) -> Reply {
    let HookArguments {
        agent,
        policy,
        on_ask,
        wait,
    } = arguments;
    let conversation = Conversation::of(agent, &event, policy);
    let request = Arc::new(HookRequest {
        event,
        waits_for_people: on_ask == "wait",
    });
    let (sender, replied) = mpsc::channel();
    let asked = request.clone();
    let _ = std::thread::Builder::new().spawn(move || {
        let ask = |home| ask_owner(&home, &conversation, &asked, || start_owner(&conversation));
        sender.send(Home::locate().and_then(ask))
    });
    let problem = match replied.recv_timeout(Duration::from_secs(wait.into())) {
        Ok(Ok(reply)) => return reply,
        Ok(Err(problem)) => problem,
        Err(RecvTimeoutError::Timeout) if request.event.name == EventName::PreToolUse => {
            return Reply::denial("DENIED: Nobody answered in time.");
        }
        Err(_) => Problem::new(Code::Busy, "It gave no answer in time."),
    };
    agent.failure(&request.event, &problem.into())
}

/// Its one line of output is empty, or says why it cannot serve.
fn start_owner(conversation: &Conversation) -> Result<()> {
    let start = || -> std::io::Result<String> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("own-conversation")
            .arg(json!(conversation).to_string());
        // It outlives this process, and whatever the agent does to this one's group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            paddock_core::NO_CONSOLE_WINDOW,
        );
        let owner = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut line = String::new();
        if let Some(output) = owner.stdout {
            BufReader::new(output).read_line(&mut line)?;
        }
        Ok(line)
    };
    serde_json::from_str(&start().explain(Code::Storage, "Cannot start Paddock")?)
        .map_or(Ok(()), Err)
}
