//! The one gate: arguments, hooks, plugins, policy and, where policy asks, a person.

mod ahead;
mod call;
mod changes;
mod connection;
mod question;
mod refusal;
mod screening;
mod subject;

pub(crate) use call::CallGate;
pub(crate) use changes::ChangeGate;
pub(crate) use connection::ConnectionGate;
pub(crate) use refusal::Refusal;
