//! A configuration, a plan or a state: attributes as Terraform encodes them in msgpack.
//! An argument stays as it came, so that it goes back with the same type and spelling.

use std::collections::BTreeMap;
use std::str::FromStr;

use rmpv::Value;

use super::diagnostic::Failure;
use super::schema::{Role, Schema};

/// The line of `drift` that an apply leaves when it fails after a write.
const UNFINISHED: &str = "the last apply did not finish";

/// The attributes of one block, by name.
#[derive(Clone, Default, PartialEq)]
pub struct State(BTreeMap<String, Value>);

/// The value of an attribute that is known only after the apply.
pub fn unknown() -> Value {
    Value::Ext(0, vec![0])
}

/// Text, or null.
pub fn optional(text: Option<impl Into<Value>>) -> Value {
    text.map_or(Value::Nil, Into::into)
}

/// A `list(string)`.
pub fn list(items: impl IntoIterator<Item = impl ToString>) -> Value {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// A `map(string)`.
pub fn map(entries: impl IntoIterator<Item = (String, Value)>) -> Value {
    Value::Map(
        entries
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect(),
    )
}

/// A `map(string)` whose every value is known.
pub fn text_map(entries: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Value {
    map(entries
        .into_iter()
        .map(|(key, text)| (key.to_string(), text.to_string().into())))
}

fn has_unknown(value: &Value) -> bool {
    match value {
        Value::Ext(..) => true,
        Value::Array(items) => items.iter().any(has_unknown),
        Value::Map(entries) => entries.iter().any(|(_, value)| has_unknown(value)),
        _ => false,
    }
}

impl State {
    /// A block whose every attribute is null.
    pub fn blank(schema: &Schema) -> Self {
        Self(
            schema
                .attributes
                .iter()
                .map(|(name, ..)| (name.to_string(), Value::Nil))
                .collect(),
        )
    }

    /// Reads a block, which is null where there is no resource.
    pub fn decode(mut msgpack: &[u8]) -> Result<Option<Self>, Failure> {
        match rmpv::decode::read_value(&mut msgpack) {
            Ok(Value::Nil) => Ok(None),
            Ok(block @ Value::Map(_)) => Ok(Some(Self::of_block(&block))),
            _ => Err(Failure::new(
                "Terraform sent a value that the provider cannot read",
                "",
            )),
        }
    }

    /// The inverse of `decode`.
    pub fn encode(state: Option<Self>) -> Vec<u8> {
        let mut msgpack = Vec::new();
        // Writing to memory cannot fail.
        let _ = rmpv::encode::write_value(&mut msgpack, &optional(state.map(|state| map(state.0))));
        msgpack
    }

    fn of_block(block: &Value) -> Self {
        let entries = block.as_map().into_iter().flatten();
        Self(
            entries
                .filter_map(|(name, value)| Some((name.as_str()?.into(), value.clone())))
                .collect(),
        )
    }

    /// The nested block of this name, if it is given.
    pub fn block(&self, name: &str) -> Option<Self> {
        self.get(name).as_array()?.first().map(Self::of_block)
    }

    /// This state with `value` in each attribute that has one of `roles`.
    pub fn with(&self, schema: &Schema, roles: &[Role], value: Value) -> Self {
        let mut state = self.clone();
        schema
            .names(roles)
            .into_iter()
            .for_each(|name| state.set(name, value.clone()));
        state
    }

    /// The arguments alone. Under `ignore_changes = all`, even a configuration has the rest.
    pub fn arguments(&self, schema: &Schema) -> Self {
        self.with(schema, &[Role::Computed, Role::Hidden], Value::Nil)
    }

    /// One attribute.
    pub fn get(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Nil)
    }

    /// A `string`, unless it is null or unknown.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).as_str()
    }

    /// A `string`, unless it is null, unknown or empty.
    pub fn given(&self, name: &str) -> Option<&str> {
        self.text(name).filter(|text| !text.is_empty())
    }

    /// Each known item of a `list(string)`, parsed.
    pub fn parsed<T: FromStr<Err: ToString>>(&self, name: &'static str) -> Result<Vec<T>, Failure> {
        self.texts(name)
            .map(|text| text.parse().map_err(|cause| Failure::invalid(name, cause)))
            .collect()
    }

    /// A `bool`, whose default is false.
    pub fn flag(&self, name: &str) -> bool {
        self.get(name).as_bool().unwrap_or(false)
    }

    /// The known items of a `list(string)`, less nulls.
    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.get(name)
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    }

    /// The entries of a `map(string)`.
    pub fn entries(&self, name: &str) -> BTreeMap<&str, &Value> {
        let entries = self.get(name).as_map().into_iter().flatten();
        entries
            .filter_map(|(key, value)| Some((key.as_str()?, value)))
            .collect()
    }

    /// The known entries of a `map(string)`, less nulls.
    pub fn text_entries(&self, name: &str) -> BTreeMap<&str, &str> {
        let entries = self.entries(name).into_iter();
        entries
            .filter_map(|(key, value)| Some((key, value.as_str()?)))
            .collect()
    }

    /// Whether an attribute, or any part of it, is not known yet.
    pub fn is_unknown(&self, name: &str) -> bool {
        has_unknown(self.get(name))
    }

    /// Whether every attribute is wholly known.
    pub fn is_known(&self) -> bool {
        !self.0.values().any(has_unknown)
    }

    /// Whether the resource was imported or moved, and has not been applied since.
    pub fn is_imported(&self) -> bool {
        self.get("revision").is_nil()
    }

    /// Whether the last apply failed after it had written.
    pub fn is_unfinished(&self) -> bool {
        self.texts("drift").any(|line| line == UNFINISHED)
    }

    /// Whether that apply was the resource's create.
    pub fn is_unfinished_create(&self) -> bool {
        self.is_unfinished() && self.get("revision").as_u64() == Some(0)
    }

    /// Says so in `drift`, so that the next plan is not empty.
    pub fn set_unfinished(&mut self) {
        let drift = list(
            self.texts("drift")
                .filter(|line| *line != UNFINISHED)
                .chain([UNFINISHED]),
        );
        self.set("drift", drift);
    }

    /// Sets an attribute.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.into(), value.into());
    }

    /// Sets an attribute that was planned as unknown. One that was known must come back
    /// as it was planned.
    pub fn resolve(&mut self, name: &str, value: impl Into<Value>) {
        if self.is_unknown(name) {
            self.set(name, value);
        }
    }
}
