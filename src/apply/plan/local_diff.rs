//! All that can be said about a live object without asking the server, and the local
//! proof that it is in sync.

use std::borrow::Cow;

use serde_json::Value;

use crate::apply::applyset::label;
use crate::apply::desired::Desired;
use crate::apply::options::Options;
use crate::apply::ownership::{HandAddition, Owners, OwnershipState};
use crate::change::{Action, Record};
use crate::normalize::{
    Difference, DifferenceKind, FieldSet, Finder, Path, Schema, compare, diff, facts, leave_alone,
    metadata, remove_all, strip_server_fields, undeclared,
};
use crate::secrets::spell_path;

/// A manifest beside its live object: what differs, and who owns what.
pub struct LocalDiff<'a> {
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
    /// Undeclared live fields that void what is declared.
    pub contradictions: Vec<Path>,
    pub hand_additions: Vec<HandAddition>,
}

impl<'a> LocalDiff<'a> {
    /// Compares `desired` with `live`.
    pub fn new(options: &'a Options, desired: &'a Desired, live: &'a Value) -> Self {
        let schema = desired.schema();
        let owners = Owners::of(live, desired, options);
        let mut declared = Cow::Borrowed(&**desired.value);
        let mut ignored = Vec::new();
        if desired
            .ignore
            .iter()
            .any(|pattern| pattern.could_match(live) || pattern.could_match(&desired.value))
        {
            ignored = leave_alone(
                declared.to_mut(),
                live,
                &owners.ours,
                &desired.ignore,
                schema,
            );
            // Ignoring all labels does not take an object out of its set.
            if let Some(id) = label::set_of(&desired.value) {
                label::path().set(declared.to_mut(), Some(id.into()));
            }
        }
        let fields = FieldSet::declared_by(&declared, schema);
        let mut contradictions = facts::contradictions(&desired.subject, &declared, live, schema);
        contradictions.retain(|path| !ignored.iter().any(|ignored| path.is_within(ignored)));
        Self {
            differences: compare(&declared, live, schema),
            gained: fields.difference(&owners.ours),
            given_up: owners.ours.difference(&fields),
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

    /// The schema of the object's kind.
    pub fn schema(&self) -> Schema<'a> {
        self.desired.schema()
    }

    /// `path` as a report may show it.
    pub fn spell(&self, path: &Path) -> String {
        spell_path(
            path,
            &[self.live, &self.declared],
            self.options.hides_values,
        )
    }

    /// Whether the server must be asked before anything can be decided.
    pub fn needs_dry_run(&self) -> bool {
        let is_settled = metadata::is_being_deleted(self.live)
            || self.other_set().is_some()
            || (!self.options.server_check && !self.options.replaces && self.is_proven_in_sync());
        !is_settled
    }

    /// The id of the set that has the live object, if the manifest is for another.
    pub fn other_set(&self) -> Option<&'a str> {
        let ours = label::set_of(&self.desired.value)?;
        let theirs = label::set_of(self.live)?;
        let is_ours = theirs == ours
            || self
                .desired
                .former_sets
                .iter()
                .any(|former| former == theirs);
        (!is_ours).then_some(theirs)
    }

    /// The proof. It may only ever say "in sync", and does not predict admission.
    fn is_proven_in_sync(&self) -> bool {
        self.owners.state == OwnershipState::Settled
            && self.gained.is_empty()
            && self.given_up.is_empty()
            && self.unwanted().next().is_none()
            && self
                .differences
                .iter()
                .all(|difference| self.is_dropped_zero(difference))
    }

    /// Whoever removes a field takes it from its owner, so a zero that we own and that
    /// is absent was never stored.
    pub fn is_dropped_zero(&self, difference: &Difference) -> bool {
        difference.kind == DifferenceKind::Zero
            && difference.unit == difference.path
            && self.owners.ours.touches(&difference.path)
    }

    /// What must go although it was never ours.
    pub fn unwanted(&self) -> impl Iterator<Item = &Path> {
        let reverted = if self.options.revert_edits {
            &self.hand_additions[..]
        } else {
            &[]
        };
        self.contradictions
            .iter()
            .chain(reverted.iter().map(|addition| &addition.path))
    }

    /// The outermost fields that go because we no longer declare them.
    pub fn dropped(&self) -> Vec<Path> {
        self.dropped_beneath(&Finder::default(), &Path::default(), &self.given_up)
    }

    fn dropped_beneath<'s>(
        &'s self,
        finder: &Finder<'s>,
        parent: &Path,
        given_up: &FieldSet,
    ) -> Vec<Path> {
        let visit = |(step, beneath): (&_, &FieldSet)| {
            let path = parent.join(Clone::clone(step));
            let (Some(value), Some(schema)) =
                (finder.get(&path, self.live), self.schema().at(&path))
            else {
                return Vec::new();
            };
            // An unowned field of a struct is a default; an unowned entry of a map or
            // list is somebody's.
            let is_collection =
                (schema.is_free_form() || value.is_array()) && !schema.is_atomic(value);
            let has_strangers = is_collection
                && schema
                    .children(value)
                    .any(|(step, ..)| beneath.child(&step).is_none());
            let stays = has_strangers
                || path.is_key_field()
                || self.owners.is_held(&path)
                || finder.get(&path, &self.declared).is_some();
            if stays {
                self.dropped_beneath(finder, &path, beneath)
            } else {
                vec![path]
            }
        };
        given_up.children().flat_map(visit).collect()
    }

    /// `object` less what no manifest can declare.
    pub fn content(&self, mut object: Value) -> Value {
        strip_server_fields(&mut object, self.desired.kind.resource.has_status);
        object
    }

    /// The changes that are sure to come. A dropped field of a struct is not among
    /// them, since it may come back as a default. A dropped entry of a map or list does
    /// not.
    pub fn certain_changes(&self, dropped: &[Path]) -> Vec<Difference> {
        let finder = Finder::default();
        let is_collection = |path: &Path| {
            self.schema().at(path).is_some_and(Schema::is_free_form)
                || finder.get(path, self.live).is_some_and(Value::is_array)
        };
        let mut dropped = dropped.to_vec();
        dropped.retain(|path| is_collection(&path.parent()) || is_collection(path));
        self.changes_without(&dropped)
    }

    /// What a recreation changes. Beside the declared fields, ignored ones are set
    /// anew, and what others added is lost. Controllers put their own labels and
    /// annotations back, so those are left out.
    pub fn changes_by_recreation(&self) -> Vec<Difference> {
        let live = self.content(self.live.clone());
        let mut lost = undeclared(&live, &self.desired.value, self.schema());
        lost.retain(|path| {
            !path.is_within(&Path::fields(&["metadata"])) && self.owners.author(path).is_some()
        });
        lost.extend(
            self.hand_additions
                .iter()
                .map(|addition| addition.path.clone()),
        );
        lost.extend(self.dropped());
        let mut changes = self.changes_without(&lost);
        let reset = compare(&self.desired.value, &live, self.schema()).into_iter();
        changes.extend(reset.filter(|change| {
            change.is_certain()
                && self
                    .ignored
                    .iter()
                    .any(|ignored| change.path.is_within(ignored))
        }));
        changes
    }

    /// The declared values that differ, and the loss of the `dropped` fields.
    pub fn changes_without(&self, dropped: &[Path]) -> Vec<Difference> {
        let live = self.content(self.live.clone());
        let mut rest = live.clone();
        remove_all(dropped.iter().chain(self.unwanted()), &mut rest);
        let certain = self
            .differences
            .iter()
            .filter(|difference| difference.is_certain())
            .cloned();
        certain.chain(diff(&rest, &live, self.schema())).collect()
    }

    /// A record of `action`, with a note for each field that a person added.
    pub fn record(&self, action: Action) -> Record {
        let mut record = self.desired.record(action);
        if self.owners.ours.is_empty() && self.options.former_managers.is_empty() {
            record.warn(helm_advice(self.live));
        }
        let is_edit =
            |difference: &Difference| difference.is_certain() && difference.path != label::path();
        if self.desired.is_install_hook()
            && compare(&self.desired.value, self.live, self.schema())
                .iter()
                .any(is_edit)
        {
            record
                .notes
                .push("it differs from its manifest, but a Helm install hook is left alone".into());
        }
        // Before a takeover, all that `kubectl create` set would count as added,
        // defaults too.
        if !self.options.revert_edits && !self.owners.ours.is_empty() && action != Action::Recreate
        {
            for HandAddition { path, author } in &self.hand_additions {
                record.notes.push(format!(
                    "{} was added by {}; --revert-edits removes it",
                    self.spell(path),
                    author.manager
                ));
            }
        }
        record
    }
}

/// Helm keeps its last manifest in a Secret of its own, and its entry in `managedFields`
/// may own defaults too.
fn helm_advice(live: &Value) -> Option<String> {
    let (namespace, release) = metadata::helm_release(live)?;
    Some(format!(
        "Helm installed this, and a field that the chart has dropped since would stay. To take \
         the release over, apply it with --chart and --applyset {namespace}/{release}. If you \
         render it yourself, first run `helm get manifest {release} -n {namespace} | tfsafe apply \
         -f - --default-namespace {namespace}`"
    ))
}
