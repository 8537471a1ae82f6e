//! All that can be said about a live object without asking the server, and the local proof that it is in sync.

use std::borrow::Cow;

use serde_json::Value;

use super::{Deed, Plan};
use crate::apply::Options;
use crate::apply::applyset::{foreign_set, keep_enrolled};
use crate::apply::ownership::{HandAddition, Owners, Standing};
use crate::apply::removal::held_by;
use crate::apply::resolve::Desired;
use crate::change::{Action, Record};
use crate::normalize::{
    Difference, FieldSet, Nature, Path, Schema, compare, facts, leave_alone, strip_server_fields,
};

pub struct Situation<'a> {
    pub options: &'a Options,
    pub desired: &'a Desired,
    pub live: &'a Value,
    pub owners: Owners,
    /// The manifest, with ignored fields as they are live.
    pub declared: Cow<'a, Value>,
    pub fields: FieldSet,
    pub ignored: Vec<Path>,
    /// Where the live object departs from `declared`.
    pub differences: Vec<Difference>,
    /// Declared, and not ours yet.
    pub gained: FieldSet,
    /// Ours, and no longer declared.
    pub given_up: FieldSet,
    pub contradictions: Vec<Path>,
    pub hand_additions: Vec<HandAddition>,
}

impl<'a> Situation<'a> {
    pub fn new(options: &'a Options, desired: &'a Desired, live: &'a Value) -> Self {
        let (schema, owners) = (desired.schema(), Owners::of(live, desired, &options.field_manager));
        let mut declared = Cow::Borrowed(&desired.value);
        let mut ignored = Vec::new();
        if desired
            .ignore
            .iter()
            .any(|pattern| pattern.could_match(live) || pattern.could_match(&desired.value))
        {
            ignored = leave_alone(declared.to_mut(), live, &owners.ours, &desired.ignore, schema);
            keep_enrolled(declared.to_mut(), desired);
        }
        let fields = FieldSet::declared_by(&declared, schema);
        let mut contradictions = facts::contradictions(&desired.subject, &declared, live, schema);
        contradictions.retain(|path| !ignored.iter().any(|ignored| path.is_within(ignored)));
        Self {
            differences: compare(&declared, live, schema),
            gained: fields.beyond(&owners.ours),
            given_up: owners.ours.beyond(&fields),
            hand_additions: owners.hand_additions(live, &declared, &ignored, schema),
            options,
            desired,
            live,
            owners,
            declared,
            fields,
            ignored,
            contradictions,
        }
    }

    pub fn schema(&self) -> Schema<'a> {
        self.desired.schema()
    }

    /// The plan, if it takes no dry run to know it.
    pub fn settle_locally(&self) -> Option<Plan> {
        if !self.live["metadata"]["deletionTimestamp"].is_null() {
            let record = self
                .desired
                .record(Action::Create)
                .noting(format!("it is being deleted{}", held_by(self.live)));
            return Some(match self.options.wait {
                true => Plan::new(record, Deed::Replace(self.uid())),
                false => Plan::idle(
                    record.refusing("it cannot be created until it is gone; --wait waits for that"),
                ),
            });
        }
        if let Some(cause) = foreign_set(self.desired, self.live) {
            return Some(Plan::idle(self.desired.record(Action::Update).refusing(cause)));
        }
        (!self.options.server_check && self.is_proven_in_sync())
            .then(|| Plan::idle(self.record(Action::InSync)))
    }

    /// The proof. It may only ever say "in sync", and does not predict admission.
    fn is_proven_in_sync(&self) -> bool {
        self.owners.standing == Standing::Settled
            && self.gained.is_empty()
            && self.given_up.is_empty()
            && self.unwanted().next().is_none()
            && self.differences.iter().all(|difference| self.is_dropped_zero(difference))
    }

    /// Whoever removes a field takes it from its owner, so a zero that we own and that is absent was never stored.
    pub fn is_dropped_zero(&self, difference: &Difference) -> bool {
        difference.nature == Nature::Zero
            && difference.unit == difference.path
            && self.owners.ours.touches(&difference.path)
    }

    /// What must go although it was never ours.
    pub fn unwanted(&self) -> impl Iterator<Item = &Path> {
        let reverted = self.hand_additions.iter().filter(|_| self.options.revert_edits);
        self.contradictions.iter().chain(reverted.map(|addition| &addition.path))
    }

    /// The outermost fields that go because we no longer declare them.
    pub fn dropped(&self) -> Vec<Path> {
        self.dropped_beneath(&Path::default(), &self.given_up)
    }

    fn dropped_beneath(&self, parent: &Path, given_up: &FieldSet) -> Vec<Path> {
        let visit = |(step, beneath): (&_, &FieldSet)| {
            let path = parent.join(Clone::clone(step));
            let (Some(value), Some(schema)) = (path.get(self.live), self.schema().at(&path)) else {
                return Vec::new();
            };
            // An unowned field of a struct is a default; an unowned entry of a map or list is somebody's.
            let is_collection = (schema.is_free_form() || value.is_array()) && !schema.is_atomic(value);
            let has_strangers =
                is_collection && schema.children(value).any(|(step, ..)| beneath.child(&step).is_none());
            let stays = has_strangers
                || path.is_key_field()
                || self.owners.is_held(&path)
                || path.get(&self.declared).is_some();
            if stays { self.dropped_beneath(&path, beneath) } else { vec![path] }
        };
        given_up.children().flat_map(visit).collect()
    }

    /// `object` less what no manifest can declare.
    pub fn content(&self, mut object: Value) -> Value {
        strip_server_fields(&mut object, self.desired.kind.resource.has_status);
        object
    }

    pub fn uid(&self) -> String {
        self.live["metadata"]["uid"].as_str().unwrap_or_default().into()
    }

    pub fn record(&self, action: Action) -> Record {
        let mut record = self.desired.record(action);
        // Before a takeover, all that `kubectl create` set would count as added, defaults too.
        let is_worth_a_note = !self.options.revert_edits && !self.owners.ours.is_empty();
        for HandAddition { path, author } in self.hand_additions.iter().filter(|_| is_worth_a_note) {
            record.notes.push(format!("{path} was added by {}; --revert-edits removes it", author.manager));
        }
        record
    }
}
