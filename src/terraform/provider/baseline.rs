//! What the refresh saw, by which a plan binds its apply. Terraform plans again just
//! before it applies, and hands over nothing of the first plan but the refreshed state.
//! The configuration fixes each new value, and the baseline each old one.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::diagnostic::Failure;
use crate::change::{Action, Approval, Record, Subject, digest};
use crate::normalize::facts::SECRET;
use crate::normalize::{Literal, Path, Step, metadata, strip_server_fields};
use crate::report::unapproved;
use crate::secrets::replace_secrets;

/// Objects as they are now.
pub type Live = BTreeMap<Subject, Value>;

/// The cluster, the files and the objects at the time of the last refresh or apply.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Baseline {
    /// The cluster that was read. It is `None` if the connection was unknown, and then
    /// the plan showed that anything may be new.
    pub cluster: Option<String>,
    /// A digest of what each of `paths` and `kustomizations` holds.
    pub files: BTreeMap<String, String>,
    pub objects: Vec<Seen>,
}

/// One object, with a digest in place of each value.
#[derive(Clone, Serialize, Deserialize)]
pub struct Seen {
    pub subject: Subject,
    pub uid: String,
    fields: Value,
}

impl Seen {
    /// What may be kept of each of `objects`.
    pub fn all(objects: &Live) -> Vec<Self> {
        objects
            .iter()
            .map(|(subject, live)| Self::of(subject, live))
            .collect()
    }

    fn of(subject: &Subject, live: &Value) -> Self {
        // A digest would let a secret be guessed, so a secret is known by its object's version.
        let mut fields = if is_secret(subject) {
            json!({"version": metadata::resource_version(live)})
        } else {
            let mut fields = live.clone();
            strip_server_fields(&mut fields, true);
            replace_secrets(&mut fields, &metadata::resource_version(live).into());
            fields
        };
        fields["deleting"] = metadata::is_being_deleted(live).into();
        Self {
            subject: subject.clone(),
            uid: metadata::uid(live).into(),
            fields: digests(&fields),
        }
    }

    /// Whether the object's deletion had begun.
    pub fn is_being_deleted(&self) -> bool {
        self.fields["deleting"] == true
    }

    fn at(&self, path: &str) -> Option<&Value> {
        match path.parse::<Path>() {
            Ok(path) if !is_secret(&self.subject) => {
                Path(path.0.into_iter().map(by_digest).collect()).get(&self.fields)
            }
            _ => Some(&self.fields),
        }
    }
}

impl Baseline {
    /// Fails if the plan saw other files than those with these `digests`.
    pub fn check_files(&self, digests: &BTreeMap<String, String>) -> Result<(), Failure> {
        match self.changed_entry(digests) {
            Some(entry) => Err(Failure::outdated(format!(
                "The files in {entry} have changed"
            ))),
            None => Ok(()),
        }
    }

    /// The first entry of `digests` in which the plan saw other files.
    pub fn changed_entry(&self, digests: &BTreeMap<String, String>) -> Option<&str> {
        let mut entries = self.files.iter();
        let changed =
            entries.find(|(entry, then)| digests.get(*entry).is_some_and(|now| now != *then));
        changed.map(|(entry, _)| entry.as_str())
    }

    /// Fails unless the plan that was made against this baseline covers `records`, which
    /// were planned against `live`.
    pub fn check<'r>(
        &self,
        records: impl IntoIterator<Item = &'r Record>,
        live: &Live,
    ) -> Result<(), Failure> {
        let seen: HashMap<_, _> = self
            .objects
            .iter()
            .map(|seen| (&seen.subject, seen))
            .collect();
        let pending: Vec<_> = records
            .into_iter()
            .filter(|record| record.writes())
            .collect();
        let approval = Approval::of(pending.iter().filter_map(|record| {
            let now = live
                .get(&record.subject)
                .map(|live| Seen::of(&record.subject, live));
            as_it_was_planned(record, seen.get(&record.subject).copied(), now.as_ref())
        }));
        let refused = pending.into_iter().filter_map(|record| {
            let news = Some(approval.uncovered(record)).filter(|news| !news.is_empty())?;
            let cause = unapproved(&news);
            Some(Failure::outdated(format!("{}: {cause}", record.subject)))
        });
        refused.collect::<Failure>().into_result()
    }
}

/// The part of `record` that the same configuration would have planned against `then`.
fn as_it_was_planned(record: &Record, then: Option<&Seen>, now: Option<&Seen>) -> Option<Record> {
    let mut planned = Record {
        is_previewed: true,
        ..record.clone()
    };
    let Some(then) = then else {
        return now.is_none().then_some(planned);
    };
    let now = now?;
    // A mark in its metadata decides whether a member that left the input is kept.
    let has_left = matches!(record.action, Action::Delete | Action::Keep);
    if has_left && then.at("metadata") != now.at("metadata") {
        return None;
    }
    planned.uid = record.uid.as_ref().map(|_| then.uid.clone());
    planned
        .changes
        .retain(|change| then.at(&change.path) == now.at(&change.path));
    Some(planned)
}

/// Whether `subject` is a Secret.
pub fn is_secret(subject: &Subject) -> bool {
    subject.group_kind() == SECRET
}

/// Blanks stay as they are, since a list's key that is blank also matches one that is
/// absent.
fn digests(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key, digests(field)))
            .collect(),
        Value::Array(items) => items.iter().map(digests).collect(),
        Value::String(_) | Value::Number(_) if *value != "" && *value != 0 => {
            digest(value.to_string()).into()
        }
        blank => blank.clone(),
    }
}

fn by_digest(step: Step) -> Step {
    let digested =
        |literal: Literal| Literal::from(&digests(&literal.json().parse().unwrap_or_default()));
    match step {
        Step::Key(fields) => Step::Key(
            fields
                .into_iter()
                .map(|(name, key)| (name, digested(key)))
                .collect(),
        ),
        Step::Member(member) => Step::Member(digested(member)),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Change, Side};

    fn live(kind: &str, version: &str, env: Value) -> Live {
        let object = json!({"metadata": {"uid": "1", "resourceVersion": version}, "env": env});
        [(Subject::new("", kind, None, "web"), object)].into()
    }

    /// Whether a change of the variable `A` is covered.
    fn covers(then: &Live, now: &Live) -> bool {
        let mut record = Record::new(then.keys().next().unwrap().clone(), Action::Update);
        record
            .changes
            .push(Change::new("env[name=A].value", Side::Hidden, Side::Hidden));
        let baseline = Baseline {
            objects: Seen::all(then),
            ..Baseline::default()
        };
        baseline.check([&record], now).is_ok()
    }

    #[test]
    fn only_an_edit_of_a_field_that_changes_outdates_the_plan() {
        let entry = |name, value| json!({"name": name, "value": value});
        let then = live("Pod", "1", json!([entry("A", "old")]));
        assert!(covers(
            &then,
            &live("Pod", "2", json!([entry("B", "x"), entry("A", "old")]))
        ));
        assert!(!covers(
            &then,
            &live("Pod", "2", json!([entry("A", "hotfix")]))
        ));
        assert!(!covers(&then, &live("Pod", "2", json!([]))));
        assert!(!covers(&then, &Live::new()));
    }

    #[test]
    fn a_secret_is_known_by_its_version_alone() {
        let inside = |value| {
            json!(Seen::all(&live(
                "Bundle",
                "1",
                json!({"kind": "Secret", "stringData": {"a": value}})
            )))
        };
        assert_eq!(inside("one"), inside("two"));
        let kept = |value| json!(Seen::all(&live("Secret", "1", json!(value))));
        assert_eq!(kept("one"), kept("two"));
        assert!(!covers(
            &live("Secret", "1", json!([])),
            &live("Secret", "2", json!([]))
        ));
    }
}
