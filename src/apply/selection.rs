//! Which of the manifests a run is about: not those that `-l` leaves out, and not the Helm
//! hooks that belong to no install or upgrade.

use std::collections::HashSet;

use super::context::Context;
use crate::change::{Action, Error, Record, Subject};
use crate::manifest::{Hook, Manifest};
use crate::normalize::{Schema, normalize};

/// The manifests that a run does not apply.
#[derive(Default)]
pub struct LeftOut {
    /// They are still declared, and so are never pruned.
    pub subjects: HashSet<Subject>,
    /// A record for each hook that is skipped.
    pub hooks: Vec<Record>,
}

/// Takes from `manifests` those that are not to be applied.
pub async fn leave_out(
    context: Context<'_>,
    manifests: &mut Vec<Manifest>,
) -> Result<LeftOut, Error> {
    let is_selected = |manifest: &Manifest| manifest.matches(&context.options.selector);
    let is_left_out = |manifest: &mut Manifest| {
        !is_selected(manifest) || Hook::of(&manifest.node) == Some(Hook::Other)
    };
    let others: Vec<_> = manifests.extract_if(.., is_left_out).collect();
    let mut left_out = LeftOut::default();
    for manifest in &others {
        // An object that is applied may hold a copy of a Secret that is not.
        let (value, _) = normalize(&manifest.node, &manifest.subject, Schema::ANY, false);
        context.cluster.secrets.write().learn(&value);
        // Its kind need not be served, so it may or may not have a namespace.
        let written = &manifest.subject;
        let namespace = written.namespace.as_deref().unwrap_or(context.namespace());
        let [within, without] = [Some(namespace.into()), None].map(|namespace| Subject {
            namespace,
            ..written.clone()
        });
        left_out.subjects.extend([within.clone(), without.clone()]);
        if is_selected(manifest) {
            let subject = if is_cluster_scoped(context, manifest).await {
                without
            } else {
                within
            };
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
            "the input holds nothing but Helm hooks for a deletion, a rollback or a test",
        )),
        (true, true) if !others.is_empty() => Err(matches_nothing()),
        _ => Ok(left_out),
    }
}

async fn is_cluster_scoped(context: Context<'_>, manifest: &Manifest) -> bool {
    let Subject { group, kind, .. } = &manifest.subject;
    let served = context
        .cluster
        .resources(group, &manifest.version)
        .await
        .unwrap_or_default();
    served
        .iter()
        .any(|resource| resource.kind == *kind && !resource.is_namespaced)
}

/// As in kubectl, a selector that matches nothing is a mistake.
pub fn matches_nothing() -> Error {
    Error::input("-l matches no object of the input")
}
