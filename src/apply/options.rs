//! What the user asked for.

use std::collections::BTreeMap;

use kube::core::params::PropagationPolicy;
use serde_json::Value;

use super::set_name::SetName;
use super::set_owner::SetOwner;
use crate::change::Subject;
use crate::manifest::LabelSelector;
use crate::normalize::{Node, ScopedPath, metadata};
use crate::readiness::WaitRule;

/// The name under which fields are owned, unless the user gives another.
pub const FIELD_MANAGER: &str = "tfsafe";

/// What becomes of the objects that a deleted object owns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cascade {
    /// They are deleted after their owner.
    #[default]
    Background,
    /// They are deleted before their owner.
    Foreground,
    /// They stay.
    Orphan,
}

impl From<Cascade> for PropagationPolicy {
    fn from(cascade: Cascade) -> Self {
        match cascade {
            Cascade::Background => Self::Background,
            Cascade::Foreground => Self::Foreground,
            Cascade::Orphan => Self::Orphan,
        }
    }
}

/// The settings of `apply`, `verify` and `delete`. Most are the flags of the same name.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The namespace of objects that name none. By default it is the context's.
    pub namespace: Option<String>,
    /// Whether an object may name a namespace other than `namespace`.
    pub allow_other_namespaces: bool,
    pub field_manager: String,
    pub ignore: Vec<ScopedPath>,
    pub force_conflicts: bool,
    pub revert_edits: bool,
    pub recreate: bool,
    pub allow_data_loss: bool,
    pub max_deletes: Option<usize>,
    pub cascade: Cascade,
    pub strict: bool,
    pub server_check: bool,
    pub wait: bool,
    pub wait_for: Vec<WaitRule>,
    /// Whether `delete` ends without seeing its last deletions through.
    pub skips_waiting: bool,
    pub run_once: bool,
    /// Which of the manifests the run is about.
    pub selector: LabelSelector,
    pub applyset: Option<SetName>,
    pub prune: bool,
    /// A value to store in the set's parent after a run that succeeded.
    pub token: Option<String>,
    pub owner: Option<SetOwner>,
    /// Objects, as a manifest would name them, that the run neither writes nor prunes.
    pub spared: Vec<Subject>,
    /// Whether every declared object that exists is to be recreated, however little it differs.
    pub replaces: bool,
    /// An object that someone else deletes before the input is applied. This is only for a plan.
    pub superseded: Option<Subject>,
    /// The field managers whose fields pass to ours, as if it had written them.
    pub former_managers: Vec<String>,
    /// The namespace and the name of the Helm release that the input is. Helm's fields pass to
    /// ours only on objects that are not another release's.
    pub helm_release: Option<(String, String)>,
    /// What Helm last applied for that release, and tfsafe is taken to have. Those that the input
    /// lacks are pruned.
    pub last_applied: BTreeMap<Subject, Node>,
    /// Objects, as their manifests name them, that are applied without joining the set.
    pub non_members: Vec<Subject>,
    /// Members that leave the set without being deleted.
    pub released: Vec<Subject>,
    /// Whether the input is a Helm hook whose turn has come.
    pub runs_hook: bool,
    /// Whether deleting a set only takes its members out of it.
    pub keeps_members: bool,
    /// Whether any value may be secret, so that no path may show one.
    pub hides_values: bool,
}

impl Options {
    /// Whether Helm's annotations give `live` to the release that the input is. `None` if either
    /// names no release.
    pub(super) fn is_of_this_release(&self, live: &Value) -> Option<bool> {
        let (namespace, name) = self.helm_release.as_ref()?;
        Some(metadata::helm_release(live)? == (namespace.as_str(), name.as_str()))
    }
}
