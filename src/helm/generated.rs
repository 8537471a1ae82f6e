//! The values that a chart makes anew in each render: passwords, certificates, the time. The record
//! keeps those that were written, and a rerun puts them back into its own render. No I/O.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::render::Render;
use crate::change::{self, Record, Side, Subject, digest};
use crate::manifest::Manifest;
use crate::normalize::{Content, Node, Scalar, ScalarKind};

/// Each scalar of a render by its place, with whether it is text. A place starts with the object's
/// position, since its name may be generated too.
type Scalars = BTreeMap<String, (String, bool)>;

fn each_scalar(node: &mut Node, place: &str, visit: &mut impl FnMut(&str, &mut Scalar)) {
    match &mut node.content {
        Content::Scalar(scalar) => visit(place, scalar),
        Content::List(items) => items
            .iter_mut()
            .enumerate()
            .for_each(|(index, item)| each_scalar(item, &format!("{place}/{index}"), visit)),
        Content::Map(fields) => fields.iter_mut().for_each(|(key, field)| {
            each_scalar(field, &change::Content::pointer(place, key), visit)
        }),
    }
}

fn scalars(render: &Render) -> Scalars {
    let mut found = Scalars::new();
    for (position, manifest) in render.manifests.iter().enumerate() {
        each_scalar(
            &mut manifest.node.clone(),
            &position.to_string(),
            &mut |place, scalar| {
                found.insert(
                    place.into(),
                    (scalar.text.to_string(), scalar.kind == ScalarKind::Text),
                );
            },
        );
    }
    found
}

/// The scalars of `render` that `other` has with another value.
fn differing(render: &Render, other: &Render) -> Scalars {
    let (mut own, others) = (scalars(render), scalars(other));
    own.retain(|place, value| others.get(place).is_some_and(|other| other != value));
    own
}

/// How a later render relates to the one that was written. This is a released format.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Generated {
    /// What was written, wherever a render after the write has something else.
    written: Scalars,
    /// The places that differ in each render.
    volatile: BTreeSet<String>,
    /// A digest of a render after the write, less those places.
    fingerprint: String,
}

impl Generated {
    /// Whether a second render after the write is needed to tell what is volatile.
    pub fn has_any(written: &Render, after: &Render) -> bool {
        !differing(written, after).is_empty()
    }

    /// Compares what was `written` with two later renders. If they hold other objects or fields,
    /// as when a chart finds its own CRD, then no render fits, and the next run is an upgrade.
    pub fn learn(written: &Render, after: &Render, again: &Render) -> Self {
        if !scalars(written).keys().eq(scalars(after).keys()) {
            return Self::default();
        }
        let volatile = differing(after, again).into_keys().collect();
        let mut all = differing(written, after);
        all.extend(differing(written, again));
        Self {
            written: all,
            fingerprint: fingerprint(after, &volatile),
            volatile,
        }
    }

    /// The render that was written, if `fresh` differs from it only in what is generated.
    pub fn restore(&self, mut fresh: Render) -> Option<Render> {
        if fingerprint(&fresh, &self.volatile) != self.fingerprint {
            return None;
        }
        for (position, Manifest { node, subject, .. }) in fresh
            .manifests
            .iter_mut()
            .enumerate()
            .filter(|_| !self.written.is_empty())
        {
            each_scalar(node, &position.to_string(), &mut |place, scalar| match self
                .written
                .get(place)
            {
                Some((text, true)) => *scalar = Scalar::quoted(text),
                Some((text, false)) => *scalar = Scalar::plain(text),
                None => {}
            });
            subject.name = node.get("metadata")?.get("name")?.text()?.into();
        }
        Some(fresh)
    }
}

fn fingerprint(render: &Render, volatile: &BTreeSet<String>) -> String {
    let mut stable = scalars(render);
    stable.retain(|place, _| !volatile.contains(place));
    digest(json!([render.inputs, stable]).to_string())
}

/// The values that a plan renews. The apply renders others, so a plan must not show them, and its
/// approval covers any.
#[derive(Default)]
pub struct Renewed {
    texts: HashSet<String>,
    /// The kind and name of each object, and its fields.
    fields: BTreeMap<(String, String), Vec<String>>,
}

impl Renewed {
    /// Compares two renders of the same inputs.
    pub fn between(render: &Render, other: &Render) -> Self {
        let mut renewed = Self::default();
        for (place, (text, _)) in differing(render, other) {
            let (position, pointer) = place.split_once('/').unwrap_or_default();
            if let Some(Manifest { subject, .. }) = position
                .parse()
                .ok()
                .and_then(|position: usize| render.manifests.get(position))
            {
                let path = pointer
                    .replace('/', ".")
                    .replace("~1", "/")
                    .replace("~0", "~");
                renewed
                    .fields
                    .entry((subject.kind.clone(), subject.name.clone()))
                    .or_default()
                    .push(path);
            }
            renewed.texts.insert(text);
        }
        renewed
    }

    /// Whether the object has such a value.
    pub fn covers(&self, subject: &Subject) -> bool {
        self.fields
            .contains_key(&(subject.kind.clone(), subject.name.clone()))
    }

    /// Hides those values in `record`, and names their fields.
    pub fn hide_in(&self, record: &mut Record) {
        let Some(fields) = self
            .fields
            .get(&(record.subject.kind.clone(), record.subject.name.clone()))
            .filter(|_| record.writes())
        else {
            return;
        };
        let note = format!("the chart generates these anew: {}", fields.join(", "));
        if !record.notes.contains(&note) {
            record.notes.push(note);
        }
        for change in &mut record.changes {
            if matches!(&change.to, Side::Shown(value) if !self.pointers(value, "").is_empty()) {
                change.hide();
            }
        }
        if let Some(content) = &mut record.content {
            content.hide(self.pointers(&content.object.unpacked(), ""));
        }
    }

    fn pointers(&self, value: &Value, pointer: &str) -> Vec<String> {
        match value {
            Value::Array(items) => items
                .iter()
                .enumerate()
                .flat_map(|(index, item)| self.pointers(item, &format!("{pointer}/{index}")))
                .collect(),
            Value::Object(fields) => fields
                .iter()
                .flat_map(|(key, field)| {
                    self.pointers(field, &change::Content::pointer(pointer, key))
                })
                .collect(),
            _ => Vec::from_iter(
                self.texts
                    .contains(&value.as_str().map_or_else(|| value.to_string(), Into::into))
                    .then(|| pointer.into()),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(name: &str, data: &str) -> Render {
        let manifest = format!(
            "---\n# Source: a/templates/a.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: \
             {{name: {name}}}, data: {{{data}}}}}"
        );
        Render::of(&json!({"manifest": manifest})).unwrap()
    }

    #[test]
    fn a_rerun_has_the_written_values_until_anything_else_changes() {
        let written = render("a1", "random: r1, checksum: first, plain: p");
        let later = |random| {
            render(
                random,
                &format!("random: {random}, checksum: settled, plain: p"),
            )
        };
        let generated = Generated::learn(&written, &later("r2"), &later("r3"));
        let restored = generated.restore(later("r4")).unwrap();
        assert_eq!(
            (
                scalars(&restored),
                restored.manifests[0].subject.name.as_str()
            ),
            (scalars(&written), "a1")
        );
        for changed in [
            "random: r5, checksum: other, plain: p",
            "random: r5, checksum: settled, plain: q",
            "random: r5, checksum: settled",
        ] {
            assert!(
                generated.restore(render("a5", changed)).is_none(),
                "{changed}"
            );
        }
    }

    #[test]
    fn a_field_that_appears_only_after_the_write_is_a_change() {
        let after = render("a", "plain: p, more: m");
        assert!(
            Generated::learn(&render("a", "plain: p"), &after, &after)
                .restore(after)
                .is_none()
        );
    }
}
