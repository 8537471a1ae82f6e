//! Which cluster the modules and the provider reach. The settings and their variables are those of
//! Terraform's Kubernetes provider, with its precedence.
//!
//! Reference: `initializeConfiguration` in `kubernetes/provider.go` of
//! <https://github.com/hashicorp/terraform-provider-kubernetes>

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use kube::config::ExecConfig;
use secrecy::{ExposeSecret, SecretString};

use crate::change::Error;
use crate::command::Connection;
use crate::environment::Environment;
use crate::kubeconfig::{Overrides, Source};
use crate::retry::Limits;

/// Each setting that is text, and the variable that stands in for it.
pub const VARIABLES: [(&str, &str); 14] = [
    ("host", "KUBE_HOST"),
    ("insecure", "KUBE_INSECURE"),
    ("tls_server_name", "KUBE_TLS_SERVER_NAME"),
    ("cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA"),
    ("client_certificate", "KUBE_CLIENT_CERT_DATA"),
    ("client_key", "KUBE_CLIENT_KEY_DATA"),
    ("token", "KUBE_TOKEN"),
    ("username", "KUBE_USER"),
    ("password", "KUBE_PASSWORD"),
    ("proxy_url", "KUBE_PROXY_URL"),
    ("config_path", "KUBE_CONFIG_PATH"),
    ("config_context", "KUBE_CTX"),
    ("config_context_cluster", "KUBE_CTX_CLUSTER"),
    ("config_context_auth_info", "KUBE_CTX_AUTH_INFO"),
];

/// What a configuration says about the connection.
#[derive(Default)]
pub struct Settings {
    /// These three are tfsafe's own. The first two name a whole connection.
    pub kubeconfig: Option<SecretString>,
    pub kubeconfig_path: Option<String>,
    pub context: Option<String>,
    /// Those of `VARIABLES` that are given.
    pub texts: BTreeMap<&'static str, String>,
    pub config_paths: Vec<String>,
    pub exec: Option<ExecConfig>,
}

impl Settings {
    /// Fills in what is not given from the variables.
    pub fn connection(mut self, environment: &Environment) -> Result<Connection, Error> {
        self.kubeconfig_path.take_if(|path| path.is_empty());
        self.context.take_if(|name| name.is_empty());
        for (name, variable) in VARIABLES {
            // KUBE_CTX speaks of the kubeconfigs on this machine, not of one that was passed in.
            let counts = self.kubeconfig.is_none()
                && (self.kubeconfig_path.is_none() || variable == "KUBE_CTX");
            if counts && let Some(value) = environment.get(variable) {
                self.texts.entry(name).or_insert(value);
            }
        }
        self.texts.retain(|_, text| !text.is_empty());
        let mut overrides = self.overrides()?;
        let source = self.source(&overrides, environment)?;
        if matches!(&source, Source::Files(paths) if paths.is_empty()) {
            (overrides.context, overrides.cluster, overrides.user) = (None, None, None);
        }
        Ok(Connection {
            source,
            overrides,
            environment: environment.clone(),
            limits: Limits::default(),
        })
    }

    fn overrides(&self) -> Result<Overrides, Error> {
        let text = |name| self.texts.get(name).cloned();
        if text("username").or(text("password")).is_some() {
            return Err(Error::input(
                "Kubernetes takes no username and password; use token, exec or a client \
                 certificate in place of those, or of KUBE_USER and KUBE_PASSWORD",
            ));
        }
        let insecure = match text("insecure").map(|text| text.to_lowercase()).as_deref() {
            None | Some("0" | "f" | "false") => None,
            Some("1" | "t" | "true") => Some(true),
            Some(_) => return Err(Error::input("KUBE_INSECURE must be true or false")),
        };
        Ok(Overrides {
            context: self.context.clone().or(text("config_context")),
            cluster: text("config_context_cluster"),
            user: text("config_context_auth_info"),
            server: text("host"),
            insecure,
            tls_server_name: text("tls_server_name"),
            certificate_authority_data: text("cluster_ca_certificate"),
            client_certificate_data: text("client_certificate"),
            client_key_data: text("client_key").map(Into::into),
            token: text("token").map(Into::into),
            exec: self.exec.clone(),
            default_proxy: text("proxy_url"),
            ..Overrides::default()
        })
    }

    fn source(self, overrides: &Overrides, environment: &Environment) -> Result<Source, Error> {
        if let Some(text) = self.kubeconfig {
            if text.expose_secret().trim().is_empty() {
                return Err(Error::input("the kubeconfig input is empty"));
            }
            return Ok(Source::Text(text));
        }
        if let Some(path) = self
            .kubeconfig_path
            .as_ref()
            .or(self.texts.get("config_path"))
        {
            return Ok(Source::File(expand_home(path.into(), environment)));
        }
        let mut paths = Vec::from_iter(self.config_paths.into_iter().map(PathBuf::from));
        if paths.is_empty() {
            paths.extend(
                environment
                    .get_os("KUBE_CONFIG_PATHS")
                    .into_iter()
                    .flat_map(env::split_paths),
            );
        }
        if !paths.is_empty() || overrides.server.is_some() {
            return Ok(Source::Files(
                paths
                    .into_iter()
                    .map(|path| expand_home(path, environment))
                    .collect(),
            ));
        }
        // Whoever gives one cluster's credential does not mean whichever cluster is the default.
        if overrides.has_credential()
            || overrides.client_key_data.is_some()
            || overrides.certificate_authority_data.is_some()
        {
            return Err(Error::input(
                "a credential or a CA is given, but no cluster; give host or config_path, or set \
                 KUBE_HOST or KUBE_CONFIG_PATH",
            ));
        }
        Ok(Source::Environment)
    }
}

/// As Terraform's provider does, since no shell has.
fn expand_home(path: PathBuf, environment: &Environment) -> PathBuf {
    match (path.strip_prefix("~"), &environment.home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_kubeconfig_serves_only_if_nothing_else_is_named() {
        for (path, variables, expected) in [
            (None, &[][..], "Environment None None"),
            (None, &[("KUBE_CTX", "a")], "Environment Some(\"a\") None"),
            (
                None,
                &[("KUBE_CONFIG_PATHS", "a"), ("KUBE_CONFIG_PATH", "b")],
                "File(\"b\") None None",
            ),
            (
                None,
                &[("KUBE_CONFIG_PATHS", "a"), ("KUBE_HOST", "h")],
                "Files([\"a\"]) None Some(\"h\")",
            ),
            (
                None,
                &[("KUBE_HOST", "h"), ("KUBE_CTX", "a")],
                "Files([]) None Some(\"h\")",
            ),
            (
                Some("own"),
                &[("KUBE_HOST", "h"), ("KUBE_CTX", "a")],
                "File(\"own\") Some(\"a\") None",
            ),
            (None, &[("KUBE_TOKEN", "t")], "refused"),
            (None, &[("KUBE_HOST", "h"), ("KUBE_USER", "u")], "refused"),
            (
                None,
                &[("KUBE_HOST", "h"), ("KUBE_INSECURE", "yes")],
                "refused",
            ),
        ] {
            let settings = Settings {
                kubeconfig_path: path.map(Into::into),
                ..Settings::default()
            };
            let found = settings.connection(&Environment::with(variables)).map(
                |Connection {
                     source, overrides, ..
                 }| {
                    format!("{source:?} {:?} {:?}", overrides.context, overrides.server)
                },
            );
            assert_eq!(
                found.as_deref().unwrap_or("refused"),
                expected,
                "{variables:?}"
            );
        }
    }
}
