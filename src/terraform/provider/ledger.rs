//! What one process has learnt of the other resources of its run. Terraform tells a provider about
//! one resource at a time, and never its address.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::private::Instance;
use crate::change::{Action, Record, Subject};
use crate::normalize::facts::{CRD, NAMESPACE};

/// Who has laid claim to something that exists.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// A resource that has it in its state, and updates or destroys it.
    Held,
    /// A create, or a set that adopts it.
    Taken,
}

/// Each entry is under the name that `Resource::name` gives.
#[derive(Default)]
pub struct Ledger {
    /// The resources that were refreshed, or kept for a retry. Terraform does not pass a tainted
    /// one's state to the create that replaces it.
    pub instances: HashMap<Subject, Instance>,
    claims: HashMap<Subject, Claim>,
    /// What this process has created or finished.
    pub created: HashSet<Subject>,
    /// Of two creates of one thing, the second must find what the first made.
    pub locks: HashMap<Subject, Arc<tokio::sync::Mutex<()>>>,
    /// Whether this process has applied anything, which the server may not have noticed yet.
    pub has_written: bool,
    new_namespaces: HashSet<String>,
    changing_groups: HashSet<String>,
}

impl Ledger {
    /// Lays a claim, and returns whether it agrees with the earlier ones.
    pub fn claim(&mut self, name: &Subject, claim: Claim) -> bool {
        *self.claims.entry(name.clone()).or_insert(claim) == claim
    }

    /// Notes the namespaces and CRDs that `records` plan to write.
    pub fn note_definitions(&mut self, records: &[Record]) {
        for Record {
            subject, action, ..
        } in records
        {
            match (subject.group_kind(), action, subject.name.split_once('.')) {
                (NAMESPACE, Action::Create, _) => {
                    self.new_namespaces.insert(subject.name.clone());
                }
                (CRD, Action::Update, Some((_, group))) => {
                    self.changing_groups.insert(group.into());
                }
                _ => {}
            }
        }
    }

    /// Whether a resource that was planned earlier creates the namespace of `subject`.
    pub fn creates_namespace_of(&self, subject: &Subject) -> bool {
        subject
            .namespace
            .as_ref()
            .is_some_and(|name| self.new_namespaces.contains(name))
    }

    /// Whether a resource that was planned earlier changes a CRD in the API group of `subject`.
    pub fn changes_kind_of(&self, subject: &Subject) -> bool {
        self.changing_groups.contains(&subject.group)
    }
}
