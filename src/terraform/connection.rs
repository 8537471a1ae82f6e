//! Which kubeconfig the modules and the provider use.

use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};

use crate::change::Error;
use crate::command::Connection;
use crate::environment::Environment;
use crate::kubeconfig::{Overrides, Source};
use crate::retry::Limits;

/// Takes what the configuration gives, and fills in the rest from the variables of
/// Terraform's Kubernetes provider.
pub fn connection(
    kubeconfig: Option<SecretString>,
    path: Option<String>,
    context: Option<String>,
    environment: &Environment,
) -> Result<Connection, Error> {
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    let or_variable = |text, name| given(text).or_else(|| environment.get(name));
    let source = match (kubeconfig, or_variable(path, "KUBE_CONFIG_PATH")) {
        (Some(text), _) if text.expose_secret().trim().is_empty() => {
            return Err(Error::input("the kubeconfig input is empty"));
        }
        (Some(text), _) => Source::Text(text),
        (None, Some(path)) => Source::File(expand_home(&path, environment)),
        (None, None) => Source::Environment,
    };
    // KUBE_CTX speaks of the kubeconfig on this machine, not of one that was passed in.
    let context = if matches!(source, Source::Text(_)) {
        given(context)
    } else {
        or_variable(context, "KUBE_CTX")
    };
    Ok(Connection {
        source,
        overrides: Overrides {
            context,
            ..Overrides::default()
        },
        environment: environment.clone(),
        limits: Limits::default(),
    })
}

/// As Terraform's provider does, since no shell has.
fn expand_home(path: &str, environment: &Environment) -> PathBuf {
    path.strip_prefix("~/")
        .zip(environment.home.as_ref())
        .map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}
