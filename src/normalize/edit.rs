//! Server-side apply's merge, done locally, for the targets that apply itself cannot
//! reach.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Finder, Path, Schema, Step};

/// Lays `declared` over `live`, keeping what others added.
pub fn merge(live: &mut Value, declared: &Value, schema: Schema<'_>) {
    match (live, declared) {
        (Value::Object(fields), Value::Object(wanted)) if !schema.is_atomic(declared) => {
            for (name, value) in wanted {
                merge(
                    fields.entry(name).or_insert(Value::Null),
                    value,
                    schema.field(name),
                );
            }
        }
        (Value::Array(entries), Value::Array(wanted)) if !schema.is_atomic(declared) => {
            *entries = merge_entries(std::mem::take(entries), wanted, schema);
        }
        (live, _) => *live = declared.clone(),
    }
}

/// Declared entries take the places of the live ones, in the declared order. Others'
/// entries stay put.
fn merge_entries(live: Vec<Value>, declared: &[Value], schema: Schema<'_>) -> Vec<Value> {
    let key = |entry: &Value| schema.step_to(0, entry);
    let declared_keys: Vec<Step> = declared.iter().map(key).collect();
    let live_keys: Vec<Step> = live.iter().map(key).collect();
    let is_declared = BTreeSet::from_iter(&declared_keys);
    // Of two live entries with one key, the first counts.
    let by_key = BTreeMap::from_iter(live_keys.iter().zip(&live).rev());
    let mut ours = declared.iter().zip(&declared_keys).map(|(wanted, step)| {
        let existing = by_key.get(step).copied();
        let mut entry = existing.cloned().unwrap_or_default();
        merge(&mut entry, wanted, schema.items());
        (entry, existing.is_some())
    });
    let mut merged = Vec::new();
    for (entry, step) in live.iter().zip(&live_keys) {
        if !is_declared.contains(step) {
            merged.push(entry.clone());
            continue;
        }
        for (entry, existed) in ours.by_ref() {
            merged.push(entry);
            if existed {
                break;
            }
        }
    }
    merged.extend(ours.map(|(entry, _)| entry));
    merged
}

/// The outermost parts of `object` of which `declared` says nothing.
pub fn undeclared(object: &Value, declared: &Value, schema: Schema<'_>) -> Vec<Path> {
    if schema.is_atomic(object) {
        return Vec::new();
    }
    let finder = Finder::default();
    let within =
        |(step, schema, child): (Step, Schema<'_>, &Value)| match finder.child(&step, declared) {
            Some(wanted) => {
                let mut paths = undeclared(child, wanted, schema);
                paths
                    .iter_mut()
                    .for_each(|path| path.0.insert(0, step.clone()));
                paths
            }
            None => vec![Path(vec![step])],
        };
    schema.children(object).flat_map(within).collect()
}
