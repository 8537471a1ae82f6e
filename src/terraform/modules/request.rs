//! What a module asks for. A request for `destroy` lies in Terraform's state, so every
//! later version must read it: add fields with a default, and remove none.

use std::collections::BTreeMap;
use std::path::PathBuf;

use secrecy::SecretString;
use serde::Deserialize;

use crate::change::Error;
use crate::command::{
    Choice, CloudCommand, CloudOptions, Connection, FIELD_MANAGER, ManifestCommand, Options,
    SetOwner,
};
use crate::environment::Environment;
use crate::manifest::Input;
use crate::retry::{Limits, parse_timeout};
use crate::terraform::cluster_id::ClusterId;
use crate::terraform::connection::Settings;

/// The inputs of one module instance.
#[derive(Deserialize)]
pub struct Request {
    kubeconfig: Option<SecretString>,
    kubeconfig_path: Option<String>,
    context: Option<String>,
    timeout: Option<String>,
    cluster: Option<String>,
    set: Option<Set>,
    cloud: Option<Cloud>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Set {
    name: String,
    namespace: Option<String>,
    manifests: Vec<String>,
    paths: Vec<PathBuf>,
    force_conflicts: bool,
    ignore: Vec<String>,
    recreate: bool,
    allow_data_loss: bool,
    wait: bool,
    wait_for: Vec<String>,
    run_once: bool,
    token: Option<String>,
    holder: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cloud {
    name: String,
    controller: Option<String>,
    storage: Option<String>,
    skip_storage: bool,
    skip_service_account: bool,
    repair_models: bool,
    inherit: Vec<String>,
    config: BTreeMap<String, String>,
}

/// The command that a request stands for.
#[expect(clippy::large_enum_variant, reason = "a process has only one")]
pub enum Command {
    Set(SetCommand),
    Cloud(CloudCommand),
}

/// The command for a set.
pub struct SetCommand {
    pub command: ManifestCommand,
    /// The cluster that the set was planned for, if the request says.
    pub known_cluster: Option<ClusterId>,
}

impl Request {
    /// Checks the request, and fills it in from the variables of Terraform's Kubernetes
    /// provider.
    pub fn command(self, environment: &Environment) -> Result<Command, Error> {
        let timeout = self
            .timeout
            .as_deref()
            .map(parse_timeout)
            .transpose()
            .map_err(|cause| invalid("timeout", cause))?;
        let limits = Limits {
            timeout: timeout.unwrap_or(Limits::default().timeout),
            ..Limits::default()
        };
        let connection = Connection {
            limits,
            ..Settings {
                kubeconfig: self.kubeconfig,
                kubeconfig_path: self.kubeconfig_path,
                context: self.context,
                ..Settings::default()
            }
            .connection(environment)?
        };
        match (self.set, self.cloud) {
            (Some(set), None) => set.parts().map(|(input, options)| {
                Command::Set(SetCommand {
                    command: ManifestCommand {
                        input,
                        chart: None,
                        options,
                        connection,
                        reviewed: None,
                    },
                    known_cluster: self.cluster.as_deref().map(ClusterId::parse),
                })
            }),
            (None, Some(cloud)) => cloud.parts().map(|(choice, options)| {
                Command::Cloud(CloudCommand {
                    doubt: None,
                    options,
                    choice,
                    connection,
                })
            }),
            _ => Err(Error::input("a request is for either a set or a cloud")),
        }
    }
}

impl Set {
    fn parts(self) -> Result<(Input, Options), Error> {
        let texts = self
            .manifests
            .into_iter()
            .enumerate()
            .map(|(index, text)| (format!("manifests[{index}]"), text))
            .collect();
        let options = Options {
            namespace: self.namespace.filter(|name| !name.is_empty()),
            allow_other_namespaces: true,
            field_manager: FIELD_MANAGER.into(),
            ignore: self
                .ignore
                .iter()
                .map(|rule| rule.parse())
                .collect::<Result<_, _>>()
                .map_err(|cause| invalid("ignore", cause))?,
            force_conflicts: self.force_conflicts,
            recreate: self.recreate,
            allow_data_loss: self.allow_data_loss,
            wait: self.wait,
            wait_for: self
                .wait_for
                .iter()
                .map(|rule| rule.parse())
                .collect::<Result<_, _>>()
                .map_err(|cause| invalid("wait_for", cause))?,
            run_once: self.run_once,
            applyset: Some(self.name.parse().map_err(|cause| invalid("name", cause))?),
            prune: true,
            token: self.token,
            owner: self.holder.map(SetOwner::new),
            hides_values: true,
            ..Default::default()
        };
        Ok((
            Input {
                paths: self.paths,
                recursive: true,
                texts,
                ..Input::default()
            },
            options,
        ))
    }
}

impl Cloud {
    fn parts(self) -> Result<(Choice, CloudOptions), Error> {
        let options = CloudOptions {
            storage: self.storage,
            skip_storage: self.skip_storage,
            skip_service_account: self.skip_service_account,
            repair_models: self.repair_models,
            inherit: self.inherit,
            config: self.config.into_iter().collect(),
            ..CloudOptions::new(self.name.parse().map_err(|cause| invalid("name", cause))?)
        };
        Ok((
            Choice {
                controller: self.controller,
                ..Choice::default()
            },
            options,
        ))
    }
}

fn invalid(input: &str, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("the input {input}: {cause}"))
}
