//! Finds the writes that another write of the same run makes possible, and puts them
//! after it.
//!
//! The server cannot preview two writes together. But a refusal says what stands in the
//! way: it names a webhook, a policy, a quota, an object that is missing or that holds
//! something, or a value that is taken. If the run changes that very thing, the refused
//! write is planned again afterwards. Any other refusal stands.

use std::collections::{BTreeSet, HashMap};

use k8s_openapi::api::admissionregistration::v1::ValidatingAdmissionPolicy;
use serde_json::Value;

use super::planned::{Obstacle, Operation, PlannedChange};
use super::quota;
use crate::apply::applyset::label;
use crate::apply::context::Context;
use crate::apply::deletion::Deletion;
use crate::apply::desired::Desired;
use crate::apply::stage::Stage;
use crate::change::{Action, Record, Refusal, Side, Subject};
use crate::cluster::{Error, Resource};
use crate::normalize::facts::{CLAIM, NAMESPACE, is_built_in_group};

const ADMISSION: &str = "admissionregistration.k8s.io";

/// A write or deletion that can be made.
struct Possible<'a> {
    record: &'a Record,
    declared: Option<&'a Value>,
    live: Option<&'a Value>,
}

/// A write whose dry run was refused.
struct Refused<'a> {
    desired: &'a Desired,
    error: &'a Error,
    /// The kind that the refusing policy takes its parameters from, if it takes any.
    parameter_kind: Option<&'a str>,
}

/// For each policy that refused something, the kind of its parameters. A policy that
/// cannot be read is left out.
type Policies = HashMap<String, Option<String>>;

/// Defers each of `changes` whose refusal another of them, or one of `deletions`, may
/// lift.
pub async fn defer_blocked(
    context: Context<'_>,
    objects: &[Desired],
    changes: &mut [PlannedChange],
    deletions: &[Deletion],
) {
    if changes.iter().all(|planned| planned.obstacle.is_none()) {
        return;
    }
    let policies = read_policies(context, changes).await;
    // A write that is deferred may lift the next refusal. Two that wait for each other
    // are never reached.
    loop {
        let deferrals = find_deferrals(objects, changes, deletions, &policies);
        if deferrals.is_empty() {
            break;
        }
        for (position, after) in deferrals {
            if let Some(planned) = changes.get_mut(position) {
                defer(planned, after);
            }
        }
    }
    let written = changes
        .iter()
        .filter(|planned| is_possible(&planned.record));
    let first_stage = written
        .map(|planned| Stage::of(&planned.record.subject))
        .min();
    for planned in changes {
        let follows_a_write =
            first_stage.is_some_and(|stage| stage < Stage::of(&planned.record.subject));
        if follows_a_write
            && has_unknown_reasons(planned, &policies)
            && let Some(Refusal::Denied { is_retried, .. }) = &mut planned.record.refusal
        {
            *is_retried = true;
            planned.operation = Operation::Deferred(Vec::new());
        }
    }
}

async fn read_policies(context: Context<'_>, changes: &[PlannedChange]) -> Policies {
    let names: BTreeSet<&str> = changes
        .iter()
        .filter_map(|planned| refusal_of(planned)?.policy_name())
        .collect();
    let mut policies = Policies::new();
    for name in names {
        let policy =
            context
                .cluster
                .object(&Resource::of::<ValidatingAdmissionPolicy>(), None, name);
        if let Ok(Some(policy)) = policy.get().await {
            policies.insert(
                name.into(),
                policy["spec"]["paramKind"]["kind"]
                    .as_str()
                    .map(String::from),
            );
        }
    }
    policies
}

fn refusal_of(planned: &PlannedChange) -> Option<&Error> {
    if let Some(Obstacle::Refused(error)) = &planned.obstacle {
        Some(error)
    } else {
        None
    }
}

/// A webhook may look at any object, and so may a policy that we cannot read.
fn has_unknown_reasons(planned: &PlannedChange, policies: &Policies) -> bool {
    refusal_of(planned).is_some_and(|error| {
        error.is_from_a_webhook()
            || error
                .policy_name()
                .is_some_and(|name| !policies.contains_key(name))
    })
}

fn is_possible(record: &Record) -> bool {
    record.action.is_drift() && !record.is_blocked()
}

/// The position of each blocked change that can now be deferred, and what it must follow.
fn find_deferrals(
    objects: &[Desired],
    changes: &[PlannedChange],
    deletions: &[Deletion],
    policies: &Policies,
) -> Vec<(usize, Vec<Subject>)> {
    let writes = objects
        .iter()
        .zip(changes)
        .filter(|(_, planned)| is_possible(&planned.record));
    let writes: Vec<_> = writes
        .map(|(desired, planned)| Possible {
            record: &planned.record,
            declared: Some(&desired.value),
            live: planned.live(),
        })
        .collect();
    let deletions = deletions
        .iter()
        .filter(|deletion| is_possible(&deletion.record));
    let deletions: Vec<_> = deletions
        .map(|deletion| Possible {
            record: &deletion.record,
            declared: None,
            live: Some(&deletion.live),
        })
        .collect();

    let mut deferrals = Vec::new();
    for (position, (desired, planned)) in objects.iter().zip(changes).enumerate() {
        let Some(obstacle) = &planned.obstacle else {
            continue;
        };
        let lifts = |other: &&Possible<'_>| match obstacle {
            Obstacle::AddressHeldBy(holder) => other.record.subject == *holder,
            Obstacle::Refused(error) => {
                let parameter_kind = error
                    .policy_name()
                    .and_then(|name| policies.get(name)?.as_deref());
                Refused {
                    desired,
                    error,
                    parameter_kind,
                }
                .may_be_lifted_by(other)
            }
        };
        let lifters = |candidates: &[Possible<'_>]| -> Vec<Subject> {
            candidates
                .iter()
                .filter(lifts)
                .map(|other| other.record.subject.clone())
                .collect()
        };
        // Nothing is pruned ahead of its turn if a write may do as well.
        let mut after = lifters(&writes);
        if after.is_empty() {
            after = lifters(&deletions);
        }
        if !after.is_empty() {
            deferrals.push((position, after));
        }
    }
    deferrals
}

fn defer(planned: &mut PlannedChange, after: Vec<Subject>) {
    let cause = match planned.obstacle.take() {
        Some(Obstacle::Refused(error)) => error.to_string(),
        _ => "its cluster IP is taken".into(),
    };
    let names: Vec<String> = after.iter().map(Subject::to_string).collect();
    let record = &mut planned.record;
    record.notes.push(format!(
        "it follows {}, and is refused until then: {cause}",
        names.join(", ")
    ));
    record.refusal = None;
    record.error = None;
    record.is_previewed = false;
    record.is_validated = false;
    planned.operation = Operation::Deferred(after);
}

impl Refused<'_> {
    fn may_be_lifted_by(&self, other: &Possible<'_>) -> bool {
        // Validation looks at nothing but the object itself, and at which values are
        // taken.
        if self.error.is_invalid() {
            return self.wants_value_of(other);
        }
        self.is_about(other)
            || self.is_governed_by(other)
            || self.wants_value_of(other)
            || self.wants_quota_of(other)
    }

    /// The server's reason, less the name of the refused object in front of it.
    fn message(&self) -> &str {
        let message = self.error.unmasked_message();
        message
            .split_once("\" is forbidden: ")
            .map_or(message, |(_, reason)| reason)
    }

    /// Whether the refusal names the other object, or names its kind while the manifest
    /// refers to it.
    fn is_about(&self, other: &Possible<'_>) -> bool {
        let subject = &other.record.subject;
        let Subject {
            group, kind, name, ..
        } = subject;
        let is_named = mentions(self.message(), name);
        // The engines of admission webhooks name a rule, and not its kind.
        if !is_built_in_group(group)
            && self.error.is_from_a_webhook()
            && is_named
            && *name != self.desired.subject.name
            && !other.is_deletion()
        {
            return true;
        }
        // Messages say "quota" for a ResourceQuota, and "binding" for a
        // ValidatingAdmissionPolicyBinding.
        let last_word = kind
            .rfind(char::is_uppercase)
            .map_or(kind.as_str(), |start| &kind[start..]);
        if subject.group_kind() == NAMESPACE
            || !self
                .message()
                .to_lowercase()
                .contains(&last_word.to_lowercase())
        {
            return false;
        }
        let is_own_kind = subject.group_kind() == self.desired.subject.group_kind();
        if other.is_deletion() {
            // Only a rival or a rule is in the way. Any other object that a refusal
            // names is wanted.
            let is_rule = group == ADMISSION || kind == "ResourceQuota";
            return is_named && (is_rule || (is_own_kind && *name != self.desired.subject.name));
        }
        is_named || (!is_own_kind && scalars(&self.desired.value["spec"]).contains(name))
    }

    /// Whether the other object configures or serves the admission that refused.
    fn is_governed_by(&self, other: &Possible<'_>) -> bool {
        let subject = &other.record.subject;
        let is_pod_security = self.message().contains("PodSecurity");
        let is_extension = self.error.is_from_a_webhook() || self.error.policy_name().is_some();
        let mut webhooks = other
            .declared
            .into_iter()
            .chain(other.live)
            .filter_map(|object| object["webhooks"].as_array())
            .flatten();
        match subject.group_kind() {
            (ADMISSION, _) => webhooks.any(|webhook| {
                self.message()
                    .contains(&format!("webhook {}", webhook["name"]))
            }),
            NAMESPACE if self.desired.subject.namespace.as_ref() == Some(&subject.name) => {
                let mut paths = other.record.changes.iter().map(|change| &change.path);
                paths.any(|path| {
                    if is_pod_security {
                        path.contains("pod-security")
                    } else {
                        !path.contains(label::PART_OF)
                    }
                })
            }
            ("", "LimitRange") => {
                let is_limited = matches!(self.desired.subject.group_kind(), CLAIM | ("", "Pod"));
                is_limited
                    && subject.namespace == self.desired.subject.namespace
                    && !is_pod_security
                    && !is_extension
            }
            _ if other.is_deletion() => false,
            // The message of a webhook that does not answer has the address of its
            // Service.
            ("apps", _) => {
                self.error.is_transient()
                    && subject.namespace.as_ref().is_some_and(|namespace| {
                        self.message().contains(&format!(".{namespace}.svc"))
                    })
            }
            (_, kind) => self.parameter_kind == Some(kind),
        }
    }

    /// Whether the refusal quotes a value that an object of the same kind gives up.
    fn wants_value_of(&self, other: &Possible<'_>) -> bool {
        if other.record.subject.group_kind() != self.desired.subject.group_kind() {
            return false;
        }
        let mut old_values = Vec::new();
        for change in &other.record.changes {
            if let Side::Shown(value) = &change.from {
                old_values.extend(scalars(value));
            }
        }
        if self.error.is_invalid() {
            if other.is_deletion() {
                old_values.extend(
                    other
                        .live
                        .into_iter()
                        .flat_map(|live| scalars(&live["spec"])),
                );
            }
            // A value that another object has can only be invalid for being taken.
            let is_quoted = |value: &String| {
                [format!("value: {value}:"), format!("value: {value:?}:")]
                    .iter()
                    .any(|quoted| self.message().contains(quoted))
            };
            return old_values.iter().any(is_quoted);
        }
        let is_wanted = |value: &String| {
            mentions(self.message(), value) && scalars(&self.desired.value).contains(value)
        };
        self.error.is_from_a_webhook() && old_values.iter().any(is_wanted)
    }

    /// Whether the other object gives up the room in a quota that is lacking.
    fn wants_quota_of(&self, other: &Possible<'_>) -> bool {
        let remaining = other.declared.unwrap_or(&Value::Null);
        self.error.is_over_quota()
            && other.record.subject.namespace == self.desired.subject.namespace
            && other
                .live
                .is_some_and(|live| quota::fits_after(self.message(), live, remaining))
    }
}

impl Possible<'_> {
    fn is_deletion(&self) -> bool {
        self.record.action == Action::Delete
    }
}

/// Whether `text` has `name` whole, and not only as a part of a longer name.
fn mentions(text: &str, name: &str) -> bool {
    let is_name_char = |c: char| c.is_alphanumeric() || c == '-';
    text.match_indices(name).any(|(start, _)| {
        !name.is_empty()
            && !text[..start].ends_with(is_name_char)
            && !text[start + name.len()..].starts_with(is_name_char)
    })
}

/// Every string and number in `value`, as text.
fn scalars(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => fields.values().flat_map(scalars).collect(),
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        Value::String(text) => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Bool(_) | Value::Null => Vec::new(),
    }
}
