//! What the server knows about a kind's fields: their types, defaults, and how they
//! merge.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use smol_str::SmolStr;

use crate::normalize::path::{Literal, Path, Step};

/// The kinds of one API version. Types refer to each other by index, since some are
/// recursive.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Schemas {
    pub(super) types: Vec<Type>,
    pub(super) kinds: BTreeMap<String, Slot>,
}

/// One compiled type.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Type {
    pub shape: Shape,
    /// A Go type in the server, as opposed to JSON that it stores as given.
    pub built_in: bool,
}

/// What values a type allows.
#[derive(Debug, Serialize, Deserialize)]
pub enum Shape {
    Any,
    Text,
    Bytes,
    Time,
    Integer,
    Number,
    Boolean,
    IntOrText,
    Quantity,
    Object {
        fields: BTreeMap<SmolStr, Slot>,
        others: Option<Slot>,
        atomic: bool,
    },
    List {
        items: Slot,
        merge: Merge,
    },
}

/// How server-side apply tells a list's entries apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Merge {
    Atomic,
    /// Atomic, and in an order that means nothing.
    Unordered,
    Set,
    Keyed(Vec<SmolStr>),
}

/// A use of a type, with what the using field says about it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Slot {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) index: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) default: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) atomic: Option<bool>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) nullable: bool,
}

static UNTYPED: Slot = Slot {
    index: None,
    default: None,
    atomic: None,
    nullable: false,
};

impl Schemas {
    /// Whether the kind is described.
    pub fn has(&self, kind: &str) -> bool {
        self.kinds.contains_key(kind)
    }

    /// The schema of a kind; one that accepts anything if the kind is not described.
    pub fn of(&self, kind: &str) -> Schema<'_> {
        Schema {
            types: &self.types,
            slot: self.kinds.get(kind).unwrap_or(&UNTYPED),
        }
    }
}

/// The schema of one value.
#[derive(Clone, Copy)]
pub struct Schema<'s> {
    types: &'s [Type],
    slot: &'s Slot,
}

impl<'s> Schema<'s> {
    /// The schema that accepts anything.
    pub const ANY: Schema<'static> = Schema {
        types: &[],
        slot: &UNTYPED,
    };

    fn definition(self) -> Option<&'s Type> {
        self.types.get(self.slot.index?)
    }

    /// What values the schema allows.
    pub fn shape(self) -> &'s Shape {
        self.definition()
            .map_or(&Shape::Any, |definition| &definition.shape)
    }

    /// Whether the value is a Go type in the server, as opposed to JSON that it stores
    /// as given.
    pub fn is_built_in(self) -> bool {
        self.definition()
            .is_some_and(|definition| definition.built_in)
    }

    /// The value that the server fills in.
    pub fn default(self) -> Option<&'s Value> {
        self.slot.default.as_ref()
    }

    /// Whether the server stores a null here.
    pub fn keeps_null(self) -> bool {
        self.slot.nullable || matches!(self.shape(), Shape::Any)
    }

    /// Whether this is a map with keys of the user's choosing, such as labels.
    pub fn is_free_form(self) -> bool {
        matches!(self.shape(), Shape::Object { fields, others: Some(_), .. } if fields.is_empty())
    }

    /// Whether `value` has one owner as a whole.
    pub fn is_atomic(self, value: &Value) -> bool {
        match (value, self.shape()) {
            (Value::Object(_), Shape::Object { atomic, .. }) => self.slot.atomic.unwrap_or(*atomic),
            (Value::Object(_), _) => false,
            (Value::Array(_), Shape::List { merge, .. }) => {
                matches!(merge, Merge::Atomic | Merge::Unordered)
            }
            _ => true,
        }
    }

    /// The schema of a field, if the value may have one of this name.
    pub fn known_field(self, name: &str) -> Option<Self> {
        match self.shape() {
            Shape::Object { fields, others, .. } => fields
                .get(name)
                .or(others.as_ref())
                .map(|slot| Self { slot, ..self }),
            Shape::Any => Some(Schema::ANY),
            _ => None,
        }
    }

    /// The schema of a field. One that is not known accepts anything.
    pub fn field(self, name: &str) -> Self {
        self.known_field(name).unwrap_or(Schema::ANY)
    }

    /// The schema of a list's entries.
    pub fn items(self) -> Self {
        match self.shape() {
            Shape::List { items, .. } => Self {
                slot: items,
                ..self
            },
            _ => Schema::ANY,
        }
    }

    /// `None` if no value of this schema could have anything there.
    pub fn child(self, step: &Step) -> Option<Self> {
        match (step, self.shape()) {
            (Step::Field(name), _) => self.known_field(name),
            (_, Shape::List { .. } | Shape::Any)
            | (Step::Any | Step::Prefix(_), Shape::Object { .. }) => Some(self.items()),
            _ => None,
        }
    }

    /// The schema of the value at `path`, if there can be one.
    pub fn at(self, path: &Path) -> Option<Self> {
        path.0.iter().try_fold(self, Self::child)
    }

    /// The step by which the server knows this entry of this list.
    pub fn step_to(self, index: usize, entry: &Value) -> Step {
        match self.shape() {
            Shape::List {
                merge: Merge::Set, ..
            } => Step::Member(entry.into()),
            Shape::List {
                merge: Merge::Keyed(keys),
                ..
            } => {
                let value_of =
                    |key: &str| entry.get(key).or_else(|| self.items().field(key).default());
                Step::Key(
                    keys.iter()
                        .filter_map(|key| Some((key.clone(), Literal::from(value_of(key)?))))
                        .collect(),
                )
            }
            _ => Step::Index(index),
        }
    }

    /// Everything directly within `value`.
    pub fn children(self, value: &Value) -> impl Iterator<Item = (Step, Self, &Value)> {
        let fields = value.as_object().into_iter().flatten();
        let entries = value.as_array().into_iter().flatten().enumerate();
        let fields = fields.map(move |(name, child)| (Step::field(name), self.field(name), child));
        fields.chain(
            entries.map(move |(index, entry)| (self.step_to(index, entry), self.items(), entry)),
        )
    }
}
