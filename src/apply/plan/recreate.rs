//! Finds out whether an object that cannot be updated could be created, once it is deleted.

use k8s_openapi::api::core::v1::{ResourceQuota, Service};
use serde_json::Value;

use super::dry_run::DryRun;
use super::quota;

use crate::change::{Immutability, Subject};
use crate::cluster::{Error, Resource, Selector};
use crate::normalize::facts::{self, SERVICE};
use crate::normalize::metadata;

/// What is known about deleting an object and creating it again.
pub struct Recreation {
    pub what: Immutability,
    pub replacement: Replacement,
}

/// Whether the manifest could be created, were the live object gone.
pub enum Replacement {
    Possible,
    Refused(Error),
    AddressHeldBy(Subject),
    /// The quota of this name has no room, even without the old object.
    OverQuota(String),
    /// The replacement would fail, or cannot be shown not to, for this reason.
    Doubtful(String),
}

/// Examines the recreation that `what` calls for.
pub async fn examine(dry_run: &DryRun<'_>, what: Immutability) -> Result<Recreation, Error> {
    let replacement = try_replacement(dry_run).await?;
    Ok(Recreation { what, replacement })
}

/// The server checks a name last of all, so `AlreadyExists` means that all else is well.
async fn try_replacement(dry_run: &DryRun<'_>) -> Result<Replacement, Error> {
    let local = dry_run.local;
    let body = dry_run.without_held_addresses(Value::clone(&local.desired.value));
    // If it is the ignored values that make an update invalid, nothing is immutable.
    let mut as_updated = body.clone();
    for path in &local.ignored {
        if path.get(&body).is_some()
            && !facts::is_allocated(&local.desired.subject, local.live, path)
        {
            path.set(&mut as_updated, path.get(local.live).cloned());
        }
    }
    let mut bodies = vec![body, as_updated];
    bodies.dedup();
    let mut over_quota = None;
    for body in &bodies {
        match dry_run.create(body).await {
            Err(error) if error.is_over_quota() => over_quota = Some(error),
            Err(error) if !error.is_refusal() => return Err(error),
            Err(error) if !error.is_already_exists() => return Ok(Replacement::Refused(error)),
            _ => {}
        }
    }
    if grants_our_own_rights(dry_run).await {
        return Ok(Replacement::Doubtful(
            "it is the binding that allows this user to create it".into(),
        ));
    }
    Ok(match over_quota {
        Some(refusal) => check_quotas(dry_run, refusal).await,
        None => check_addresses(dry_run).await,
    })
}

/// Whether the object is the binding by which the server lets us create bindings. Its
/// reason reads `RBAC: allowed by RoleBinding "NAME/NAMESPACE" of …`:
/// plugin/pkg/auth/authorizer/rbac in kubernetes/kubernetes
async fn grants_our_own_rights(dry_run: &DryRun<'_>) -> bool {
    let desired = dry_run.local.desired;
    let Subject {
        group,
        kind,
        namespace,
        name,
    } = &desired.subject;
    if group != "rbac.authorization.k8s.io" || !kind.ends_with("Binding") {
        return false;
    }
    let binding = namespace
        .as_ref()
        .map_or(name.clone(), |namespace| format!("{name}/{namespace}"));
    let reason = dry_run
        .context
        .cluster
        .why_allowed("create", &desired.kind.resource, namespace.as_deref())
        .await;
    reason.is_ok_and(|reason| reason.contains(&format!("allowed by {kind} {binding:?}")))
}

/// The old object still counted when the server gave `refusal`, which names only one of the
/// quotas that may lack room.
async fn check_quotas(dry_run: &DryRun<'_>, refusal: Error) -> Replacement {
    let local = dry_run.local;
    let resource = Resource::of::<ResourceQuota>();
    let quotas = dry_run
        .context
        .cluster
        .collection(&resource, metadata::namespace(local.live));
    let quotas = match quotas.list(Selector::All, |_| true).await {
        Ok(quotas) => quotas,
        Err(error) => {
            return Replacement::Doubtful(format!(
                "{refusal}, and the quotas cannot be read to see whether the old object frees \
                 enough: {error}"
            ));
        }
    };
    match quotas
        .iter()
        .find(|quota| !quota::fits(quota, local.live, &local.desired.value))
    {
        Some(quota) => Replacement::OverQuota(metadata::name(quota).into()),
        None => check_addresses(dry_run).await,
    }
}

/// A dry run notices a node port that is taken, but not a cluster IP.
async fn check_addresses(dry_run: &DryRun<'_>) -> Replacement {
    let local = dry_run.local;
    let held = cluster_ips(local.live);
    let mut wanted = cluster_ips(&local.desired.value);
    wanted.retain(|address| !held.contains(address));
    if local.desired.subject.group_kind() != SERVICE || wanted.is_empty() {
        return Replacement::Possible;
    }
    let resource = Resource::of::<Service>();
    match dry_run
        .context
        .cluster
        .collection(&resource, None)
        .list(Selector::All, |_| true)
        .await
    {
        Ok(services) => {
            let holder = services.iter().find(|service| {
                cluster_ips(service)
                    .iter()
                    .any(|address| wanted.contains(address))
            });
            holder.map_or(Replacement::Possible, |holder| {
                Replacement::AddressHeldBy(resource.subject(holder))
            })
        }
        Err(error) => Replacement::Doubtful(format!(
            "cannot tell whether its cluster IP is free: {error}"
        )),
    }
}

fn cluster_ips(service: &Value) -> Vec<&str> {
    let spec = &service["spec"];
    let addresses = spec["clusterIPs"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([&spec["clusterIP"]]);
    addresses
        .filter_map(Value::as_str)
        .filter(|address| *address != "None")
        .collect()
}
