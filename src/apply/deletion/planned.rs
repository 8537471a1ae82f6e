//! The plan for one object that is to be deleted.

use std::cmp::Reverse;

use serde_json::Value;

use super::dependents::Inventory;
use super::guard::{Judgement, Purpose, Verdict};
use super::send::judge_now;
use crate::apply::applyset::label;
use crate::apply::context::Context;
use crate::apply::options::{Cascade, Options};
use crate::apply::stage::Stage;
use crate::change::{Action, Change, Record, Refusal, Side, Subject};
use crate::cluster::{self, Cluster, Object, Resource, Run};
use crate::normalize::facts::is_built_in_group;
use crate::normalize::metadata;

/// An object that is to be deleted, or that the guard spares.
#[derive(Clone)]
pub struct Deletion {
    pub record: Record,
    pub resource: Resource,
    /// The object that was judged.
    pub live: Value,
    needs_its_operator: bool,
}

/// The objects of one wave are deleted together, and are gone before the next wave
/// starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wave {
    /// What could refuse the other deletions.
    Admission,
    /// Operators must still run, to take their finalizers off these.
    CustomResources,
    /// The same holds for the objects that go with these CRDs.
    CrdsWithFinalizers,
    /// The rest goes in the reverse of the order in which it is written.
    BuiltIn(Reverse<Stage>),
}

impl Deletion {
    /// Judges the deletion of `live`, and asks the server whether it would refuse.
    pub async fn plan(
        context: Context<'_>,
        inventory: &Inventory<'_>,
        purpose: Purpose<'_>,
        resource: &Resource,
        live: Value,
    ) -> Self {
        let mut deletion = Self::judge(context, inventory, purpose, resource, live).await;
        let record = &deletion.record;
        if record.action == Action::Delete
            && !record.is_blocked()
            && !metadata::is_being_deleted(&deletion.live)
        {
            let object = deletion.object(context.cluster);
            let preview = object
                .delete(
                    &deletion.live,
                    None,
                    context.options.cascade.into(),
                    Run::Dry,
                )
                .await;
            deletion.record.warn(object.take_warnings());
            deletion.record.refusal = preview
                .err()
                .filter(|error| !error.is_conflict())
                .map(|error| refusal(&error));
        }
        deletion
    }

    /// Judges the deletion of `live`, and sends no dry run.
    pub async fn judge(
        context: Context<'_>,
        inventory: &Inventory<'_>,
        purpose: Purpose<'_>,
        resource: &Resource,
        live: Value,
    ) -> Self {
        let subject = resource.subject(&live);
        let (record, needs_its_operator) =
            match judge_now(context, inventory, purpose, &subject, &live).await {
                Ok(judgement) => (
                    describe(subject, &live, &judgement, context.options),
                    judgement.needs_its_operator,
                ),
                Err(error) => (
                    Record::new(subject, Action::Delete).with_error(error),
                    false,
                ),
            };
        Self {
            record,
            resource: resource.clone(),
            live,
            needs_its_operator,
        }
    }

    /// Addresses the object.
    pub fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        let Subject {
            namespace, name, ..
        } = &self.record.subject;
        cluster.object(&self.resource, namespace.as_deref(), name)
    }

    /// When the object is deleted, among others.
    pub fn wave(&self) -> Wave {
        let subject = &self.record.subject;
        if subject.group == "admissionregistration.k8s.io" {
            Wave::Admission
        } else if !is_built_in_group(&subject.group) {
            Wave::CustomResources
        } else if self.needs_its_operator {
            Wave::CrdsWithFinalizers
        } else {
            Wave::BuiltIn(Reverse(Stage::of(subject)))
        }
    }
}

/// Admission often refuses a deletion until another object has gone, so it is asked
/// again in its turn.
fn refusal(error: &cluster::Error) -> Refusal {
    match error.refusal() {
        Refusal::Denied { reason, .. } => Refusal::Denied {
            reason,
            is_retried: true,
        },
        other => other,
    }
}

/// The record that shows `judgement`.
pub fn describe(
    subject: Subject,
    live: &Value,
    judgement: &Judgement,
    options: &Options,
) -> Record {
    let record = |action| Record {
        uid: Some(metadata::uid(live).into()),
        warnings: judgement.warnings.clone(),
        ..Record::new(subject, action)
    };
    let with_dependents = |record| Record {
        takes_along: judgement.takes_along.clone(),
        orphans_dependents: options.cascade == Cascade::Orphan,
        ..record
    };
    match &judgement.verdict {
        Verdict::Delete => with_dependents(record(Action::Delete)),
        Verdict::Refuse(refusal) => {
            with_dependents(record(Action::Delete)).with_refusal(refusal.clone())
        }
        Verdict::Spare(reason) => record(Action::Keep).with_note(reason),
        Verdict::Release(reason) => {
            let unlabel = Change::new(
                label::path().to_string(),
                Side::Shown(label::set_of(live).into()),
                Side::Absent,
            );
            Record {
                changes: vec![unlabel],
                ..record(Action::Keep)
            }
            .with_note(format!("{reason}, so it only leaves the set"))
        }
    }
}
