//! Works out all that Kubernetes deletes when it is told to delete some objects. No I/O.
//!
//! | When this goes | So does |
//! | --- | --- |
//! | An object's last owner | The object |
//! | A namespace, a CRD | Its contents, its resources |
//! | A claim | Its volume, if the reclaim policy is `Delete` |
//! | A service account, a Service | Its token Secrets, its Endpoints |
//! | A StatefulSet, or some of its replicas | Their claims, if its retention policy says so |

use std::collections::{HashMap, HashSet};

use super::found::Found;
use super::graph::{Graph, Lookup};
use super::removal::{Purpose, Removal};
use crate::apply::options::Cascade;
use crate::change::Subject;
use crate::normalize::facts::{CLAIM, NAMESPACE};

/// Why one object goes with another.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// The garbage collector deletes it once its other owners are gone too.
    Owned,
    /// It is in that namespace, or a resource of that CRD.
    Contained,
    /// A controller deletes the two together.
    Tied,
}

/// The steps that lead from each object of a graph to those that go with it.
pub struct Steps<'g> {
    pub graph: &'g Graph,
    by_uid: HashMap<&'g str, Vec<(Step, &'g Found)>>,
    by_subject: HashMap<&'g Subject, &'g Found>,
}

impl<'g> Steps<'g> {
    /// Finds every step in `graph`.
    pub fn of(graph: &'g Graph) -> Self {
        let by_subject: HashMap<_, _> = graph
            .objects()
            .map(|found| (&found.subject, found))
            .collect();
        let (mut namespaces, mut crds) = (HashMap::new(), HashMap::new());
        for found in graph.objects() {
            if let Some((group, kind)) = &found.defines {
                crds.insert((group.as_str(), kind.as_str()), found);
            } else if found.subject.group_kind() == NAMESPACE {
                namespaces.insert(&found.subject.name, found);
            }
        }
        let mut by_uid: HashMap<&str, Vec<_>> = HashMap::new();
        for found in graph.objects() {
            let mut add = |step, from: Option<&'g Found>| {
                if let Some(from) = from {
                    by_uid.entry(&from.uid).or_default().push((step, found));
                }
            };
            for owner in &found.owners {
                if let Lookup::Live(owner) = graph.owner(found, owner) {
                    add(Step::Owned, Some(owner));
                }
            }
            let namespace = found.subject.namespace.as_ref();
            add(
                Step::Contained,
                namespace.and_then(|name| namespaces.get(name).copied()),
            );
            add(
                Step::Contained,
                crds.get(&found.subject.group_kind()).copied(),
            );
            add(
                Step::Tied,
                found
                    .goes_with
                    .as_ref()
                    .and_then(|subject| by_subject.get(subject).copied()),
            );
            add(
                Step::Tied,
                found.claim_uid.as_deref().and_then(|uid| graph.get(uid)),
            );
        }
        Self {
            graph,
            by_uid,
            by_subject,
        }
    }

    /// The object of this name.
    pub fn named(&self, subject: &Subject) -> Option<&'g Found> {
        self.by_subject.get(subject).copied()
    }

    /// The objects that are one step from the one with this UID.
    pub fn from(&self, uid: &str) -> impl Iterator<Item = (Step, &'g Found)> {
        self.by_uid.get(uid).into_iter().flatten().copied()
    }

    /// For each of `removals`, the other objects that go with it, sorted by name. They are
    /// worked out together, since two removals may take the two owners of one object.
    pub fn closures(&self, removals: &[&Removal], cascade: Cascade) -> Vec<Vec<&'g Found>> {
        let deleted = removals
            .iter()
            .filter(|removal| removal.purpose != Purpose::ScaleDown);
        let deleted: HashSet<&str> = deleted.map(|removal| removal.object.uid.as_str()).collect();
        let orphans = |uid: &str| cascade == Cascade::Orphan && deleted.contains(uid);
        let starts = Vec::from_iter(removals.iter().map(|removal| self.starts(removal, cascade)));

        let all = self.walk(starts.concat(), |from, step, to, going| {
            step != Step::Owned || (!orphans(&from.uid) && self.loses_every_owner(to, going))
        });
        let closure = |(removal, starts): (&&Removal, Vec<&'g Found>)| {
            let reached = self.walk(starts, |from, step, to, _| {
                all.contains_key(to.uid.as_str()) && (step != Step::Owned || !orphans(&from.uid))
            });
            let mut others = Vec::from_iter(reached.into_values());
            others.retain(|found| found.uid != removal.object.uid);
            others.sort_by_key(|found| &found.subject);
            others
        };
        removals.iter().zip(starts).map(closure).collect()
    }

    /// The objects that `removal` deletes with no step in between.
    fn starts(&self, removal: &Removal, cascade: Cascade) -> Vec<&'g Found> {
        let is_deletion = removal.purpose != Purpose::ScaleDown;
        let mut starts =
            Vec::from_iter(self.graph.get(&removal.object.uid).filter(|_| is_deletion));
        if let Some(claims) = removal.lost_claims(cascade) {
            let all_claims = self
                .graph
                .objects()
                .filter(|found| found.subject.group_kind() == CLAIM);
            starts.extend(all_claims.filter(|claim| claims.has(&claim.subject)));
        }
        starts
    }

    /// An owner that cannot be looked up may be gone already.
    fn loses_every_owner(&self, found: &Found, going: &Reached<'g>) -> bool {
        found
            .owners
            .iter()
            .all(|owner| match self.graph.owner(found, owner) {
                Lookup::Live(owner) => {
                    owner.is_being_deleted || going.contains_key(owner.uid.as_str())
                }
                Lookup::Gone | Lookup::Unknown => true,
            })
    }

    /// `starts`, and all that is reached from them by the steps that `is_taken` allows.
    pub fn walk(
        &self,
        starts: Vec<&'g Found>,
        is_taken: impl Fn(&Found, Step, &Found, &Reached<'g>) -> bool,
    ) -> Reached<'g> {
        let mut reached: Reached<'g> = starts
            .iter()
            .map(|found| (found.uid.as_str(), *found))
            .collect();
        let mut unvisited = starts;
        while let Some(from) = unvisited.pop() {
            for (step, to) in self.from(&from.uid) {
                if !reached.contains_key(to.uid.as_str()) && is_taken(from, step, to, &reached) {
                    reached.insert(&to.uid, to);
                    unvisited.push(to);
                }
            }
        }
        reached
    }
}

/// Objects by their UIDs.
pub type Reached<'g> = HashMap<&'g str, &'g Found>;
