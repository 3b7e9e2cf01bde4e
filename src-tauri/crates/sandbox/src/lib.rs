//! Where tools run, and the working copy that they run on.

pub mod copy;
pub mod docker;
pub mod network;
mod output;
mod platform;
pub mod resident;
