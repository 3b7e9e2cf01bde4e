//! What is made from the argument parser and the configuration's types. None of it opens a home.

use crate::{
    arguments::{Cli, Command},
    print,
};
use clap::CommandFactory;
use paddock_core::prelude::*;

/// `None` for any other command.
pub fn write(command: &Command) -> Option<Result<()>> {
    match command {
        Command::Completions { shell } => {
            // The generator panics if its output is closed.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "paddock", &mut script);
            print::write_bytes(&script);
        }
        Command::Schema => {
            print::write_bytes(format!("{:#}\n", paddock_engine::config_schema()).as_bytes())
        }
        Command::ManualPages { folder } => {
            let written = std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
            return Some(written.explain(
                Code::Storage,
                format!("Cannot write to {}", folder.display()),
            ));
        }
        _ => return None,
    }
    Some(Ok(()))
}
