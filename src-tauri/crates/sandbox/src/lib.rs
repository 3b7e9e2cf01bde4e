//! Where tools run, and the working copy that they run on.

pub mod copy;
pub mod docker;
pub mod network;
mod output;
mod platform;
pub mod processes;
pub mod remote;
pub mod virtual_shell;
pub mod worker;
