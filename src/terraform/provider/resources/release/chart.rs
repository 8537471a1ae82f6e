//! From the arguments of a `tfsafe_release` to a chart. They mean what `helm_release`'s do.

use serde_json::Value;

use crate::command::{Chart, ChartValue};
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::dynamic::{to_json, to_text};
use crate::terraform::provider::state::State;

/// The chart and its values.
pub fn chart(arguments: &State) -> Result<Chart, Failure> {
    let text = |name| arguments.given(name).map(String::from);
    let mut values = Vec::from_iter(
        arguments
            .texts("values")
            .map(|text| ChartValue::Text(text.into())),
    );
    for attribute in ["set", "set_list", "set_sensitive"] {
        let entries = to_json(arguments.get(attribute));
        if !entries.is_null() && !entries.is_array() {
            return Err(Failure::invalid(
                attribute,
                "It is a list, such as [{ name = \"a.b\", value = \"c\" }].",
            ));
        }
        for entry in entries.as_array().into_iter().flatten() {
            values.extend(
                setting(entry, attribute == "set_sensitive")
                    .map_err(|cause| Failure::invalid(attribute, cause))?,
            );
        }
    }
    Ok(Chart {
        reference: text("chart").unwrap_or_default(),
        version: text("version"),
        repository: text("repository"),
        login: text("repository_username")
            .map(|user| (user, text("repository_password").unwrap_or_default().into())),
        values,
        creates_namespace: arguments.flag("create_namespace"),
    })
}

/// Any value may be sensitive, so only what `--set` would not take for text is an argument.
fn setting(entry: &Value, is_sensitive: bool) -> Result<Vec<ChartValue>, &'static str> {
    let name = entry["name"]
        .as_str()
        .ok_or("Each entry has a name and a value.")?;
    let text_of = |value: &Value| value.as_str().map_or_else(|| to_text(value), String::from);
    let (text, r#type) = (
        text_of(&entry["value"]),
        entry["type"].as_str().unwrap_or_default(),
    );
    let one = |name: String, text: &str| {
        let is_word = ["true", "false", "null"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word));
        let is_number = text
            .parse::<i64>()
            .is_ok_and(|number| number.to_string() == text);
        if r#type != "string" && (is_word || (is_number && !is_sensitive)) {
            ChartValue::Argument("--set", format!("{name}={text}"))
        } else {
            ChartValue::Private(name, unescaped(text).into())
        }
    };
    let items = match (&entry["value"], r#type) {
        (_, "literal") => return Ok(vec![ChartValue::Private(name.into(), text.into())]),
        (_, other) if !["", "auto", "string"].contains(&other) => {
            return Err("A type is auto, string or literal.");
        }
        // As for `helm_release`, a comma in an item splits it.
        (Value::Array(items), _) => split(&Vec::from_iter(items.iter().map(text_of)).join(",")),
        _ => match text
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'))
        {
            Some(list) => split(list),
            None => return Ok(vec![one(name.into(), &text)]),
        },
    };
    let emptied = ChartValue::Argument("--set-json", format!("{name}=[]"));
    Ok([emptied]
        .into_iter()
        .chain(
            items
                .iter()
                .enumerate()
                .map(|(index, item)| one(format!("{name}[{index}]"), item)),
        )
        .collect())
}

/// The items of a list as `--set` writes one.
fn split(list: &str) -> Vec<String> {
    let items = list.replace("\\,", "\0");
    items
        .split_terminator(',')
        .map(|item| item.replace('\0', "\\,"))
        .collect()
}

/// `--set` takes the character after a backslash as it is.
fn unescaped(text: &str) -> String {
    let mut characters = text.chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|c| {
            if c == '\\' {
                characters.next()
            } else {
                Some(c)
            }
        })
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;
    use serde_json::json;

    use super::*;

    #[test]
    fn no_text_becomes_an_argument() {
        let show = |value: &ChartValue| match value {
            ChartValue::Argument(flag, text) => format!("{flag} {text}"),
            ChartValue::Private(name, text) => format!("{name}<{}", text.expose_secret()),
            ChartValue::File(_) | ChartValue::Text(_) => String::new(),
        };
        for (value, r#type, is_sensitive, expected) in [
            (json!("a\\,b"), "", false, "n<a,b"),
            (json!(3), "", false, "--set n=3"),
            (
                json!(["x,y", "a\\,b"]),
                "",
                false,
                "--set-json n=[]; n[0]<x; n[1]<y; n[2]<a,b",
            ),
            (json!("3"), "", true, "n<3"),
            (json!("007"), "", false, "n<007"),
            (json!("true"), "string", false, "n<true"),
            (
                json!("{a,2}"),
                "auto",
                false,
                "--set-json n=[]; n[0]<a; --set n[1]=2",
            ),
            (json!("{a\\b}"), "literal", false, "n<{a\\b}"),
        ] {
            let values = setting(
                &json!({"name": "n", "value": value, "type": r#type}),
                is_sensitive,
            )
            .unwrap();
            assert_eq!(Vec::from_iter(values.iter().map(show)).join("; "), expected);
        }
    }
}
