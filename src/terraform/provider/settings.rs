//! The `provider` block: how to reach the cluster and the Juju controller.

use kube::config::ExecConfig;
use serde_json::json;

use super::diagnostic::Failure;
use super::schema::Role::{Optional, Required, Sensitive};
use super::schema::types::{BOOL, LIST, MAP, STRING};
use super::schema::{Attribute, Schema};
use super::state::State;
use crate::command::Connection;
use crate::environment::Environment;
use crate::terraform::connection::{self, VARIABLES};

#[rustfmt::skip]
const KUBERNETES: &[Attribute] = &[
    ("kubeconfig", STRING, Sensitive, "A kubeconfig's text, plain or in base64. With it, no `KUBE_` variable is read."),
    ("kubeconfig_path", STRING, Optional, "A kubeconfig's path. With it, no `KUBE_` variable but `KUBE_CTX` is read."),
    ("context", STRING, Optional, "The same as `config_context`."),
    ("config_path", STRING, Optional, "A kubeconfig's path. By default `KUBE_CONFIG_PATH`."),
    ("config_paths", LIST, Optional, "Kubeconfigs to merge. By default `KUBE_CONFIG_PATHS`."),
    ("config_context", STRING, Optional, "The kubeconfig's context. By default `KUBE_CTX`."),
    ("config_context_cluster", STRING, Optional, "Another cluster of the kubeconfig. By default `KUBE_CTX_CLUSTER`."),
    ("config_context_auth_info", STRING, Optional, "Another user of the kubeconfig. By default `KUBE_CTX_AUTH_INFO`."),
    ("host", STRING, Optional, "The API server's URL. By default `KUBE_HOST`."),
    ("cluster_ca_certificate", STRING, Optional, "The server's CA, as PEM. By default `KUBE_CLUSTER_CA_CERT_DATA`."),
    ("insecure", BOOL, Optional, "Do not verify the server's certificate. By default `KUBE_INSECURE`."),
    ("tls_server_name", STRING, Optional, "The name in the server's certificate. By default `KUBE_TLS_SERVER_NAME`."),
    ("proxy_url", STRING, Optional, "The proxy, unless the kubeconfig names one. By default `KUBE_PROXY_URL`."),
    ("client_certificate", STRING, Optional, "A client certificate, as PEM. By default `KUBE_CLIENT_CERT_DATA`."),
    ("client_key", STRING, Sensitive, "Its key, as PEM. By default `KUBE_CLIENT_KEY_DATA`."),
    ("token", STRING, Sensitive, "A bearer token. By default `KUBE_TOKEN`."),
    ("username", STRING, Optional, "Refused, since Kubernetes no longer takes one."),
    ("password", STRING, Sensitive, "Refused, for the same reason."),
    ("ignore_annotations", LIST, Optional, "Refused. What a manifest does not declare is left alone already."),
    ("ignore_labels", LIST, Optional, "Refused, for the same reason."),
];

#[rustfmt::skip]
const EXEC: &[Attribute] = &[
    ("api_version", STRING, Required, "Such as `client.authentication.k8s.io/v1beta1`."),
    ("command", STRING, Required, "The program."),
    ("args", LIST, Optional, "Its arguments."),
    ("env", MAP, Optional, "Variables to add to its environment."),
];

#[rustfmt::skip]
const JUJU: &[Attribute] = &[
    ("juju_addresses", STRING, Optional, "The controller's addresses, with commas. By default `JUJU_CONTROLLER_ADDRESSES`."),
    ("juju_ca_certificate", STRING, Optional, "The controller's CA, as PEM. By default `JUJU_CA_CERT`."),
    ("juju_username", STRING, Optional, "The Juju user. By default `JUJU_USERNAME`."),
    ("juju_password", STRING, Sensitive, "That user's password. By default `JUJU_PASSWORD`."),
];
const JUJU_VARIABLES: [&str; 4] = [
    "JUJU_CONTROLLER_ADDRESSES",
    "JUJU_CA_CERT",
    "JUJU_USERNAME",
    "JUJU_PASSWORD",
];

/// Each argument, and those that contradict it.
const RIVALS: [(&str, &[&str]); 3] = [
    ("host", &["kubeconfig", "kubeconfig_path", "context"]),
    (
        "config_path",
        &["kubeconfig", "kubeconfig_path", "config_paths"],
    ),
    ("config_paths", &["kubeconfig", "kubeconfig_path"]),
];

/// The provider's arguments, any of which may be unknown until the apply.
pub struct Settings {
    config: State,
    environment: Environment,
}

/// The schema of the block.
pub fn schema() -> Schema {
    let exec = Schema::new(
        "exec",
        "A credential plugin. It runs again when its token expires.",
        &[EXEC],
    );
    let experiments = Schema::new(
        "experiments",
        "Refused: tfsafe has no experiments.",
        &[&[(
            "manifest_resource",
            BOOL,
            Optional,
            "Use `tfsafe_manifest`.",
        )]],
    );
    let description =
        "Applies Kubernetes manifests and registers Juju clouds, with plans that bind their apply.";
    Schema {
        blocks: vec![exec, experiments],
        ..Schema::new("tfsafe", description, &[KUBERNETES, JUJU])
    }
}

impl Settings {
    /// Checks that the arguments name one cluster.
    pub fn new(config: State, environment: Environment) -> Result<Self, Failure> {
        let is_given =
            |name: &str| config.given(name).is_some() || config.texts(name).next().is_some();
        if config
            .text("host")
            .is_some_and(|host| host.trim().is_empty())
        {
            return Err(Failure::invalid("host", "It is empty."));
        }
        for (name, rivals) in RIVALS.into_iter().filter(|(name, _)| is_given(name)) {
            if let Some(rival) = rivals.iter().find(|rival| is_given(rival)) {
                return Err(Failure::invalid(
                    rival,
                    format!("It contradicts {name}; give one or the other."),
                ));
            }
        }
        if config
            .given("context")
            .zip(config.given("config_context"))
            .is_some_and(|(one, other)| one != other)
        {
            return Err(Failure::invalid(
                "context",
                "It contradicts config_context; give one or the other.",
            ));
        }
        if let Some(name) = ["ignore_annotations", "ignore_labels"]
            .into_iter()
            .find(|name| is_given(name))
        {
            return Err(Failure::invalid(
                name,
                "Remove it: tfsafe leaves alone what a manifest does not declare. For a declared \
                 field, use the resource's `ignore`.",
            ));
        }
        if config.block("experiments").is_some() {
            return Err(Failure::new(
                "Invalid experiments",
                "Remove the block: tfsafe_manifest needs none.",
            ));
        }
        Ok(Self {
            config,
            environment,
        })
    }

    /// How to reach the cluster, unless that is unknown. No default stands in meanwhile.
    pub fn connection(&self) -> Result<Option<Connection>, Failure> {
        let config = &self.config;
        if config.is_unknown("exec") || KUBERNETES.iter().any(|(name, ..)| config.is_unknown(name))
        {
            return Ok(None);
        }
        let text = |name| {
            config
                .text(name)
                .map(String::from)
                .or(config.get(name).as_bool().map(|flag| flag.to_string()))
        };
        let settings = connection::Settings {
            kubeconfig: text("kubeconfig").map(Into::into),
            kubeconfig_path: text("kubeconfig_path"),
            context: text("context"),
            texts: VARIABLES
                .into_iter()
                .filter_map(|(name, _)| Some((name, text(name)?)))
                .collect(),
            config_paths: config.texts("config_paths").map(Into::into).collect(),
            exec: config.block("exec").as_ref().map(plugin).transpose()?,
        };
        Ok(Some(settings.connection(&self.environment)?))
    }

    /// The environment in which to look for the controller, unless that is unknown.
    pub fn juju_environment(&self) -> Option<Environment> {
        let mut environment = self.environment.clone();
        for ((argument, ..), variable) in JUJU.iter().zip(JUJU_VARIABLES) {
            if self.config.is_unknown(argument) {
                return None;
            }
            if let Some(value) = self.config.text(argument) {
                environment = environment.with_variable(variable, value);
            }
        }
        Some(environment)
    }
}

fn plugin(block: &State) -> Result<ExecConfig, Failure> {
    let variables = block
        .text_entries("env")
        .into_iter()
        .map(|(name, value)| json!({"name": name, "value": value}));
    let entry = json!({
        "apiVersion": block.text("api_version"),
        "command": block.text("command"),
        "args": Vec::from_iter(block.texts("args")),
        "env": Vec::from_iter(variables),
        "interactiveMode": "IfAvailable",
    });
    serde_json::from_value(entry).map_err(|_| {
        Failure::new(
            "Invalid exec",
            "It does not describe a credential plugin; give api_version and command.",
        )
    })
}
