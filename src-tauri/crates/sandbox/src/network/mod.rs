//! Network by permission. The sandbox has none; a relay carries its proxy connections out to this
//! process.

mod addresses;
mod environment;
mod local;
mod proxy;
mod relay;
mod request;
mod secrets;

pub use addresses::{Addresses, Resolver, names_addresses};
pub use environment::check_environment;
pub(crate) use environment::own_authorities;
pub use hyper::body::Bytes;
pub use local::{Answer, LocalService, plain_answer};
pub use proxy::{Dialer, Proxy, Stream, SystemDialer};
pub(crate) use relay::{Relay, proxy_environment};
pub use request::canonical_host;
pub use secrets::{Secret, Secrets};
