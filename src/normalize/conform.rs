//! Turns a written manifest into the value to send. The schema decides, never a field's
//! name or look.
//!
//! No message here quotes a value, since it could be a secret.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use serde_json::{Map, Value};
use smol_str::SmolStr;

use super::quantity::Quantity;
use super::schema::{Merge, Shape};
use super::{Content, Node, Path, Scalar, ScalarKind, Schema, Step, facts};
use crate::change::Subject;

/// The annotation in which client-side `kubectl apply` keeps a copy of the manifest.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

const SERVER_METADATA: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "selfLink",
    "managedFields",
];

/// Something wrong with one field of a manifest.
#[derive(Debug, PartialEq)]
pub struct FieldError {
    pub line: u32,
    pub cause: String,
}

/// The value that `manifest` declares, and all that is wrong with it. What is wrong is
/// left out of the value.
pub fn normalize(
    manifest: &Node,
    subject: &Subject,
    schema: Schema<'_>,
    has_status: bool,
) -> (Value, Vec<FieldError>) {
    let mut walk = Walk {
        subject,
        has_status,
        is_in_atomic_list: false,
        path: Path::default(),
        errors: Vec::new(),
    };
    let mut value = walk.value(manifest, schema).unwrap_or_default();
    Path::fields(&["metadata", "namespace"])
        .set(&mut value, subject.namespace.as_deref().map(Value::from));
    facts::complete(subject, &mut value);
    walk.errors.sort_by_key(|error| error.line);
    (value, walk.errors)
}

/// Takes from a live object what no manifest can declare.
pub fn strip_server_fields(object: &mut Value, has_status: bool) {
    if has_status {
        Path::fields(&["status"]).remove(object);
    }
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        metadata.retain(|name, _| !SERVER_METADATA.contains(&name.as_str()));
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.remove(LAST_APPLIED);
        }
    }
}

/// Base64 as Go reads it: line breaks are skipped, and spare bits need not be zero.
pub fn decode_bytes(text: &str) -> Option<Vec<u8>> {
    const GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    GO.decode(text.replace(['\r', '\n'], "")).ok()
}

struct Walk<'s> {
    subject: &'s Subject,
    has_status: bool,
    /// The server does not look at the keys of a list that lies in there.
    is_in_atomic_list: bool,
    path: Path,
    errors: Vec<FieldError>,
}

impl Walk<'_> {
    fn value(&mut self, node: &Node, schema: Schema<'_>) -> Option<Value> {
        let result = match (&node.content, schema.shape()) {
            _ if node.is_null() => return schema.keeps_null().then_some(Value::Null),
            (Content::Map(entries), Shape::Object { .. } | Shape::Any) => {
                Ok(self.map(entries, schema))
            }
            (Content::List(items), Shape::List { .. } | Shape::Any) => Ok(self.list(items, schema)),
            (Content::Scalar(scalar), shape) => convert(scalar, shape),
            (_, shape) => Err(expectation(shape)),
        };
        result.map_err(|cause| self.error(node, cause)).ok()
    }

    fn map(&mut self, entries: &[(SmolStr, Node)], schema: Schema<'_>) -> Value {
        let mut fields = Map::new();
        for (name, node) in entries {
            if self.is_set_by_server(name) {
                continue;
            }
            if facts::is_stray_secret(self.subject, &self.path, name) {
                self.error(
                    node,
                    "has a key with other than letters, digits, - _ and .; look for a missing \
                     space or quote",
                );
                continue;
            }
            self.path.0.push(Step::Field(name.clone()));
            match schema.known_field(name) {
                Some(field) if node.is_null() && schema.is_free_form() && is_plain_text(field) => {
                    fields.insert(name.to_string(), "".into());
                }
                Some(field) => fields.extend(
                    self.value(node, field)
                        .map(|value| (name.to_string(), value)),
                ),
                // Generators write `creationTimestamp: null` into templates whose
                // schema may lack it.
                None if node.is_null() && name == "creationTimestamp" => {}
                None => self.error(node, &unknown_field(name, schema)),
            }
            self.path.0.pop();
        }
        fields.into()
    }

    fn is_set_by_server(&self, name: &str) -> bool {
        match self.path.0.as_slice() {
            [] => self.has_status && name == "status",
            [Step::Field(parent)] => parent == "metadata" && SERVER_METADATA.contains(&name),
            [Step::Field(parent), _] => parent == "metadata" && name == LAST_APPLIED,
            _ => false,
        }
    }

    fn list(&mut self, items: &[Node], schema: Schema<'_>) -> Value {
        let mut entries = Vec::with_capacity(items.len());
        let mut seen = BTreeSet::new();
        let was_in_atomic_list = self.is_in_atomic_list;
        for (index, node) in items.iter().enumerate() {
            self.path.0.push(Step::Index(index));
            self.is_in_atomic_list =
                was_in_atomic_list || schema.is_atomic(&Value::Array(Vec::new()));
            let entry = self.value(node, schema.items());
            self.is_in_atomic_list = was_in_atomic_list;
            self.path.0.pop();
            let Some(mut entry) = entry else { continue };
            fill_keys(&mut entry, schema);
            match schema.step_to(index, &entry) {
                Step::Index(_) => {}
                _ if self.is_in_atomic_list => {}
                Step::Key(keys) if keys.is_empty() => {
                    self.error(node, "has an entry that lacks its key field")
                }
                step if !seen.insert(step.clone()) => {
                    self.error(
                        node,
                        &format!("has two entries for {}; keep one", Path(vec![step])),
                    );
                }
                _ => {}
            }
            entries.push(entry);
        }
        entries.into()
    }

    fn error(&mut self, node: &Node, cause: &str) {
        self.errors.push(FieldError {
            line: node.line,
            cause: format!("{} {cause}", self.path),
        });
    }
}

/// Spells out a defaulted key, such as a port's protocol, so that an entry can be found
/// without the schema.
fn fill_keys(entry: &mut Value, list: Schema<'_>) {
    let (
        Shape::List {
            merge: Merge::Keyed(keys),
            ..
        },
        Value::Object(fields),
    ) = (list.shape(), entry)
    else {
        return;
    };
    for key in keys {
        let is_blank = fields
            .get(key.as_str())
            .is_none_or(|value| list.is_built_in() && value == "");
        if let Some(default) = list
            .items()
            .field(key)
            .default()
            .filter(|default| is_blank && *default != "" && *default != 0)
        {
            fields.insert(key.to_string(), default.clone());
        }
    }
}

fn is_plain_text(schema: Schema<'_>) -> bool {
    matches!(schema.shape(), Shape::Text | Shape::Bytes) && !schema.keeps_null()
}

fn convert(scalar: &Scalar, shape: &Shape) -> Result<Value, &'static str> {
    let value = match shape {
        Shape::Text | Shape::Bytes | Shape::Time if !scalar.is_canonical() => {
            return Err(
                "needs text, and YAML would change this value by reading it as a number or \
                 boolean; quote it",
            );
        }
        Shape::Text | Shape::Bytes | Shape::Time => Some(scalar.text.as_str().into()),
        Shape::Integer | Shape::Number | Shape::Boolean if scalar.kind == ScalarKind::Text => {
            Some(Scalar::plain(&scalar.text))
                .filter(Scalar::is_canonical)
                .and_then(|unquoted| unquoted.value())
        }
        _ => scalar.value(),
    };
    let fits = |value: &Value| match shape {
        Shape::Any | Shape::Text | Shape::Time => true,
        Shape::Bytes => decode_bytes(&scalar.text).is_some(),
        Shape::Integer => value.is_i64(),
        Shape::Number => value.is_number(),
        Shape::Boolean => value.is_boolean(),
        Shape::IntOrText => value.is_i64() || value.is_string(),
        Shape::Quantity => Quantity::of(value).is_some(),
        Shape::Object { .. } | Shape::List { .. } => false,
    };
    value.filter(fits).ok_or_else(|| expectation(shape))
}

fn expectation(shape: &Shape) -> &'static str {
    match shape {
        Shape::Any => "is not a finite number; quote it if it is text",
        Shape::Text | Shape::Time => "must be text",
        Shape::Bytes => "must be base64",
        Shape::Integer => "must be a whole number",
        Shape::Number => "must be a number",
        Shape::Boolean => "must be true or false",
        Shape::IntOrText => "must be a whole number or text",
        Shape::Quantity => "must be a quantity, such as 500m or 1Gi",
        Shape::Object { .. } => "must be a map",
        Shape::List { .. } => "must be a list",
    }
}

fn unknown_field(name: &str, parent: Schema<'_>) -> String {
    let Shape::Object { fields, .. } = parent.shape() else {
        return "is not a known field".into();
    };
    let distance =
        |known: &&SmolStr| strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase());
    match fields.keys().min_by_key(distance) {
        Some(nearest) => format!("is not a known field; the nearest is {nearest}"),
        None => "is not a known field".into(),
    }
}
