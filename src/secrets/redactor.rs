//! Keeps secrets out of text that a server wrote. Validators and webhooks like to quote
//! what they refuse.

use std::collections::BTreeSet;
use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::fields::{secrets_in, values_of};
use super::matcher::{Matcher, mask};
use crate::normalize::metadata;

/// Shorter secrets are masked only as whole words, or every message would be shredded.
const SHORT: usize = 6;

/// Knows the secrets of one request, however short they are.
#[derive(Default)]
pub struct Redactor {
    spellings: BTreeSet<String>,
    /// Names that reports show anyway. A mask inside one would give the secret away.
    public: BTreeSet<String>,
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

    /// Learns every value in `object` but those that name it.
    pub fn learn_every_value(&mut self, object: &Value) {
        let names = [
            "/apiVersion",
            "/kind",
            "/metadata/name",
            "/metadata/namespace",
        ];
        let names = names
            .iter()
            .filter_map(|name| object.pointer(name)?.as_str());
        self.public.extend(names.map(String::from));
        self.learn_scalars(object);
    }

    fn learn_scalars(&mut self, value: &Value) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields.iter().filter(|(key, _)| *key != "managedFields") {
                    self.public.insert(key.clone());
                    self.learn_scalars(field);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.learn_scalars(item)),
            Value::String(text) if !self.public.contains(text) => self.learn(text.as_bytes()),
            // A lone digit is more often an index or a bound of the message's own.
            Value::Number(number) if number.to_string().len() > 1 => {
                self.spellings.insert(number.to_string());
            }
            _ => {}
        }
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
        let secrets = matcher.find(message).into_iter();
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
