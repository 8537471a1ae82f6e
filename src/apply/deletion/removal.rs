//! What the guard is asked about: the objects that a run removes, and the run around them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::found::Found;
use crate::apply::applyset::Membership;
use crate::apply::desired::Desired;
use crate::apply::options::Cascade;
use crate::change::Subject;
use crate::cluster::Resource;
use crate::normalize::facts::{CLAIM, STATEFUL_SET};
use crate::normalize::metadata;

/// Why objects are to go, which says how much the user has consented to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// The user named the object.
    Named,
    /// The object is a member that has left the input, or whose whole set is being
    /// deleted.
    Orphan,
    /// The object has to make way for its replacement.
    Recreate,
    /// The object stays, but is a StatefulSet that loses replicas, and their claims.
    ScaleDown,
}

/// What a run is about.
#[derive(Clone, Copy)]
pub struct Intent<'a> {
    /// The objects that the run applies, and so can put back.
    pub applied: &'a [Desired],
    /// The objects of the input that the run leaves alone.
    pub left_out: &'a HashSet<Subject>,
    /// The kinds of the whole input.
    pub kinds: &'a [Resource],
    pub membership: &'a Membership,
    /// All that the run is to delete for good, each with its UID.
    pub deleted: &'a HashMap<Subject, String>,
}

/// One request that makes objects go.
#[derive(Clone, Debug, PartialEq)]
pub struct Removal {
    pub purpose: Purpose,
    pub object: Found,
    /// The claims that a StatefulSet's retention policy gives up.
    pub claims: Option<ReplicaClaims>,
}

impl Removal {
    /// The deletion of `live`.
    pub fn of(purpose: Purpose, subject: Subject, live: &Value, membership: &Membership) -> Self {
        Self {
            purpose,
            claims: ReplicaClaims::given_up(&subject, live, "whenDeleted", ordinals(live), 0..0),
            object: Found::of(subject, live, membership),
        }
    }

    /// The recreation of `live` as `after`. A StatefulSet whose Pods are orphaned adopts them
    /// again, and scales them down as an update would.
    pub fn by_recreation(subject: &Subject, live: &Value, after: &Value, cascade: Cascade) -> Self {
        let mut removal = Self::of(
            Purpose::Recreate,
            subject.clone(),
            live,
            &Membership::default(),
        );
        if cascade == Cascade::Orphan {
            removal.claims =
                Self::by_scaling(subject, live, after).and_then(|scaling| scaling.claims);
        }
        removal
    }

    /// The claims that the StatefulSet gives up. Those of a deletion go only as its dependents.
    pub fn lost_claims(&self, cascade: Cascade) -> Option<&ReplicaClaims> {
        let is_orphaning =
            cascade == Cascade::Orphan && matches!(self.purpose, Purpose::Named | Purpose::Orphan);
        self.claims.as_ref().filter(|_| !is_orphaning)
    }

    /// The update of `live` to `after`, if that has claims deleted.
    pub fn by_scaling(subject: &Subject, live: &Value, after: &Value) -> Option<Self> {
        let claims = ReplicaClaims::given_up(
            subject,
            after,
            "whenScaled",
            ordinals(live),
            ordinals(after),
        )?;
        let loses_replicas = !claims.before.is_empty()
            && (claims.before.start < claims.after.start || claims.before.end > claims.after.end);
        loses_replicas.then(|| Self {
            purpose: Purpose::ScaleDown,
            object: Found::of(subject.clone(), live, &Membership::default()),
            claims: Some(claims),
        })
    }
}

/// The claims of some of a StatefulSet's replicas. The controller makes them owned only in
/// its own time, so they are known by their names: `TEMPLATE-STATEFULSET-ORDINAL`.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplicaClaims {
    namespace: Option<String>,
    prefixes: Vec<String>,
    before: Range<i64>,
    after: Range<i64>,
}

impl ReplicaClaims {
    fn given_up(
        subject: &Subject,
        object: &Value,
        occasion: &str,
        before: Range<i64>,
        after: Range<i64>,
    ) -> Option<Self> {
        let spec = &object["spec"];
        if subject.group_kind() != STATEFUL_SET
            || spec["persistentVolumeClaimRetentionPolicy"][occasion] != "Delete"
        {
            return None;
        }
        let templates = spec["volumeClaimTemplates"]
            .as_array()
            .filter(|templates| !templates.is_empty())?;
        let prefix = |template| format!("{}-{}-", metadata::name(template), subject.name);
        Some(Self {
            namespace: subject.namespace.clone(),
            prefixes: templates.iter().map(prefix).collect(),
            before,
            after,
        })
    }

    /// Whether `subject` is one of these claims.
    pub fn has(&self, subject: &Subject) -> bool {
        let mut ordinals = self
            .prefixes
            .iter()
            .filter_map(|prefix| subject.name.strip_prefix(prefix)?.parse().ok());
        subject.group_kind() == CLAIM
            && subject.namespace == self.namespace
            && ordinals
                .any(|ordinal| self.before.contains(&ordinal) && !self.after.contains(&ordinal))
    }
}

fn ordinals(stateful_set: &Value) -> Range<i64> {
    let spec = &stateful_set["spec"];
    let start = spec["ordinals"]["start"].as_i64().unwrap_or(0);
    start..start.saturating_add(spec["replicas"].as_i64().unwrap_or(1))
}
