//! The objects that a run deletes although they are no members of its set.

use std::collections::HashSet;

use crate::apply::applyset::{Membership, label};
use crate::apply::context::Context;
use crate::apply::deletion::{Candidate, Purpose, keep_mark};
use crate::apply::desired::Desired;
use crate::change::{Error, Subject};

/// The objects that Helm installed for the release and that `objects` lack. They join
/// `membership`.
pub async fn dropped_by_chart(
    context: Context<'_>,
    objects: &[Desired],
    membership: &mut Membership,
) -> Result<Vec<Candidate>, Error> {
    let options = context.options;
    if options.last_applied.is_empty() {
        return Ok(Vec::new());
    }
    let declared: HashSet<_> = objects.iter().map(|desired| &desired.subject).collect();
    let dropped =
        Vec::from_iter(options.last_applied.keys().filter(|subject| {
            !declared.contains(subject) && !membership.declared.contains(subject)
        }));
    let mut candidates = read(context, dropped, Purpose::Orphan).await?;
    // A revision that failed names objects that it never created, and others may have since.
    candidates.retain(|Candidate { live, .. }| {
        options.is_of_this_release(live) == Some(true) && label::set_of(live).is_none()
    });
    let subject_of = |candidate: &Candidate| candidate.resource.subject(&candidate.live);
    if options.prune {
        membership
            .inherited
            .extend(candidates.iter().map(subject_of));
        return Ok(candidates);
    }
    match candidates
        .iter()
        .find(|candidate| keep_mark(&candidate.live).is_none())
    {
        Some(candidate) => Err(Error::input(format!(
            "the chart has dropped {}, and no later run could find it without Helm's history; \
             pass --prune, or keep it with the annotation helm.sh/resource-policy=keep",
            subject_of(candidate)
        ))),
        None => Ok(Vec::new()),
    }
}

/// The object that makes way for the input, if there is one.
pub async fn superseded(context: Context<'_>) -> Result<Vec<Candidate>, Error> {
    let subjects = Vec::from_iter(&context.options.superseded);
    read(context, subjects, Purpose::Recreate).await
}

/// Those of `subjects` that exist. Whether or not they go, the input may hold copies of their secrets.
async fn read(
    context: Context<'_>,
    subjects: Vec<&Subject>,
    purpose: Purpose,
) -> Result<Vec<Candidate>, Error> {
    let kinds = context.cluster.kinds_for(subjects.clone()).await?;
    let mut candidates = Vec::new();
    for subject in subjects {
        let Some(resource) = kinds.of(subject) else {
            continue;
        };
        let object = context
            .cluster
            .object(resource, subject.namespace.as_deref(), &subject.name);
        if let Some(live) = object.get().await? {
            context.cluster.secrets.write().learn(&live);
            candidates.push(Candidate {
                purpose,
                resource: resource.clone(),
                live,
            });
        }
    }
    Ok(candidates)
}
