//! The registries that the user's package managers are set to use.
//!
//! These files are another program's, so one that cannot be read counts as saying nothing. An
//! address that needs a login is passed over, since no credential may enter the sandbox.

use paddock_core::{Code, network::Endpoint, user_file::read_text};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

/// One package manager's.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Registries {
    pub endpoints: Vec<Endpoint>,
    /// As NAME=VALUE: what makes it use them in the sandbox.
    pub environment: Vec<String>,
}

impl Registries {
    /// `addresses` may be several, with white space, commas or bars between them.
    fn set(&mut self, variable: &str, addresses: Option<String>) {
        let Some(addresses) = addresses else { return };
        let addresses = addresses.trim().trim_matches(['"', '\'']);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || " \n:/.,|+-_~%".contains(c);
        let each = addresses.split([' ', '\n', ',', '|']);
        let urls = each.filter(|word| !matches!(*word, "" | "direct" | "off"));
        let endpoints: Option<Vec<_>> = urls
            .map(|url| Endpoint::of_url(url.trim_start_matches("sparse+")))
            .collect();
        if let Some(endpoints) = endpoints
            && !endpoints.is_empty()
            && addresses.chars().all(is_plain)
            && !addresses.split('/').any(looks_like_token)
        {
            self.endpoints.extend(endpoints);
            self.environment
                .push(format!("{variable}={}", addresses.replace('\n', " ")));
        }
    }
}

/// Where a user's settings are.
#[derive(Debug, Clone)]
pub(crate) struct UserSettings {
    pub home: PathBuf,
    pub variable: fn(&str) -> Option<String>,
}

impl UserSettings {
    pub fn of_this_user() -> Option<Self> {
        Some(Self {
            home: std::env::home_dir()?,
            variable: |name| std::env::var(name).ok().filter(|value| !value.is_empty()),
        })
    }

    pub fn registries(&self) -> [Registries; 4] {
        [self.python(), self.npm(), self.cargo(), self.go()].map(|found| {
            let needs_login = found
                .endpoints
                .iter()
                .any(|endpoint| self.has_login(endpoint));
            if needs_login {
                Registries::default()
            } else {
                found
            }
        })
    }

    fn has_login(&self, endpoint: &Endpoint) -> bool {
        let logins = text_of(&self.home.join(".netrc")).unwrap_or_default();
        logins.split_whitespace().any(|word| word == endpoint.host)
    }

    fn python(&self) -> Registries {
        let pip = self.pip_settings();
        let of_pip = |variable, key| (self.variable)(variable).or_else(|| pip.get(key).cloned());
        let mut found = Registries::default();
        found.set("PIP_INDEX_URL", of_pip("PIP_INDEX_URL", "index-url"));
        found.set(
            "PIP_EXTRA_INDEX_URL",
            of_pip("PIP_EXTRA_INDEX_URL", "extra-index-url"),
        );
        found.set("UV_DEFAULT_INDEX", self.uv_index());
        found
    }

    /// A later file overrides an earlier one, and `[install]` overrides `[global]`.
    fn pip_settings(&self) -> HashMap<String, String> {
        let chosen = (self.variable)("PIP_CONFIG_FILE").map(PathBuf::from);
        // This is how pip is told to read no file.
        if chosen.as_deref() == Some(Path::new("/dev/null")) {
            return HashMap::new();
        }
        let usual = [
            "/etc/pip.conf".into(),
            self.home.join(".pip/pip.conf"),
            self.config_folder().join("pip/pip.conf"),
            self.home.join("Library/Application Support/pip/pip.conf"),
            self.home.join("AppData/Roaming/pip/pip.ini"),
        ];
        let options = || ini::ParseOption {
            enabled_escape: false,
            enabled_indented_mutiline_value: true,
            ..Default::default()
        };
        let files = usual.into_iter().chain(chosen);
        let files: Vec<_> = files
            .filter_map(|file| ini::Ini::load_from_str_opt(&text_of(&file)?, options()).ok())
            .collect();
        let mut settings = HashMap::new();
        for section in ["global", "install"] {
            for (key, value) in files
                .iter()
                .filter_map(|file| file.section(Some(section)))
                .flatten()
            {
                settings.insert(key.to_lowercase().replace('_', "-"), value.to_owned());
            }
        }
        settings
    }

    fn uv_index(&self) -> Option<String> {
        let from_file = || {
            let settings = toml_of(&self.config_folder().join("uv/uv.toml"))?;
            let indexes = settings.get("index").and_then(toml::Value::as_array);
            let is_default = |index: &&toml::Value| index.get("default") == Some(&true.into());
            let default = indexes.and_then(|indexes| indexes.iter().find(is_default)?.get("url"));
            Some(default.or(settings.get("index-url"))?.as_str()?.to_owned())
        };
        self.first_variable(&["UV_DEFAULT_INDEX", "UV_INDEX_URL"])
            .or_else(from_file)
    }

    fn npm(&self) -> Registries {
        let chosen = self.first_variable(&["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"]);
        let file = chosen.map_or_else(|| self.home.join(".npmrc"), PathBuf::from);
        let text = text_of(&file).unwrap_or_default();
        let settings: HashMap<_, _> = text
            .lines()
            .filter_map(|line| line.split_once('='))
            .map(|(key, value)| (key.trim(), value))
            .collect();
        let from_file = || settings.get("registry").map(|&address| address.into());
        let mut found = Registries::default();
        let address = self.first_variable(&["npm_config_registry", "NPM_CONFIG_REGISTRY"]);
        found.set("npm_config_registry", address.or_else(from_file));
        // Such keys read `//host/path/:_authToken`.
        let needs_login = |endpoint: &Endpoint| {
            let start = format!("//{}", endpoint.host);
            settings
                .keys()
                .any(|key| key.starts_with(&start) && key.contains(":_"))
        };
        if found.endpoints.iter().any(needs_login) {
            Registries::default()
        } else {
            found
        }
    }

    fn cargo(&self) -> Registries {
        let folder =
            (self.variable)("CARGO_HOME").map_or_else(|| self.home.join(".cargo"), PathBuf::from);
        let mirror = || {
            let settings =
                toml_of(&folder.join("config")).or_else(|| toml_of(&folder.join("config.toml")))?;
            let text = |table: &str, name: &str, key: &str| {
                settings.get(table)?.get(name)?.get(key)?.as_str()
            };
            let name = text("source", "crates-io", "replace-with")?;
            Some(
                text("source", name, "registry")
                    .or(text("registries", name, "index"))?
                    .to_owned(),
            )
        };
        let mut found = Registries::default();
        found.set("PADDOCK_CARGO_MIRROR", mirror());
        found
    }

    fn go(&self) -> Registries {
        let from_file = || {
            let text = text_of(&self.config_folder().join("go/env"))?;
            text.lines()
                .find_map(|line| line.strip_prefix("GOPROXY="))
                .map(str::to_owned)
        };
        let mut found = Registries::default();
        found.set("GOPROXY", (self.variable)("GOPROXY").or_else(from_file));
        found
    }

    fn config_folder(&self) -> PathBuf {
        (self.variable)("XDG_CONFIG_HOME").map_or_else(|| self.home.join(".config"), PathBuf::from)
    }

    fn first_variable(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| (self.variable)(name))
    }
}

/// Some registries take their token as a part of the path.
fn looks_like_token(part: &str) -> bool {
    let has = |kind: fn(&char) -> bool| part.chars().any(|c| kind(&c));
    part.len() >= 16
        && !part.contains('.')
        && has(char::is_ascii_digit)
        && has(char::is_ascii_alphabetic)
}

fn text_of(file: &Path) -> Option<String> {
    read_text(file, Code::Config).ok()?
}

fn toml_of(file: &Path) -> Option<toml::Table> {
    text_of(file)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment_from(files: &[(&str, &str)]) -> Vec<String> {
        let home = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let file = home.path().join(path);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        let user = UserSettings {
            home: home.path().into(),
            variable: |name| (name == "PIP_CONFIG_FILE").then(|| "/dev/null".into()),
        };
        user.registries()
            .into_iter()
            .flat_map(|each| each.environment)
            .collect()
    }

    #[test]
    fn each_package_manager_is_read_as_people_save_its_file() {
        let found = environment_from(&[
            (
                ".npmrc",
                "\u{feff}; ours\r\nregistry = \"https://npm.corp.test/repo/\"\r\n",
            ),
            (
                ".config/uv/uv.toml",
                "[[index]]\nurl = 'https://py.corp.test/simple'\ndefault = true",
            ),
            (".config/go/env", "GOPROXY=https://go.corp.test,direct\n"),
            (
                ".cargo/config.toml",
                "[source.crates-io]\nreplace-with = 'ours'\n\
                 [source.ours]\nregistry = 'sparse+https://rust.corp.test/index/'",
            ),
        ]);
        assert_eq!(
            found,
            [
                "UV_DEFAULT_INDEX=https://py.corp.test/simple",
                "npm_config_registry=https://npm.corp.test/repo/",
                "PADDOCK_CARGO_MIRROR=sparse+https://rust.corp.test/index/",
                "GOPROXY=https://go.corp.test,direct",
            ]
        );
    }

    #[test]
    fn an_address_that_needs_a_login_or_cannot_be_reached_is_passed_over() {
        for settings in [
            "registry=https://me:secret@npm.corp.test/",
            "registry=https://npm.corp.test/?token=secret",
            "registry=https://npm.corp.test/\n//npm.corp.test/:_authToken=secret",
            "registry=http://localhost:4873/",
            "registry=${REGISTRY}",
            "registry=https://npm.corp.test/a1B2c3D4e5F6g7H8/repo/",
            "registry=https://known.corp.test/",
            "#registry=https://npm.corp.test/",
        ] {
            let logins = (".netrc", "machine known.corp.test login me password secret");
            assert_eq!(
                environment_from(&[(".npmrc", settings), logins]),
                [""; 0],
                "{settings}"
            );
        }
    }
}
