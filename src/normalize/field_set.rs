//! A set of fields, as `managedFields` records it.
//!
//! Format:
//! <https://kubernetes.io/docs/reference/kubernetes-api/common-definitions/object-meta/#System>

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Path, Schema, Step};

/// A tree of fields, in which each node may be a member itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSet {
    /// Whether the field itself is in the set, and not only fields beneath it.
    is_member: bool,
    /// A declared map or list with nothing in it. Its ownership comes and goes with
    /// others' entries.
    is_empty_collection: bool,
    children: BTreeMap<Step, FieldSet>,
}

impl FieldSet {
    /// Reads `fieldsV1`. As in the server, a key of an unknown form is skipped.
    pub fn parse(fields: &Value) -> Self {
        let entries = fields.as_object().into_iter().flatten();
        let children: BTreeMap<_, _> = entries
            .filter_map(|(key, child)| Some((parse_step(key)?, Self::parse(child))))
            .collect();
        Self {
            is_member: children.is_empty() || fields.get(".").is_some(),
            is_empty_collection: false,
            children,
        }
    }

    /// Writes `fieldsV1`.
    pub fn to_json(&self) -> Value {
        let mut fields: Map<_, _> = self
            .children
            .iter()
            .map(|(step, child)| (print_step(step), child.to_json()))
            .collect();
        if self.is_member && !fields.is_empty() {
            fields.insert(".".into(), Map::new().into());
        }
        fields.into()
    }

    /// What applying `object` would own.
    pub fn declared_by(object: &Value, schema: Schema<'_>) -> Self {
        let mut set = Self::of(object, schema);
        for identity in [
            &["apiVersion"][..],
            &["kind"],
            &["metadata", "name"],
            &["metadata", "namespace"],
        ] {
            set.remove(&Path::fields(identity));
        }
        if let Some(metadata) = set.children.get_mut(&Step::field("metadata")) {
            metadata.is_empty_collection = metadata
                .children
                .values()
                .all(|child| child.is_empty_collection);
        }
        set
    }

    fn of(value: &Value, schema: Schema<'_>) -> Self {
        if schema.is_atomic(value) {
            return Self {
                is_member: true,
                ..Self::default()
            };
        }
        let child = |(step, schema, child): (Step, Schema<'_>, &Value)| {
            let mut set = Self::of(child, schema);
            set.is_member |= value.is_array();
            (step, set)
        };
        let children: BTreeMap<_, _> = schema.children(value).map(child).collect();
        Self {
            is_member: children.is_empty(),
            is_empty_collection: children.values().all(|child| child.is_empty_collection),
            children,
        }
    }

    /// Whether no field lies beneath this node.
    pub fn is_empty(&self) -> bool {
        self.children.is_empty()
    }

    /// The part of the set beneath one step.
    pub fn child(&self, step: &Step) -> Option<&Self> {
        self.children.get(step)
    }

    /// Each step from this node, with the part of the set beneath it.
    pub fn children(&self) -> impl Iterator<Item = (&Step, &Self)> {
        self.children.iter()
    }

    /// The part of the set beneath `path`.
    pub fn at(&self, path: &Path) -> Option<&Self> {
        path.0.iter().try_fold(self, Self::child)
    }

    /// Whether the set has the field at `path`, or any beneath it.
    pub fn touches(&self, path: &Path) -> bool {
        self.at(path).is_some()
    }

    /// Whether the set has the very field at `path`.
    pub fn contains(&self, path: &Path) -> bool {
        self.at(path).is_some_and(|set| set.is_member)
    }

    /// The fields that have no others beneath them.
    pub fn leaves(&self) -> Vec<Path> {
        let beneath = |(step, child): (&Step, &Self)| {
            let mut paths = if child.is_empty() {
                vec![Path::default()]
            } else {
                child.leaves()
            };
            paths
                .iter_mut()
                .for_each(|path| path.0.insert(0, step.clone()));
            paths
        };
        self.children().flat_map(beneath).collect()
    }

    /// The fields that `other` does not touch. Empty maps and lists are left out: they
    /// never justify a write.
    pub fn difference(&self, other: &Self) -> Self {
        self.rest(other, false)
    }

    /// The same, with the empty maps and lists, for a write that is made anyway.
    pub fn difference_with_empty(&self, other: &Self) -> Self {
        self.rest(other, true)
    }

    fn rest(&self, other: &Self, keeps_empty: bool) -> Self {
        let child = |(step, child): (&Step, &Self)| {
            let rest = match other.child(step) {
                Some(theirs) => {
                    Some(child.rest(theirs, keeps_empty)).filter(|rest| !rest.is_empty())?
                }
                None if child.is_empty_collection && !keeps_empty => return None,
                None => Self {
                    is_member: true,
                    ..child.rest(&Self::default(), keeps_empty)
                },
            };
            Some((step.clone(), rest))
        };
        Self {
            children: self.children().filter_map(child).collect(),
            ..Self::default()
        }
    }

    /// Adds the members of `other`.
    pub fn add(&mut self, other: Self) {
        self.is_member |= other.is_member;
        if self.is_empty() {
            self.children = other.children;
            return;
        }
        for (step, theirs) in other.children {
            self.children.entry(step).or_default().add(theirs);
        }
    }

    /// Adds the field at `path`.
    pub fn insert(&mut self, path: &Path) {
        path.0
            .iter()
            .fold(self, |set, step| {
                set.children.entry(step.clone()).or_default()
            })
            .is_member = true;
    }

    /// Takes out the members of `other`, and says whether there were any.
    pub fn subtract(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        self.children.retain(|step, child| {
            let Some(theirs) = other.child(step) else {
                return true;
            };
            has_changed |= child.subtract(theirs) | (child.is_member && theirs.is_member);
            child.is_member &= !theirs.is_member;
            child.is_member || !child.is_empty()
        });
        has_changed
    }

    /// Takes out the field at `path` and all beneath it.
    pub fn remove(&mut self, path: &Path) {
        self.remove_steps(&path.0);
    }

    fn remove_steps(&mut self, steps: &[Step]) {
        let Some((step, rest)) = steps.split_first() else {
            return;
        };
        let Some(child) = self.children.get_mut(step) else {
            return;
        };
        let had_children = !child.is_empty();
        child.remove_steps(rest);
        if rest.is_empty() || (had_children && child.is_empty() && matches!(step, Step::Field(_))) {
            self.children.remove(step);
        }
    }

    /// The part of `value` that the set covers.
    pub fn extract(&self, value: &Value, schema: Schema<'_>) -> Value {
        let covered = schema.children(value).filter_map(|(step, schema, child)| {
            let part = self.child(&step)?.extract(child, schema);
            Some((step, part))
        });
        let named = |(step, part)| {
            if let Step::Field(name) = step {
                Some((name.to_string(), part))
            } else {
                None
            }
        };
        match value {
            _ if schema.is_atomic(value) => value.clone(),
            Value::Array(_) => covered.map(|(step, part)| step.keyed(part)).collect(),
            _ => Value::Object(covered.filter_map(named).collect()),
        }
    }
}

fn parse_step(key: &str) -> Option<Step> {
    match key.split_once(':')? {
        ("f", name) => Some(Step::field(name)),
        ("v", json) => Some(Step::Member((&json.parse::<Value>().ok()?).into())),
        ("i", index) => index.parse().ok().map(Step::Index),
        ("k", json) => {
            let fields: Map<String, Value> = serde_json::from_str(json).ok()?;
            Some(Step::Key(
                fields
                    .iter()
                    .map(|(name, value)| (name.into(), value.into()))
                    .collect(),
            ))
        }
        _ => None,
    }
}

fn print_step(step: &Step) -> String {
    match step {
        Step::Field(name) => format!("f:{name}"),
        Step::Member(literal) => format!("v:{}", literal.json()),
        Step::Index(index) => format!("i:{index}"),
        Step::Key(_) | Step::Any | Step::Prefix(_) => {
            format!("k:{}", step.keyed(Map::new().into()))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn leaves(set: &FieldSet) -> Vec<String> {
        set.leaves().iter().map(Path::to_string).collect()
    }

    #[test]
    fn the_servers_format_survives_a_round_trip() {
        let fields = json!({"f:ports": {"k:{\"port\":80,\"protocol\":\"TCP\"}": {".": {}, "f:name": {}}}, "f:set": {"v:\"a\"": {}}});
        let set = FieldSet::parse(&fields);
        assert_eq!(
            leaves(&set),
            ["ports[port=80,protocol=TCP].name", "set[=a]"]
        );
        assert_eq!(set.to_json(), fields);
    }

    #[test]
    fn identity_and_empty_maps_are_nothing_to_gain() {
        let object = json!({"kind": "A", "metadata": {"name": "a", "labels": {}}, "spec": {"a": 1, "b": {}}});
        let gained = FieldSet::declared_by(&object, Schema::ANY).difference(&FieldSet::default());
        assert_eq!(leaves(&gained), ["spec.a"]);
    }

    #[test]
    fn subtracting_a_field_leaves_what_lies_beneath_it() {
        let mut theirs =
            FieldSet::parse(&json!({"f:a": {".": {}, "f:b": {}, "f:c": {}}, "f:d": {"f:e": {}}}));
        assert!(theirs.subtract(&FieldSet::parse(
            &json!({"f:a": {".": {}, "f:b": {}}, "f:d": {"f:e": {}}})
        )));
        assert_eq!(theirs.to_json(), json!({"f:a": {"f:c": {}}}));
    }
}
