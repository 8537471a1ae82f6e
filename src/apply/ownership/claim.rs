//! Takeover. Applying an equal value only shares it, and a shared field stays when we drop it; so on first
//! gaining a field we strike it from the other entries. This happens in the first write, so that a run that is
//! cut off after it leaves nothing half owned.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::entry::{self, Role};
use super::{Owners, Standing};
use crate::normalize::{FieldSet, LAST_APPLIED, Path};

pub struct Claim<'a> {
    pub manager: &'a str,
    /// What our entry is to hold.
    pub fields: FieldSet,
    /// What others lose.
    pub gained: &'a FieldSet,
    /// Whether a field only holds a default. Whoever created the parent owns those too, and would keep the
    /// parent alive through them.
    pub is_default: &'a dyn Fn(&Path) -> bool,
}

impl Owners {
    /// Rewrites the `managedFields` of `target`, which must still be those that `self` was read from.
    pub fn stake(&self, claim: &Claim<'_>, target: &mut Value) {
        let mut entries = Vec::new();
        let mut is_entry_kept = false;
        for (entry, raw) in self.entries.iter().zip(entry::raw(target)) {
            let mut fields = entry.fields.clone();
            if entry.is_rival() && fields.strike(claim.gained) {
                let defaults =
                    fields.leaves().into_iter().filter(|path| !entry.is_apply && (claim.is_default)(path));
                defaults.for_each(|path| fields.remove(&path));
                let mut raw = raw.clone();
                Path::fields(&["fieldsV1"]).set(&mut raw, Some(fields.to_json()));
                entries.extend((!fields.is_empty()).then_some(raw));
            } else if entry.role == Role::Other || (entry.role == Role::OurApply && !entry.is_same_version) {
                is_entry_kept |= entry.role == Role::OurApply;
                entries.push(raw.clone());
            }
        }
        if !is_entry_kept && !claim.fields.is_empty() {
            entries.push(json!({
                "manager": claim.manager, "operation": "Apply", "apiVersion": target["apiVersion"],
                "time": format!("{:.0}", Timestamp::now()), "fieldsType": "FieldsV1",
                "fieldsV1": claim.fields.to_json(),
            }));
        }
        store(entries, target);
        if self.standing == Standing::Adopting {
            Path::fields(&["metadata", "annotations", LAST_APPLIED]).remove(target);
        }
    }
}

/// `object` less the entry that our own patch left, if there is one.
pub fn without_update_entry(object: &Value, manager: &str) -> Option<Value> {
    let is_left_over = |raw: &Value| entry::role(raw, manager) == Role::OurUpdate;
    entry::raw(object).iter().any(is_left_over).then(|| {
        let mut tidied = object.clone();
        store(entry::raw(object).iter().filter(|raw| !is_left_over(raw)).cloned().collect(), &mut tidied);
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
