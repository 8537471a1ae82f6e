//! Decides whether an object may be deleted. `docs/guarantees.md` has these rules as a
//! table.

use serde_json::Value;

use super::dependents::{Dependent, Dependents};
use super::marks::keep_mark;
use crate::apply::applyset::{Membership, Scope, label};
use crate::apply::options::{Cascade, Options};
use crate::change::{Action, Loss, Refusal, Subject, TakesAlong};
use crate::normalize::facts::{CLAIM, CRD, NAMESPACE, STATEFUL_SET};
use crate::normalize::metadata;

const SYSTEM_NAMESPACES: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];

/// Why an object is to be deleted, which says how much the user has consented to.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// The user named the object.
    Named,
    /// The object is a member that has left the input, or whose whole set is being
    /// deleted.
    Orphan(&'a Membership),
    /// The object has to make way for its replacement.
    Recreate,
}

/// What is to become of an object.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Delete,
    /// The object stays where it is.
    Spare(String),
    /// The object stays, and is taken out of its set so that another may have it.
    Release(String),
    Refuse(Refusal),
}

/// A verdict, and what a report says about the deletion.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub takes_along: Option<TakesAlong>,
    pub warnings: Vec<String>,
    /// Whether finalizers hold objects that go with a CRD, so that their operator must
    /// outlive it.
    pub needs_its_operator: bool,
}

/// Judges the deletion of `live`, which would take `dependents` along.
pub fn judge(
    purpose: Purpose<'_>,
    subject: &Subject,
    live: &Value,
    dependents: &Dependents,
    options: &Options,
) -> Judgement {
    let candidate = Candidate {
        subject,
        live,
        dependents,
        options,
    };
    let verdict = match purpose {
        // Nothing can save an object whose deletion has begun.
        _ if metadata::is_being_deleted(live) => Verdict::Delete,
        Purpose::Named => Verdict::Delete,
        Purpose::Orphan(membership) => candidate.as_orphan(membership),
        Purpose::Recreate => candidate.for_recreation(),
    };
    let has_finalizers =
        |dependent: &Dependent| dependent.object["metadata"]["finalizers"][0].is_string();
    let mut warnings = Vec::new();
    if verdict == Verdict::Delete && !dependents.unsearched.is_empty() {
        let kinds = Vec::from_iter(dependents.unsearched.iter().map(String::as_str)).join(", ");
        warnings.push(format!(
            "objects of these kinds go with it, and could not be looked at: {kinds}"
        ));
    }
    Judgement {
        verdict,
        takes_along: candidate.takes_along(),
        warnings,
        needs_its_operator: subject.group_kind() == CRD
            && dependents.objects.iter().any(has_finalizers),
    }
}

struct Candidate<'a> {
    subject: &'a Subject,
    live: &'a Value,
    dependents: &'a Dependents,
    options: &'a Options,
}

impl Candidate<'_> {
    fn as_orphan(&self, membership: &Membership) -> Verdict {
        if !membership.has(self.live) {
            return Verdict::Spare("it has left the set".into());
        }
        if membership.declared_uids.contains(metadata::uid(self.live)) {
            return Verdict::Spare("the input declares it in another API group".into());
        }
        if let Some(reason) = self.protection() {
            return Verdict::Release(reason);
        }
        let protected = self.living_dependents().find_map(|dependent| {
            Some((&dependent.subject, protection_of(dependent, membership)?))
        });
        if let Some((dependent, reason)) = protected {
            return Verdict::Release(format!("{dependent} would go with it, and {reason}"));
        }
        if let Some(user) = membership
            .declared
            .iter()
            .filter(|declared| self.contains(declared))
            .min()
        {
            let reason = format!("{user} still needs it");
            let is_in_lasting_set = label::set_of(self.live) == membership.lasting_id.as_deref();
            return if is_in_lasting_set {
                Verdict::Spare(reason)
            } else {
                Verdict::Release(reason)
            };
        }
        let Scope {
            kinds,
            released_kinds,
            ..
        } = &membership.scope;
        if let Some(kind) = released_kinds
            .union(kinds)
            .find(|kind| self.is_unsearched(kind))
        {
            let cause = format!(
                "the set may have a kept {kind} that would go with it, and that kind cannot be listed"
            );
            return Verdict::Refuse(Refusal::Unreadable(cause));
        }
        // Whoever deletes a whole set has asked for its data to go.
        if membership.lasting_id.is_some() && self.holds_data() && !self.options.allow_data_loss {
            return Verdict::Refuse(Refusal::DataLoss {
                action: Action::Delete,
                loss: Loss::Contents,
            });
        }
        Verdict::Delete
    }

    fn for_recreation(&self) -> Verdict {
        let kept = self
            .living_dependents()
            .find(|dependent| own_keep_mark(dependent).is_some());
        let loss = match (kept, keep_mark(self.live)) {
            (Some(kept), _) if self.is_container() => {
                return Verdict::Refuse(Refusal::HoldsKept(kept.subject.clone()));
            }
            _ if self.options.allow_data_loss => return Verdict::Delete,
            _ if self.holds_data() || kept.is_some() => Loss::Contents,
            (_, Some(mark)) => Loss::Marked(mark),
            (_, None) => return Verdict::Delete,
        };
        Verdict::Refuse(Refusal::DataLoss {
            action: Action::Recreate,
            loss,
        })
    }

    /// Why the object itself is never pruned, if it is not.
    fn protection(&self) -> Option<String> {
        if self.subject.group_kind() == NAMESPACE
            && SYSTEM_NAMESPACES.contains(&self.subject.name.as_str())
        {
            return Some("it is a system namespace".into());
        }
        let mark = keep_mark(self.live).map(|mark| format!("it is marked {mark}"));
        mark.or_else(|| {
            Some(format!(
                "its controller is now {}",
                controller_of(self.live)?
            ))
        })
    }

    fn living_dependents(&self) -> impl Iterator<Item = &Dependent> {
        self.dependents
            .objects
            .iter()
            .filter(|dependent| !metadata::is_being_deleted(&dependent.object))
    }

    fn is_container(&self) -> bool {
        matches!(self.subject.group_kind(), NAMESPACE | CRD)
    }

    fn contains(&self, other: &Subject) -> bool {
        let spec = &self.live["spec"];
        match self.subject.group_kind() {
            NAMESPACE => other.namespace.as_ref() == Some(&self.subject.name),
            CRD => spec["group"] == other.group && spec["names"]["kind"] == other.kind,
            _ => false,
        }
    }

    fn is_unsearched(&self, kind: &str) -> bool {
        let (group, _) = Scope::group_kind(kind);
        self.dependents.unsearched.contains(kind)
            || self.dependents.unsearched.contains(&format!("*.{group}"))
    }

    /// Whether deleting the object also deletes data, or other objects that may hold
    /// some.
    fn holds_data(&self) -> bool {
        let spec = &self.live["spec"];
        let deletes_its_claims = self.subject.group_kind() == STATEFUL_SET
            && self.options.cascade != Cascade::Orphan
            && spec["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete"
            && spec["volumeClaimTemplates"][0].is_object();
        self.is_container()
            || matches!(self.subject.group_kind(), CLAIM | ("", "PersistentVolume"))
            || deletes_its_claims
            || self
                .living_dependents()
                .any(|dependent| dependent.subject.group_kind() == CLAIM)
    }

    fn takes_along(&self) -> Option<TakesAlong> {
        let kind = match self.subject.group_kind() {
            CRD => self.live["spec"]["names"]["kind"].as_str()?,
            _ => CLAIM.1,
        };
        let count = self
            .living_dependents()
            .filter(|dependent| dependent.subject.kind == kind)
            .count();
        // Of any other object's dependents only some kinds were searched, so their
        // number would mislead.
        let others = if self.is_container() {
            self.living_dependents().count() - count
        } else {
            0
        };
        (count + others > 0).then(|| TakesAlong {
            kind: kind.into(),
            count,
            others,
        })
    }
}

/// Why deleting a set's member must not take `dependent` along, if it must not.
fn protection_of(dependent: &Dependent, membership: &Membership) -> Option<String> {
    let object = &*dependent.object;
    let mut sets = [label::PART_OF, label::ID]
        .into_iter()
        .filter_map(|key| metadata::label(object, key));
    if let Some(mark) = own_keep_mark(dependent) {
        Some(format!("is marked {mark}"))
    } else if sets.any(|id| !membership.is_ours(id)) {
        Some("belongs to another set".into())
    } else if membership.has(object) && !membership.declared.contains(&dependent.subject) {
        Some(format!(
            "is spared, since its controller is now {}",
            controller_of(object)?
        ))
    } else {
        None
    }
}

/// A workload's controller copies its annotations to its history, and never takes one
/// off again.
fn own_keep_mark(dependent: &Dependent) -> Option<String> {
    let is_history = matches!(
        dependent.subject.group_kind(),
        ("apps", "ReplicaSet" | "ControllerRevision")
    );
    if is_history && controller_of(&dependent.object).is_some() {
        None
    } else {
        keep_mark(&dependent.object)
    }
}

/// The kind and name of the owner that is the object's controller.
fn controller_of(object: &Value) -> Option<String> {
    let owner = metadata::owners(object)
        .iter()
        .find(|owner| owner["controller"] == true)?;
    Some(format!(
        "{} {}",
        owner["kind"].as_str()?,
        owner["name"].as_str()?
    ))
}

#[cfg(test)]
mod tests;
