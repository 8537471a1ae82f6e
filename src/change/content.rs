//! An object's whole declared content, by which it is approved when there is no diff to
//! show.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::declared::Declared;

/// A normalized manifest, with null in place of each secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub object: Declared,
    /// The JSON pointer of each value that was replaced by null.
    pub hidden: Vec<String>,
}

impl Content {
    /// The JSON pointers at which `new` differs. A value that is hidden here may be
    /// anything there.
    pub fn differences(&self, new: &Self) -> Vec<String> {
        let hidden: BTreeSet<&str> = self.hidden.iter().map(String::as_str).collect();
        let mut found = Vec::new();
        find_differences(
            Some(&self.object.unpacked()),
            Some(&new.object.unpacked()),
            "",
            &hidden,
            &mut found,
        );
        found
    }

    /// Puts null in place of the value at each of `pointers`.
    pub fn hide(&mut self, pointers: Vec<String>) {
        if pointers.is_empty() {
            return;
        }
        let mut object = Value::from(self.object.clone());
        for pointer in &pointers {
            object.pointer_mut(pointer).map(Value::take);
        }
        self.object = Declared::packed(&object);
        self.hidden.extend(pointers);
    }

    /// Appends a key or an index to a JSON pointer.
    pub fn pointer(parent: &str, key: &str) -> String {
        format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
    }
}

fn find_differences(
    old: Option<&Value>,
    new: Option<&Value>,
    pointer: &str,
    hidden: &BTreeSet<&str>,
    found: &mut Vec<String>,
) {
    match (old, new) {
        _ if old == new => {}
        (Some(_), Some(_)) if hidden.contains(pointer) => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                find_differences(
                    old.get(key),
                    new.get(key),
                    &Content::pointer(pointer, key),
                    hidden,
                    found,
                );
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            for index in 0..old.len().max(new.len()) {
                find_differences(
                    old.get(index),
                    new.get(index),
                    &format!("{pointer}/{index}"),
                    hidden,
                    found,
                );
            }
        }
        _ => found.push(pointer.into()),
    }
}
