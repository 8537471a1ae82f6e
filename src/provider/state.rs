//! A configuration, a plan or a state: attributes as Terraform encodes them in msgpack.
//! An argument stays as it came, so that it goes back with the same type and spelling.

use std::collections::BTreeMap;

use rmpv::Value;

use super::diagnostic::Failure;
use super::schema::{Attribute, Role};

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
    pub fn blank(attributes: &[Attribute]) -> Self {
        Self(
            attributes
                .iter()
                .map(|attribute| (attribute.name.into(), Value::Nil))
                .collect(),
        )
    }

    /// Reads a block, which is null where there is no resource.
    pub fn decode(mut msgpack: &[u8]) -> Result<Option<Self>, Failure> {
        match rmpv::decode::read_value(&mut msgpack) {
            Ok(Value::Nil) => Ok(None),
            Ok(Value::Map(entries)) => {
                let named = entries
                    .into_iter()
                    .filter_map(|(name, value)| Some((name.as_str()?.into(), value)));
                Ok(Some(Self(named.collect())))
            }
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

    /// What is planned for this configuration before anything has been read.
    pub fn to_plan(&self, attributes: &[Attribute]) -> Self {
        let mut planned = self.clone();
        for attribute in attributes {
            match attribute.role {
                Role::Computed => planned.set(attribute.name, unknown()),
                Role::WriteOnly => planned.set(attribute.name, Value::Nil),
                _ => {}
            }
        }
        planned.set("drift", Value::Array(Vec::new()));
        planned
    }

    /// One attribute.
    pub fn get(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Nil)
    }

    /// A `string`, unless it is null or unknown.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).as_str()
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
