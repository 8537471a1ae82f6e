//! Hides a run's secrets in its plan: where they belong, and where they were copied to.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use serde_json::Value;

use super::fields::{
    holds_a_secret_manifest, is_checksum, is_secret_field, is_secret_object, secrets_in, values_of,
};
use super::matcher::{MASK, Matcher, mask};
use super::spellings::{is_base64, is_plain_word};
use crate::change::{Change, Content, Declared, Side, Subject};

/// A shorter value turns up in other objects by chance.
const SHORTEST_COPY: usize = 8;

/// A line of base64 that is this long is taken for part of a key. PEM's have 64 characters.
const SHORTEST_LINE: usize = 40;
/// A 4096-bit RSA key has 50 lines. A value with far more is a bundle of certificates or
/// an archive, and its first lines are enough to recognize it by.
const MAX_LINES: usize = 200;
/// Whether a copy of `value` can be told from a coincidence.
fn is_distinctive(value: &[u8]) -> bool {
    let text = String::from_utf8_lossy(value);
    text.chars().nth(SHORTEST_COPY - 1).is_some() && !is_plain_word(&text)
}

fn has_room_for_a_copy(side: &Side) -> bool {
    matches!(side, Side::Shown(value) if value.to_string().trim_matches('"').len() >= SHORTEST_COPY)
}

/// The secret values that a run has met, for finding their copies in other objects.
#[derive(Default)]
pub struct Secrets {
    values: BTreeSet<Vec<u8>>,
    /// The names of the run's objects. Every report shows those, so hiding one would
    /// give the value away.
    public: BTreeSet<Vec<u8>>,
    /// What messages call the Secrets whose live values could not be read.
    unreadable: BTreeSet<String>,
    /// Built on first use.
    matcher: OnceLock<Matcher>,
}

impl Secrets {
    /// Remembers the values of every Secret that `object` is or holds.
    pub fn learn(&mut self, object: &Value) {
        for value in secrets_in(object).iter().flat_map(values_of) {
            let value = value.trim_ascii();
            if !is_distinctive(value) || !self.values.insert(value.into()) {
                continue;
            }
            // A template that copies a key indents it, so each of its lines is looked for too.
            // Lines that are not base64 may turn up in any configuration.
            let text = String::from_utf8_lossy(value);
            let is_encoded = |line: &&str| {
                line.len() >= SHORTEST_LINE && !line.contains('-') && line.chars().all(is_base64)
            };
            let lines = text.lines().filter(is_encoded).take(MAX_LINES);
            self.values.extend(lines.map(Vec::from));
            self.matcher.take();
        }
    }

    /// Notes that some live `secrets` could not be read. Any old text may then be a copy of one.
    pub fn miss(&mut self, secrets: impl ToString) {
        self.unreadable.insert(secrets.to_string());
    }

    /// The first of those, if there are any.
    pub fn unreadable(&self) -> Option<&str> {
        self.unreadable.first().map(String::as_str)
    }

    /// Takes the name and namespace of `subject` for no secret, even if a Secret holds
    /// them.
    pub fn exempt_names_of(&mut self, subject: &Subject) {
        for name in subject.namespace.iter().chain([&subject.name]) {
            if name.len() >= SHORTEST_COPY && self.public.insert(name.as_str().into()) {
                self.matcher.take();
            }
        }
    }

    /// Where `text` holds a copy of a secret.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.values.is_empty() || text.len() < SHORTEST_COPY {
            return Vec::new();
        }
        let hidden = self.values.difference(&self.public).map(Vec::as_slice);
        self.matcher.get_or_init(|| Matcher::new(hidden)).find(text)
    }

    fn is_in(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    /// Hides the secrets in each change. A list or a map keeps all but its secrets where
    /// that is safe, so that a whole container is not approved unseen.
    pub fn hide_changes(&self, changes: &mut [Change]) {
        for change in changes {
            change.path = self.hide_copies(&change.path);
            let pointers = |side: &Side| match side {
                Side::Shown(value) => self.hidden_pointers(value),
                Side::Absent | Side::Hidden => Vec::new(),
            };
            let (old, new) = (pointers(&change.from), pointers(&change.to));
            let is_single_value = old.iter().chain(&new).any(String::is_empty);
            // What a secret replaces, or is replaced by, may be one that the run never met.
            let is_one_sided = change.from == Side::Absent || change.to == Side::Absent;
            if is_single_value || (old != new && !is_one_sided) {
                change.hide();
                continue;
            }
            let old_secrets = replace(&mut change.from, &old, |_| MASK);
            replace(&mut change.to, &new, |secret| {
                if old_secrets.contains(secret) {
                    MASK
                } else {
                    "(hidden, new)"
                }
            });
            if !self.unreadable.is_empty() && has_room_for_a_copy(&change.from) {
                change.from = Side::Hidden;
            }
        }
    }

    /// `text` with a mask for each copy of a secret. This is for paths, and for messages
    /// that quote them: a list's entry is named by its key, which may be a copy.
    pub fn hide_copies(&self, text: &str) -> String {
        mask(text, self.find(text))
    }

    /// `object` as a report may show it.
    pub fn content(&self, object: &Declared) -> Content {
        let mut content = Content {
            object: object.clone(),
            hidden: Vec::new(),
        };
        content.hide(self.hidden_pointers(&object.unpacked()));
        content
    }

    fn hidden_pointers(&self, value: &Value) -> Vec<String> {
        let mut walk = Walk {
            secrets: self,
            keys: Vec::new(),
            found: Vec::new(),
        };
        walk.visit(value, None);
        walk.found
    }
}

/// Puts a mask at each of `pointers` in `side`, and gives the values that were there.
fn replace(
    side: &mut Side,
    pointers: &[String],
    mask: impl Fn(&Value) -> &'static str,
) -> Vec<Value> {
    let Side::Shown(value) = side else {
        return Vec::new();
    };
    let take = |pointer: &String| {
        let secret = value.pointer_mut(pointer)?;
        Some(std::mem::replace(secret, mask(secret).into()))
    };
    pointers.iter().filter_map(take).collect()
}

/// A key of a map, or an index of a list.
#[derive(Clone, Copy)]
enum Key<'v> {
    Name(&'v str),
    Index(usize),
}

struct Walk<'v> {
    secrets: &'v Secrets,
    keys: Vec<Key<'v>>,
    found: Vec<String>,
}

impl<'v> Walk<'v> {
    /// `secret_depth` is how deep the innermost Secret lies that `value` is part of.
    fn visit(&mut self, value: &'v Value, secret_depth: Option<usize>) {
        match value {
            // A pointer to the entry would repeat its key, so the whole map is hidden.
            Value::Object(fields) if fields.keys().any(|key| self.secrets.is_in(key)) => {
                self.hide()
            }
            Value::Object(fields) => {
                let secret_depth = if is_secret_object(value) {
                    Some(self.keys.len())
                } else {
                    secret_depth
                };
                for (name, child) in fields {
                    self.descend(Key::Name(name), child, secret_depth);
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.descend(Key::Index(index), item, secret_depth);
                }
            }
            _ if self.is_secret(value, secret_depth) => self.hide(),
            _ => {}
        }
    }

    fn hide(&mut self) {
        let pointer = self
            .keys
            .iter()
            .fold(String::new(), |parent, key| match key {
                Key::Name(name) => Content::pointer(&parent, name),
                Key::Index(index) => format!("{parent}/{index}"),
            });
        self.found.push(pointer);
    }

    fn descend(&mut self, key: Key<'v>, child: &'v Value, secret_depth: Option<usize>) {
        self.keys.push(key);
        self.visit(child, secret_depth);
        self.keys.pop();
    }

    fn is_secret(&self, scalar: &Value, secret_depth: Option<usize>) -> bool {
        let is_in_secret = secret_depth.is_some_and(|depth| {
            let name = |key: &Key<'v>| if let Key::Name(name) = *key { name } else { "" };
            is_secret_field(&self.keys.iter().skip(depth).map(name).collect::<Vec<_>>())
        });
        is_in_secret
            || matches!(self.keys[..], [.., Key::Name("annotations"), Key::Name(key)] if is_checksum(key))
            || match scalar {
                Value::String(text) => {
                    holds_a_secret_manifest(scalar, text) || self.secrets.is_in(text)
                }
                Value::Number(number) => self.secrets.is_in(&number.to_string()),
                _ => false,
            }
    }
}

#[cfg(test)]
mod tests;
