//! The files that the `juju` client keeps (jujuclient/). It replaces them atomically,
//! so reading needs no lock.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use k8s_openapi::jiff::Timestamp;
use secrecy::SecretString;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::Error;
use crate::environment::Environment;

/// The folder of the `juju` client.
pub struct Store {
    pub folder: PathBuf,
}

/// The content of `controllers.yaml`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Controllers {
    pub controllers: BTreeMap<String, Entry>,
    pub current_controller: String,
}

/// One controller in `controllers.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Entry {
    pub uuid: String,
    pub api_endpoints: Vec<String>,
    pub ca_cert: String,
    pub public_hostname: String,
    pub oidc_login: bool,
    /// The controller's own cloud and region.
    pub cloud: String,
    pub region: String,
    pub proxy_config: Option<ProxyConfig>,
}

/// A controller's `proxy-config`.
#[derive(Clone, Deserialize)]
pub struct ProxyConfig {
    pub config: PortForward,
}

/// How to reach a controller that is hosted on Kubernetes.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct PortForward {
    pub api_host: String,
    pub ca_cert: String,
    pub namespace: String,
    pub remote_port: String,
    pub service: String,
    pub service_account_token: SecretString,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Accounts {
    controllers: BTreeMap<String, Account>,
}

/// One controller's user in `accounts.yaml`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Account {
    pub user: String,
    pub password: SecretString,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Cookie {
    name: String,
    value: String,
    domain: String,
    expires: Timestamp,
}

/// Logins that `juju` stored in place of a password. To us each is opaque.
#[derive(Default)]
pub struct Macaroons {
    pub current: Vec<Value>,
    pub has_expired: bool,
}

impl Store {
    /// Finds the folder as `juju` does.
    pub fn locate(environment: &Environment) -> Self {
        let set = |name| environment.get_os(name).map(PathBuf::from);
        let usual = || match cfg!(windows) {
            true => set("APPDATA").unwrap_or_default().join("Juju"),
            false => set("XDG_DATA_HOME")
                .unwrap_or_else(|| {
                    environment
                        .home
                        .clone()
                        .unwrap_or_default()
                        .join(".local/share")
                })
                .join("juju"),
        };
        Self {
            folder: set("JUJU_DATA").unwrap_or_else(usual),
        }
    }

    /// Reads `controllers.yaml`.
    pub fn controllers(&self) -> Result<Controllers, Error> {
        self.read("controllers.yaml")
    }

    /// Reads a controller's user from `accounts.yaml`.
    pub fn account(&self, controller: &str) -> Result<Account, Error> {
        Ok(self
            .read::<Accounts>("accounts.yaml")?
            .controllers
            .remove(controller)
            .unwrap_or_default())
    }

    /// Reads a controller's stored logins from its cookie file.
    pub fn macaroons(&self, controller: &str, entry: &Entry) -> Result<Macaroons, Error> {
        let domain = if entry.public_hostname.is_empty() {
            &entry.uuid
        } else {
            &entry.public_hostname
        };
        let mut cookies: Vec<Cookie> = self.read(&format!("cookies/{controller}.json"))?;
        cookies.retain(|cookie| cookie.name.starts_with("macaroon-") && cookie.domain == *domain);
        let (current, expired): (Vec<_>, Vec<_>) = cookies
            .into_iter()
            .partition(|cookie| cookie.expires > Timestamp::now());
        let decode = |cookie: &Cookie| {
            serde_json::from_slice(&BASE64_STANDARD.decode(&cookie.value).ok()?).ok()
        };
        Ok(Macaroons {
            current: current.iter().filter_map(decode).collect(),
            has_expired: !expired.is_empty(),
        })
    }

    /// A file that is missing or empty holds nothing.
    fn read<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, Error> {
        let path = self.folder.join(name);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
            other => other.map_err(|error| {
                Error::Setup(format!("cannot read {}: {error}", path.display()))
            })?,
        };
        // The parser's own message could quote a password.
        let invalid = |error: serde_yaml::Error| {
            let line = error.location().map_or(1, |location| location.line());
            Error::Setup(format!(
                "{}:{line}: this is not what juju writes there",
                path.display()
            ))
        };
        serde_yaml::from_slice::<Option<T>>(&bytes)
            .map(Option::unwrap_or_default)
            .map_err(invalid)
    }
}
