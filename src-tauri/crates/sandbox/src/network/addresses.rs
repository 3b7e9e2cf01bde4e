//! Keeping an agent away from this computer and its local network.

use super::request::{authority, canonical_host};
use hyper_util::client::proxy::matcher::Matcher;
use ipnet::IpNet;
use paddock_core::{
    network::{AddressRules, Route},
    prelude::*,
};
use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::LazyLock,
};

/// Everything in IPv4 that is not the public internet, and the like within global IPv6.
const NOT_PUBLIC: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 \
    172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 224.0.0.0/3 2001::/32";

#[async_trait]
pub trait Resolver: Send + Sync {
    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>>;
}

struct SystemResolver;

#[async_trait]
impl Resolver for SystemResolver {
    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>> {
        let found = tokio::net::lookup_host((host, 0)).await?;
        Ok(found.map(|address| address.ip()).collect())
    }
}

pub struct Addresses {
    pub resolver: Arc<dyn Resolver>,
    /// Names, addresses and ranges that may be reached although they are private. A name or address
    /// may have a port.
    pub allow_private: Vec<String>,
    /// The user's own proxy.
    pub upstream: Matcher,
}

impl Addresses {
    pub fn of_this_computer(allow_private: Vec<String>) -> Self {
        Self {
            resolver: Arc::new(SystemResolver),
            allow_private,
            upstream: Matcher::from_system(),
        }
    }

    fn lists(&self, host: &str, address: SocketAddr) -> bool {
        let spellings = [
            host.into(),
            format!("{host}:{}", address.port()),
            address.ip().to_string(),
            address.to_string(),
        ];
        self.allow_private.iter().any(|entry| {
            spellings.contains(&entry.to_lowercase())
                || entry
                    .parse::<IpNet>()
                    .is_ok_and(|range| range.contains(&address.ip()))
        })
    }

    fn upstream_for(&self, host: &str, port: u16, secure: bool) -> Result<Option<Route>, String> {
        let scheme = if secure { "https" } else { "http" };
        let target = format!("{scheme}://{}", authority(host, port)).parse().ok();
        let Some(proxy) = target.and_then(|target| self.upstream.intercept(&target)) else {
            return Ok(None);
        };
        if proxy.uri().scheme_str() != Some("http") {
            let why = "this computer's proxy is not a plain HTTP one, \
                which is the only kind that Paddock can use";
            return Err(why.into());
        }
        let authorization = proxy.basic_auth().and_then(|value| value.to_str().ok());
        Ok(Some(Route::Proxy {
            host: proxy.uri().host().unwrap_or_default().into(),
            port: proxy.uri().port_u16().unwrap_or(80),
            authorization: authorization.map(str::to_owned),
        }))
    }
}

#[async_trait]
impl AddressRules for Addresses {
    async fn route(&self, host: &str, port: u16, secure: bool) -> Result<Route, String> {
        let mut upstream = self.upstream_for(host, port, secure)?;
        let resolved = match host.parse::<IpAddr>() {
            Ok(literal) => vec![literal],
            Err(_) => match self.resolver.resolve(host).await {
                Ok(resolved) => resolved,
                // Behind a proxy, only the proxy may be able to resolve outside names.
                Err(_) => return upstream.ok_or_else(|| format!("{host} cannot be resolved")),
            },
        };
        let mut addresses = Vec::new();
        for ip in resolved {
            let address = SocketAddr::new(ip.to_canonical(), port);
            if !is_public(address.ip()) && !self.lists(host, address) {
                return Err(format!(
                    "{host} is a local or private address, \
                     and is not listed in allow_private under [network]"
                ));
            }
            if address.ip().is_loopback() {
                upstream = None;
            }
            addresses.push(address);
        }
        Ok(upstream.unwrap_or(Route::Direct(addresses)))
    }
}

/// Whether an entry of `allow_private` can match anything: a range, or a host with or without a
/// port.
pub fn names_addresses(entry: &str) -> bool {
    let is_host = |host: &str| !host.contains('*') && canonical_host(host).is_some();
    let has_port = entry
        .rsplit_once(':')
        .is_some_and(|(host, port)| is_host(host) && port.parse::<u16>().is_ok());
    entry.parse::<IpNet>().is_ok() || is_host(entry) || has_port
}

pub(super) fn is_public(address: IpAddr) -> bool {
    static RANGES: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
        NOT_PUBLIC
            .split_whitespace()
            .filter_map(|range| range.parse().ok())
            .collect()
    });
    let embedded = |high: u16, low: u16| {
        is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
    };
    let global = match address {
        IpAddr::V4(_) => true,
        // NAT64 and 6to4 lead to an IPv4 address.
        IpAddr::V6(address) => match address.segments() {
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
            [first, ..] => first & 0xe000 == 0x2000,
        },
    };
    global && !RANGES.iter().any(|range| range.contains(&address))
}
