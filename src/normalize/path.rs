//! The address of a field within an object. `path_syntax` has its written form.

use serde_json::{Map, Value};
use smol_str::SmolStr;

/// A value that names a list entry, held as compact JSON so that it can be ordered.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal(SmolStr);

impl Literal {
    /// The value as JSON.
    pub fn json(&self) -> &str {
        &self.0
    }

    /// A user may write `[name=80]` for the name "80".
    fn matches(&self, value: Option<&Value>) -> bool {
        match value {
            Some(Value::String(text)) if text == self.json() => true,
            Some(value) => *self == Self::from(value),
            None => matches!(self.json(), "\"\"" | "0"),
        }
    }
}

impl From<&Value> for Literal {
    fn from(value: &Value) -> Self {
        Self(smol_str::format_smolstr!("{value}"))
    }
}

/// One step from a map or a list to something in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Field(SmolStr),
    /// The entry of a keyed list that has these fields, sorted by name.
    Key(Vec<(SmolStr, Literal)>),
    /// The entry of a set that is this value.
    Member(Literal),
    Index(usize),
    /// Every entry or field; only in patterns.
    Any,
    /// Every label or annotation whose key begins with this; only in patterns.
    Prefix(SmolStr),
}

impl Step {
    /// The step to the field of this name.
    pub fn field(name: &str) -> Self {
        Self::Field(name.into())
    }

    /// Whether this step leads to `entry`, which stands at `index` in its list.
    pub fn selects(&self, index: usize, entry: &Value) -> bool {
        match self {
            Self::Field(_) | Self::Prefix(_) => false,
            Self::Key(fields) => fields
                .iter()
                .all(|(name, literal)| literal.matches(entry.get(name.as_str()))),
            Self::Member(literal) => literal.matches(Some(entry)),
            Self::Index(wanted) => index == *wanted,
            Self::Any => true,
        }
    }

    /// Whether this step of a pattern stands for `step`.
    pub fn matches(&self, step: &Self) -> bool {
        match (self, step) {
            (Self::Any, _) => true,
            (Self::Prefix(prefix), Self::Field(name)) => name.starts_with(prefix.as_str()),
            _ => self == step,
        }
    }

    /// `entry` with the key fields of this step put in.
    pub fn keyed(&self, mut entry: Value) -> Value {
        if let (Self::Key(keys), Value::Object(fields)) = (self, &mut entry) {
            fields.extend(keys.iter().filter_map(|(name, literal)| {
                Some((name.to_string(), literal.json().parse().ok()?))
            }));
        }
        entry
    }

    /// The index of the first entry of `list` that this step leads to.
    pub fn position(&self, list: &[Value]) -> Option<usize> {
        list.iter()
            .enumerate()
            .position(|(index, entry)| self.selects(index, entry))
    }

    /// The value that this step leads to from `parent`.
    pub fn get<'v>(&self, parent: &'v Value) -> Option<&'v Value> {
        match self {
            Self::Field(name) => parent.get(name.as_str()),
            Self::Index(index) => parent.get(index),
            _ => parent.get(self.position(parent.as_array()?)?),
        }
    }

    fn get_mut<'v>(&self, parent: &'v mut Value) -> Option<&'v mut Value> {
        match self {
            Self::Field(name) => parent.get_mut(name.as_str()),
            Self::Index(index) => parent.get_mut(index),
            _ => parent.get_mut(self.position(parent.as_array()?)?),
        }
    }
}

/// The steps from the top of an object to one of its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// The path through these fields.
    pub fn fields(names: &[&str]) -> Self {
        Self(names.iter().map(|name| Step::field(name)).collect())
    }

    /// This path with one more step.
    pub fn join(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    /// The first `length` steps.
    pub fn prefix(&self, length: usize) -> Self {
        Self(self.0.iter().take(length).cloned().collect())
    }

    /// This path without its last step.
    pub fn parent(&self) -> Self {
        self.prefix(self.0.len().saturating_sub(1))
    }

    /// Whether this is `ancestor`, or lies beneath it.
    pub fn is_within(&self, ancestor: &Self) -> bool {
        self.0.starts_with(&ancestor.0)
    }

    /// Whether one of the two lies within the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.is_within(other) || other.is_within(self)
    }

    /// Whether the last step is to a field of this name.
    pub fn ends_with_field(&self, name: &str) -> bool {
        matches!(self.0.last(), Some(Step::Field(last)) if last == name)
    }

    /// Whether this is a field by which its list entry is known, and so cannot go
    /// without the entry.
    pub fn is_key_field(&self) -> bool {
        matches!(self.0.as_slice(), [.., Step::Key(keys), Step::Field(name)] if keys.iter().any(|(key, _)| key == name))
    }

    /// A cheap test for a pattern: false only if it matches nothing in `root`.
    pub fn could_match(&self, root: &Value) -> bool {
        let mut fields = self
            .0
            .iter()
            .take_while(|step| matches!(step, Step::Field(_)));
        fields
            .try_fold(root, |value, step| step.get(value))
            .is_some()
    }

    /// The value at this path in `root`.
    pub fn get<'v>(&self, root: &'v Value) -> Option<&'v Value> {
        self.0.iter().try_fold(root, |value, step| step.get(value))
    }

    /// Removes the value at this path from `root`, if it is there.
    pub fn remove(&self, root: &mut Value) {
        let Some((last, above)) = self.0.split_last() else {
            return;
        };
        match (
            last,
            above
                .iter()
                .try_fold(root, |value, step| step.get_mut(value)),
        ) {
            (Step::Field(name), Some(Value::Object(fields))) => drop(fields.remove(name.as_str())),
            (Step::Index(index), Some(Value::Array(list))) if *index < list.len() => {
                drop(list.remove(*index))
            }
            (_, Some(Value::Array(list))) => {
                let mut indices = 0..;
                list.retain(|entry| {
                    !indices
                        .next()
                        .is_some_and(|index| last.selects(index, entry))
                });
            }
            _ => {}
        }
    }

    /// Sets or removes the value here. Missing maps on the way are made; missing list
    /// entries are not.
    pub fn set(&self, root: &mut Value, value: Option<Value>) {
        match value {
            Some(value) => place(root, &self.0, value),
            None => self.remove(root),
        }
    }
}

fn place(parent: &mut Value, steps: &[Step], value: Value) {
    let Some((step, rest)) = steps.split_first() else {
        *parent = value;
        return;
    };
    if let Some(child) = step.get_mut(parent) {
        return place(child, rest, value);
    }
    let Some(value) = rest.iter().rev().try_fold(value, wrap) else {
        return;
    };
    match (step, parent) {
        (Step::Field(name), Value::Object(fields)) => drop(fields.insert(name.to_string(), value)),
        (_, Value::Array(list)) if rest.is_empty() => list.push(value),
        _ => {}
    }
}

fn wrap(value: Value, step: &Step) -> Option<Value> {
    match step {
        Step::Field(name) => Some(Value::Object(Map::from_iter([(name.to_string(), value)]))),
        _ => None,
    }
}
