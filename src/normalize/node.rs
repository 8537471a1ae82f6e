//! A document as it was written: every scalar keeps its text, and every node its line.

use serde_json::Value;
use smol_str::SmolStr;

use super::{Scalar, ScalarKind};

/// One value of a document, with its line.
#[derive(Clone, Debug)]
pub struct Node {
    /// For a value in a map, the line of its key.
    pub line: u32,
    pub content: Content,
}

/// What a node holds.
#[derive(Clone, Debug)]
pub enum Content {
    Scalar(Scalar),
    List(Box<[Node]>),
    Map(Box<[(SmolStr, Node)]>),
}

impl Node {
    /// The value of `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        match &self.content {
            Content::Map(entries) => entries
                .iter()
                .find(|(name, _)| name == key)
                .map(|(_, node)| node),
            _ => None,
        }
    }

    /// The same as `get`, but giving up the rest of the map.
    pub fn take(self, key: &str) -> Option<Node> {
        match self.content {
            Content::Map(entries) => entries
                .into_iter()
                .find(|(name, _)| name == key)
                .map(|(_, node)| node),
            _ => None,
        }
    }

    /// The text of a scalar that is neither null nor empty.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar(scalar) if !self.is_null() && !scalar.text.is_empty() => {
                Some(&scalar.text)
            }
            _ => None,
        }
    }

    /// Whether this is a null, however it is spelled.
    pub fn is_null(&self) -> bool {
        matches!(&self.content, Content::Scalar(scalar) if scalar.kind == ScalarKind::Null)
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        let content = match value {
            Value::Array(items) => Content::List(items.iter().map(Node::from).collect()),
            Value::Object(fields) => Content::Map(
                fields
                    .iter()
                    .map(|(key, value)| (key.into(), value.into()))
                    .collect(),
            ),
            Value::String(text) => Content::Scalar(Scalar::quoted(text)),
            other => Content::Scalar(Scalar::plain(&other.to_string())),
        };
        Self { line: 0, content }
    }
}
