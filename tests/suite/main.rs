//! Every Rust test. Run them with `scripts/test`, which starts the parts that they need.

mod approvals;
mod budget;
mod checkpoints;
mod command_line;
mod configuration;
mod crashes;
mod docker;
mod edits;
mod environment;
mod grants;
mod hooks;
mod log;
mod models;
mod network;
mod policy;
mod policy_editor;
mod runs;
mod shell;
mod slack;
mod tools;
mod web;
mod window;
mod window_policy;
mod window_sandbox;
mod working_copy;
