//! Finds the members of a set that are no longer wanted, and spares those that must not be deleted.

use std::collections::HashSet;

use futures::{StreamExt, TryStreamExt};
use serde_json::Value;

use super::{ApplySet, PART_OF, label};
use crate::apply::Context;
use crate::apply::removal::Removal;
use crate::change::{Action, Subject};
use crate::cluster::{Error, Resource, Selector};
use crate::normalize::FieldSet;
use crate::normalize::facts::{CRD, NAMESPACE};

/// Helm's, Flux's, and the two of cli-utils.
const KEEP_MARKERS: [(&str, &str); 4] = [
    ("helm.sh/resource-policy", "keep"),
    ("kustomize.toolkit.fluxcd.io/prune", "disabled"),
    ("cli-utils.sigs.k8s.io/on-remove", "keep"),
    ("client.lifecycle.config.k8s.io/deletion", "detach"),
];
const SYSTEM_NAMESPACES: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];

/// The members of `set` that are not among those that `stay`, each with what is to become of it, and as it is live.
pub async fn leavers(
    context: Context<'_>,
    set: &ApplySet,
    stay: &HashSet<&Subject>,
) -> Result<Vec<(Removal, Value)>, Error> {
    let mut leavers = find(context, set, stay).await?;
    for (removal, live) in &mut leavers {
        if let Some(reason) = protection(&removal.record.subject, live) {
            (removal.record.action, removal.is_released) = (Action::Keep, true);
            removal.record.notes.push(format!("{reason}, so it only leaves the set"));
        }
    }
    // Deleting a namespace or a CRD would take these with it.
    let kept: Vec<Subject> =
        leavers.iter().filter(|(it, _)| it.is_released).map(|(it, _)| it.record.subject.clone()).collect();
    for (removal, live) in leavers.iter_mut().filter(|(it, _)| !it.is_released) {
        let needs_it = |other: &&Subject| contains(&removal.record.subject, live, other);
        let (staying, kept) = (stay.iter().copied().filter(needs_it).min(), kept.iter().find(needs_it));
        if let Some(user) = staying.or(kept) {
            (removal.record.action, removal.is_released) = (Action::Keep, kept.is_some());
            removal.record.notes.push(format!("{user} still needs it"));
        }
    }
    Ok(leavers)
}

async fn find(
    context: Context<'_>,
    set: &ApplySet,
    stay: &HashSet<&Subject>,
) -> Result<Vec<(Removal, Value)>, Error> {
    let (scope, cluster) = (set.scope(), context.cluster);
    let lookups = scope.kinds.iter().map(|name| {
        let (kind, group) = name.split_once('.').unwrap_or((name, ""));
        cluster.find_kind(group, kind)
    });
    // A recorded kind that is no longer served has no objects left.
    let resources: Vec<Resource> =
        context.concurrently(lookups).try_collect::<Vec<_>>().await?.into_iter().flatten().collect();
    let namespaces: Vec<_> =
        scope.namespaces.iter().map(String::as_str).chain([set.namespace()]).map(Some).collect();
    let places = resources.iter().flat_map(|it| {
        if it.is_namespaced { &namespaces[..] } else { &[None] }.iter().map(move |at| (it, *at))
    });
    let selector = format!("{PART_OF}={}", set.id);
    let lists = places.map(async |(resource, namespace)| {
        let is_leaving =
            |name: &str| !stay.contains(&Subject::new(&resource.group, &resource.kind, namespace, name));
        let mut objects =
            cluster.collection(resource, namespace).list(Selector::Labels(&selector), is_leaving).await?;
        objects.retain(|live| scope.managers.iter().any(|manager| was_labelled_by(live, manager)));
        Ok::<Vec<_>, Error>(objects.into_iter().map(|live| (Removal::of(resource, &live), live)).collect())
    });
    let mut found = context.concurrently(lists).boxed_local().try_concat().await?;
    found.sort_by(|(a, _), (b, _)| a.record.subject.cmp(&b.record.subject));
    Ok(found)
}

/// Controllers copy labels, as from a Service to its Endpoints. Only a label that we applied makes a member.
fn was_labelled_by(live: &Value, manager: &str) -> bool {
    let mut entries = live["metadata"]["managedFields"].as_array().into_iter().flatten();
    entries.any(|entry| entry["manager"] == manager && FieldSet::parse(&entry["fieldsV1"]).touches(&label()))
}

fn protection(subject: &Subject, live: &Value) -> Option<String> {
    if subject.group_kind() == NAMESPACE && SYSTEM_NAMESPACES.contains(&subject.name.as_str()) {
        return Some("it is a system namespace".into());
    }
    let has = |(key, value): &(&str, &str)| {
        ["annotations", "labels"]
            .iter()
            .filter_map(|map| live["metadata"][map][key].as_str())
            .any(|it| it.trim().eq_ignore_ascii_case(value))
    };
    KEEP_MARKERS.into_iter().find(has).map(|(key, value)| format!("it is marked {key}: {value}"))
}

fn contains(container: &Subject, live: &Value, other: &Subject) -> bool {
    match container.group_kind() {
        NAMESPACE => other.namespace.as_ref() == Some(&container.name),
        CRD => live["spec"]["group"] == other.group && live["spec"]["names"]["kind"] == other.kind,
        _ => false,
    }
}
