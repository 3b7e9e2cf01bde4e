//! Signing a request with AWS keys from the environment or a profile. No metadata service is ever
//! asked.

use super::sign_in::sign_in;
use aws_credential_types::Credentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4,
};
use ini::Ini;
use paddock_core::{
    prelude::*,
    user_file::{expand_home, fault, read_text},
};
use reqwest::header::{HeaderName, HeaderValue};
use std::{collections::HashMap, sync::Mutex, time::SystemTime};

/// A profile with one of these gets temporary keys.
const SIGN_IN_SETTINGS: [&str; 4] = [
    "role_arn",
    "sso_session",
    "sso_start_url",
    "credential_process",
];
/// So long before they expire, temporary keys are fetched anew.
const RENEWAL_TIME: Duration = Duration::from_secs(300);

/// What the configuration says about AWS.
#[derive(Clone, Default)]
pub struct Aws {
    pub region: Option<String>,
    /// Naming one passes over the keys in the environment.
    pub profile: Option<String>,
    /// The last that a sign-in gave.
    temporary: Arc<Mutex<Option<Credentials>>>,
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    let value = value.trim();
    (!value.is_empty()).then(|| value.into())
}

impl Aws {
    pub fn new(region: Option<String>, profile: Option<String>) -> Self {
        Self {
            region,
            profile,
            temporary: Arc::default(),
        }
    }

    pub fn region(&self) -> String {
        self.stated_region()
            .unwrap_or_default()
            .unwrap_or("us-east-1".into())
    }

    pub(crate) fn stated_region(&self) -> Result<Option<String>> {
        let in_environment = variable("AWS_REGION").or_else(|| variable("AWS_DEFAULT_REGION"));
        match self.region.clone().or(in_environment) {
            None => Ok(self.profile_settings()?.remove("region")),
            region => Ok(region),
        }
    }

    pub(crate) fn api_key(&self) -> Option<String> {
        self.key_variable("AWS_BEARER_TOKEN_BEDROCK")
    }

    fn key_variable(&self, name: &str) -> Option<String> {
        match self.profile {
            Some(_) => None,
            None => variable(name),
        }
    }

    /// The secrets that a request may carry or be signed with.
    pub fn secrets(&self) -> Vec<String> {
        let mut secrets = Vec::from_iter(self.api_key());
        let temporary = lock(&self.temporary).clone();
        if let Some(keys) = temporary.or_else(|| self.written_keys().ok()?) {
            secrets.push(keys.secret_access_key().into());
            secrets.extend(keys.session_token().map(String::from));
        }
        secrets
    }

    pub(crate) async fn sign(&self, request: &mut reqwest::Request) -> Result<()> {
        let identity = self.credentials().await?.into();
        let region = self.region();
        let failed = "Cannot sign the request";
        let parameters = v4::SigningParams::builder()
            .identity(&identity)
            .region(&region)
            .name("bedrock")
            .time(SystemTime::now())
            .settings(SigningSettings::default())
            .build()
            .explain(Code::Key, failed)?
            .into();
        let body = request.body().and_then(reqwest::Body::as_bytes);
        let signable = SignableRequest::new(
            request.method().as_str(),
            request.url().as_str(),
            std::iter::empty(),
            SignableBody::Bytes(body.unwrap_or_default()),
        )
        .explain(Code::Key, failed)?;
        let signed = sign(signable, &parameters).explain(Code::Key, failed)?;
        for (name, value) in signed.output().headers() {
            request.headers_mut().insert(
                HeaderName::try_from(name).explain(Code::Key, failed)?,
                HeaderValue::try_from(value).explain(Code::Key, failed)?,
            );
        }
        Ok(())
    }

    async fn credentials(&self) -> Result<Credentials> {
        if let Some(keys) = self.written_keys()? {
            return Ok(keys);
        }
        let lasts = |keys: &Credentials| {
            keys.expiry()
                .is_some_and(|end| end > SystemTime::now() + RENEWAL_TIME)
        };
        let known = lock(&self.temporary).clone();
        if let Some(keys) = known.filter(lasts) {
            return Ok(keys);
        }
        let keys = sign_in(&self.profile_name(), self.region()).await?;
        *lock(&self.temporary) = Some(keys.clone());
        Ok(keys)
    }

    /// `None` if the profile signs in. They are read each time, as another program may renew them.
    fn written_keys(&self) -> Result<Option<Credentials>> {
        let keys = |get: &dyn Fn(&str) -> Option<String>| {
            Some(Credentials::new(
                get("aws_access_key_id")?,
                get("aws_secret_access_key")?,
                get("aws_session_token"),
                None,
                "paddock",
            ))
        };
        if let Some(keys) = keys(&|name| self.key_variable(&name.to_uppercase())) {
            return Ok(Some(keys));
        }
        let settings = self.profile_settings()?;
        if SIGN_IN_SETTINGS
            .iter()
            .any(|name| settings.contains_key(*name))
        {
            return Ok(None);
        }
        keys(&|name| settings.get(name).cloned())
            .map(Some)
            .ok_or_else(|| {
                let why = format!(
                    "There is no Bedrock API key, and the AWS profile \"{}\" has no access keys.",
                    self.profile_name()
                );
                Problem::new(Code::Key, why).remedy(
                "Store an API key in Settings, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, \
                 or name a profile that can sign in.",
            )
            })
    }

    fn profile_name(&self) -> String {
        self.profile
            .clone()
            .or_else(|| variable("AWS_PROFILE"))
            .unwrap_or_else(|| "default".into())
    }

    /// The credentials file wins over the configuration file.
    fn profile_settings(&self) -> Result<HashMap<String, String>> {
        let name = self.profile_name();
        let mut settings = HashMap::new();
        for (named_by, usual) in [
            ("AWS_CONFIG_FILE", "~/.aws/config"),
            ("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"),
        ] {
            let file = expand_home(&variable(named_by).unwrap_or(usual.into()));
            let text = read_text(&file, Code::Key)?.unwrap_or_default();
            // The parser's own message could quote a key.
            let profiles = Ini::load_from_str_noescape(&text)
                .map_err(|error| fault(&file, Some(error.line), "this is no setting"))?;
            for (section, properties) in &profiles {
                if let Some(section) = section
                    && section.trim_start_matches("profile ").trim() == name
                {
                    for (key, value) in properties.iter() {
                        settings.insert(key.to_lowercase(), value.to_owned());
                    }
                }
            }
        }
        Ok(settings)
    }
}
