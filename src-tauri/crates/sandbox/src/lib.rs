//! Where tools run, and the working copy that they run on.

pub mod copy;
pub mod docker;
pub mod forward;
pub mod host;
pub mod host_folder;
pub mod kind;
pub mod kinds;
pub mod kubernetes;
pub mod network;
mod output;
mod platform;
pub mod processes;
pub mod provider;
pub mod remote;
pub mod virtual_shell;
pub mod worker;

pub use platform::give_to_agent;
