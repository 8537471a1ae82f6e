//! Fields that are set at creation and afterwards never changed or dropped.

use std::collections::BTreeSet;
use std::str::FromStr;

use serde_json::Value;

use super::path_syntax::PathError;
use super::{FieldSet, Finder, Path, Schema, Step};
use crate::change::Subject;

/// A path, for all objects or for those of `Kind:` or `Kind/name:`.
#[derive(Clone, Debug, PartialEq)]
pub struct ScopedPath {
    kind: Option<String>,
    name: Option<String>,
    pub path: Path,
}

impl ScopedPath {
    /// Whether the rule begins with `Kind/name:`.
    pub fn names_an_object(&self) -> bool {
        self.name.is_some()
    }

    /// Whether the rule is for this object.
    pub fn applies_to(&self, subject: &Subject) -> bool {
        self.kind
            .as_ref()
            .is_none_or(|kind| kind.eq_ignore_ascii_case(&subject.kind))
            && self.name.as_ref().is_none_or(|name| *name == subject.name)
    }
}

impl FromStr for ScopedPath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        // A name may hold colons (`system:node`), and so may a path, but only within
        // brackets.
        let head = text.split('[').next().unwrap_or_default();
        let Some((scope, _)) = head.rsplit_once(':') else {
            return Ok(Self {
                kind: None,
                name: None,
                path: text.parse()?,
            });
        };
        let (kind, name) = scope
            .split_once('/')
            .map_or((scope, None), |(kind, name)| (kind, Some(name.into())));
        Ok(Self {
            kind: Some(kind.into()),
            name,
            path: text.get(scope.len() + 1..).unwrap_or_default().parse()?,
        })
    }
}

/// Rewrites `declared` so that applying it leaves whatever `patterns` match as it is in
/// `live`, and returns the paths matched. What is `ours` is sent with its live value,
/// since leaving it out would remove it.
pub fn leave_alone(
    declared: &mut Value,
    live: &Value,
    ours: &FieldSet,
    patterns: &[Path],
    schema: Schema<'_>,
) -> Vec<Path> {
    let mut matches = BTreeSet::new();
    for pattern in patterns {
        for object in [&*declared, live] {
            expand(&pattern.0, object, schema, Path::default(), &mut matches);
        }
    }
    // A list entry that is not there yet is about to be created, with all that it
    // declares.
    let finder = Finder::default();
    matches.retain(|path| {
        let mut entries = (1..path.0.len()).map(|length| path.prefix(length));
        !entries.any(|entry| {
            !matches!(entry.0.last(), Some(Step::Field(_))) && finder.get(&entry, live).is_none()
        })
    });
    let identity = [
        &["apiVersion"][..],
        &["kind"],
        &["metadata", "name"],
        &["metadata", "namespace"],
    ]
    .map(Path::fields)
    .map(|path| (path.get(declared).cloned(), path));
    // Last first, so that removing an entry does not shift the index of the next.
    for path in matches.iter().rev().filter(|path| !path.is_key_field()) {
        let value = match atomic_ancestor(path, live, schema)
            .or_else(|| atomic_ancestor(path, declared, schema))
        {
            Some(atomic) if atomic.get(declared).is_none() => continue,
            Some(_) => path.get(live).cloned(),
            None => ours.at(path).zip(path.get(live)).map(|(owned, value)| {
                let part = owned.extract(value, schema.at(path).unwrap_or(Schema::ANY));
                path.0.last().map_or(part.clone(), |step| step.keyed(part))
            }),
        };
        if value.is_some()
            && !matches!(path.0.last(), Some(Step::Field(_)))
            && path.parent().get(declared).is_none()
        {
            path.parent().set(declared, Some(Value::Array(Vec::new())));
        }
        path.set(declared, value);
    }
    for (value, path) in identity {
        path.set(declared, value);
    }
    matches.into_iter().collect()
}

fn expand(
    pattern: &[Step],
    value: &Value,
    schema: Schema<'_>,
    path: Path,
    matches: &mut BTreeSet<Path>,
) {
    let Some((wanted, rest)) = pattern.split_first() else {
        matches.insert(path);
        return;
    };
    for (index, (step, schema, child)) in schema.children(value).enumerate() {
        if wanted.matches(&step) || (value.is_array() && wanted.selects(index, child)) {
            expand(rest, child, schema, path.join(step), matches);
        }
    }
}

fn atomic_ancestor(path: &Path, object: &Value, schema: Schema<'_>) -> Option<Path> {
    let is_atomic = |above: &Path| {
        above
            .get(object)
            .zip(schema.at(above))
            .is_some_and(|(value, schema)| schema.is_atomic(value))
    };
    (0..path.0.len())
        .map(|length| path.prefix(length))
        .find(is_atomic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_may_hold_colons_and_so_may_a_path() {
        let rule: ScopedPath = r#"clusterrole/system:a:metadata.labels["x:y"]"#.parse().unwrap();
        assert_eq!(rule.path, Path::fields(&["metadata", "labels", "x:y"]));
        assert!(rule.applies_to(&Subject::new("", "ClusterRole", None, "system:a")));
        assert!(!rule.applies_to(&Subject::new("", "ClusterRole", None, "b")));
        assert!(!rule.applies_to(&Subject::new("", "Role", None, "system:a")));
    }
}
