//! The `provider` block: how to reach the cluster and the Juju controller.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::diagnostic::Failure;
use super::schema;
use super::state::State;
use crate::change::Error;
use crate::command::Connection;
use crate::environment::Environment;
use crate::kubeconfig::Source;
use crate::terraform;

/// The arguments that stand in for the variables of Terraform's Juju provider.
const JUJU: [(&str, &str); 4] = [
    ("juju_addresses", "JUJU_CONTROLLER_ADDRESSES"),
    ("juju_ca_certificate", "JUJU_CA_CERT"),
    ("juju_username", "JUJU_USERNAME"),
    ("juju_password", "JUJU_PASSWORD"),
];
const WITH_HOST: [&str; 4] = [
    "cluster_ca_certificate",
    "client_certificate",
    "client_key",
    "token",
];
const WITHOUT_HOST: [&str; 3] = ["kubeconfig", "kubeconfig_path", "context"];

/// The provider's arguments, any of which may be unknown until the apply.
pub struct Settings {
    config: State,
    environment: Environment,
}

impl Settings {
    /// Checks that the arguments name one cluster.
    pub fn new(config: State, environment: Environment) -> Result<Self, Failure> {
        let (misfits, cause) = match config.text("host") {
            _ if config.is_unknown("host") => (&[][..], ""),
            Some(host) if host.trim().is_empty() => {
                return Err(Failure::invalid("host", "It is empty."));
            }
            Some(_) => (
                &WITHOUT_HOST[..],
                "With host, no kubeconfig is read; give one or the other.",
            ),
            None => (&WITH_HOST[..], "It is used only together with host."),
        };
        match misfits
            .iter()
            .find(|name| config.text(name).is_some_and(|text| !text.is_empty()))
        {
            Some(misfit) => Err(Failure::invalid(misfit, cause)),
            None => Ok(Self {
                config,
                environment,
            }),
        }
    }

    /// How to reach the cluster, unless that is unknown. No default stands in meanwhile.
    pub fn connection(&self) -> Result<Option<Connection>, Failure> {
        let mut names = schema::PROVIDER.iter().map(|attribute| attribute.name);
        if names.any(|name| !name.starts_with("juju_") && self.config.is_unknown(name)) {
            return Ok(None);
        }
        let text = |name| self.config.text(name).map(String::from);
        let kubeconfig = self
            .kubeconfig_of_host()
            .or(text("kubeconfig"))
            .map(Into::into);
        let connection = terraform::connection(
            kubeconfig,
            text("kubeconfig_path"),
            text("context"),
            &self.environment,
        )?;
        // Whoever set one of these for the Kubernetes provider may not mean the default cluster.
        let is_set = |name: &&str| self.environment.get_os(name).is_some();
        if matches!(connection.source, Source::Environment)
            && !is_set(&"KUBECONFIG")
            && let Some(variable) = ["KUBE_HOST", "KUBE_CONFIG_PATHS"].into_iter().find(is_set)
        {
            let cause = format!(
                "{variable} is set, but tfsafe does not read it; name the cluster with \
                 kubeconfig_path, host or KUBE_CONFIG_PATH"
            );
            return Err(Error::input(cause).into());
        }
        Ok(Some(connection))
    }

    /// The environment in which to look for the controller, unless that is unknown.
    pub fn juju_environment(&self) -> Option<Environment> {
        let mut environment = self.environment.clone();
        for (argument, variable) in JUJU {
            if self.config.is_unknown(argument) {
                return None;
            }
            if let Some(value) = self.config.text(argument) {
                environment = environment.with_variable(variable, value);
            }
        }
        Some(environment)
    }

    fn kubeconfig_of_host(&self) -> Option<String> {
        let host = self.config.text("host")?;
        let server = if host.contains("://") {
            host.into()
        } else {
            format!("https://{host}")
        };
        let encoded = |name| {
            self.config
                .text(name)
                .map(|pem| BASE64_STANDARD.encode(pem))
        };
        let cluster = json!({"server": server, "certificate-authority-data": encoded("cluster_ca_certificate")});
        let user = json!({
            "token": self.config.text("token"),
            "client-certificate-data": encoded("client_certificate"),
            "client-key-data": encoded("client_key"),
        });
        let kubeconfig = json!({
            "clusters": [{"name": "host", "cluster": cluster}],
            "users": [{"name": "host", "user": user}],
            "contexts": [{"name": "host", "context": {"cluster": "host", "user": "host"}}],
            "current-context": "host",
        });
        Some(kubeconfig.to_string())
    }
}
