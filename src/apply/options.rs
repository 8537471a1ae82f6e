//! What the user asked for.

use kube::core::params::PropagationPolicy;

use super::set_name::SetName;
use crate::manifest::LabelSelector;
use crate::normalize::Ignore;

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
    pub ignore: Vec<Ignore>,
    pub force_conflicts: bool,
    pub revert_edits: bool,
    pub recreate: bool,
    pub allow_data_loss: bool,
    pub max_deletes: Option<usize>,
    pub cascade: Cascade,
    pub strict: bool,
    pub server_check: bool,
    pub wait: bool,
    /// Whether `delete` ends without seeing its last deletions through.
    pub skips_waiting: bool,
    pub run_once: bool,
    /// Which of the manifests the run is about.
    pub selector: LabelSelector,
    pub applyset: Option<SetName>,
    pub prune: bool,
    /// A value to store in the set's parent after a run that succeeded.
    pub token: Option<String>,
    /// The Terraform resource or module that holds the set. Sets with this holder and
    /// another name were renamed; their members move to this set.
    pub holder: Option<String>,
    /// Whether `holder` may take the set from another holder.
    pub takes_over: bool,
}
