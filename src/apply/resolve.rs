//! From manifests as written to the objects that are wanted, or to everything that is
//! wrong with the input.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value;

use super::catalog::{Catalog, Kind};
use super::context::Context;
use crate::change::{Action, Error, Record, SourceLocation, Subject, digest};
use crate::cluster::{Cluster, Object, Resource, SchemaIndex};
use crate::manifest::{Hook, Manifest};
use crate::normalize::facts::{CRD, JOB, folded};
use crate::normalize::{Path, Schema, Step, metadata, normalize};

/// An install hook is created once, whatever becomes of its manifest.
const AT_INSTALL: &str = "install";
const IGNORE_ANNOTATION: &str = "tfsafe/ignore";
const RECREATE_ANNOTATION: &str = "tfsafe/recreate";

/// One object as it should be.
pub struct Desired {
    pub subject: Subject,
    pub location: SourceLocation,
    pub kind: Arc<Kind>,
    pub value: Arc<Value>,
    pub ignore: Vec<Path>,
    /// The ids that its set had before being renamed.
    pub former_sets: Vec<String>,
    /// Whether it may be deleted and created for an immutable change.
    pub may_recreate: bool,
    /// If it is created only once, what stands for this version of it.
    pub runs_once: Option<String>,
}

impl Desired {
    /// The schema of the object's kind.
    pub fn schema(&self) -> Schema<'_> {
        self.kind.schema()
    }

    /// A record of `action` for this object.
    pub fn record(&self, action: Action) -> Record {
        Record {
            location: Some(self.location.clone()),
            ..Record::new(self.subject.clone(), action)
        }
    }

    /// Whether this is a Job that its TTL deletes once it has ended.
    pub fn removes_itself(&self) -> bool {
        self.subject.group_kind() == JOB
            && self.value["spec"]["ttlSecondsAfterFinished"].is_number()
    }

    /// Whether this is a hook that Helm would create only at the install.
    pub fn is_install_hook(&self) -> bool {
        self.runs_once.as_deref() == Some(AT_INSTALL)
    }

    /// Addresses the object.
    pub fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        cluster.object(
            &self.kind.resource,
            self.subject.namespace.as_deref(),
            &self.subject.name,
        )
    }
}

/// Normalizes each manifest by its schema, and drops exact repeats.
pub async fn resolve(
    context: Context<'_>,
    index: &SchemaIndex,
    manifests: Vec<Manifest>,
) -> Result<Vec<Desired>, Vec<Error>> {
    let mut catalog = Catalog::load(context.cluster, index, &manifests)
        .await
        .map_err(|error| vec![error])?;
    // CRDs first, since they say what the rest means.
    let (crds, others): (Vec<_>, Vec<_>) = manifests
        .into_iter()
        .enumerate()
        .partition(|(_, manifest)| manifest.subject.group_kind() == CRD);
    let mut results = Vec::new();
    let mut reread = BTreeSet::new();
    for (position, manifest) in crds.into_iter().chain(others) {
        let mut result = resolve_one(context, &catalog, &manifest);
        match (&result, catalog.kind_of(&manifest)) {
            (Ok(crd), _) if crd.subject.group_kind() == CRD => {
                catalog.define(&crd.subject, &crd.value)
            }
            // The fault may be that of a published schema that lags behind its CRD.
            (Err(_), Ok(kind))
                if kind.crd.is_none()
                    && !kind.schema().is_built_in()
                    && reread.insert(kind.resource.clone()) =>
            {
                if let Some(current) = kind.by_live_crd(context.cluster).await {
                    catalog.replace(current);
                    result = resolve_one(context, &catalog, &manifest);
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
    results: impl Iterator<Item = Result<Desired, Vec<Error>>>,
) -> Result<Vec<Desired>, Vec<Error>> {
    let mut objects = Vec::<Desired>::new();
    let mut errors = Vec::new();
    let mut positions = HashMap::new();
    for result in results {
        let Ok(desired) = result.map_err(|field_errors| errors.extend(field_errors)) else {
            continue;
        };
        match objects.get(
            *positions
                .entry(desired.subject.clone())
                .or_insert(objects.len()),
        ) {
            None => objects.push(desired),
            Some(first) if first.value == desired.value => {}
            Some(first) => {
                let cause = format!(
                    "{} is also declared at {}, with other content; keep one",
                    first.subject, first.location
                );
                errors.push(Error::at(desired.location, cause));
            }
        }
    }
    if errors.is_empty() {
        Ok(objects)
    } else {
        Err(errors)
    }
}

fn resolve_one(
    context: Context<'_>,
    catalog: &Catalog,
    manifest: &Manifest,
) -> Result<Desired, Vec<Error>> {
    let at_its_line = |cause: String| vec![Error::at(manifest.location.clone(), cause)];
    let kind = catalog.kind_of(manifest).map_err(at_its_line)?.clone();
    let subject = identify(context, manifest, &kind.resource).map_err(at_its_line)?;
    let (value, field_errors) = normalize(
        &manifest.node,
        &subject,
        kind.schema(),
        kind.resource.has_status,
    );
    if !field_errors.is_empty() {
        return Err(field_errors
            .iter()
            .map(|error| {
                Error::at(
                    manifest.location.at(error.line),
                    format!("{subject}: {}", error.cause),
                )
            })
            .collect());
    }
    let annotation = value["metadata"]["annotations"][IGNORE_ANNOTATION]
        .as_str()
        .unwrap_or_default();
    let in_annotation = |cause: String| {
        at_its_line(format!(
            "{subject}: in the annotation {IGNORE_ANNOTATION}, {cause}"
        ))
    };
    let mut ignore =
        Path::parse_list(annotation).map_err(|error| in_annotation(error.to_string()))?;
    if let Some(path) = ignore.iter().find(|path| kind.schema().at(path).is_none()) {
        return Err(in_annotation(format!("{path} is not a field of this kind")));
    }
    ignore.extend(
        context
            .options
            .ignore
            .iter()
            .filter(|rule| rule.applies_to(&subject))
            .map(|rule| rule.path.clone()),
    );
    ignore.extend(Vec::from_iter(
        ignore.iter().filter_map(|path| folded(&subject, path)),
    ));
    let hook = Hook::of(&manifest.node);
    let allows_recreation = match metadata::annotation(&value, RECREATE_ANNOTATION) {
        Some("true") => true,
        None | Some("false") => false,
        Some(_) => {
            return Err(at_its_line(format!(
                "{subject}: the annotation {RECREATE_ANNOTATION} takes \"true\" or \"false\""
            )));
        }
    };
    let mut desired = Desired {
        may_recreate: context.options.recreate || allows_recreation || hook == Some(Hook::Upgrade),
        runs_once: None,
        subject,
        location: manifest.location.clone(),
        kind,
        value: Arc::new(value),
        ignore,
        former_sets: Vec::new(),
    };
    if hook == Some(Hook::Install) {
        desired.ignore.push(Path(vec![Step::Any]));
        desired.runs_once = Some(AT_INSTALL.into());
    } else if context.options.run_once && desired.removes_itself() {
        desired.runs_once = Some(digest(desired.value.to_string()));
    }
    Ok(desired)
}

/// Which object a manifest is about, now that its kind's scope is known.
pub fn identify(
    context: Context<'_>,
    manifest: &Manifest,
    resource: &Resource,
) -> Result<Subject, String> {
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
    match namespace
        .into_iter()
        .chain([written.name.as_str()])
        .find(is_no_segment)
    {
        Some(name) => Err(format!(
            "{name:?} cannot be the name or namespace of a {}",
            written.kind
        )),
        None => Ok(Subject {
            namespace: namespace.map(Into::into),
            ..written.clone()
        }),
    }
}
