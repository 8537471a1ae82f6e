//! From manifests as written to the objects that are wanted, or to everything that is wrong with the input.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value;

use super::Context;
use super::catalog::{Catalog, Kind};
use crate::change::{Action, Place, Problem, Record, Subject};
use crate::cluster::{Cluster, Object, Resource, SchemaIndex};
use crate::manifest::Manifest;
use crate::normalize::facts::{CRD, folded};
use crate::normalize::{Path, Schema, normalize};

const IGNORE_ANNOTATION: &str = "tfsafe/ignore";

/// One object as it should be.
pub struct Desired {
    pub subject: Subject,
    pub place: Place,
    pub kind: Arc<Kind>,
    pub value: Value,
    pub ignore: Vec<Path>,
    /// The ids that its set had before being renamed.
    pub former_sets: Vec<String>,
}

impl Desired {
    pub fn schema(&self) -> Schema<'_> {
        self.kind.schema()
    }

    pub fn record(&self, action: Action) -> Record {
        Record { place: Some(self.place.clone()), ..Record::new(self.subject.clone(), action) }
    }

    pub fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        cluster.object(&self.kind.resource, self.subject.namespace.as_deref(), &self.subject.name)
    }
}

pub async fn resolve(
    context: Context<'_>,
    index: &SchemaIndex,
    manifests: Vec<Manifest>,
) -> Result<Vec<Desired>, Vec<Problem>> {
    let mut catalog =
        Catalog::load(context.cluster, index, &manifests).await.map_err(|problem| vec![problem])?;
    // CRDs first, since they say what the rest means.
    let (crds, others): (Vec<_>, Vec<_>) =
        manifests.into_iter().enumerate().partition(|(_, it)| it.subject.group_kind() == CRD);
    let (mut results, mut reread) = (Vec::new(), BTreeSet::new());
    for (position, manifest) in crds.into_iter().chain(others) {
        let mut result = desire(context, &catalog, &manifest);
        match (&result, catalog.kind_of(&manifest)) {
            (Ok(crd), _) if crd.subject.group_kind() == CRD => catalog.define(&crd.subject, &crd.value),
            // The fault may be that of a published schema that lags behind its CRD.
            (Err(_), Ok(kind))
                if kind.crd.is_none()
                    && !kind.schema().is_built_in()
                    && reread.insert(kind.resource.clone()) =>
            {
                if let Some(current) = kind.by_live_crd(context.cluster).await {
                    catalog.replace(current);
                    result = desire(context, &catalog, &manifest);
                }
            }
            _ => {}
        }
        results.push((position, result));
    }
    results.sort_by_key(|(position, _)| *position);
    without_repeats(results.into_iter().map(|(_, result)| result))
}

fn without_repeats(
    results: impl Iterator<Item = Result<Desired, Vec<Problem>>>,
) -> Result<Vec<Desired>, Vec<Problem>> {
    let (mut objects, mut problems, mut positions) = (Vec::<Desired>::new(), Vec::new(), HashMap::new());
    for result in results {
        let Ok(desired) = result.map_err(|faults| problems.extend(faults)) else { continue };
        match objects.get(*positions.entry(desired.subject.clone()).or_insert(objects.len())) {
            None => objects.push(desired),
            Some(first) if first.value == desired.value => {}
            Some(first) => {
                let cause = format!(
                    "{} is also declared at {}, with other content; keep one",
                    first.subject, first.place
                );
                problems.push(Problem::at(desired.place, cause));
            }
        }
    }
    if problems.is_empty() { Ok(objects) } else { Err(problems) }
}

fn desire(context: Context<'_>, catalog: &Catalog, manifest: &Manifest) -> Result<Desired, Vec<Problem>> {
    let problem = |cause: String| vec![Problem::at(manifest.place.clone(), cause)];
    let kind = catalog.kind_of(manifest).map_err(problem)?.clone();
    let subject = identify(context, manifest, &kind.resource).map_err(problem)?;
    let (value, faults) = normalize(&manifest.node, &subject, kind.schema(), kind.resource.has_status);
    if !faults.is_empty() {
        return Err(faults
            .iter()
            .map(|it| Problem::at(manifest.place.at(it.line), format!("{subject}: {}", it.cause)))
            .collect());
    }
    let annotation = value["metadata"]["annotations"][IGNORE_ANNOTATION].as_str().unwrap_or_default();
    let in_annotation =
        |cause: String| problem(format!("{subject}: in the annotation {IGNORE_ANNOTATION}, {cause}"));
    let mut ignore = Path::parse_list(annotation).map_err(|error| in_annotation(error.to_string()))?;
    if let Some(path) = ignore.iter().find(|path| kind.schema().at(path).is_none()) {
        return Err(in_annotation(format!("{path} is not a field of this kind")));
    }
    ignore.extend(
        context.options.ignore.iter().filter(|rule| rule.applies_to(&subject)).map(|rule| rule.path.clone()),
    );
    ignore.extend(Vec::from_iter(ignore.iter().filter_map(|path| folded(&subject, path))));
    Ok(Desired { subject, place: manifest.place.clone(), kind, value, ignore, former_sets: Vec::new() })
}

/// Which object a manifest is about, now that its kind's scope is known.
pub fn identify(context: Context<'_>, manifest: &Manifest, resource: &Resource) -> Result<Subject, String> {
    let written = &manifest.subject;
    let namespace = match (&written.namespace, &context.options.namespace) {
        _ if !resource.is_namespaced => None,
        (Some(own), Some(flag)) if own != flag && !context.options.allow_other_namespaces => {
            return Err(format!(
                "{written} is not in the namespace that -n gives, {flag}; drop -n or change the manifest"
            ));
        }
        (own, _) => Some(own.as_deref().unwrap_or(context.namespace())),
    };
    // The server refuses these too, but would first decode them into a different URL.
    let is_no_segment = |name: &&str| matches!(*name, "" | "." | "..") || name.contains(['/', '%']);
    match namespace.into_iter().chain([written.name.as_str()]).find(is_no_segment) {
        Some(name) => Err(format!("{name:?} cannot be the name or namespace of a {}", written.kind)),
        None => Ok(Subject { namespace: namespace.map(Into::into), ..written.clone() }),
    }
}
