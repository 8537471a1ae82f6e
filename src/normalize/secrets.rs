//! Finds the values that no report may show: a Secret's own, those of a Secret that
//! lies inside another object, copies of either, and checksums.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::Value;

use super::conform::decode_bytes;
use super::finder::Finder;
use super::path::{Path, Step};
use crate::change::{Change, Content, Side, Subject};

const HIDDEN: &str = "(hidden)";
/// A shorter value, such as `postgres`, turns up in other objects by chance.
const SHORTEST_COPY: usize = 12;
/// A line of base64 that is this long is taken for part of a key. PEM's have 64 characters.
const SHORTEST_LINE: usize = 40;
/// A 4096-bit RSA key has 50 lines. A value with far more is a bundle of certificates or
/// an archive, and its first lines are enough to recognize it by.
const MAX_LINES: usize = 200;
/// A longer value is recognized by its beginning, so that a large Secret adds little to
/// the search.
const LONGEST_PATTERN: usize = 128;

/// Whether `value` is a whole Secret, as opposed to a reference to one.
fn is_secret_object(value: &Value) -> bool {
    value["kind"] == "Secret"
        && ["data", "stringData", "metadata"]
            .iter()
            .any(|field| value[field].is_object())
}

/// Whether what lies at `steps` within a Secret is secret. Tools copy its data into its
/// annotations.
fn is_secret_field(steps: &[&str]) -> bool {
    matches!(
        steps,
        ["data" | "stringData", ..] | ["metadata", "annotations", ..]
    )
}

/// Every Secret that `value` is or holds, also as YAML or JSON text, such as a
/// last-applied annotation.
pub fn secrets_in(value: &Value) -> Vec<Value> {
    let mut found = Vec::new();
    collect_secrets(value, &mut found);
    found
}

fn collect_secrets(value: &Value, found: &mut Vec<Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_secrets(item, found)),
        Value::String(text) if text.contains("Secret") && text.contains("kind") => {
            let documents = serde_yaml::Deserializer::from_str(text)
                .map_while(|document| Value::deserialize(document).ok());
            documents
                .filter(|document| !document.is_string())
                .for_each(|document| collect_secrets(&document, found));
        }
        Value::Object(fields) => {
            if is_secret_object(value) {
                found.push(value.clone());
            }
            let children = fields.iter().filter(|(name, _)| *name != "managedFields");
            children.for_each(|(_, child)| collect_secrets(child, found));
        }
        _ => {}
    }
}

/// The decoded values of a Secret's `data` and `stringData`.
pub fn values_of(secret: &Value) -> Vec<Vec<u8>> {
    let texts = |field: &str| {
        secret[field]
            .as_object()
            .into_iter()
            .flat_map(|map| map.values())
            .filter_map(Value::as_str)
    };
    let decoded = texts("data").map(|text| decode_bytes(text).unwrap_or_else(|| text.into()));
    decoded.chain(texts("stringData").map(Vec::from)).collect()
}

/// Whether the field at `path` in `object` is, or is part of, a secret of the object's
/// own.
pub fn is_secret_at<'v>(finder: &Finder<'v>, object: &'v Value, path: &Path) -> bool {
    let names: Vec<&str> = path
        .0
        .iter()
        .map(|step| {
            if let Step::Field(name) = step {
                name.as_str()
            } else {
                ""
            }
        })
        .collect();
    let mut parent = object;
    for (depth, step) in path.0.iter().enumerate() {
        let rest = names.get(depth..).unwrap_or_default();
        if is_secret_object(parent) && (is_secret_field(rest) || rest == ["metadata"]) {
            return true;
        }
        match finder.child(step, parent) {
            Some(child) => parent = child,
            None => return false,
        }
    }
    matches!(names[..], [.., "annotations", key] if is_checksum(key))
}

/// Charts put the hash of a Secret into such an annotation, to restart a workload when
/// it changes.
fn is_checksum(annotation: &str) -> bool {
    annotation.contains("checksum")
        || (annotation.contains("secret") && annotation.contains("hash"))
}

/// Whether the string `scalar` has a Secret's manifest in it. A template of one may not
/// parse.
fn holds_a_secret_manifest(scalar: &Value, text: &str) -> bool {
    let has_line = |start: &str| {
        text.lines()
            .any(|line| line.trim_start().starts_with(start))
    };
    let is_template = || has_line("kind: Secret") && (has_line("data:") || has_line("stringData:"));
    text.contains("Secret") && (is_template() || !secrets_in(scalar).is_empty())
}

/// The long secret values that a run has met, for finding their copies in other objects.
#[derive(Default)]
pub struct Secrets {
    /// Each value in plain text and in base64.
    spellings: BTreeSet<String>,
    /// The names of the run's objects. Every report shows those, so hiding one would
    /// give the value away.
    public: BTreeSet<String>,
    /// Built on first use, with the full length of each pattern.
    search: OnceLock<Option<(AhoCorasick, Vec<usize>)>>,
}

impl Secrets {
    /// Remembers the values of every Secret that `object` is or holds.
    pub fn learn(&mut self, object: &Value) {
        for value in secrets_in(object).iter().flat_map(values_of) {
            let text = String::from_utf8_lossy(&value).trim().to_owned();
            // A template that copies a key indents it, so each of its lines is looked for too.
            // Lines that are not base64 may turn up in any configuration.
            let is_encoded = |line: &&str| {
                line.len() >= SHORTEST_LINE
                    && line
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
            };
            let lines: Vec<_> = text
                .lines()
                .filter(is_encoded)
                .take(MAX_LINES)
                .map(String::from)
                .collect();
            if text.chars().count() >= SHORTEST_COPY && self.spellings.insert(text) {
                self.spellings.extend(lines);
                self.spellings.insert(BASE64_STANDARD.encode(&value));
                self.search.take();
            }
        }
    }

    /// Takes the name and namespace of `subject` for no secret, even if a Secret holds
    /// them.
    pub fn exempt_names_of(&mut self, subject: &Subject) {
        for name in subject.namespace.iter().chain([&subject.name]) {
            if name.len() >= SHORTEST_COPY && self.public.insert(name.clone()) {
                self.search.take();
            }
        }
    }

    /// Where `text` holds a copy of a secret.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.spellings.is_empty() || text.len() < SHORTEST_COPY {
            return Vec::new();
        }
        let search = self.search.get_or_init(|| {
            let secrets = || self.spellings.difference(&self.public);
            let patterns = secrets()
                .map(|spelling| &spelling[..spelling.floor_char_boundary(LONGEST_PATTERN)]);
            Some((
                AhoCorasick::new(patterns).ok()?,
                secrets().map(String::len).collect(),
            ))
        });
        // With no way to search, all of the text must be taken for a secret.
        let Some((patterns, lengths)) = search else {
            return Vec::from_iter(Some(0..text.len()));
        };
        let range = |found: aho_corasick::Match| {
            let length = lengths
                .get(found.pattern().as_usize())
                .copied()
                .unwrap_or(text.len());
            found.start()..text.ceil_char_boundary(found.start() + length)
        };
        patterns.find_overlapping_iter(text).map(range).collect()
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
            let old_secrets = replace(&mut change.from, &old, |_| HIDDEN);
            replace(&mut change.to, &new, |secret| {
                if old_secrets.contains(secret) {
                    HIDDEN
                } else {
                    "(hidden, new)"
                }
            });
        }
    }

    /// `text` with a mask for each copy of a secret. This is for paths, and for messages
    /// that quote them: a list's entry is named by its key, which may be a copy.
    pub fn hide_copies(&self, text: &str) -> String {
        let mut copies = self.find(text);
        copies.sort_by_key(|copy| copy.start);
        let (mut masked, mut offset) = (String::new(), 0);
        for copy in copies {
            // A copy that overlaps the one before it is under that one's mask.
            if let Some(before) = text.get(offset..copy.start) {
                masked.extend([before, HIDDEN]);
            }
            offset = offset.max(copy.end);
        }
        masked + text.get(offset..).unwrap_or_default()
    }

    /// `object` as a report may show it.
    pub fn content(&self, object: &Arc<Value>) -> Content {
        let hidden = self.hidden_pointers(object);
        let mut object = object.clone();
        for pointer in &hidden {
            if let Some(secret) = Arc::make_mut(&mut object).pointer_mut(pointer) {
                *secret = Value::Null;
            }
        }
        Content { object, hidden }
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
            _ if self.is_secret(value, secret_depth) => {
                let pointer = self
                    .keys
                    .iter()
                    .fold(String::new(), |parent, key| match key {
                        Key::Name(name) => Content::pointer(&parent, name),
                        Key::Index(index) => format!("{parent}/{index}"),
                    });
                self.found.push(pointer);
            }
            _ => {}
        }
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
            || scalar.as_str().is_some_and(|text| {
                holds_a_secret_manifest(scalar, text) || !self.secrets.find(text).is_empty()
            })
    }
}

#[cfg(test)]
mod tests;
