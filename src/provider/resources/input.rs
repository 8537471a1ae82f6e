//! From the arguments of a manifest or a set to the engine's manifests and options.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::apply::{FIELD_MANAGER, Options};
use crate::change::{Subject, digest};
use crate::manifest::{self, Hook, Input, Manifest};
use crate::normalize::{Content, Node};
use crate::provider::baseline::is_secret;
use crate::provider::diagnostic::{Failure, attribute_of};
use crate::provider::dynamic::to_json;
use crate::provider::state::State;
use crate::report::printable_json;

const SECRET_FIELDS: [&str; 2] = ["data", "stringData"];

/// The options that both resources have.
pub fn options(arguments: &State) -> Result<Options, Failure> {
    let ignore: Result<_, _> = arguments.texts("ignore").map(str::parse).collect();
    Ok(Options {
        allow_other_namespaces: true,
        field_manager: FIELD_MANAGER.into(),
        ignore: ignore.map_err(|cause| Failure::invalid("ignore", cause))?,
        force_conflicts: arguments.flag("force_conflicts"),
        recreate: arguments.flag("recreate"),
        allow_data_loss: arguments.flag("allow_data_loss"),
        wait: arguments.flag("wait"),
        run_once: arguments.flag("run_once"),
        ..Options::default()
    })
}

/// The one object in `manifest`, with the values of `secret_data` and `secret_data_wo`.
pub fn one_object(arguments: &State) -> Result<Manifest, Failure> {
    let found = objects_in(arguments, "manifest")?;
    let [mut manifest] = <[Manifest; 1]>::try_from(found).map_err(|found| {
        let count = found.len();
        Failure::invalid(
            "manifest",
            format!(
                "It holds {count} objects, and must hold one. A tfsafe_applyset takes several."
            ),
        )
    })?;
    if Hook::of(&manifest.node) == Some(Hook::Other) {
        return Err(Failure::invalid(
            "manifest",
            "It is a Helm hook for a deletion, a rollback or a test, and creating it would run it. \
             Leave it out, or use a tfsafe_applyset, which skips it.",
        ));
    }
    refuse_secret_values(&manifest, "secret_data or secret_data_wo")?;

    let mut values = BTreeMap::new();
    for attribute in ["secret_data", "secret_data_wo"] {
        for (key, value) in arguments.text_entries(attribute) {
            if !is_secret(&manifest.subject) {
                return Err(Failure::invalid(attribute, "Only a Secret takes it."));
            }
            if values.insert(key, value).is_some() {
                return Err(Failure::invalid(
                    attribute,
                    format!("The key {key} is in secret_data too."),
                ));
            }
        }
    }
    if let (Content::Map(fields), false) = (&mut manifest.node.content, values.is_empty()) {
        let others = std::mem::take(fields)
            .into_iter()
            .filter(|(name, _)| name != "stringData");
        *fields = others
            .chain([("stringData".into(), Node::from(&json!(values)))])
            .collect();
    }
    Ok(manifest)
}

/// Every object of a set.
pub fn set_objects(arguments: &State) -> Result<Vec<Manifest>, Failure> {
    let mut manifests = objects_in(arguments, "manifests")?;
    for manifest in &manifests {
        refuse_secret_values(manifest, "secret_manifests or secret_manifests_wo")?;
    }
    manifests.extend(objects_in(arguments, "secret_manifests")?);
    for manifest in objects_in(arguments, "secret_manifests_wo")? {
        if !is_secret(&manifest.subject) {
            return Err(Failure::invalid(
                "secret_manifests_wo",
                format!("It takes only Secrets, and holds {}.", manifest.subject),
            ));
        }
        manifests.push(manifest);
    }
    let files = manifest::read_any(&files(arguments.texts("paths")));
    let in_paths = |error| Failure::invalid("paths", error);
    manifests
        .extend(files.map_err(|errors| errors.into_iter().map(in_paths).collect::<Failure>())?);
    Ok(manifests)
}

/// The names of the write-only objects among `manifests`.
pub fn write_only_objects(manifests: &[Manifest], default_namespace: &str) -> BTreeSet<String> {
    let write_only = manifests
        .iter()
        .filter(|manifest| attribute_of(&manifest.location) == "secret_manifests_wo");
    let name = |Manifest { subject, .. }: &Manifest| {
        let namespace = subject.namespace.as_deref().unwrap_or(default_namespace);
        Subject::new("", "Secret", Some(namespace), &subject.name).to_string()
    };
    write_only.map(name).collect()
}

/// A digest of the objects under each of `paths`, less the values of Secrets.
pub fn file_digests(arguments: &State) -> BTreeMap<String, String> {
    let of_path = |path| {
        let manifests = manifest::read_any(&files([path])).ok();
        let outlines = manifests.map(|manifests| manifests.iter().map(outline).collect::<Value>());
        (path.to_owned(), digest(json!(outlines).to_string()))
    };
    arguments.texts("paths").map(of_path).collect()
}

fn outline(manifest: &Manifest) -> Value {
    let mut outline = as_written(&manifest.node);
    for field in SECRET_FIELDS {
        if is_secret(&manifest.subject)
            && let Some(Value::Object(values)) = outline.get_mut(field)
        {
            values.values_mut().for_each(|value| *value = Value::Null);
        }
    }
    outline
}

fn as_written(node: &Node) -> Value {
    match &node.content {
        Content::Scalar(scalar) => format!("{:?} {}", scalar.kind, scalar.text).into(),
        Content::List(items) => items.iter().map(as_written).collect(),
        Content::Map(fields) => fields
            .iter()
            .map(|(name, field)| (name.as_str(), as_written(field)))
            .collect(),
    }
}

fn files<'p>(paths: impl IntoIterator<Item = &'p str>) -> Input {
    // A lone `-` would be stdin, which Terraform does not pass on.
    let paths = paths
        .into_iter()
        .map(|path| if path == "-" { "./-" } else { path });
    Input {
        paths: paths.map(Into::into).collect(),
        recursive: true,
        ..Input::default()
    }
}

fn objects_in(arguments: &State, attribute: &'static str) -> Result<Vec<Manifest>, Failure> {
    let mut input = Input::default();
    collect_texts(
        to_json(arguments.get(attribute)),
        attribute.into(),
        &mut input.texts,
    )
    .map_err(|place| {
        Failure::invalid(
            attribute,
            format!("{place} is neither an object with a kind nor the text of one."),
        )
    })?;
    Ok(manifest::read_any(&input)?)
}

/// Each text is named by its place, such as `manifests["web"][0]`. The error is the place
/// of something that is no manifest.
fn collect_texts(
    value: Value,
    place: String,
    texts: &mut Vec<(String, String)>,
) -> Result<(), String> {
    match value {
        Value::Null => {}
        Value::String(text) => texts.push((place, text)),
        // The parser is YAML's, which takes some characters only as escapes.
        Value::Object(_) if value["kind"].is_string() || value["apiVersion"].is_string() => {
            texts.push((place, printable_json(&value.to_string())))
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                collect_texts(field, format!("{place}[{key:?}]"), texts)?;
            }
        }
        Value::Array(items) => {
            for (index, item) in items.into_iter().enumerate() {
                collect_texts(item, format!("{place}[{index}]"), texts)?;
            }
        }
        Value::Bool(_) | Value::Number(_) => return Err(place),
    }
    Ok(())
}

/// Terraform would print the values in its plan.
fn refuse_secret_values(manifest: &Manifest, instead: &str) -> Result<(), Failure> {
    let is_filled = |field: &Node| match &field.content {
        Content::Map(values) => !values.is_empty(),
        _ => !field.is_null(),
    };
    let has_values = SECRET_FIELDS
        .iter()
        .any(|field| manifest.node.get(field).is_some_and(is_filled));
    if is_secret(&manifest.subject) && has_values {
        let cause = format!(
            "A plan would show the values of {}. Put them in {instead}.",
            manifest.subject
        );
        return Err(Failure::invalid(attribute_of(&manifest.location), cause));
    }
    Ok(())
}
