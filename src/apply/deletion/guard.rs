//! Decides whether objects may be removed, given all that would go with them. No I/O.
//! `docs/deleting.md` has these rules as a table.

mod bystanders;

use std::collections::{BTreeSet, HashMap, HashSet};

use super::closure::Steps;
use super::found::Found;
use super::graph::{Graph, Place};
use super::removal::{Intent, Purpose, Removal};
use crate::apply::applyset::Scope;
use crate::apply::options::Options;
use crate::change::{Action, Loss, Lost, Refusal, Subject, TakesAlong};
use crate::normalize::facts::{CLAIM, NAMESPACE, VOLUME};
use bystanders::Bystanders;

const SYSTEM_NAMESPACES: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];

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

impl Judgement {
    /// A judgement with nothing to say but `verdict`.
    pub fn plain(verdict: Verdict) -> Self {
        Self {
            verdict,
            takes_along: None,
            warnings: Vec::new(),
            needs_its_operator: false,
        }
    }
}

/// Judges each of `removals`. One that is spared may in turn spare another, or save an
/// object that the two own together, so the rest are then judged again.
pub fn judge(
    graph: &Graph,
    intent: Intent<'_>,
    removals: &[&Removal],
    options: &Options,
) -> Vec<Judgement> {
    let steps = Steps::of(graph);
    let bystanders = Bystanders::of(&steps, intent, options.cascade);
    let mut judgements = vec![Judgement::plain(Verdict::Delete); removals.len()];
    let mut open: Vec<_> = removals.iter().copied().zip(&mut judgements).collect();
    let mut spared = HashSet::new();
    let mut dependents = HashMap::new();
    for desired in intent.applied {
        dependents.extend(
            desired
                .depends_on
                .iter()
                .map(|needed| (needed, &desired.subject)),
        );
    }
    loop {
        let going = Vec::from_iter(open.iter().map(|(removal, _)| *removal));
        for ((removal, judgement), mut closure) in
            open.iter_mut().zip(steps.closures(&going, options.cascade))
        {
            // Nothing can save an object whose deletion has begun.
            if !removal.object.is_being_deleted {
                closure.retain(|found| !found.is_being_deleted);
                let with_object = closure.iter().copied().chain([&removal.object]);
                let containers = with_object.filter(|found| found.is_container()).collect();
                let case = Case {
                    removal,
                    closure,
                    containers,
                    graph,
                    intent,
                    bystanders: &bystanders,
                    spared: &spared,
                    dependents: &dependents,
                    options,
                };
                **judgement = case.judge();
            }
        }
        let stays = |(_, judgement): &mut (&Removal, &mut Judgement)| {
            matches!(judgement.verdict, Verdict::Spare(_) | Verdict::Release(_))
        };
        let count = spared.len();
        for (Removal { object, .. }, _) in open.extract_if(.., stays) {
            spared.insert(&object.subject);
            dependents.extend(
                object
                    .depends_on
                    .iter()
                    .map(|needed| (needed, &object.subject)),
            );
        }
        if spared.len() == count {
            return judgements;
        }
    }
}

/// One removal, and what is known around it.
struct Case<'a> {
    removal: &'a Removal,
    /// The objects that would go with it, and are not going already.
    closure: Vec<&'a Found>,
    /// The namespaces and CRDs that go, the object itself included.
    containers: Vec<&'a Found>,
    graph: &'a Graph,
    intent: Intent<'a>,
    bystanders: &'a Bystanders<'a>,
    /// Those of the run's deletions that have been spared so far.
    spared: &'a HashSet<&'a Subject>,
    /// For each object that is depended on, one that stays and says so.
    dependents: &'a HashMap<&'a Subject, &'a Subject>,
    options: &'a Options,
}

impl Case<'_> {
    fn judge(&self) -> Judgement {
        let objection = match self.removal.purpose {
            Purpose::Orphan => self.objection_to_orphan(),
            Purpose::Named | Purpose::Recreate | Purpose::ScaleDown => self.objection_to_request(),
        };
        let verdict = objection
            .or_else(|| self.lacking_consent())
            .unwrap_or(Verdict::Delete);
        let unknown = &self.unsearched_contents() | &self.unsearched_dependents();
        let mut warnings = Vec::new();
        if matches!(verdict, Verdict::Delete | Verdict::Refuse(_)) && !unknown.is_empty() {
            let kinds = Vec::from_iter(unknown).join(", ");
            warnings.push(format!(
                "objects of these kinds may go with it, and could not be looked at: {kinds}"
            ));
        }
        let crd = Some(&self.removal.object).filter(|object| object.defines.is_some());
        Judgement {
            verdict,
            takes_along: self.takes_along(),
            warnings,
            needs_its_operator: crd.is_some_and(|crd| {
                self.closure
                    .iter()
                    .any(|found| found.has_finalizers && crd.contains(&found.subject))
            }),
        }
    }

    /// A member is spared where it, or anything that goes with it, has to stay.
    fn objection_to_orphan(&self) -> Option<Verdict> {
        let (object, membership) = (&self.removal.object, self.intent.membership);
        if !object.is_member {
            return Some(Verdict::Spare("it has left the set".into()));
        }
        if self.options.released.contains(&object.subject) {
            return Some(Verdict::Release("it is a Helm hook".into()));
        }
        if self.options.keeps_members {
            return Some(Verdict::Release("it is to outlive its set".into()));
        }
        if membership.declared_uids.contains(&object.uid) {
            return Some(Verdict::Spare(
                "the input declares it in another API group".into(),
            ));
        }
        if let Some(reason) = protection_of_member(object) {
            return Some(Verdict::Release(format!("it {reason}")));
        }
        if let Some(reason) = self.first_in_closure(|found| self.lasting_protection(found)) {
            return Some(Verdict::Release(reason));
        }
        let user = self
            .containers
            .iter()
            .flat_map(|container| {
                membership
                    .declared
                    .iter()
                    .filter(|declared| container.contains(declared))
            })
            .min();
        let user = user.or(self.dependents.get(&object.subject).copied());
        let needed = user.map(|user| format!("{user} still needs it"));
        if let Some(reason) =
            needed.or_else(|| self.first_in_closure(|found| self.reason_to_stay(found)))
        {
            // The parent of a set's former name goes, so nothing may stay in that set.
            let is_in_former_set =
                membership.lasting_id.is_some() && object.set != membership.lasting_id;
            return Some(if is_in_former_set {
                Verdict::Release(reason)
            } else {
                Verdict::Spare(reason)
            });
        }
        let unsearched = self.unsearched_contents();
        let is_unsearched = |kind: &&String| {
            unsearched.contains(*kind)
                || unsearched.contains(&format!("*.{}", Scope::group_kind(kind).0))
        };
        let kind = membership
            .scope
            .released_kinds
            .union(&membership.scope.kinds)
            .find(is_unsearched)?;
        let cause = format!(
            "the set may have a kept {kind} that would go with it, and that kind cannot be listed"
        );
        Some(Verdict::Refuse(Refusal::Unreadable(cause)))
    }

    /// What the user asked for by name cannot be spared in silence, so it is refused.
    fn objection_to_request(&self) -> Option<Verdict> {
        let purpose = self.removal.purpose;
        let protection = |found: &Found| match &found.keep_mark {
            _ if self.is_named(found) => None,
            Some(mark) if purpose != Purpose::Recreate || self.is_contained(&found.subject) => {
                Some(format!("is marked {mark}"))
            }
            _ if purpose == Purpose::Recreate => self.bystanders.why_not_put_back(found),
            _ => None,
        };
        let reason = self.first_in_closure(protection)?;
        Some(Verdict::Refuse(Refusal::TakesProtected(reason)))
    }

    fn first_in_closure(&self, reason: impl Fn(&Found) -> Option<String>) -> Option<String> {
        self.closure.iter().find_map(|found| {
            Some(format!(
                "{} would go with it, and {}",
                found.subject,
                reason(found)?
            ))
        })
    }

    /// Why no deletion of this set may ever take `found` along.
    fn lasting_protection(&self, found: &Found) -> Option<String> {
        if self.bystanders.is_of_another_set(found) {
            Some("belongs to another set".into())
        } else if found.is_member && !self.intent.membership.declared.contains(&found.subject) {
            protection_of_member(found)
        } else {
            Some(format!("is marked {}", found.keep_mark.as_ref()?))
        }
    }

    /// Why this run may not take `found` along, although a later one might.
    fn reason_to_stay(&self, found: &Found) -> Option<String> {
        let subject = &found.subject;
        let is_deleted =
            self.intent.deleted.contains_key(subject) && !self.spared.contains(subject);
        if self.intent.membership.declared.contains(subject) {
            self.bystanders.why_not_put_back(found)
        } else {
            (found.is_member && !is_deleted)
                .then(|| "is a member that this run does not delete".into())
        }
    }

    fn lacking_consent(&self) -> Option<Verdict> {
        let Removal {
            purpose, object, ..
        } = self.removal;
        let is_deleted_unnamed = matches!(purpose, Purpose::Orphan | Purpose::Recreate);
        let loss = if self.options.allow_data_loss {
            return None;
        } else if is_deleted_unnamed && object.is_storage() {
            Loss::Data
        } else if self.closure.iter().any(|found| self.needs_consent(found)) {
            Loss::Others(
                self.closure
                    .iter()
                    .filter(|found| self.needs_consent(found))
                    .map(|found| found.subject.clone())
                    .collect(),
            )
        } else if !self.unsearched_contents().is_empty() {
            Loss::Unsearched(self.unsearched_contents().into_iter().collect())
        } else if is_deleted_unnamed && object.is_container() && self.is_part_of_an_apply() {
            Loss::Contents
        } else if *purpose == Purpose::Recreate {
            Loss::Marked(object.keep_mark.clone()?)
        } else {
            return None;
        };
        let action = match purpose {
            Purpose::Named | Purpose::Orphan => Action::Delete,
            Purpose::Recreate => Action::Recreate,
            Purpose::ScaleDown => Action::Update,
        };
        Some(Verdict::Refuse(Refusal::DataLoss { action, loss }))
    }

    fn needs_consent(&self, found: &Found) -> bool {
        if self.is_named(found) {
            return false;
        }
        if found.is_storage() {
            // Naming a claim names its volume.
            let claim = found
                .claim_uid
                .as_deref()
                .and_then(|uid| self.graph.get(uid));
            return !claim.is_some_and(|claim| self.is_named(claim));
        }

        (found.is_container() && self.is_part_of_an_apply())
            || found.keep_mark.is_some()
            || self.bystanders.is_of_another_set(found)
            || self.intent.left_out.contains(&found.subject)
            || (self.bystanders.is_stranger(found) && self.is_contained(&found.subject))
    }

    fn is_named(&self, found: &Found) -> bool {
        self.removal.purpose == Purpose::Named && self.intent.deleted.contains_key(&found.subject)
    }

    /// Whoever runs `delete` means namespaces and CRDs to go. Whoever applies may not.
    fn is_part_of_an_apply(&self) -> bool {
        self.removal.purpose == Purpose::Recreate || self.intent.membership.lasting_id.is_some()
    }

    fn is_contained(&self, subject: &Subject) -> bool {
        self.containers
            .iter()
            .any(|container| container.contains(subject))
    }

    /// The kinds of which objects are sure to go if there are any, and that could not be
    /// listed.
    fn unsearched_contents(&self) -> BTreeSet<String> {
        let object = &self.removal.object;
        let loses_claims = self.removal.lost_claims(self.options.cascade).is_some();
        self.unlisted_kinds(|place| {
            let any = Subject::new(&place.group, &place.kind, place.namespace.as_deref(), "");
            self.is_contained(&any)
                || (loses_claims
                    && any.group_kind() == CLAIM
                    && any.namespace == object.subject.namespace)
        })
    }

    /// The kinds among which dependents may be, and that could not be listed.
    fn unsearched_dependents(&self) -> BTreeSet<String> {
        let object = &self.removal.object;
        let takes_a_claim = self
            .closure
            .iter()
            .chain([&object])
            .any(|found| found.subject.group_kind() == CLAIM);
        self.unlisted_kinds(|place| {
            place.namespace == object.subject.namespace
                || (takes_a_claim && *place == Place::new(VOLUME, None))
        })
    }

    fn unlisted_kinds(&self, matters: impl Fn(&Place) -> bool) -> BTreeSet<String> {
        let places = self.graph.unlisted.iter().filter(|place| matters(place));
        places
            .map(|place| Scope::kind_of(&Subject::new(&place.group, &place.kind, None, "")))
            .collect()
    }

    fn takes_along(&self) -> Option<TakesAlong> {
        let going: HashSet<&str> = self
            .closure
            .iter()
            .map(|found| found.uid.as_str())
            .collect();
        let is_listed = |found: &&&Found| {
            // Pods come and go, and the workload that controls them stands for them.
            let is_controlled = found
                .controller()
                .is_some_and(|controller| going.contains(controller.uid.as_str()));
            let is_precious = found.is_storage()
                || found.is_container()
                || found.keep_mark.is_some()
                || found.is_token()
                || self.bystanders.is_applied(found);
            !self.is_named(found) && (is_precious || (self.needs_consent(found) && !is_controlled))
        };
        let listed: Vec<_> = self.closure.iter().filter(is_listed).collect();
        // Of what any other object owns, only some kinds were searched, so its number would
        // mislead.
        let total = if self.containers.is_empty() {
            listed.len()
        } else {
            self.closure.len()
        };
        let kind = self
            .removal
            .object
            .defines
            .as_ref()
            .map_or(CLAIM.1, |(_, kind)| kind);
        let count = self
            .closure
            .iter()
            .filter(|found| found.subject.kind == kind)
            .count();
        let lost = |found: &&Found| Lost {
            subject: found.subject.clone(),
            uid: found.uid.clone(),
        };
        (total > 0).then(|| TakesAlong {
            kind: kind.into(),
            count,
            others: total.saturating_sub(count),
            objects: Some(listed.into_iter().map(lost).collect()),
        })
    }
}

/// Why a set never deletes this member, if it does not.
fn protection_of_member(member: &Found) -> Option<String> {
    if member.subject.group_kind() == NAMESPACE
        && SYSTEM_NAMESPACES.contains(&member.subject.name.as_str())
    {
        return Some("is a system namespace".into());
    }
    let mark = member
        .keep_mark
        .as_ref()
        .map(|mark| format!("is marked {mark}"));
    let controller = member
        .controller()
        .map(|owner| format!("is now controlled by {} {}", owner.kind, owner.name));
    mark.or(controller)
}

#[cfg(test)]
mod tests;
