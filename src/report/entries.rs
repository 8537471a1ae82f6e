//! Takes the change of a large list or map apart. The server replaces some lists whole,
//! and so reports one change, but a reader needs to see which entries differ.

use std::time::Duration;

use serde_json::Value;
use similar::{DiffTag, TextDiff};

use crate::change::{Change, Side};

/// A value is read at a glance if it is no longer than this, as JSON.
pub const GLANCE: usize = 80;

/// The same as `change`, but entry by entry where its values are too long to compare by eye.
pub fn take_apart(change: &Change) -> Vec<Change> {
    let mut parts = Vec::new();
    match (&change.from, &change.to) {
        (Side::Shown(from), Side::Shown(to)) => {
            visit(change.path.clone(), Some(from), Some(to), &mut parts)
        }
        _ => return vec![change.clone()],
    }
    for part in &mut parts {
        part.author = change.author.clone();
    }
    parts
}

fn visit(path: String, from: Option<&Value>, to: Option<&Value>, parts: &mut Vec<Change>) {
    let is_short = |value: &Value| value.to_string().len() <= GLANCE;
    match (from, to) {
        _ if from == to => {}
        (Some(Value::Array(old)), Some(Value::Array(new)))
            if !from.into_iter().chain(to).all(is_short) =>
        {
            visit_list(&path, old, new, parts);
        }
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            let added = new.keys().filter(|key| !old.contains_key(*key));
            for key in old.keys().chain(added) {
                let path = match key.chars().all(char::is_alphanumeric) {
                    true => format!("{path}.{key}"),
                    false => format!("{path}[{}]", Value::from(key.as_str())),
                };
                visit(path, old.get(key), new.get(key), parts);
            }
        }
        _ => {
            let [from, to] =
                [from, to].map(|value| value.cloned().map_or(Side::Absent, Side::Shown));
            parts.push(Change::new(path, from, to));
        }
    }
}

/// An entry that stays or comes has its new index, and one that goes its old index.
fn visit_list(path: &str, old: &[Value], new: &[Value], parts: &mut Vec<Change>) {
    let texts = [old, new].map(|list| Vec::from_iter(list.iter().map(Value::to_string)));
    let [old_texts, new_texts] = texts
        .each_ref()
        .map(|texts| Vec::from_iter(texts.iter().map(String::as_str)));
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_slices(&old_texts, &new_texts);
    for operation in diff
        .ops()
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal)
    {
        let (mut gone, mut come) = (operation.old_range(), operation.new_range());
        loop {
            let (from, to) = (gone.next(), come.next());
            let Some(index) = to.or(from) else { break };
            visit(
                format!("{path}[{index}]"),
                from.and_then(|at| old.get(at)),
                to.and_then(|at| new.get(at)),
                parts,
            );
        }
    }
}
