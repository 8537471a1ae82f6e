//! The manifest of a `tfsafe_manifest`, with a Secret's values put in.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::manifest::Hook;
use crate::normalize::{Content, Node, ScopedPath, decode_bytes};
use crate::terraform::provider::baseline::{Live, is_secret};
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments::are_usable;
use crate::terraform::provider::kubernetes::input::{Input, one_object, refuse_secret_values};
use crate::terraform::provider::private::Private;
use crate::terraform::provider::state::State;

const STORED: [&str; 2] = ["secret_data", "secret_binary_data"];
const WRITE_ONLY: [&str; 2] = ["secret_data_wo", "secret_binary_data_wo"];

/// Reads the arguments, with `live` for what is unknown.
pub fn read(arguments: &State, live: &Live, default_namespace: &str) -> Result<Input, Failure> {
    let mut input = one_object(arguments, live, default_namespace)?;
    refuse_secret_values(
        &input.manifests,
        "Put text in secret_data or secret_data_wo, and base64 in secret_binary_data or \
         secret_binary_data_wo.",
    )?;
    let Some(manifest) = input.manifests.first_mut() else {
        return Ok(input);
    };
    if Hook::of(&manifest.node) == Some(Hook::Other) {
        return Err(Failure::invalid(
            "manifest",
            "It is a Helm hook for a deletion, a rollback or a test, and creating it would run \
             it. Leave it out, or use a tfsafe_applyset, which skips it.",
        ));
    }
    let mut values = BTreeMap::new();
    for attribute in [STORED, WRITE_ONLY].concat() {
        for (key, text) in arguments.text_entries(attribute) {
            let bytes = if attribute.contains("binary") {
                decode_bytes(text)
            } else {
                Some(text.into())
            };
            let bytes = bytes.ok_or_else(|| {
                Failure::invalid(attribute, format!("The value of {key} is not base64."))
            })?;
            if !is_secret(&manifest.subject) {
                return Err(Failure::invalid(attribute, "Only a Secret takes it."));
            }
            if values.insert(key, BASE64_STANDARD.encode(bytes)).is_some() {
                return Err(Failure::invalid(
                    attribute,
                    format!("The key {key} is in another of the secret_ arguments too."),
                ));
            }
        }
    }
    if let (Content::Map(fields), false) = (&mut manifest.node.content, values.is_empty()) {
        let others = std::mem::take(fields)
            .into_iter()
            .filter(|(name, _)| name != "data");
        *fields = others
            .chain([("data".into(), Node::from(&json!(values)))])
            .collect();
    }
    // A Secret's type may require the very keys that are unknown.
    if [STORED, WRITE_ONLY]
        .concat()
        .iter()
        .any(|name| arguments.is_unknown(name))
        || !are_usable(arguments)
    {
        input
            .uncertain
            .extend(input.manifests.drain(..).map(|manifest| manifest.subject));
    }
    Ok(input)
}

/// The keys that are write-only after an apply of `arguments`.
pub fn write_only_keys(arguments: &State, private: &Private) -> BTreeSet<String> {
    let mut keys: BTreeSet<String> = WRITE_ONLY
        .iter()
        .flat_map(|name| arguments.text_entries(name).into_keys())
        .map(Into::into)
        .collect();
    keys.extend(unseen_keys(arguments, private).cloned());
    keys
}

/// The earlier write-only keys, if the arguments say nothing of them.
fn unseen_keys<'p>(arguments: &'p State, private: &'p Private) -> impl Iterator<Item = &'p String> {
    let is_silent = WRITE_ONLY.iter().all(|name| arguments.get(name).is_nil());
    private.write_only.iter().filter(move |key| {
        is_silent
            && !STORED
                .iter()
                .any(|name| arguments.entries(name).contains_key(key.as_str()))
    })
}

/// Rules that leave the values of those keys as they are.
pub fn unseen_values(arguments: &State, private: &Private) -> Vec<ScopedPath> {
    let paths =
        unseen_keys(arguments, private).map(|key| format!("data[{}]", Value::from(key.as_str())));
    paths.filter_map(|path| path.parse().ok()).collect()
}
