//! Every Rust test. Run them with `scripts/test`, which starts the parts that they need.

mod approvals;
mod budget;
mod command_line;
mod configuration;
mod crashes;
mod docker;
mod hooks;
mod log;
mod models;
mod policy;
mod runs;
mod tools;
mod window;
mod working_copy;
