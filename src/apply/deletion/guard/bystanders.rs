//! Tells whose the objects are that a deletion would take along.

use std::collections::{HashMap, HashSet};

use crate::apply::deletion::closure::{Reached, Step, Steps};
use crate::apply::deletion::found::Found;
use crate::apply::deletion::graph::Lookup;
use crate::apply::deletion::removal::Intent;
use crate::apply::desired::Desired;
use crate::apply::options::Cascade;
use crate::change::Subject;
use crate::normalize::metadata;

/// The objects of a graph, as one run sees them.
pub struct Bystanders<'a> {
    steps: &'a Steps<'a>,
    intent: Intent<'a>,
    applied: HashMap<&'a Subject, &'a Desired>,
    /// The run's own objects, those that are going already, and all that these own.
    accounted_for: Reached<'a>,
}

impl<'a> Bystanders<'a> {
    /// Sorts the objects that `steps` joins.
    pub fn of(steps: &'a Steps<'a>, intent: Intent<'a>, cascade: Cascade) -> Self {
        let applied: HashMap<_, _> = intent
            .applied
            .iter()
            .map(|desired| (&desired.subject, desired))
            .collect();
        let deleted: HashSet<&str> = intent.deleted.values().map(String::as_str).collect();
        let is_ours = |found: &Found| {
            found.is_member
                || deleted.contains(found.uid.as_str())
                || applied.contains_key(&found.subject)
                || intent.membership.parents.contains(&found.subject)
        };
        // A run's later deletions are judged while its earlier ones are being collected.
        let is_going = |found: &Found| {
            let is_gone = |owner| {
                matches!(steps.graph.owner(found, owner), Lookup::Gone)
                    || (deleted.contains(owner.uid.as_str())
                        && steps.graph.get(&owner.uid).is_none())
            };
            found.is_being_deleted
                || (!found.owners.is_empty() && found.owners.iter().all(is_gone))
                || found.goes_with.as_ref().is_some_and(|other| {
                    steps.graph.has_looked_for(other) && steps.named(other).is_none()
                })
        };
        let starts = steps
            .graph
            .objects()
            .filter(|found| is_ours(found) || is_going(found));
        let accounted_for = steps.walk(starts.collect(), |_, step, _, _| match step {
            // Whoever orphans an object means it to stay.
            Step::Owned => cascade != Cascade::Orphan,
            Step::Tied => true,
            Step::Contained => false,
        });
        Self {
            steps,
            intent,
            applied,
            accounted_for,
        }
    }

    /// Whether `found` is somebody else's.
    pub fn is_stranger(&self, found: &Found) -> bool {
        !found.is_housekeeping() && !self.accounted_for.contains_key(found.uid.as_str())
    }

    /// Whether the run applies `found`.
    pub fn is_applied(&self, found: &Found) -> bool {
        self.applied.contains_key(&found.subject)
    }

    /// Whether `found` is another set's member or parent. Controllers copy labels from an
    /// object to those that they make for it, and such a copy does not count.
    pub fn is_of_another_set(&self, found: &Found) -> bool {
        let Some(id) = &found.set else { return false };
        let has_label = |other: &Found| other.set == found.set;
        let is_source = |owner| match self.steps.graph.owner(found, owner) {
            Lookup::Live(owner) => has_label(owner),
            Lookup::Gone => true,
            Lookup::Unknown => false,
        };
        let tied = found
            .goes_with
            .as_ref()
            .and_then(|other| self.steps.named(other));
        let is_copy = found.owners.iter().any(is_source) || tied.is_some_and(has_label);
        !self.intent.membership.is_ours(id) && !self.is_applied(found) && !is_copy
    }

    /// Why the run could not put `found` back, if the input declares it and it could not.
    pub fn why_not_put_back(&self, found: &Found) -> Option<String> {
        let subject = &found.subject;
        let reason = match self.applied.get(subject) {
            Some(desired) if !metadata::owners(&desired.value.unpacked()).is_empty() => {
                "its manifest names an owner that would be gone"
            }
            Some(_)
                if found.is_token()
                    && found
                        .goes_with
                        .as_ref()
                        .is_some_and(|account| !self.applied.contains_key(account)) =>
            {
                "cannot outlive its account"
            }
            None if self.intent.left_out.contains(subject) => "this run would not put it back",
            None if self.intent.membership.parents.contains(subject) => "is the set's parent",
            _ => return None,
        };
        Some(reason.into())
    }
}
