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

    /// Sets the text at the end of `keys`, and makes the maps on the way.
    pub fn set_text(&mut self, keys: &[&str], text: &str) {
        let Some((key, rest)) = keys.split_first() else {
            self.content = Content::Scalar(Scalar::quoted(text));
            return;
        };
        let mut entries = match std::mem::replace(&mut self.content, Content::List(Box::default()))
        {
            Content::Map(entries) => entries.into_vec(),
            _ => Vec::new(),
        };
        if !entries.iter().any(|(name, _)| name == key) {
            entries.push(((*key).into(), self.clone()));
        }
        entries
            .iter_mut()
            .filter(|(name, _)| name == key)
            .for_each(|(_, child)| child.set_text(rest, text));
        self.content = Content::Map(entries.into());
    }

    /// The node as YAML on one line, which reads back with every scalar as it was written.
    pub fn to_yaml(&self) -> String {
        let quoted = |text: &str| Value::from(text).to_string();
        match &self.content {
            _ if self.is_null() => "null".into(),
            Content::Scalar(scalar) if scalar.kind == ScalarKind::Text => quoted(&scalar.text),
            Content::Scalar(scalar) => scalar.text.to_string(),
            Content::List(items) => format!(
                "[{}]",
                Vec::from_iter(items.iter().map(Self::to_yaml)).join(", ")
            ),
            Content::Map(entries) => format!(
                "{{{}}}",
                Vec::from_iter(entries.iter().map(|(key, node)| format!(
                    "{}: {}",
                    quoted(key),
                    node.to_yaml()
                )))
                .join(", ")
            ),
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
