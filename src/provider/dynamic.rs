//! An attribute of any type as JSON. Terraform sends its type beside its value.

use rmpv::Value as Packed;
use serde_json::Value;

/// Stands for a part that is not known yet. No name of an object can be this.
pub const UNKNOWN: &str = "(known after apply)";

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
            match text.parse() {
                Ok(number) if r#type == "number" => Value::Number(number),
                _ => text.into(),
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::provider::state::{map, unknown};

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
