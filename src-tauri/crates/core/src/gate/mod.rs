//! The one gate: arguments, hooks, plugins, policy and, where policy asks, a person.

mod call;
mod connection;
mod question;
mod refusal;
mod screening;
mod subject;

pub(crate) use call::CallGate;
pub(crate) use connection::connect;
pub(crate) use refusal::Refusal;
