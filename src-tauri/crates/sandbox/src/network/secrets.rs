//! Secrets of which the sandbox has only a placeholder. The value is put in on the way to the
//! secret's own hosts, and taken out of what comes back.
//!
//! That needs their TLS opened, so the sandbox trusts an authority that lasts one invocation.

use super::{
    Stream,
    local::{Answer, plain_answer, serve_http},
    request::authority,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{StreamExt, stream};
use hyper::{
    Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{self, HeaderMap, HeaderValue},
};
use memchr::memmem;
use paddock_core::{network::Route, prelude::*, problem::root_cause};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use std::{error::Error, io};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{ServerConfig, crypto::aws_lc_rs, pki_types::PrivateKeyDer},
};

type Failure = Box<dyn Error + Send + Sync>;
/// A text, and what is put in its place.
type Swap = (Vec<u8>, Vec<u8>);

/// They belong to one connection, or would keep an answer from being read.
const DROPPED_HEADERS: [&str; 8] = [
    "host",
    "connection",
    "proxy-connection",
    "proxy-authorization",
    "transfer-encoding",
    "upgrade",
    "expect",
    "accept-encoding",
];

#[derive(Clone)]
pub struct Secret {
    pub name: String,
    pub value: String,
    /// Without a port, an entry means the two of the web.
    pub hosts: Vec<String>,
}

impl Secret {
    pub fn placeholder(&self) -> String {
        format!("paddock-holds-{}-outside", self.name)
    }

    fn belongs_to(&self, host: &str, port: u16) -> bool {
        self.hosts.iter().any(|entry| {
            *entry == authority(host, port) || (entry == host && matches!(port, 80 | 443))
        })
    }
}

pub struct Secrets {
    all: Vec<Secret>,
    issuer: CertifiedIssuer<'static, KeyPair>,
}

impl Secrets {
    pub fn new(all: Vec<Secret>) -> Result<Self> {
        let mut own = CertificateParams::default();
        own.distinguished_name
            .push(DnType::CommonName, "Paddock, for one run");
        own.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        own.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let issuer = KeyPair::generate().and_then(|key| CertifiedIssuer::self_signed(own, key));
        Ok(Self {
            all,
            issuer: issuer.explain(Code::Sandbox, "Cannot make a certificate")?,
        })
    }

    /// In PEM.
    pub fn authority(&self) -> String {
        self.issuer.pem()
    }

    pub(super) fn any_belongs_to(&self, host: &str, port: u16) -> bool {
        self.all.iter().any(|secret| secret.belongs_to(host, port))
    }

    /// `is_tunnel` says that the client speaks TLS, as the host then does.
    pub(super) async fn serve(
        &self,
        client: impl Stream,
        host: &str,
        port: u16,
        is_tunnel: bool,
        route: Route,
    ) -> io::Result<()> {
        let own = self
            .all
            .iter()
            .filter(|secret| secret.belongs_to(host, port));
        let scheme = if is_tunnel { "https" } else { "http" };
        let site = Site {
            origin: format!("{scheme}://{}", authority(host, port)),
            client: client_for(host, route).map_err(io::Error::other)?,
            swaps: own
                .map(|secret| (secret.placeholder().into(), secret.value.clone().into()))
                .collect(),
        };
        let answer = |request| site.answer(request);
        if !is_tunnel {
            return serve_http(client, answer).await;
        }
        let acceptor = self.acceptor_for(host).map_err(io::Error::other)?;
        serve_http(acceptor.accept(client).await?, answer).await
    }

    fn acceptor_for(&self, host: &str) -> Result<TlsAcceptor, Failure> {
        let key = KeyPair::generate()?;
        let mut site = CertificateParams::new([host.to_owned()])?;
        site.use_authority_key_identifier_extension = true;
        site.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let certificate = site.signed_by(&key, &self.issuer)?;
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(
                vec![certificate.into()],
                PrivateKeyDer::Pkcs8(key.serialize_der().into()),
            )?;
        Ok(Arc::new(config).into())
    }
}

/// It follows no redirect, and goes only to the addresses that were checked.
fn client_for(host: &str, route: Route) -> reqwest::Result<reqwest::Client> {
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    match route {
        Route::Direct(addresses) => builder.no_proxy().resolve_to_addrs(host, &addresses),
        // The client finds the user's proxy where the route has it from.
        Route::Proxy { .. } => builder,
    }
    .build()
}

struct Site {
    origin: String,
    client: reqwest::Client,
    swaps: Vec<Swap>,
}

impl Site {
    async fn answer(&self, request: Request<Incoming>) -> Answer {
        self.pass_on(request).await.unwrap_or_else(|error| {
            plain_answer(
                StatusCode::BAD_GATEWAY,
                format!("Paddock: {}\n", root_cause(error.as_ref())),
            )
        })
    }

    /// Only headers get the value. In a path or a body, the host might store it for anyone to read.
    async fn pass_on(&self, request: Request<Incoming>) -> Result<Answer, Failure> {
        let (mut head, body) = request.into_parts();
        let mut swaps = self.swaps.clone();
        swaps.extend(self.basic_login(&head.headers));
        swap_headers(&mut head.headers, &swaps)?;
        let path = head
            .uri
            .path_and_query()
            .map(|path| path.as_str())
            .filter(|path| path.starts_with('/'));
        let url = format!("{}{}", self.origin, path.unwrap_or("/"));
        let outgoing = self
            .client
            .request(head.method, url)
            .headers(head.headers)
            .header(header::ACCEPT_ENCODING, "identity");
        let (mut head, body) =
            Response::from(outgoing.body(reqwest::Body::wrap(body)).send().await?).into_parts();

        if head
            .headers
            .get(header::CONTENT_ENCODING)
            .is_some_and(|encoding| encoding != "identity")
        {
            return Err("the answer is compressed, so it cannot be searched for the secret".into());
        }
        let back: Vec<_> = swaps
            .into_iter()
            .map(|(placeholder, value)| (value, placeholder))
            .collect();
        head.headers.remove(header::CONTENT_LENGTH);
        swap_headers(&mut head.headers, &back)?;
        head.version = hyper::Version::HTTP_11;
        Ok(Response::from_parts(head, scrubbed(body, back)))
    }

    /// Git and others send a token as a password, in base64.
    fn basic_login(&self, headers: &HeaderMap) -> Option<Swap> {
        let encoded = headers
            .get(header::AUTHORIZATION)?
            .as_bytes()
            .strip_prefix(b"Basic ")?;
        let login = swapped(&BASE64_STANDARD.decode(encoded).ok()?, &self.swaps);
        Some((encoded.into(), BASE64_STANDARD.encode(login).into())).filter(|(old, new)| old != new)
    }
}

fn swap_headers(headers: &mut HeaderMap, swaps: &[Swap]) -> Result<(), Failure> {
    for name in DROPPED_HEADERS {
        headers.remove(name);
    }
    for value in headers.values_mut() {
        *value = HeaderValue::from_bytes(&swapped(value.as_bytes(), swaps))?;
    }
    Ok(())
}

fn swapped(bytes: &[u8], swaps: &[Swap]) -> Vec<u8> {
    let mut result = bytes.to_vec();
    for (old, new) in swaps {
        let places: Vec<_> = memmem::find_iter(&result, old).collect();
        for place in places.into_iter().rev() {
            result.splice(place..place + old.len(), new.iter().copied());
        }
    }
    result
}

/// What may be the start of a value is held back until the next piece has come.
fn scrubbed(
    body: reqwest::Body,
    swaps: Vec<Swap>,
) -> stream::BoxStream<'static, io::Result<Bytes>> {
    let mut held = Vec::new();
    let pieces = http_body_util::BodyExt::into_data_stream(body)
        .map(Some)
        .chain(stream::iter([None]));
    pieces
        .map(move |piece| {
            let Some(piece) = piece else {
                return Ok(std::mem::take(&mut held).into());
            };
            held.extend(piece.map_err(io::Error::other)?);
            let mut clean = swapped(&held, &swaps);
            let starts = swaps
                .iter()
                .flat_map(|(value, _)| (1..value.len()).filter_map(|length| value.get(..length)));
            let open = starts
                .filter(|start| clean.ends_with(start))
                .map(<[u8]>::len)
                .max();
            held = clean.split_off(clean.len() - open.unwrap_or(0));
            Ok(clean.into())
        })
        .boxed()
}
