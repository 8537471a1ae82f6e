//! The input that lies outside Terraform's configuration, and so outside its plan.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::change::digest;
use crate::manifest::{self, Input, Manifest};
use crate::normalize::{Content, Node, ScalarKind};
use crate::secrets::replace_secrets;
use crate::terraform::provider::baseline::Baseline;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::state::State;

/// What the entries of `paths` and `kustomizations` hold now.
#[derive(Default)]
pub struct Files {
    pub manifests: Vec<Manifest>,
    /// For each entry, a digest of its objects less their secrets.
    pub digests: BTreeMap<String, String>,
    /// The entries that do not exist.
    pub missing: Vec<String>,
    faults: Vec<Failure>,
}

impl Files {
    /// Reads and builds them.
    pub fn read(arguments: &State) -> Self {
        let mut files = Self::default();
        for attribute in ["paths", "kustomizations"] {
            for entry in arguments.texts(attribute) {
                // A lone `-` would be stdin, which Terraform does not pass on.
                let path = std::path::PathBuf::from(if entry == "-" { "./-" } else { entry });
                files.missing.extend((!path.exists()).then(|| entry.into()));
                let input = match attribute {
                    "paths" => Input {
                        paths: vec![path],
                        recursive: true,
                        ..Input::default()
                    },
                    _ => Input {
                        kustomization: Some(path),
                        ..Input::default()
                    },
                };
                let read = manifest::read_any(&input);
                let outlines = read
                    .as_ref()
                    .ok()
                    .map(|manifests| Vec::from_iter(manifests.iter().map(outline)));
                files
                    .digests
                    .insert(entry.into(), digest(json!(outlines).to_string()));
                match read {
                    Ok(manifests) => files.manifests.extend(manifests),
                    Err(errors) => files.faults.extend(
                        errors
                            .into_iter()
                            .map(|error| Failure::invalid(attribute, error)),
                    ),
                }
            }
        }
        files
    }

    /// Fails if an entry cannot be read.
    pub fn require_readable(&self) -> Result<(), Failure> {
        self.faults
            .iter()
            .cloned()
            .collect::<Failure>()
            .into_result()
    }

    /// Whether an entry is not in `baseline`, and so may hold anything by the apply.
    pub fn has_new_entry(&self, baseline: &Baseline) -> bool {
        self.digests
            .keys()
            .any(|entry| !baseline.files.contains_key(entry))
    }
}

fn outline(manifest: &Manifest) -> Value {
    let mut outline = as_written(&manifest.node);
    replace_secrets(&mut outline, &Value::Null);
    outline
}

fn as_written(node: &Node) -> Value {
    match &node.content {
        Content::Scalar(scalar) if scalar.kind == ScalarKind::Text => scalar.text.as_str().into(),
        Content::Scalar(scalar) => json!({"unquoted": scalar.text.as_str()}),
        Content::List(items) => items.iter().map(as_written).collect(),
        Content::Map(fields) => fields
            .iter()
            .map(|(name, field)| (name.as_str(), as_written(field)))
            .collect(),
    }
}
