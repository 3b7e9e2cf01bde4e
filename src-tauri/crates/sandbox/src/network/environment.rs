//! This computer's proxy and certificate settings, which every outgoing connection obeys.

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::client::proxy::matcher::Matcher;
use paddock_core::{prelude::*, problem::root_cause, text::count};
use std::sync::LazyLock;
use tokio::net::TcpStream;

const PROXY_VARIABLES: [&str; 6] = [
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
];
const ANSWER_TIME: Duration = Duration::from_secs(5);

/// Those that this computer trusts beside the public ones, in PEM. They are written anew, so that
/// no key in the same file gets into a sandbox.
pub(crate) fn own_authorities() -> &'static str {
    static FOUND: LazyLock<String> = LazyLock::new(|| {
        let mut trusted = rustls_native_certs::load_native_certs().certs;
        trusted.retain(|one| !webpki_root_certs::TLS_SERVER_ROOT_CERTS.contains(one));
        trusted.iter().map(|one| as_pem(one)).collect()
    });
    &FOUND
}

fn as_pem(certificate: &[u8]) -> String {
    let lines: String = certificate
        .chunks(48)
        .map(|line| BASE64_STANDARD.encode(line) + "\n")
        .collect();
    format!("-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n")
}

/// Says what is in force. It connects to the proxy, and to nothing else.
pub async fn check_environment() -> Result<String> {
    Ok(format!(
        "{} {}",
        check_proxy().await?,
        check_certificates()?
    ))
}

async fn check_proxy() -> Result<String> {
    let fault = |why: String| {
        Problem::new(Code::Config, why)
            .remedy("Check HTTPS_PROXY and its like. Write them as http://HOST:PORT.")
    };
    let somewhere = "https://host.invalid".parse().unwrap_or_default();
    for name in PROXY_VARIABLES {
        // The value is not quoted, since it may hold a password.
        if let Ok(value) = std::env::var(name)
            && !value.is_empty()
            && Matcher::builder()
                .all(value)
                .build()
                .intercept(&somewhere)
                .is_none()
        {
            return Err(fault(format!(
                "{name} is not the address of a proxy, and is passed over."
            )));
        }
    }
    let Some(proxy) = Matcher::from_system().intercept(&somewhere) else {
        return Ok("No proxy is set.".into());
    };
    let uri = proxy.uri();
    if uri.scheme_str() != Some("http") {
        return Err(fault(
            "The proxy is not a plain HTTP one, so sandboxes cannot use it.".into(),
        ));
    }
    let address = format!(
        "{}:{}",
        uri.host().unwrap_or_default(),
        uri.port_u16().unwrap_or(80)
    );
    let connected = tokio::time::timeout(ANSWER_TIME, TcpStream::connect(&address)).await;
    match connected.unwrap_or_else(|late| Err(late.into())) {
        Ok(_) => Ok(format!("The proxy {address} answers.")),
        Err(error) => Err(fault(format!(
            "The proxy {address} does not answer: {}.",
            root_cause(&error)
        ))),
    }
}

fn check_certificates() -> Result<String> {
    let found = rustls_native_certs::load_native_certs();
    let why = match found.errors.first() {
        Some(error) => format!("Some certificates cannot be read: {error}."),
        None if found.certs.is_empty() => "No certificate authority is trusted.".into(),
        None => {
            return Ok(format!(
                "Paddock trusts {}.",
                count(
                    found.certs.len(),
                    "certificate authority",
                    "certificate authorities"
                )
            ));
        }
    };
    Err(Problem::new(Code::Config, why)
        .remedy("Check that SSL_CERT_FILE and SSL_CERT_DIR lead to certificates in PEM."))
}
