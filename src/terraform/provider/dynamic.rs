//! An attribute of any type as JSON. Terraform sends its type beside its value.

use rmpv::Value as Packed;
use serde_json::{Value, json};

/// Stands for a part that is not known yet. No name of an object can be this.
pub const UNKNOWN: &str = "(known after apply)";

/// Stands for a number that has more digits than Kubernetes can hold.
pub const INEXACT: &str = "(an inexact number)";

/// The value of a `dynamic` attribute.
pub fn to_json(packed: &Packed) -> Value {
    match packed.as_array().map(Vec::as_slice) {
        Some([Packed::Binary(r#type), value]) => {
            convert(value, &serde_json::from_slice(r#type).unwrap_or_default())
        }
        _ => convert(packed, &Value::Null),
    }
}

/// A type is `"string"`, `["list", TYPE]`, `["tuple", [TYPE…]]`, `["object", {…}]` and so on.
fn convert(packed: &Packed, r#type: &Value) -> Value {
    match packed {
        _ if r#type == "dynamic" => to_json(packed),
        Packed::Ext(..) => UNKNOWN.into(),
        Packed::Boolean(flag) => (*flag).into(),
        Packed::Integer(number) => number
            .as_i64()
            .map_or_else(|| number.as_u64().into(), Value::from),
        Packed::F32(_) | Packed::F64(_) => packed.as_f64().into(),
        Packed::String(text) => {
            let text = text.as_str().unwrap_or_default();
            // A number that a float cannot hold, such as 0.1, comes as text.
            match text.parse::<f64>() {
                _ if r#type != "number" => text.into(),
                Ok(number) if number.to_string() == text => number.into(),
                _ => INEXACT.into(),
            }
        }
        Packed::Array(items) => {
            let type_at = |index: usize| {
                if r#type[0] == "tuple" {
                    &r#type[1][index]
                } else {
                    &r#type[1]
                }
            };
            items
                .iter()
                .enumerate()
                .map(|(index, item)| convert(item, type_at(index)))
                .collect()
        }
        Packed::Map(entries) => {
            let type_at = |key: &str| {
                if r#type[0] == "object" {
                    &r#type[1][key]
                } else {
                    &r#type[1]
                }
            };
            let named = entries
                .iter()
                .filter_map(|(key, value)| Some((key.as_str()?, value)));
            named
                .map(|(key, value)| (key, convert(value, type_at(key))))
                .collect()
        }
        Packed::Nil | Packed::Binary(_) => Value::Null,
    }
}

/// Whether `marker` stands anywhere in `value`.
pub fn holds(value: &Value, marker: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds(item, marker)),
        Value::Object(fields) => fields.values().any(|field| holds(field, marker)),
        _ => value == marker,
    }
}

/// `value` as JSON, with each number as Terraform spells it: without an exponent.
pub fn to_text(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(to_text)).join(",")),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(name, field)| format!("{}:{}", json!(name), to_text(field)));
            format!("{{{}}}", Vec::from_iter(fields).join(","))
        }
        _ => value.to_string(),
    }
}

/// The inverse of `to_json`.
pub fn from_json(value: &Value) -> Packed {
    let (r#type, packed) = typed(value);
    vec![Packed::Binary(r#type.to_string().into()), packed].into()
}

fn typed(value: &Value) -> (Value, Packed) {
    match value {
        Value::Null => ("string".into(), Packed::Nil),
        Value::Bool(flag) => ("bool".into(), (*flag).into()),
        Value::Number(_) => ("number".into(), to_text(value).into()),
        Value::String(text) => ("string".into(), text.as_str().into()),
        Value::Array(items) => {
            let (types, items): (Vec<_>, Vec<_>) = items.iter().map(typed).unzip();
            (json!(["tuple", types]), items.into())
        }
        Value::Object(fields) => {
            let (types, values): (Vec<_>, Vec<_>) = fields.values().map(typed).unzip();
            let names = || fields.keys().map(String::as_str);
            (
                json!(["object", Value::from_iter(names().zip(types))]),
                Packed::Map(names().map(Into::into).zip(values).collect()),
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terraform::provider::state::{map, unknown};

    #[test]
    fn a_number_keeps_its_spelling_or_is_marked() {
        let number =
            |text: &str| to_json(&vec![Packed::Binary(br#""number""#.into()), text.into()].into());
        assert_eq!(
            to_text(&json!({"a": [number("0.000001")]})),
            r#"{"a":[0.000001]}"#
        );
        assert_eq!(number("0.33333333333333333333333"), INEXACT);
    }

    #[test]
    fn only_the_type_tells_a_number_from_text() {
        let r#type = json!(["object", {"a": ["tuple", ["number", "string", "dynamic"]], "b": ["list", "string"]}]);
        let value = map([
            (
                "a".into(),
                vec!["0.1".into(), "0.1".into(), Packed::Nil].into(),
            ),
            ("b".into(), vec![unknown()].into()),
        ]);
        let packed = vec![Packed::Binary(r#type.to_string().into()), value].into();
        assert_eq!(
            to_json(&packed),
            json!({"a": [0.1, "0.1", null], "b": [UNKNOWN]})
        );
    }
}
