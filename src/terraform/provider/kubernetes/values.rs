//! `read` and `values`: live values for other resources to use.

use std::collections::BTreeMap;
use std::time::Duration;

use rmpv::Value as Packed;
use serde_json::{Value, json};

use super::object_id::ObjectId;
use super::target::Target;
use crate::change::{Record, Subject};
use crate::command::Wanted;
use crate::normalize::{Finder, Path, ScopedPath};
use crate::readiness::WaitRule;
use crate::retry::Limits;
use crate::secrets::is_secret_at;
use crate::terraform::provider::baseline::{Live, is_secret};
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::lifecycle::Change;
use crate::terraform::provider::outcome::differs;
use crate::terraform::provider::state::{State, map, optional, unknown};

/// Some fields of a status never come, so they are not awaited for the whole timeout.
const PATIENCE: Duration = Duration::from_secs(30);

/// The fields that `read` names. Each is written as a rule of `ignore` is.
#[derive(Default)]
pub struct Reads(BTreeMap<String, ScopedPath>);

impl Reads {
    /// Reads the argument. In a set, each path must follow `Kind/name:`.
    pub fn parse(arguments: &State, is_in_a_set: bool) -> Result<Self, Failure> {
        let mut reads = BTreeMap::new();
        for (key, text) in arguments.text_entries("read") {
            let invalid =
                |cause: &dyn std::fmt::Display| Failure::invalid("read", format!("{key}: {cause}"));
            let field: ScopedPath = text.parse().map_err(|cause| invalid(&cause))?;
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
    pub fn planned(
        &self,
        change: Change<'_>,
        records: &[Record],
        is_uncertain: impl Fn(&Subject) -> bool,
    ) -> Packed {
        let (prior, arguments) = (change.prior, change.arguments);
        if arguments.is_unknown("read") {
            return unknown();
        }
        let entry = |key: &str, field: &ScopedPath| {
            let prior = prior?;
            let record = records
                .iter()
                .find(|record| field.applies_to(&record.subject))?;
            // A write-only value may be another by the time of the apply.
            let may_change = differs(record)
                || is_uncertain(&record.subject)
                || record.goes_with.is_some()
                || is_secret(&record.subject)
                || prior.is_unfinished();
            let is_the_same = |name| prior.get(name) == arguments.get(name);
            let is_the_same_field =
                prior.entries("read").get(key) == arguments.entries("read").get(key);
            let known = prior.entries("values").get(key).copied()?.clone();
            let may_come = known.is_nil() && !(is_the_same("wait") && is_the_same("wait_for"));
            (is_the_same_field && !may_change && !may_come).then_some(known)
        };
        map(self
            .0
            .iter()
            .map(|(key, field)| (key.clone(), entry(key, field).unwrap_or_else(unknown))))
    }

    /// With `wait` and no `wait_for`, waits until each object has one of its fields under `status`.
    pub async fn await_status(&self, change: Change<'_>, target: &Target, live: &mut Live) {
        if !change.arguments.flag("wait") || change.arguments.texts("wait_for").next().is_some() {
            return;
        }
        let limits = target.client.limits();
        let client = target.client.for_another_run(
            Limits {
                timeout: limits.timeout.min(PATIENCE),
                ..limits
            },
            None,
        );
        let waits = live.iter_mut().map(async |(subject, object)| {
            let rules = self.missing_status(subject, object);
            let Some(id) = ObjectId::of(object).filter(|_| !rules.is_empty()) else {
                return;
            };
            match client
                .await_object(&id.to_manifest(), Wanted::AnyOf(&rules))
                .await
            {
                Ok(reached) => *object = reached,
                Err(error) => {
                    let advice = "To wait for the whole timeout, name the field in wait_for.";
                    change.call.warn(
                        subject,
                        format!("A field of `read` is null. {error}. {advice}"),
                    );
                }
            }
        });
        futures::future::join_all(Vec::from_iter(waits)).await;
    }

    /// A rule for each field under `status` that is read from `object`, if it has none of them.
    fn missing_status(&self, subject: &Subject, object: &Value) -> Vec<WaitRule> {
        let fields = self.0.values().filter(|field| field.applies_to(subject));
        let paths = fields
            .map(|field| &field.path)
            .filter(|path| path.is_within(&Path::fields(&["status"])));
        if paths.clone().any(|path| path.get(object).is_some()) {
            return Vec::new();
        }
        paths
            .filter_map(|path| path.to_string().parse().ok())
            .collect()
    }

    /// The live `values`, but for the entries that are already known in `planned`.
    pub fn values(&self, live: &Live, planned: Option<&State>) -> Packed {
        let planned = planned
            .map(|planned| planned.entries("values"))
            .unwrap_or_default();
        let value = |key: &str, field: &ScopedPath| match planned.get(key) {
            Some(known) if !known.is_ext() => (*known).clone(),
            _ => optional(live_value(live, field)),
        };
        map(self
            .0
            .iter()
            .map(|(key, field)| (key.clone(), value(key, field))))
    }
}

fn live_value(live: &Live, field: &ScopedPath) -> Option<String> {
    let (_, object) = live.iter().find(|(subject, _)| field.applies_to(subject))?;
    match field.path.get(object)? {
        _ if is_secret_at(&Finder::default(), object, &field.path) => None,
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
