//! Takeover. Applying an equal value only shares it, and a shared field stays when we
//! drop it; so on first gaining a field we remove it from the other entries. This
//! happens in the first write, so that a run that is cut off after it leaves nothing
//! half owned.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{FieldsV1, ManagedFieldsEntry, Time};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::entry::{self, Role};
use super::owners::{Owners, OwnershipState};
use crate::normalize::{FieldSet, LAST_APPLIED, Path};

/// The fields that a write is to own, and those that it takes from others.
pub struct Takeover<'a> {
    pub manager: &'a str,
    /// What our entry is to hold.
    pub fields: FieldSet,
    /// What others lose.
    pub gained: &'a FieldSet,
    /// Whether a field only holds a default. Whoever created the parent owns those too,
    /// and would keep the parent alive through them.
    pub is_default: &'a dyn Fn(&Path) -> bool,
}

impl Owners {
    /// Rewrites the `managedFields` of `target`, which must still be those that `self`
    /// was read from.
    pub fn take_over(&self, takeover: &Takeover<'_>, target: &mut Value) {
        let mut entries = Vec::new();
        let mut is_entry_kept = false;
        for (entry, raw) in self.entries.iter().zip(entry::raw(target)) {
            let mut fields = entry.fields.clone();
            if entry.is_rival() && fields.subtract(takeover.gained) {
                let defaults = fields
                    .leaves()
                    .into_iter()
                    .filter(|path| !entry.is_apply && (takeover.is_default)(path));
                defaults.for_each(|path| fields.remove(&path));
                let mut raw = raw.clone();
                Path::fields(&["fieldsV1"]).set(&mut raw, Some(fields.to_json()));
                entries.extend((!fields.is_empty()).then_some(raw));
            } else if entry.role == Role::Other
                || (entry.role == Role::OurApply && !entry.is_same_version)
            {
                is_entry_kept |= entry.role == Role::OurApply;
                entries.push(raw.clone());
            }
        }
        if !is_entry_kept && !takeover.fields.is_empty() {
            entries.push(json!(ManagedFieldsEntry {
                manager: Some(takeover.manager.into()),
                operation: Some("Apply".into()),
                api_version: target["apiVersion"].as_str().map(Into::into),
                time: Some(Time(Timestamp::now())),
                fields_type: Some("FieldsV1".into()),
                fields_v1: Some(FieldsV1(takeover.fields.to_json())),
                subresource: None,
            }));
        }
        store(entries, target);
        if self.state == OwnershipState::Adopting {
            Path::fields(&["metadata", "annotations", LAST_APPLIED]).remove(target);
        }
    }
}

/// `object` with no more than `kept` in the entry of `manager`. Each path in `returned` goes back
/// to the manager beside it, if that still has an entry.
pub fn hand_back(
    object: &Value,
    manager: &str,
    kept: &FieldSet,
    returned: &[(Path, Option<String>)],
) -> Value {
    let mut entries = entry::raw(object).to_vec();
    entries.retain(|raw| entry::role(raw, manager) != Role::OurApply || !kept.is_empty());
    for raw in &mut entries {
        let mut fields = FieldSet::parse(&raw["fieldsV1"]);
        if entry::role(raw, manager) == Role::OurApply {
            fields = kept.clone();
        } else if raw["apiVersion"] == object["apiVersion"] && raw["subresource"].is_null() {
            let theirs = returned
                .iter()
                .filter(|(_, former)| former.as_deref() == raw["manager"].as_str());
            theirs.for_each(|(path, _)| fields.insert(path));
        }
        Path::fields(&["fieldsV1"]).set(raw, Some(fields.to_json()));
    }
    let mut target = object.clone();
    store(entries, &mut target);
    target
}

/// Moves every entry of `managedFields` to the object's own API version. An apply
/// converts the object to the version of each entry, and fails if a field does not
/// exist there: <https://github.com/fluxcd/flux2/issues/5715>
pub fn migrate_entries(object: &mut Value) {
    let mut entries = entry::raw(object).to_vec();
    for entry in entries
        .iter_mut()
        .filter_map(|entry| entry.get_mut("apiVersion"))
    {
        *entry = object["apiVersion"].clone();
    }
    store(entries, object);
}

/// `object` less the entry that our own patch left, if there is one.
pub fn without_update_entry(object: &Value, manager: &str) -> Option<Value> {
    let is_left_over = |raw: &Value| entry::role(raw, manager) == Role::OurUpdate;
    entry::raw(object).iter().any(is_left_over).then(|| {
        let mut tidied = object.clone();
        store(
            entry::raw(object)
                .iter()
                .filter(|raw| !is_left_over(raw))
                .cloned()
                .collect(),
            &mut tidied,
        );
        tidied
    })
}

fn store(mut entries: Vec<Value>, object: &mut Value) {
    // To the server, no entries means "leave them", and one empty entry means "none".
    if entries.is_empty() {
        entries.push(json!({}));
    }
    Path::fields(&["metadata", "managedFields"]).set(object, Some(entries.into()));
}
