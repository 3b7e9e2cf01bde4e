//! Reading the head of a request to the proxy. What follows a head is never parsed.

use url::{
    Host,
    Position::{AfterPort, AfterQuery, BeforeHost},
    Url,
};

pub struct Target {
    pub host: String,
    pub port: u16,
    /// `None` for a tunnel.
    pub request: Option<PlainRequest>,
}

pub struct PlainRequest {
    method: String,
    url: Url,
    /// Without those that were meant for this proxy.
    headers: Vec<u8>,
    /// `None` if the body comes in chunks.
    pub body_length: Option<u64>,
}

impl PlainRequest {
    /// The head to send on. With a `proxy_header`, even an empty one, it is for the user's proxy.
    pub fn head(&self, proxy_header: Option<&str>) -> Vec<u8> {
        let authority = &self.url[BeforeHost..AfterPort];
        let mut target = self.url[AfterPort..AfterQuery].to_owned();
        if proxy_header.is_some() {
            target = format!("http://{authority}{target}");
        }
        let start = format!(
            "{} {target} HTTP/1.1\r\nHost: {authority}\r\n{}",
            self.method,
            proxy_header.unwrap_or_default()
        );
        [
            start.as_bytes(),
            &self.headers,
            b"Connection: close\r\n\r\n",
        ]
        .concat()
    }
}

pub fn read_target(head: &[u8]) -> Option<Target> {
    let mut slots = [httparse::EMPTY_HEADER; 100];
    let mut parsed = httparse::Request::new(&mut slots);
    if parsed.parse(head).ok()?.is_partial() {
        return None;
    }
    let is_tunnel = parsed.method? == "CONNECT";
    let scheme = if is_tunnel { "http://" } else { "" };
    let url = Url::parse(&format!("{scheme}{}", parsed.path?)).ok()?;
    if url.scheme() != "http" {
        return None;
    }

    let mut headers = Vec::<u8>::new();
    let mut lengths = Vec::new();
    let mut is_chunked = false;
    for header in parsed.headers.iter() {
        match header.name.to_lowercase().as_str() {
            "host" | "connection" | "proxy-connection" | "proxy-authorization" => continue,
            "content-length" => lengths.push(header.value),
            "transfer-encoding" => is_chunked = true,
            _ => {}
        }
        headers.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
    }
    let body_length = match lengths.as_slice() {
        [] if is_chunked => None,
        // Two servers could disagree on where such a body ends.
        _ if is_chunked => return None,
        [] => Some(0),
        [only] => Some(str::from_utf8(only).ok()?.trim().parse().ok()?),
        _ => return None,
    };
    Some(Target {
        host: one_spelling(url.host()?)?,
        port: url.port_or_known_default()?,
        request: (!is_tunnel).then_some(PlainRequest {
            method: parsed.method?.into(),
            url,
            headers,
            body_length,
        }),
    })
}

/// A host as policy sees it: lower case, punycode, dotted numbers, no final dot. `None` if it is
/// no host.
pub fn canonical_host(typed: &str) -> Option<String> {
    let host = match typed.parse() {
        Ok(address) => Host::Ipv6(address),
        Err(_) => Host::parse(typed).ok()?,
    };
    one_spelling(host)
}

fn one_spelling(host: Host<impl AsRef<str>>) -> Option<String> {
    match host {
        Host::Domain(name) => {
            let name = name.as_ref().trim_end_matches('.');
            (1..=253).contains(&name.len()).then(|| name.into())
        }
        Host::Ipv4(address) => Some(address.to_string()),
        Host::Ipv6(address) => Some(address.to_canonical().to_string()),
    }
}

/// `host:port`, with an IPv6 address in brackets.
pub fn authority(host: &str, port: u16) -> String {
    if host.contains(':') {
        format!("[{host}]:{port}")
    } else {
        format!("{host}:{port}")
    }
}
