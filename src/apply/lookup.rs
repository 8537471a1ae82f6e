//! Objects that belong to others, and that a run or a front end waits for.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::catalog::Catalog;
use super::context::Context;
use super::dependencies::ANNOTATION;
use super::desired::Desired;
use super::wait::{Target, Wanted, until_there};
use crate::change::{Code, Error, Subject};
use crate::cluster::{Resource, SchemaIndex};
use crate::manifest::Manifest;

/// Waits until the object that `manifest` names, with its namespace, is as `wanted`.
pub async fn await_object(
    context: Context<'_>,
    manifest: &Manifest,
    wanted: Wanted<'_>,
) -> Result<Value, Error> {
    let index = SchemaIndex::default();
    let catalog = Catalog::load(context.cluster, &index, std::slice::from_ref(manifest)).await?;
    let (kind, subject) = (
        catalog.kind_of(manifest).map_err(Error::input)?,
        &manifest.subject,
    );
    if let Wanted::AllOf(rules) = wanted
        && let Some(rule) = rules.iter().find(|rule| !rule.fits(subject, kind.schema()))
    {
        return Err(Error::input(format!(
            "the rule {rule} does not fit {subject}; check its kind, name and field"
        )));
    }
    until_there(
        context,
        Target {
            resource: &kind.resource,
            subject,
        },
        wanted,
        kind.schema(),
    )
    .await
}

/// The kind of each object that `objects` depend on without declaring it. Each must exist.
pub async fn find_dependencies(
    context: Context<'_>,
    objects: &[Desired],
) -> Result<BTreeMap<Subject, Resource>, Error> {
    let mut found = BTreeMap::new();
    if objects.iter().all(|desired| desired.depends_on.is_empty()) {
        return Ok(found);
    }
    let declared: HashSet<_> = objects.iter().map(|desired| &desired.subject).collect();
    let mut outside = BTreeMap::new();
    for desired in objects {
        for subject in desired
            .depends_on
            .iter()
            .filter(|subject| !declared.contains(subject))
        {
            outside.entry(subject).or_insert(desired);
        }
    }
    let kinds = context
        .cluster
        .kinds_for(Vec::from_iter(outside.keys().copied()))
        .await?;
    for (subject, dependent) in outside {
        let namespace = subject.namespace.as_deref();
        let kind = kinds
            .of(subject)
            .filter(|kind| kind.is_namespaced == namespace.is_some());
        if let Some(kind) = kind
            && context
                .cluster
                .object(kind, namespace, &subject.name)
                .get()
                .await
                .map_err(|error| cannot_read(dependent, subject, error.into()))?
                .is_some()
        {
            found.insert(subject.clone(), kind.clone());
            continue;
        }
        let cause = format!(
            "{} depends on {subject}, which is neither in the input nor on the cluster; see its \
             annotation {ANNOTATION}",
            dependent.subject
        );
        return Err(Error {
            code: Code::NotReady,
            ..Error::at(dependent.location.clone(), cause)
        });
    }
    Ok(found)
}

fn cannot_read(dependent: &Desired, dependency: &Subject, error: Error) -> Error {
    let about = format!("{} depends on {dependency}", dependent.subject);
    Error {
        location: Some(dependent.location.clone()),
        ..error.context(about)
    }
}
