//! From arguments that hold objects to manifests, as far as they are known.

use serde_json::Value;

use super::object_id::ObjectId;
use crate::change::Subject;
use crate::manifest::{self, Manifest};
use crate::normalize::{Content, Node};
use crate::terraform::provider::baseline::{Live, is_secret};
use crate::terraform::provider::diagnostic::{Failure, attribute_of};
use crate::terraform::provider::dynamic::{INEXACT, UNKNOWN, holds, to_json, to_text};
use crate::terraform::provider::state::State;

/// The objects that a resource declares. Each subject has its namespace as written.
#[derive(Default)]
pub struct Input {
    /// An unknown value stands here as it is live, so that the known ones can be judged.
    pub manifests: Vec<Manifest>,
    /// The objects that have an unknown value, whether or not they are among `manifests`.
    pub uncertain: Vec<Subject>,
    /// Whether there are objects of which not even the name is known.
    pub has_unnamed: bool,
}

/// Whether the manifest that declares `written` is about the live object `subject`.
pub fn is_about(written: &Subject, subject: &Subject, default_namespace: &str) -> bool {
    let namespace = written.namespace.as_deref().unwrap_or(default_namespace);
    written.group_kind() == subject.group_kind()
        && written.name == subject.name
        && subject
            .namespace
            .as_ref()
            .is_none_or(|live| live == namespace)
}

impl Input {
    /// Adds the objects in one argument, and gives the manifests among them.
    pub fn add(
        &mut self,
        arguments: &State,
        attribute: &'static str,
        live: &Live,
        default_namespace: &str,
    ) -> Result<&[Manifest], Failure> {
        let value = to_json(arguments.get(attribute));
        if holds(&value, INEXACT) {
            return Err(Failure::invalid(
                attribute,
                "It holds a number with more digits than Kubernetes can store. Round it, or write \
                 it as text.",
            ));
        }
        let mut texts = Vec::new();
        for (place, mut value) in places(value, attribute.into()) {
            if holds(&value, UNKNOWN) {
                let Some(ObjectId { subject, .. }) = ObjectId::of(&value) else {
                    self.has_unnamed = true;
                    continue;
                };
                let object = live
                    .iter()
                    .find(|(other, _)| is_about(&subject, other, default_namespace));
                self.uncertain.push(subject);
                if fill(&mut value, object.map(|(_, object)| object)).is_none() {
                    continue;
                }
            }
            texts.push(match value {
                Value::String(text) => (place, text),
                Value::Object(_) => (place, to_text(&value)),
                _ => {
                    return Err(Failure::invalid(
                        attribute,
                        format!("{place} is neither an object with a kind nor the text of one."),
                    ));
                }
            });
        }
        let start = self.manifests.len();
        self.manifests.extend(manifest::read_any(&manifest::Input {
            texts,
            ..manifest::Input::default()
        })?);
        Ok(self.manifests.get(start..).unwrap_or_default())
    }

    /// Whether no value is unknown.
    pub fn is_known(&self) -> bool {
        !self.has_unnamed && self.uncertain.is_empty()
    }
}

/// Each object or text within `value`, named by its place, such as `manifests["web"][0]`.
fn places(value: Value, place: String) -> Vec<(String, Value)> {
    let is_manifest = value["kind"].is_string() || value["apiVersion"].is_string();
    match value {
        Value::Null => Vec::new(),
        Value::Object(fields) if !is_manifest => fields
            .into_iter()
            .flat_map(|(key, field)| places(field, format!("{place}[{key:?}]")))
            .collect(),
        Value::Array(items) => items
            .into_iter()
            .enumerate()
            .flat_map(|(index, item)| places(item, format!("{place}[{index}]")))
            .collect(),
        _ => vec![(place, value)],
    }
}

/// Puts the live value in place of each unknown one, unless one has none.
fn fill(value: &mut Value, live: Option<&Value>) -> Option<()> {
    match value {
        Value::Object(fields) => fields
            .iter_mut()
            .try_for_each(|(name, field)| fill(field, live.and_then(|live| live.get(name)))),
        Value::Array(items) => items.iter_mut().enumerate().try_for_each(|(index, item)| {
            let entries = live
                .and_then(Value::as_array)
                .map_or(&[][..], Vec::as_slice);
            let counterpart = match item["name"].as_str().filter(|name| *name != UNKNOWN) {
                Some(name) => entries.iter().find(|entry| entry["name"] == name),
                None => entries.get(index),
            };
            fill(item, counterpart)
        }),
        _ if *value == UNKNOWN => live.map(|live| *value = live.clone()),
        _ => Some(()),
    }
}

/// Refuses a Secret's values in an argument that a plan shows.
pub fn refuse_secret_values(manifests: &[Manifest], advice: &str) -> Result<(), Failure> {
    let is_filled = |field: &Node| match &field.content {
        Content::Map(values) => !values.is_empty(),
        _ => !field.is_null(),
    };
    let has_values = |manifest: &&Manifest| {
        is_secret(&manifest.subject)
            && ["data", "stringData"]
                .iter()
                .any(|field| manifest.node.get(field).is_some_and(is_filled))
    };
    match manifests.iter().find(has_values) {
        Some(Manifest {
            subject, location, ..
        }) => Err(Failure::invalid(
            attribute_of(location),
            format!("A plan would show the values of {subject}. {advice}"),
        )),
        None => Ok(()),
    }
}

/// The one object in the argument `manifest`.
pub fn one_object(
    arguments: &State,
    live: &Live,
    default_namespace: &str,
) -> Result<Input, Failure> {
    let mut input = Input::default();
    let count = input
        .add(arguments, "manifest", live, default_namespace)?
        .len();
    if count > 1 || (count == 0 && !arguments.is_unknown("manifest")) {
        return Err(Failure::invalid(
            "manifest",
            format!(
                "It holds {count} objects, and must hold one. A tfsafe_applyset takes several."
            ),
        ));
    }
    Ok(input)
}

/// The identity in the argument `manifest`, which may be known before the rest of it is.
pub fn declared_id(arguments: &State) -> Result<Option<ObjectId>, Failure> {
    if arguments.is_unknown("manifest") {
        return Ok(ObjectId::of(&to_json(arguments.get("manifest"))));
    }
    let manifest = one_object(arguments, &Live::new(), "")?.manifests.pop();
    Ok(manifest.map(
        |Manifest {
             subject, version, ..
         }| ObjectId { subject, version },
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_unknown_value_is_taken_from_the_live_entry_of_the_same_name() {
        let live = json!({"env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]});
        let mut declared =
            json!({"env": [{"name": "B", "value": UNKNOWN}, {"name": "C", "value": "3"}]});
        assert_eq!(fill(&mut declared, Some(&live)), Some(()));
        assert_eq!(declared["env"][0]["value"], "2");
        assert_eq!(
            fill(
                &mut json!({"env": [{"name": "C", "value": UNKNOWN}]}),
                Some(&live)
            ),
            None
        );
    }
}
