//! What one write of a patch sends, and what it overwrites. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::apply::desired::Desired;
use crate::apply::options::Options;
use crate::apply::ownership::{Owners, OwnershipState, hand_back, without_update_entry};
use crate::change::{Action, Change, Conflict, Record, Refusal};
use crate::normalize::{
    FieldSet, Finder, Path, Step, compare, diff, facts, merge, metadata, remove_all,
    strip_server_fields,
};
use crate::secrets::{is_secret_at, spell_path};

/// How the name of each patch's field manager begins.
pub const MANAGER_PREFIX: &str = "tfsafe-patch-";
/// Where a patch leaves what it overwrote, if another patch still holds that field when it goes.
const BEQUEST: &str = "tfsafe/overwritten";

/// The values that a patch has overwritten, by their paths. Terraform's state holds them, so this
/// is a released format.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Overwritten(BTreeMap<String, Former>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Former {
    value: Value,
    manager: Option<String>,
}

impl Overwritten {
    fn left_on(live: &Value) -> Self {
        metadata::annotation(live, BEQUEST)
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_default()
    }
}

fn is_patch(manager: Option<&str>) -> bool {
    manager.is_some_and(|name| name.starts_with(MANAGER_PREFIX))
}

/// The outermost fields of `ours`, which lies at `parent`, that neither `sent` nor another manager
/// needs.
fn unwanted(owners: &Owners, sent: &FieldSet, parent: &Path, ours: &FieldSet) -> Vec<Path> {
    let visit = |(step, beneath): (&Step, &FieldSet)| {
        let path = parent.join(step.clone());
        let is_needed =
            sent.touches(&path) || owners.author(&path).is_some() || path.is_key_field();
        if owners.ours.contains(&path) && !is_needed {
            vec![path]
        } else {
            unwanted(owners, sent, &path, beneath)
        }
    };
    ours.children().flat_map(visit).collect()
}

/// One apply, by the patch's own field manager.
pub struct Write<'a> {
    desired: &'a Desired,
    options: &'a Options,
    pub live: Value,
    owners: Owners,
    declared: FieldSet,
    pub body: Value,
    conflicts: BTreeSet<Conflict>,
    /// The fields that have left the patch and must outlive its ownership of them, each with its
    /// former manager.
    returned: Vec<(Path, Option<String>)>,
    /// What must be remembered from this write on.
    pub overwritten: Overwritten,
    /// The fields that have left the patch and that the apply would not remove, since a JSON patch
    /// of an interrupted run owns them.
    strays: Vec<Path>,
    /// What the annotation is to hold for the other patches.
    bequest: Overwritten,
}

impl<'a> Write<'a> {
    /// Works out the write, given what `earlier` ones have overwritten.
    pub fn new(
        desired: &'a Desired,
        options: &'a Options,
        live: Value,
        earlier: &Overwritten,
    ) -> Self {
        let schema = desired.schema();
        let owners = Owners::as_recorded(&live, options);
        let declared =
            FieldSet::declared_by(&desired.value, schema).difference(&FieldSet::default());
        let differences = compare(&desired.value, &live, schema);
        let (mut overwritten, mut conflicts) = (earlier.clone(), BTreeSet::new());
        let mut target = live.clone();
        merge(&mut target, &desired.value, schema);
        for path in declared.leaves() {
            let Some(value) = path.get(&live).cloned() else {
                continue;
            };
            let manager = owners.author(&path).map(|author| author.manager);
            if !differences
                .iter()
                .any(|difference| difference.path.is_within(&path))
            {
                // Another spelling of the same value would take it from its owner.
                path.set(&mut target, Some(value));
            } else if manager.is_some() || !owners.ours.touches(&path) {
                let spelt = spell_path(&path, &[&live], options.hides_values);
                conflicts.extend(manager.clone().map(|manager| Conflict {
                    path: spelt,
                    manager,
                }));
                overwritten
                    .0
                    .insert(path.to_string(), Former { value, manager });
            }
        }

        // What someone has changed since is no longer ours, and so is not among these.
        let mut sent = declared.clone();
        let mut returned = Vec::new();
        let mut bequest = Overwritten::left_on(&live);
        for (text, former) in &earlier.0 {
            let path: Path = text.parse().unwrap_or_default();
            if !declared.touches(&path)
                && is_patch(
                    owners
                        .author(&path)
                        .as_ref()
                        .map(|author| author.manager.as_str()),
                )
            {
                bequest.0.entry(text.clone()).or_insert(former.clone());
            }
        }
        for path in owners.ours.difference(&declared).leaves() {
            let (own, is_ours_alone) = (
                earlier.0.get(&path.to_string()),
                owners.author(&path).is_none(),
            );
            let inherited = is_ours_alone
                .then(|| bequest.0.remove(&path.to_string()))
                .flatten();
            let inherited =
                inherited.filter(|_| own.is_none_or(|own| is_patch(own.manager.as_deref())));
            match inherited.as_ref().or(own) {
                Some(former) if is_ours_alone => {
                    path.set(&mut target, Some(former.value.clone()));
                    returned.push((path.clone(), former.manager.clone()));
                }
                // The server would drop a list's entry along with its key.
                _ if path.is_key_field() && owners.author(&path.parent()).is_some() => {
                    returned.push((path.clone(), None))
                }
                _ => continue,
            }
            sent.insert(&path);
        }
        let strays = match owners.state {
            OwnershipState::Interrupted => unwanted(&owners, &sent, &Path::default(), &owners.ours),
            _ => Vec::new(),
        };
        let mut body = sent.extract(&target, schema);
        for identity in [&["apiVersion"][..], &["kind"], &["metadata", "name"]].map(Path::fields) {
            identity.set(&mut body, identity.get(&live).cloned());
        }
        Self {
            desired,
            options,
            live,
            owners,
            declared,
            body,
            conflicts,
            returned,
            overwritten,
            strays,
            bequest,
        }
    }

    /// Whether the write would change neither a value nor an owner.
    pub fn is_needless(&self) -> bool {
        let ours = &self.owners.ours;
        let is_set = |path: &Path| path.get(&self.live).is_some();
        self.owners.state != OwnershipState::Interrupted
            && self.bequest == Overwritten::left_on(&self.live)
            && !self.declared.difference(ours).leaves().iter().any(is_set)
            && !ours.difference(&self.declared).leaves().iter().any(is_set)
            && compare(&self.body, &self.live, self.desired.schema())
                .iter()
                .all(|difference| !difference.is_certain())
    }

    /// The record of the write, given what the object is to look like `after` it.
    pub fn record(&self, after: &Value) -> Record {
        let content = |object: &Value| {
            let mut content = object.clone();
            strip_server_fields(&mut content, true);
            content
        };
        let finder = Finder::default();
        let mut changes = Vec::new();
        for difference in diff(&content(after), &content(&self.live), self.desired.schema()) {
            let path = spell_path(
                &difference.path,
                &[&self.live, after],
                self.options.hides_values,
            );
            let is_secret = is_secret_at(&finder, &self.live, &difference.path);
            let author = self.owners.author(&difference.unit);
            changes.push(Change {
                path,
                author,
                ..difference.into_change(is_secret)
            });
        }
        let action = match (self.is_needless(), changes.is_empty()) {
            (true, _) => Action::InSync,
            (false, true) => Action::Own,
            (false, false) => Action::Update,
        };
        let is_refused = !self.conflicts.is_empty() && !self.options.force_conflicts;
        Record {
            uid: Some(metadata::uid(&self.live).into()),
            changes,
            refusal: is_refused
                .then(|| Refusal::Conflict(self.conflicts.iter().cloned().collect())),
            ..self.desired.record(action)
        }
    }

    /// What the object would look like, for a user who may not ask the server.
    pub fn estimate(&self) -> Value {
        let mut after = self.live.clone();
        merge(&mut after, &self.body, self.desired.schema());
        after
    }

    /// Whether an apply does all that is needed.
    pub fn is_plain_apply(&self) -> bool {
        self.strays.is_empty()
    }

    /// The `answer` to the apply's dry run, with the rest of the write done to it.
    pub fn complete(&self, mut answer: Value) -> Value {
        remove_all(&self.strays, &mut answer);
        answer
    }

    /// What a JSON patch must turn the object into to do what the apply would, given the `answer`
    /// to its dry run.
    pub fn target(&self, answer: &Value) -> Value {
        let mut target = answer.clone();
        facts::remove_new_allocations(&self.desired.subject, &mut target, [&self.live, &self.body]);
        let not_ours = [
            &["status"][..],
            &["metadata", "resourceVersion"],
            &["metadata", "generation"],
        ];
        for path in not_ours.map(Path::fields) {
            if !self.declared.touches(&path) {
                path.set(&mut target, path.get(&self.live).cloned());
            }
        }
        target
    }

    /// `written` with no entry left by our own JSON patch, and with the fields that have left the
    /// patch in the hands of their former owners.
    pub fn settled(&self, written: Value) -> Value {
        let manager = &self.options.field_manager;
        let mut target = without_update_entry(&written, manager).unwrap_or(written);
        if !self.returned.is_empty() || self.bequest != Overwritten::left_on(&target) {
            target = hand_back(&target, manager, &self.declared, &self.returned);
            let bequest = (!self.bequest.0.is_empty())
                .then(|| serde_json::json!(self.bequest).to_string().into());
            Path::fields(&["metadata", "annotations", BEQUEST]).set(&mut target, bequest);
        }
        target
    }

    /// What is left to remember once the write has gone through.
    pub fn still_overwritten(&self) -> Overwritten {
        let mut overwritten = self.overwritten.clone();
        overwritten
            .0
            .retain(|path, _| path.parse().is_ok_and(|path| self.declared.touches(&path)));
        overwritten
    }
}
