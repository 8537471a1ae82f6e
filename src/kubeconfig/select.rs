//! Picks one cluster and one user, as client-go's `clientcmd` does.

use super::address::Address;
use super::document::{Kubeconfig, Section};
use super::entry::Context;
use super::error::Error;
use super::load::Source;
use super::overrides::Overrides;
use super::pod::Pod;
use super::save::UserFile;
use super::selection::Selection;
use crate::environment::Environment;

/// Loads the kubeconfig, picks from it, and lays the flags over the result.
pub fn select(
    source: &Source,
    overrides: &Overrides,
    environment: &Environment,
) -> Result<Selection, Error> {
    let pod = Pod::detect(environment);
    let mut selection = select_with(source, overrides, environment, pod)?;
    selection.environment = environment.clone();
    selection.kuberc = overrides.kuberc.clone();
    overrides.lay_over_cluster(&mut selection.cluster);
    overrides.lay_over_user(&mut selection.user);
    let Some(server) = selection.cluster.server.take() else {
        return Err(selection.unusable("its cluster has no server"));
    };
    selection.server = Address::parse(&server, "https")
        .filter(|address| matches!(address.scheme(), "https" | "http"))
        .ok_or_else(|| selection.unusable("its server is not an https:// or http:// URL"))?;
    Ok(selection)
}

fn select_with(
    source: &Source,
    overrides: &Overrides,
    environment: &Environment,
    pod: Option<Pod>,
) -> Result<Selection, Error> {
    let pod_namespace = pod.as_ref().and_then(|pod| pod.namespace.clone());
    let picked = source
        .load(environment)
        .and_then(|kubeconfig| pick(&kubeconfig, overrides));
    // Input that was piped or passed in, and is empty, comes of a command that failed.
    let may_use_pod = matches!(
        source,
        Source::Environment | Source::File(_) | Source::Files(_)
    );
    let mut selection = match (picked, pod) {
        (Ok(selection), _) => selection,
        (Err(error), _) if overrides.names_an_entry() => return Err(error),
        (Err(Error::NotFound(_)), _) if overrides.server.is_some() => Selection {
            origin: if matches!(source, Source::Files(_)) {
                "the provider's settings"
            } else {
                "the command line"
            }
            .into(),
            ..Selection::default()
        },
        (Err(Error::NotFound(_) | Error::NoContext(_)), Some(pod)) if may_use_pod => Selection {
            origin: "the pod's service account".into(),
            cluster: pod.cluster,
            user: pod.user,
            ..Selection::default()
        },
        (Err(error), _) => return Err(error),
    };
    // In a pod, its own namespace is the default, whichever cluster is meant.
    selection.namespace = selection.namespace.or(pod_namespace);
    Ok(selection)
}

fn pick(kubeconfig: &Kubeconfig, overrides: &Overrides) -> Result<Selection, Error> {
    let origin = kubeconfig.origin.clone();
    let unusable = |cause| Error::unusable(&kubeconfig.origin, cause);
    let name = match (&overrides.context_of_cluster, &overrides.context) {
        (Some(cluster), _) => Some(context_of(kubeconfig, cluster)?),
        (None, Some(name)) => Some(name.clone()),
        (None, None) => kubeconfig.current_context.clone(),
    };
    let context = match &name {
        Some(name) => {
            let entry = kubeconfig.find(Section::Context, name)?;
            entry.context().map_err(unusable)?
        }
        None if overrides.cluster.is_some() || overrides.server.is_some() => Context::default(),
        None => return Err(Error::NoContext(origin)),
    };
    let mut selection = Selection {
        origin,
        context: name,
        namespace: context.namespace,
        ..Selection::default()
    };
    if let Some(name) = overrides.cluster.as_ref().or(context.cluster.as_ref()) {
        match kubeconfig.find(Section::Cluster, name) {
            Ok(entry) => selection.cluster = entry.cluster().map_err(unusable)?,
            Err(_) if overrides.cluster.is_none() && overrides.server.is_some() => {}
            Err(error) => return Err(error),
        }
    }
    if let Some(name) = overrides.user.as_ref().or(context.user.as_ref()) {
        let server = overrides
            .server
            .as_ref()
            .or(selection.cluster.server.as_ref());
        let needs_no_credential = server.is_some_and(|server| server.starts_with("http://"));
        match kubeconfig.find(Section::User, name) {
            Ok(entry) => {
                selection.user = entry.user().map_err(unusable)?;
                selection.user_file = entry.file.as_ref().map(|path| UserFile::new(path, name));
            }
            Err(_)
                if overrides.user.is_none()
                    && (overrides.has_credential() || needs_no_credential) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(selection)
}

/// The name of the one context that uses `cluster`.
fn context_of(kubeconfig: &Kubeconfig, cluster: &str) -> Result<String, Error> {
    let contexts = || kubeconfig.entries(Section::Context);
    let mut names: Vec<_> = contexts()
        .filter(|entry| entry.content["cluster"] == cluster)
        .map(|entry| entry.name.as_str())
        .collect();
    names.dedup();
    match names[..] {
        [only] => Ok(only.into()),
        [] => Err(Error::no_such(
            &kubeconfig.origin,
            "context with the cluster",
            cluster,
            contexts().filter_map(|entry| entry.content["cluster"].as_str()),
        )),
        _ => Err(Error::Ambiguous {
            cluster: cluster.into(),
            contexts: names.join(", "),
        }),
    }
}

#[cfg(test)]
mod tests;
