//! From manifests as written to the objects that are wanted, or to everything that is
//! wrong with the input.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value;

use super::applyset::label;
use super::catalog::{Catalog, Kind};
use super::context::Context;
use super::declared::Declared;
use crate::change::{Action, Error, Record, SourceLocation, Subject, digest};
use crate::cluster::{Cluster, Object, Resource, SchemaIndex};
use crate::manifest::{Hook, Manifest};
use crate::normalize::facts::{CRD, JOB, folded};
use crate::normalize::{Path, Schema, Step, metadata, normalize};

/// An install hook is created once, whatever becomes of its manifest.
const AT_INSTALL: &str = "install";
/// The objects of a larger input are packed.
const MANY: usize = 2_000;
const IGNORE_ANNOTATION: &str = "tfsafe/ignore";
const RECREATE_ANNOTATION: &str = "tfsafe/recreate";

/// One object as it should be.
#[derive(Clone)]
pub struct Desired {
    pub subject: Subject,
    pub location: SourceLocation,
    pub kind: Arc<Kind>,
    pub value: Declared,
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
        self.value.may_contain("ttlSecondsAfterFinished")
            && removes_itself(&self.subject, &self.value)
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

/// Normalizes each manifest by its schema, labels it as a member of the set with the id
/// `set`, and drops exact repeats.
pub async fn resolve(
    context: Context<'_>,
    index: &SchemaIndex,
    manifests: Vec<Manifest>,
    set: Option<&str>,
) -> Result<Vec<Desired>, Vec<Error>> {
    let mut catalog = Catalog::load(context.cluster, index, &manifests)
        .await
        .map_err(|error| vec![error])?;
    let resolver = Resolver {
        context,
        set,
        packs: manifests.len() > MANY,
    };
    // CRDs first, since they say what the rest means.
    let (crds, others): (Vec<_>, Vec<_>) = manifests
        .into_iter()
        .enumerate()
        .partition(|(_, manifest)| manifest.subject.group_kind() == CRD);
    let mut results = Vec::new();
    let mut reread = BTreeSet::new();
    for batch in [crds, others] {
        // A manifest is kept only if it fails, to be tried again.
        let attempt = |(position, manifest)| {
            (
                position,
                resolver
                    .resolve(&catalog, &manifest)
                    .map_err(|_| Box::new(manifest)),
            )
        };
        let attempts: Vec<_> = batch.into_par_iter().map(attempt).collect();
        for (position, attempt) in attempts {
            let result = match attempt {
                Ok(desired) => Ok(desired),
                Err(manifest) => {
                    reread_crd(context, &mut catalog, &manifest, &mut reread).await;
                    resolver.resolve(&catalog, &manifest)
                }
            };
            if let Ok(crd) = &result
                && crd.subject.group_kind() == CRD
            {
                catalog.define(&crd.subject, &crd.value);
            }
            results.push((position, result));
        }
    }
    results.sort_by_key(|(position, _)| *position);
    without_repeats(results.into_iter().map(|(_, result)| result))
}

/// The fault in a custom resource may be that of a published schema that lags behind its
/// CRD. Each kind is read once.
async fn reread_crd(
    context: Context<'_>,
    catalog: &mut Catalog,
    manifest: &Manifest,
    reread: &mut BTreeSet<Resource>,
) {
    if let Ok(kind) = catalog.kind_of(manifest)
        && kind.crd.is_none()
        && !kind.schema().is_built_in()
        && reread.insert(kind.resource.clone())
        && let Some(current) = kind.by_live_crd(context.cluster).await
    {
        catalog.replace(current);
    }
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
            Some(first) if *first.value == *desired.value => {}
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

/// What all the manifests of an input have in common.
struct Resolver<'a> {
    context: Context<'a>,
    set: Option<&'a str>,
    packs: bool,
}

impl Resolver<'_> {
    fn resolve(&self, catalog: &Catalog, manifest: &Manifest) -> Result<Desired, Vec<Error>> {
        let context = self.context;
        let at_its_line = |cause: String| vec![Error::at(manifest.location.clone(), cause)];
        let kind = catalog.kind_of(manifest).map_err(at_its_line)?.clone();
        let subject = identify(context, manifest, &kind.resource).map_err(at_its_line)?;
        let (mut value, field_errors) = normalize(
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
        let in_annotation = |name: &str, cause: String| {
            at_its_line(format!("{subject}: in the annotation {name}, {cause}"))
        };
        let mut ignore = ignored_paths(context, &subject, &value, kind.schema())
            .map_err(|cause| in_annotation(IGNORE_ANNOTATION, cause))?;
        let allows_recreation = match metadata::annotation(&value, RECREATE_ANNOTATION) {
            Some("true") => true,
            None | Some("false") => false,
            Some(_) => {
                return Err(in_annotation(
                    RECREATE_ANNOTATION,
                    "write \"true\" or \"false\"".into(),
                ));
            }
        };
        let hook = Hook::of(&manifest.node);
        let runs_once = if hook == Some(Hook::Install) {
            ignore.push(Path(vec![Step::Any]));
            Some(AT_INSTALL.into())
        } else {
            (context.options.run_once && removes_itself(&subject, &value))
                .then(|| digest(value.to_string()))
        };
        // With no set, the object stays in whichever it is in.
        label::path().set(&mut value, self.set.map(Into::into));
        if self.set.is_none() {
            ignore.push(label::path());
        }
        Ok(Desired {
            subject,
            location: manifest.location.clone(),
            kind,
            value: if self.packs {
                Declared::packed(&value)
            } else {
                Declared::new(value)
            },
            ignore,
            former_sets: Vec::new(),
            may_recreate: context.options.recreate
                || allows_recreation
                || hook == Some(Hook::Upgrade),
            runs_once,
        })
    }
}

/// The paths of the object's own annotation, and those of `--ignore` that are for it.
fn ignored_paths(
    context: Context<'_>,
    subject: &Subject,
    value: &Value,
    schema: Schema<'_>,
) -> Result<Vec<Path>, String> {
    let annotation = metadata::annotation(value, IGNORE_ANNOTATION).unwrap_or_default();
    let mut paths = Path::parse_list(annotation).map_err(|error| error.to_string())?;
    if let Some(path) = paths.iter().find(|path| schema.at(path).is_none()) {
        return Err(format!("{path} is not a field of this kind"));
    }
    let rules = context
        .options
        .ignore
        .iter()
        .filter(|rule| rule.applies_to(subject));
    paths.extend(rules.map(|rule| rule.path.clone()));
    paths.extend(Vec::from_iter(
        paths.iter().filter_map(|path| folded(subject, path)),
    ));
    Ok(paths)
}

fn removes_itself(subject: &Subject, value: &Value) -> bool {
    subject.group_kind() == JOB && value["spec"]["ttlSecondsAfterFinished"].is_number()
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
