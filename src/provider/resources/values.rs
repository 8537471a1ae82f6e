//! `read` and `values`: live values for other resources to use.

use std::collections::BTreeMap;

use rmpv::Value as Packed;
use serde_json::{Value, json};

use super::change::{ResourceChange, differs};
use crate::change::{Record, Subject};
use crate::normalize::{Finder, Ignore};
use crate::provider::baseline::{Live, is_secret};
use crate::provider::diagnostic::Failure;
use crate::provider::state::{State, map, optional, unknown};
use crate::secrets::is_secret_at;

/// The fields that `read` names. Each is written as a rule of `ignore` is.
pub struct Reads(BTreeMap<String, Ignore>);

impl Reads {
    /// Reads the argument. In a set, each path must follow `Kind/name:`.
    pub fn parse(arguments: &State, is_in_a_set: bool) -> Result<Self, Failure> {
        let mut reads = BTreeMap::new();
        for (key, text) in arguments.text_entries("read") {
            let invalid =
                |cause: &dyn std::fmt::Display| Failure::invalid("read", format!("{key}: {cause}"));
            let field: Ignore = text.parse().map_err(|cause| invalid(&cause))?;
            if is_in_a_set && !field.names_an_object() {
                return Err(invalid(
                    &"a path in a set names its object, as in Service/web:spec.clusterIP",
                ));
            }
            reads.insert(key.into(), field);
        }
        Ok(Self(reads))
    }

    /// Refuses a path into the values of a Secret among `subjects`.
    pub fn refuse_secrets<'s>(
        &self,
        subjects: impl IntoIterator<Item = &'s Subject>,
    ) -> Result<(), Failure> {
        let any_secret = json!({"kind": "Secret", "metadata": {}});
        for secret in subjects.into_iter().filter(|subject| is_secret(subject)) {
            for (key, field) in &self.0 {
                if field.applies_to(secret)
                    && is_secret_at(&Finder::default(), &any_secret, &field.path)
                {
                    return Err(Failure::invalid(
                        "read",
                        format!("{key}: the values of {secret} would be shown and stored"),
                    ));
                }
            }
        }
        Ok(())
    }

    /// The planned `values`. An entry stays known unless its own object may change.
    pub fn planned(&self, change: ResourceChange<'_>, records: &[Record]) -> Packed {
        let ResourceChange {
            prior,
            private,
            config,
            ..
        } = change;
        let entry = |key: &str, field: &Ignore| {
            let prior = prior?;
            let record = records
                .iter()
                .find(|record| field.applies_to(&record.subject))?;
            // A write-only value may be another by the time of the apply.
            let may_change = differs(record)
                || record.goes_with.is_some()
                || is_secret(&record.subject)
                || private.unfinished.is_some();
            let is_the_same_field =
                prior.entries("read").get(key) == config.entries("read").get(key);
            let known = prior.entries("values").get(key).copied()?.clone();
            (is_the_same_field && !may_change).then_some(known)
        };
        map(self
            .0
            .iter()
            .map(|(key, field)| (key.clone(), entry(key, field).unwrap_or_else(unknown))))
    }

    /// The live `values`, but for the entries that are already known in `planned`.
    pub fn values(&self, live: &Live, planned: Option<&State>) -> Packed {
        let planned = planned
            .map(|planned| planned.entries("values"))
            .unwrap_or_default();
        let value = |key: &str, field: &Ignore| match planned.get(key) {
            Some(known) if !known.is_ext() => (*known).clone(),
            _ => optional(live_value(live, field)),
        };
        map(self
            .0
            .iter()
            .map(|(key, field)| (key.clone(), value(key, field))))
    }
}

fn live_value(live: &Live, field: &Ignore) -> Option<String> {
    let (_, object) = live.iter().find(|(subject, _)| field.applies_to(subject))?;
    match field.path.get(object)? {
        _ if is_secret_at(&Finder::default(), object, &field.path) => None,
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
