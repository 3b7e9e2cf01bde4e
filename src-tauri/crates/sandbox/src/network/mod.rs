//! Network by permission. The sandbox has none; a relay carries its proxy connections out to this process.

mod addresses;
mod proxy;
mod relay;

pub use addresses::{Addresses, Resolver, SystemResolver, names_addresses};
pub use proxy::{Dialer, Proxy, Stream, SystemDialer, canonical_host};
pub(crate) use relay::{Relay, proxy_environment};
