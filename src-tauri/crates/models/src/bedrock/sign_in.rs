//! Temporary AWS keys: by single sign-on, an assumed role, or a `credential_process`.

use aws_config::{
    BehaviorVersion, Region, profile::ProfileFileCredentialsProvider,
    provider_config::ProviderConfig,
};
use aws_credential_types::{
    Credentials,
    credential_fn::provide_credentials_fn,
    provider::{ProvideCredentials, error::CredentialsError},
};
use aws_smithy_runtime_api::{
    box_error::BoxError,
    client::{
        http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn},
        orchestrator::{HttpRequest, HttpResponse},
        result::ConnectorError,
    },
};
use paddock_core::prelude::*;

/// A `credential_process` may wait for a person to unlock it.
const SIGN_IN_TIME: Duration = Duration::from_secs(120);
const METADATA_SERVICES: [&str; 2] = ["Ec2InstanceMetadata", "EcsContainer"];

pub(super) async fn sign_in(profile: &str, region: String) -> Result<Credentials> {
    let config = ProviderConfig::without_region()
        .with_region(Some(Region::new(region)))
        .with_behavior_version(Some(BehaviorVersion::latest()))
        .with_http_client(http_client_fn(|_, _| SharedHttpConnector::new(OwnClient)));
    let mut builder = ProfileFileCredentialsProvider::builder()
        .configure(&config)
        .profile_name(profile);
    for service in METADATA_SERVICES {
        let refuse = || async {
            Err(CredentialsError::invalid_configuration(
                "Paddock asks no metadata service",
            ))
        };
        builder = builder.with_custom_provider(service, provide_credentials_fn(refuse));
    }
    let provider = builder.build();
    let failed = format!("Cannot sign in to AWS with the profile \"{profile}\"");
    let answer = tokio::time::timeout(SIGN_IN_TIME, provider.provide_credentials()).await;
    answer
        .explain(Code::Key, &failed)?
        .explain(Code::Key, &failed)
        .map_err(|problem| {
            problem.remedy(format!(
                "Check the profile. For single sign-on, run `aws sso login --profile {profile}`."
            ))
        })
}

/// Paddock's own HTTP client, so that the proxy and the certificates are the same as elsewhere.
#[derive(Debug)]
struct OwnClient;

impl HttpConnector for OwnClient {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        HttpConnectorFuture::new(async { send(request).await.map_err(ConnectorError::io) })
    }
}

async fn send(request: HttpRequest) -> Result<HttpResponse, BoxError> {
    let url = request.uri().parse()?;
    let mut outgoing = crate::client(&url)?.request(request.method().parse()?, url);
    for (name, value) in request.headers() {
        outgoing = outgoing.header(name, value);
    }
    let body = request.body().bytes().unwrap_or_default().to_vec();
    let response = outgoing.body(body).send().await?;
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let mut answer = HttpResponse::new(status.try_into()?, response.bytes().await?.into());
    for (name, value) in &headers {
        answer
            .headers_mut()
            .try_append(name.to_string(), value.to_str()?.to_owned())?;
    }
    Ok(answer)
}
