//! Which of the manifests a run is about: not those that `-l` leaves out, and not the Helm
//! hooks that belong to no install or upgrade.

use std::collections::{BTreeSet, HashSet};

use futures::future::join_all;
use k8s_openapi::api::core::v1::Secret;

use super::context::Context;
use crate::change::{Action, Error, Record, Subject};
use crate::cluster::Resource;
use crate::manifest::{Hook, Manifest};
use crate::normalize::facts::SECRET;

/// The manifests that a run does not apply.
#[derive(Default)]
pub struct LeftOut {
    /// They are still declared, and so are never pruned.
    pub subjects: HashSet<Subject>,
    /// Their kinds, as far as the cluster serves them.
    pub kinds: BTreeSet<Resource>,
    /// A record for each hook that is skipped.
    pub hooks: Vec<Record>,
}

impl LeftOut {
    /// An object that is applied may hold a copy of the live value of a Secret that is not.
    pub async fn learn_live_secrets<'s>(&'s self, context: Context<'_>) {
        let secrets = self
            .subjects
            .iter()
            .filter(|subject| subject.group_kind() == SECRET && subject.namespace.is_some());
        let learn = |subject: &'s Subject| async move {
            let Subject {
                namespace, name, ..
            } = subject;
            let (cluster, resource) = (context.cluster, Resource::of::<Secret>());
            match cluster
                .object(&resource, namespace.as_deref(), name)
                .get()
                .await
            {
                Ok(live) => cluster.secrets.write().learn(&live.unwrap_or_default()),
                Err(_) => cluster.secrets.write().miss(subject),
            }
        };
        context.concurrently(secrets, learn).await;
    }
}

/// Takes from `manifests` those that are not to be applied.
pub async fn leave_out(
    context: Context<'_>,
    manifests: &mut Vec<Manifest>,
) -> Result<LeftOut, Error> {
    let is_selected = |manifest: &Manifest| manifest.matches(&context.options.selector);
    let is_left_out = |manifest: &mut Manifest| {
        !is_selected(manifest)
            || (Hook::of(&manifest.node) == Some(Hook::Other) && !context.options.runs_hook)
    };
    let others: Vec<_> = manifests.extract_if(.., is_left_out).collect();
    // An object that is applied may hold a copy of a Secret that is not.
    context.learn_secrets(&others);
    let served = served_kinds(context, &others).await;
    let mut left_out = LeftOut::default();
    for spared in &context.options.spared {
        // Its scope may be unknown, so it is spared either way.
        let namespace = spared.namespace.as_deref().unwrap_or(context.namespace());
        left_out
            .subjects
            .extend([Some(namespace.into()), None].map(|namespace| Subject {
                namespace,
                ..spared.clone()
            }));
    }
    for manifest in &others {
        let written = &manifest.subject;
        let namespace = written.namespace.as_deref().unwrap_or(context.namespace());
        let [within, without] = [Some(namespace.into()), None].map(|namespace| Subject {
            namespace,
            ..written.clone()
        });
        let resource = served
            .iter()
            .find(|resource| resource.group_kind() == written.group_kind());
        left_out.kinds.extend(resource.cloned());
        let subject = match resource {
            Some(resource) if resource.is_namespaced => within,
            Some(_) => without,
            // Its scope is unknown, so it is spared either way.
            None => {
                left_out.subjects.insert(without);
                within
            }
        };
        // A member that has become a hook must still leave the set.
        if !context.options.released.contains(&subject) {
            left_out.subjects.insert(subject.clone());
        }
        if is_selected(manifest) {
            let record = Record {
                location: Some(manifest.location.clone()),
                ..Record::new(subject, Action::Skip)
            };
            left_out
                .hooks
                .push(record.with_note("it is a Helm hook for a deletion, a rollback or a test"));
        }
    }
    match (manifests.is_empty(), left_out.hooks.is_empty()) {
        (true, false) => Err(Error::input(
            "the input holds nothing but Helm hooks for a deletion, a rollback or a test, which \
             are never applied; remove the annotation helm.sh/hook to apply one",
        )),
        (true, true) if !others.is_empty() => Err(matches_nothing()),
        _ => Ok(left_out),
    }
}

/// The kinds at the API versions of `manifests`, as far as the cluster tells.
async fn served_kinds(context: Context<'_>, manifests: &[Manifest]) -> Vec<Resource> {
    let versions: BTreeSet<_> = manifests
        .iter()
        .map(|manifest| (manifest.subject.group.as_str(), manifest.version.as_str()))
        .collect();
    let lookups: Vec<_> = versions
        .into_iter()
        .map(|(group, version)| context.cluster.resources(group, version))
        .collect();
    let replies = join_all(lookups).await;
    replies
        .into_iter()
        .flat_map(Result::unwrap_or_default)
        .collect()
}

/// As in kubectl, a selector that matches nothing is a mistake.
pub fn matches_nothing() -> Error {
    Error::input("-l matches no object of the input; check it against their labels")
}
