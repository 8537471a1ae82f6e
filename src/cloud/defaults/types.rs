//! The type of each model default. Juju 4 stores any text, and one value that does not
//! fit its type then breaks the cloud, so tfsafe checks before it sends.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::juju::{Defaults, Field};

const TAGS: &str = "resource-tags";
/// Strings to Juju's schema, which `add-model` then parses.
const DURATIONS: [&str; 3] = [
    "max-action-results-age",
    "max-status-history-age",
    "update-status-hook-interval",
];

#[derive(Clone, Debug, PartialEq)]
enum Type {
    Boolean,
    Integer,
    Choice(Vec<String>),
    Tags,
    Text,
}

/// The types of the keys that Juju knows.
pub struct Types {
    by_key: BTreeMap<String, Type>,
    is_complete: bool,
}

impl Types {
    /// Takes the types from Juju's schema.
    pub fn from_schema(schema: BTreeMap<String, Field>) -> Self {
        let type_of = |field: Field| match field.r#type.as_str() {
            "bool" => Type::Boolean,
            "int" => Type::Integer,
            "attrs" => Type::Tags,
            _ if field.values.is_empty() => Type::Text,
            _ => Type::Choice(field.values.iter().map(text).collect()),
        };
        let by_key = schema.into_iter().map(|(key, field)| (key, type_of(field)));
        Self {
            by_key: by_key.collect(),
            is_complete: true,
        }
    }

    /// Tells the types from Juju's built-in values, for a controller that has no schema.
    pub fn from_examples(defaults: &Defaults) -> Self {
        let mut by_key = BTreeMap::new();
        for (key, layers) in defaults {
            match layers.juju {
                Some(Value::Bool(_)) => by_key.insert(key.clone(), Type::Boolean),
                Some(Value::Number(_)) => by_key.insert(key.clone(), Type::Integer),
                _ => None,
            };
        }
        let firewall_modes = ["instance", "global", "none"].map(String::from);
        by_key.insert("firewall-mode".into(), Type::Choice(firewall_modes.into()));
        by_key.insert(TAGS.into(), Type::Tags);
        Self {
            by_key,
            is_complete: false,
        }
    }

    /// Whether Juju is known not to have this key.
    pub fn lacks(&self, key: &str) -> bool {
        self.is_complete && !self.by_key.contains_key(key)
    }

    /// The keys for which some text does not fit.
    pub fn strict_keys(&self) -> Vec<String> {
        let strict = self
            .by_key
            .iter()
            .filter(|(_, r#type)| **r#type != Type::Text);
        strict.map(|(key, _)| key.clone()).collect()
    }

    /// The value that `text` means for `key`, or else what the key takes.
    pub fn parse(&self, key: &str, text: &str) -> Result<Value, String> {
        match self.by_key.get(key) {
            Some(Type::Boolean) => match text {
                "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true.into()),
                "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false.into()),
                _ => Err("true or false".into()),
            },
            Some(Type::Integer) => parse_go_integer(text)
                .map(Into::into)
                .ok_or("a whole number".into()),
            Some(Type::Choice(values)) if !values.iter().any(|value| value == text) => {
                Err(format!("one of {}", values.join(", ")))
            }
            Some(Type::Tags) if !are_tags(text) => Err("pairs such as `a=1 b=2`, with no name \
                                                        twice and none that starts with juju-"
                .into()),
            _ if DURATIONS.contains(&key) && !is_go_duration(text) => {
                Err("a duration such as 90s, 5m or 336h".into())
            }
            _ if key == "agent-version" => Err("no default".into()),
            _ => Ok(text.into()),
        }
    }
}

/// A value as the text that Juju reads back to the same value. Juju 4 returns tags as a
/// map, but takes them only as text.
pub fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(tags) => {
            let pairs: Vec<_> = tags
                .iter()
                .map(|(name, value)| format!("{name}={}", text(value)))
                .collect();
            pairs.join(" ")
        }
        other => other.to_string(),
    }
}

/// A value in one spelling. Juju keeps tags in any order, and Juju 4 keeps the value of
/// a key that it does not know as text.
pub fn meaning(key: &str, value: &Value) -> Value {
    let text = text(value);
    if key == TAGS {
        let pairs = BTreeSet::from_iter(text.split_whitespace());
        return Vec::from_iter(pairs).join(" ").into();
    }
    let is_plain =
        |value: &Value| (value.is_boolean() || value.is_i64()) && *value.to_string() == text;
    text.parse()
        .ok()
        .filter(is_plain)
        .unwrap_or_else(|| text.into())
}

/// Go's `ParseInt` with base 0, to which `020` is octal.
fn parse_go_integer(text: &str) -> Option<i64> {
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(unsigned) => (-1, unsigned),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    let unsigned = unsigned.to_ascii_lowercase();
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned.as_str()),
        _ => (10, unsigned.as_str()),
    };
    if digits.starts_with(['+', '-']) {
        return None;
    }
    Some(sign * i64::from_str_radix(digits, radix).ok()?)
}

fn are_tags(text: &str) -> bool {
    let mut names = BTreeSet::new();
    text.split_whitespace().all(|pair| {
        pair.split_once('=').is_some_and(|(name, _)| {
            !name.is_empty() && !name.starts_with("juju-") && names.insert(name)
        })
    })
}

/// Go's `ParseDuration`, which has no unit above hours. Juju takes empty text for unset.
fn is_go_duration(text: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text;
    while !rest.is_empty() && text != "0" {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c)).unwrap_or(rest.len()));
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        if number.parse::<f64>().is_err()
            || !["ns", "us", "µs", "ms", "s", "m", "h"].contains(&unit)
        {
            return false;
        }
        rest = after;
    }
    true
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_is_read_as_juju_reads_it() {
        let examples = json!({"retry": {"default": true}, "workers": {"default": 16}});
        let types = Types::from_examples(&serde_json::from_value(examples).unwrap());
        for (key, text, expected) in [
            ("retry", "T", json!(true)),
            ("retry", "yes", json!(null)),
            ("retry", "", json!(null)),
            ("workers", "020", json!(16)),
            ("workers", "0x10", json!(16)),
            ("workers", "-3", json!(-3)),
            ("workers", "0", json!(0)),
            ("workers", "08", json!(null)),
            ("workers", "--3", json!(null)),
            ("workers", "1.5", json!(null)),
            ("firewall-mode", "none", json!("none")),
            ("firewall-mode", "off", json!(null)),
            (TAGS, "b=2=x a=", json!("b=2=x a=")),
            (TAGS, "a=1 a=2", json!(null)),
            (TAGS, "a=1 b", json!(null)),
            (TAGS, "juju-a=1", json!(null)),
            (DURATIONS[0], "1h30.5m", json!("1h30.5m")),
            (DURATIONS[0], "14d", json!(null)),
            (DURATIONS[0], "300", json!(null)),
            ("other", "020", json!("020")),
        ] {
            assert_eq!(
                types.parse(key, text).unwrap_or_default(),
                expected,
                "{key}={text}"
            );
        }
    }

    #[test]
    fn tags_mean_the_same_as_text_and_as_a_map() {
        assert_eq!(
            meaning(TAGS, &json!("b=2  a=1")),
            meaning(TAGS, &json!({"a": "1", "b": "2"}))
        );
        assert_eq!(meaning(TAGS, &json!("")), meaning(TAGS, &json!({})));
    }
}
