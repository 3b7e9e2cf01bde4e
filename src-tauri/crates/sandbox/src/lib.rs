//! Where tools run, and the working copy that they run on.

pub mod copy;
pub mod docker;
mod output;
mod platform;
pub mod resident;
