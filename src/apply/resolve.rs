//! From manifests as written to the objects that are wanted, or to everything that is
//! wrong with the input.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::applyset::label;
use super::catalog::Catalog;
use super::context::Context;
use super::dependencies;
use super::desired::{AT_INSTALL, Desired, removes_itself};
use crate::change::{Declared, Error, Subject, digest};
use crate::cluster::Resource;
use crate::manifest::{Hook, Manifest};
use crate::normalize::facts::{CRD, folded};
use crate::normalize::{Path, Schema, Step, metadata, normalize};
use crate::parallel;
use crate::readiness::{WAIT_FOR, WaitRule};

/// The objects of an input that has more than this many are packed; see `Declared`.
const PACK_ABOVE: usize = 500;
const IGNORE_ANNOTATION: &str = "tfsafe/ignore";
const RECREATE_ANNOTATION: &str = "tfsafe/recreate";

/// One object, or all that is wrong with its manifest.
type Resolved = Result<Desired, Vec<Error>>;

/// Normalizes each manifest by its schema, labels it as a member of the set with the id
/// `set`, and drops exact repeats.
pub async fn resolve(
    context: Context<'_>,
    mut catalog: Catalog,
    manifests: Vec<Manifest>,
    set: Option<&str>,
) -> Result<Vec<Desired>, Vec<Error>> {
    let resolver = Resolver {
        context,
        set,
        packs: manifests.len() > PACK_ABOVE,
    };
    // CRDs first, since they say what the rest means.
    let mut others = Vec::from_iter(manifests.into_iter().enumerate());
    let crds = others
        .extract_if(.., |(_, manifest)| manifest.subject.group_kind() == CRD)
        .collect();
    let mut results = resolver.resolve_all(&catalog, crds);
    for crd in results.iter().flat_map(|(_, result)| result) {
        catalog.define(&crd.subject, &crd.value);
    }
    let custom = Vec::from_iter(others.extract_if(.., |(_, manifest)| catalog.may_lag(manifest)));
    results.extend(resolver.resolve_all(&catalog, others));
    results.extend(resolver.resolve_custom(&mut catalog, &custom).await);
    results.sort_unstable_by_key(|(position, _)| *position);
    without_repeats(results.into_iter().map(|(_, result)| result))
}

fn without_repeats(
    results: impl ExactSizeIterator<Item = Resolved>,
) -> Result<Vec<Desired>, Vec<Error>> {
    let mut objects = Vec::<Desired>::with_capacity(results.len());
    let mut errors = Vec::new();
    let mut positions = HashMap::with_capacity(results.len());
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
            Some(first) if first.value.unpacked() == desired.value.unpacked() => {}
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
    /// Each manifest comes with its position in the input, and is freed once it is resolved.
    fn resolve_all(
        &self,
        catalog: &Catalog,
        manifests: Vec<(usize, Manifest)>,
    ) -> Vec<(usize, Resolved)> {
        parallel::map(manifests, |(position, manifest)| {
            (position, self.resolve(catalog, &manifest))
        })
    }

    /// The fault in a custom resource may be that of a published schema that lags behind
    /// its CRD. The CRD is then read, and speaks for every object of its kind.
    async fn resolve_custom(
        &self,
        catalog: &mut Catalog,
        manifests: &[(usize, Manifest)],
    ) -> Vec<(usize, Resolved)> {
        let attempt = |catalog: &Catalog| {
            parallel::map(manifests.iter().collect(), |(position, manifest)| {
                (*position, self.resolve(catalog, manifest))
            })
        };
        let results = attempt(catalog);
        let mut reread = BTreeSet::new();
        for ((_, manifest), (_, result)) in manifests.iter().zip(&results) {
            if result.is_err()
                && let Ok(kind) = catalog.kind_of(manifest)
                && reread.insert(kind.resource.clone())
                && let Some(current) = kind.by_live_crd(self.context.cluster).await
            {
                catalog.replace(current);
            }
        }
        if reread.is_empty() {
            results
        } else {
            attempt(catalog)
        }
    }

    fn resolve(&self, catalog: &Catalog, manifest: &Manifest) -> Resolved {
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
        let mut wait_for =
            WaitRule::of_annotation(&value).map_err(|cause| in_annotation(WAIT_FOR, cause))?;
        if let Some(rule) = wait_for
            .iter()
            .find(|rule| !rule.fits(&subject, kind.schema()))
        {
            return Err(in_annotation(
                WAIT_FOR,
                format!("{rule} does not fit this object; check its field"),
            ));
        }
        let own_rules = wait_for.len();
        wait_for.extend(
            context
                .options
                .wait_for
                .iter()
                .filter(|rule| rule.fits(&subject, kind.schema()))
                .cloned(),
        );
        let depends_on = dependencies::of(&value)
            .map_err(|cause| in_annotation(dependencies::ANNOTATION, cause))?;
        let hook = Hook::of(&manifest.node).filter(|_| !context.options.runs_hook);
        let runs_once = if hook == Some(Hook::Install) {
            ignore.push(Path(vec![Step::Any]));
            Some(AT_INSTALL.into())
        } else {
            (context.options.run_once && removes_itself(&subject, &value))
                .then(|| digest(value.to_string()))
        };
        // With no set, the object stays in whichever it is in.
        let set = self
            .set
            .filter(|_| !context.options.non_members.contains(&manifest.subject));
        label::path().set(&mut value, set.map(Into::into));
        if self.set.is_none() {
            ignore.push(label::path());
        }
        Ok(Desired {
            has_default_namespace: kind.resource.is_namespaced
                && manifest.subject.namespace.is_none()
                && context.options.namespace.is_none(),
            subject,
            location: manifest.location.clone(),
            kind,
            value: if self.packs {
                Declared::packed(&value)
            } else {
                Declared::new(value)
            },
            ignore,
            is_awaited: context.options.wait || wait_for.len() > own_rules,
            wait_for,
            depends_on,
            former_sets: Vec::new(),
            may_recreate: context.options.recreate
                || context.options.replaces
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

/// Which object a manifest is about, now that its kind's scope is known.
pub fn identify(
    context: Context<'_>,
    manifest: &Manifest,
    resource: &Resource,
) -> Result<Subject, String> {
    let Subject {
        group, kind, name, ..
    } = &manifest.subject;
    let namespace = namespace_of(context, manifest, resource)?;
    Ok(Subject::new(group, kind, namespace, name))
}

/// The namespace of that object. This fails if no URL would lead to it.
pub fn namespace_of<'m>(
    context: Context<'m>,
    manifest: &'m Manifest,
    resource: &Resource,
) -> Result<Option<&'m str>, String> {
    let written = &manifest.subject;
    let namespace = match (&written.namespace, &context.options.namespace) {
        _ if !resource.is_namespaced => None,
        (Some(own), Some(flag)) if own != flag && !context.options.allow_other_namespaces => {
            return Err(format!(
                "{written} is not in the namespace that -n gives, {flag}; drop -n or change the \
                 manifest"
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
        None => Ok(namespace),
    }
}
