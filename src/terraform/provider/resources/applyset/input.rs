//! The objects that a set declares.

use std::collections::BTreeSet;

use crate::change::Subject;
use crate::manifest::Manifest;
use crate::terraform::provider::baseline::{Live, is_secret};
use crate::terraform::provider::diagnostic::{Failure, attribute_of};
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::input::{Input, refuse_secret_values};
use crate::terraform::provider::kubernetes::set::{Set, WRITE_ONLY};
use crate::terraform::provider::private::Private;
use crate::terraform::provider::state::State;

/// Reads the arguments, with `live` for what is unknown.
pub fn read(
    arguments: &State,
    files: Files,
    live: &Live,
    namespace: &str,
) -> Result<Input, Failure> {
    let mut input = Input::default();
    refuse_secret_values(
        input.add(arguments, "manifests", live, namespace)?,
        "Put it in secret_manifests or secret_manifests_wo.",
    )?;
    input.add(arguments, "secret_manifests", live, namespace)?;
    if let Some(other) = input
        .add(arguments, WRITE_ONLY, live, namespace)?
        .iter()
        .find(|manifest| !is_secret(&manifest.subject))
    {
        return Err(Failure::invalid(
            WRITE_ONLY,
            format!("It takes only Secrets, and holds {}.", other.subject),
        ));
    }
    input.has_unnamed |= !files.missing.is_empty();
    input.manifests.extend(files.manifests);
    Ok(input)
}

/// The names of the Secrets that are write-only after an apply of `manifests`.
pub fn write_only_secrets(
    arguments: &State,
    private: &Private,
    manifests: &[Manifest],
    namespace: &str,
) -> BTreeSet<String> {
    let mut names = if arguments.get(WRITE_ONLY).is_nil() {
        private.write_only.clone()
    } else {
        BTreeSet::new()
    };
    for Manifest {
        subject, location, ..
    } in manifests
        .iter()
        .filter(|manifest| is_secret(&manifest.subject))
    {
        let name = Subject::new(
            "",
            "Secret",
            subject.namespace.as_deref().or(Some(namespace)),
            &subject.name,
        )
        .to_string();
        if attribute_of(location) == WRITE_ONLY {
            names.insert(name)
        } else {
            names.remove(&name)
        };
    }
    names
}

/// A broken generator must not prune everything.
pub fn require_objects(set: &Set<'_>, input: &Input) -> Result<(), Failure> {
    if input.manifests.is_empty() && input.is_known() && set.options.spared.is_empty() {
        return Err(Failure::invalid(
            "manifests",
            "The set has no objects. To delete them all, remove the resource.",
        ));
    }
    Ok(())
}
