//! Sets of objects, recorded by the Kubernetes ApplySet convention so that what leaves the input can be found.
//!
//! Reference: <https://github.com/kubernetes/enhancements/tree/master/keps/sig-cli/3659-kubectl-apply-prune>

mod members;
mod record;

use std::str::FromStr;

use serde_json::Value;

use super::resolve::Desired;
use crate::cluster::{Error, Object, Run};
use crate::normalize::Path;
pub use members::leavers;
pub use record::{ApplySet, Scope};

const PART_OF: &str = "applyset.kubernetes.io/part-of";

/// `[NAMESPACE/]NAME`
#[derive(Clone, Debug, PartialEq)]
pub struct SetName {
    pub namespace: Option<String>,
    pub name: String,
}

impl FromStr for SetName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (namespace, name) =
            text.split_once('/').map_or((None, text), |(namespace, name)| (Some(namespace), name));
        let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let is_name = |it: &str| {
            it.starts_with(is_edge)
                && it.ends_with(is_edge)
                && it.chars().all(|c| is_edge(c) || matches!(c, '-' | '.'))
        };
        if !is_name(name) || !namespace.is_none_or(is_name) {
            return Err("a set is named [NAMESPACE/]NAME, in lower-case letters, digits, - and .");
        }
        Ok(Self { namespace: namespace.map(Into::into), name: name.into() })
    }
}

fn label() -> Path {
    Path::fields(&["metadata", "labels", PART_OF])
}

/// Labels an object as a member of `set`. With no set, the object stays in whichever it is in.
pub fn enrol(desired: &mut Desired, set: Option<&ApplySet>, former: &[ApplySet]) {
    desired.former_sets = former.iter().map(|set| set.id.clone()).collect();
    label().set(&mut desired.value, set.map(|set| set.id.as_str().into()));
    if set.is_none() {
        desired.ignore.push(label());
    }
}

/// Ignoring all labels does not cover this one.
pub fn keep_enrolled(declared: &mut Value, desired: &Desired) {
    if let Some(id) = label().get(&desired.value) {
        label().set(declared, Some(id.clone()));
    }
}

/// Why `live` may not join the set that `desired` is labelled with, if it may not.
pub fn foreign_set(desired: &Desired, live: &Value) -> Option<String> {
    let [ours, theirs] = [&desired.value, live].map(|object| object["metadata"]["labels"][PART_OF].as_str());
    let is_ours =
        |id: &str| ours.is_none_or(|ours| ours == id) || desired.former_sets.iter().any(|it| it == id);
    let theirs = theirs.filter(|id| !is_ours(id))?;
    Some(format!(
        "it belongs to another set ({theirs}); to move it, drop it from that set's input and remove its label {PART_OF}"
    ))
}

/// Takes a kept object out of its set, so that another may have it.
pub async fn release(object: &Object<'_>, manager: &str) -> Result<(), Error> {
    let mut attempts = 1..super::plan::ROUNDS;
    while let Some(live) = object.get().await? {
        let mut target = live.clone();
        label().remove(&mut target);
        match object.rewrite(&live, &target, manager, Run::Real).await {
            Err(error) if error.is_conflict() && attempts.next().is_some() => {}
            other => return other.map(drop),
        }
    }
    Ok(())
}
