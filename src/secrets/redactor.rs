//! Keeps secrets out of text that a server wrote. Validators and webhooks like to quote
//! what they refuse.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::fields::{secrets_in, values_of};
use super::matcher::{MASK, Matcher, mask};
use super::spellings::is_plain_word;
use crate::normalize::metadata;

/// Shorter secrets are masked only as whole words, or every message would be shredded.
const SHORT: usize = 6;

/// So many characters of a value with no space among them do not turn up by chance.
const LONG_PART: usize = 12;

/// Whether `text` is a plain word or a small number.
fn is_harmless(text: &str) -> bool {
    let is_capitalized_word = text
        .strip_prefix(|c: char| c.is_ascii_uppercase())
        .is_some_and(is_plain_word);
    is_plain_word(text)
        || is_capitalized_word
        || text
            .parse::<i16>()
            .is_ok_and(|number| (-999..=999).contains(&number))
}

/// Knows the secrets of one request, however short they are.
#[derive(Default)]
pub struct Redactor {
    spellings: BTreeSet<String>,
    /// Names that reports show anyway. A mask inside one would give the secret away.
    public: BTreeSet<String>,
    /// The values of which long parts are masked too.
    whole_values: Vec<String>,
}

impl Redactor {
    /// Learns the values and annotations of every Secret that `object` is or holds.
    pub fn learn_object(&mut self, object: &Value) {
        for secret in secrets_in(object) {
            values_of(&secret)
                .iter()
                .for_each(|value| self.learn(value));
            for map in [
                &secret["data"],
                &secret["stringData"],
                &secret["metadata"]["annotations"],
            ] {
                self.public.extend(
                    map.as_object()
                        .into_iter()
                        .flat_map(|map| map.keys())
                        .cloned(),
                );
            }
            let texts = [&secret["data"], &secret["metadata"]["annotations"]].map(Value::as_object);
            for text in texts
                .into_iter()
                .flatten()
                .flat_map(|map| map.values())
                .filter_map(Value::as_str)
            {
                self.learn(text.as_bytes());
            }
            self.public.insert(metadata::name(&secret).into());
            self.public
                .extend(metadata::namespace(&secret).map(String::from));
        }
    }

    /// Learns every value that a user may have given `object`, but for names, small numbers and
    /// plain words.
    pub fn learn_every_value(&mut self, object: &Value) {
        for (key, field) in object
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| *key != "status")
        {
            self.learn_scalars(key, field, matches!(key.as_str(), "data" | "stringData"));
        }
    }

    /// The keys of a ConfigMap's `data` are the user's own, so there none marks a name.
    fn learn_scalars(&mut self, key: &str, value: &Value, is_data: bool) {
        self.public.insert(key.into());
        let text = match value {
            _ if key == "managedFields" => return,
            Value::Object(fields) => {
                return fields
                    .iter()
                    .for_each(|(key, field)| self.learn_scalars(key, field, is_data));
            }
            Value::Array(items) => {
                return items
                    .iter()
                    .for_each(|item| self.learn_scalars(key, item, is_data));
            }
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            Value::Bool(_) | Value::Null => return,
        };
        let is_name =
            matches!(key, "apiVersion" | "kind" | "name" | "namespace") || key.ends_with("Name");
        if is_name && !is_data {
            self.public.insert(text);
        } else if !is_harmless(&text) {
            self.learn(text.as_bytes());
            self.whole_values.push(text);
        }
    }

    /// Where `message` repeats a long part of a value. Servers cut values short, and quote single
    /// lines of them.
    fn long_parts(&self, message: &str) -> Vec<Range<usize>> {
        let mut starts: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (start, part) in message.as_bytes().windows(LONG_PART).enumerate() {
            starts.entry(part).or_default().push(start);
        }
        let parts = self
            .whole_values
            .iter()
            .flat_map(|value| value.as_bytes().windows(LONG_PART));
        let is_prose = |part: &[u8]| part.contains(&b' ');
        let found = parts
            .filter(|part| !is_prose(part))
            .filter_map(|part| starts.remove(part))
            .flatten();
        found
            .map(|start| {
                message.floor_char_boundary(start)..message.ceil_char_boundary(start + LONG_PART)
            })
            .collect()
    }

    /// `warning` without whatever it quotes, but for names. It may quote what the server would
    /// make of a value, in a spelling that no mask knows.
    pub fn without_quotations(&self, warning: &str) -> String {
        let parts = warning.split('"').enumerate().map(|(position, part)| {
            let is_shown = position % 2 == 0 || is_harmless(part) || self.public.contains(part);
            if is_shown { part } else { MASK }
        });
        Vec::from_iter(parts).join("\"")
    }

    /// Learns one secret.
    pub fn learn(&mut self, secret: &[u8]) {
        let text = String::from_utf8_lossy(secret);
        let go_bytes = secret
            .iter()
            .map(u8::to_string)
            .collect::<Vec<_>>()
            .join(" ");
        self.spellings
            .extend([BASE64_STANDARD.encode(secret), go_bytes, text.to_string()]);
        self.spellings
            .extend(text.lines().map(|line| line.trim().to_owned()));
        self.spellings.remove("");
    }

    /// `message` with a mask over each secret, and over each of the ranges in `masked`.
    pub fn redact(&self, message: &str, mut masked: Vec<Range<usize>>) -> String {
        let public: Vec<_> = self
            .public
            .iter()
            .flat_map(|name| occurrences(message, name))
            .collect();
        let is_in_a_longer_name = |found: &Range<usize>| {
            public
                .iter()
                .any(|name| name.start <= found.start && found.end <= name.end && name != found)
        };
        let matcher = Matcher::new(self.spellings.iter().map(String::as_bytes));
        let secrets = matcher
            .find(message)
            .into_iter()
            .chain(self.long_parts(message));
        masked.extend(
            secrets.filter(|found| stands_out(message, found) && !is_in_a_longer_name(found)),
        );
        mask(message, masked)
    }
}

fn occurrences<'t>(message: &'t str, text: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let ranges = message
        .match_indices(text)
        .map(|(start, found)| start..start + found.len());
    ranges.filter(|range| stands_out(message, range))
}

/// Whether this part of `message` is long, or else a whole word.
fn stands_out(message: &str, part: &Range<usize>) -> bool {
    part.len() >= SHORT
        || !(message[..part.start].ends_with(char::is_alphanumeric)
            || message[part.end..].starts_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(secret: &str, message: &str) -> String {
        let mut redactor = Redactor::default();
        redactor.learn(secret.as_bytes());
        redactor.redact(message, Vec::new())
    }

    #[test]
    fn a_secret_is_masked_in_the_spellings_that_servers_use() {
        let message = r#"a<b"c d, a<b\"c d, a\u003cb\"c d, YTxiImMgZA==, [97 60 98 34 99 32 100]"#;
        assert_eq!(
            redacted("a<b\"c d", message),
            "(hidden), (hidden), (hidden), (hidden), [(hidden)]"
        );
    }

    #[test]
    fn where_any_value_may_be_secret_the_servers_own_words_stay() {
        let mut redactor = Redactor::default();
        let container = serde_json::json!({"name": "web-app", "image": "registry.example/web:1", "port": 80, "mode": "fast"});
        redactor.learn_every_value(
            &serde_json::json!({"spec": container, "status": {"reason": "ImagePullBackOff"}}),
        );
        let message =
            "web-app: ImagePullBackOff: fast 80 registry.example/web:1, lookup registry.example";
        assert_eq!(
            redactor.redact(message, Vec::new()),
            "web-app: ImagePullBackOff: fast 80 (hidden), lookup (hidden)"
        );
    }

    #[test]
    fn a_short_secret_is_masked_only_as_a_word() {
        assert_eq!(
            redacted("val", "invalid value: val"),
            "invalid value: (hidden)"
        );
    }

    #[test]
    fn a_key_that_contains_a_value_is_left_whole() {
        let mut redactor = Redactor::default();
        let data = serde_json::json!({"postgres-password": "postgres"});
        redactor.learn_object(&serde_json::json!({"kind": "Secret", "stringData": data}));
        let message = "data[postgres-password]: postgres is weak";
        assert_eq!(
            redactor.redact(message, Vec::new()),
            "data[postgres-password]: (hidden) is weak"
        );
    }
}
