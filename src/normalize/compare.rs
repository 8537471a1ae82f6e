//! The one comparison: by meaning, under a schema.

use std::collections::BTreeMap;

use serde_json::Value;

use super::conform::decode_bytes;
use super::quantity::Quantity;
use super::schema::{Merge, Shape};
use super::{Finder, Path, Schema, Step, facts};
use crate::change::{Change, Side};

/// In what way two values differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    /// A value is missing or is another.
    Plain,
    /// The same entries of a keyed list stand in another order.
    Order,
    /// A wanted zero is absent from a built-in type, which may or may not store it.
    Zero,
    /// An atomic value has a field more than was wanted, which may or may not be a
    /// default.
    Surplus,
}

/// One place at which a live value is not the wanted one.
#[derive(Clone, Debug)]
pub struct Difference {
    pub path: Path,
    /// What has an owner: the atomic value that `path` lies in, or else `path` itself.
    pub unit: Path,
    pub kind: DifferenceKind,
    pub wanted: Option<Value>,
    pub live: Option<Value>,
}

impl Difference {
    /// Whether this is a difference whatever the server's types do.
    pub fn is_certain(&self) -> bool {
        matches!(self.kind, DifferenceKind::Plain | DifferenceKind::Order)
    }

    /// Whether what was wanted is a zero that a built-in type takes as a request for
    /// the default.
    pub fn asks_for_default(&self) -> bool {
        match &self.wanted {
            // Go cannot default a plain bool to true, so a false that could be replaced
            // is a pointer.
            None | Some(Value::Bool(_)) => false,
            Some(number @ Value::Number(_)) => is_zero(number) && facts::defaults_zero(&self.path),
            Some(other) => is_zero(other),
        }
    }

    /// The difference as a report shows it.
    pub fn into_change(self, is_secret: bool) -> Change {
        let side = |value| match value {
            None => Side::Absent,
            Some(_) if is_secret => Side::Hidden,
            Some(value) => Side::Shown(value),
        };
        Change::new(self.path.to_string(), side(self.live), side(self.wanted))
    }
}

/// Where `live` departs from what is `declared`, leaving aside what others added.
pub fn compare(declared: &Value, live: &Value, schema: Schema<'_>) -> Vec<Difference> {
    Walk::run(false, declared, live, schema)
}

/// Everything in which two whole values differ.
pub fn diff(wanted: &Value, live: &Value, schema: Schema<'_>) -> Vec<Difference> {
    Walk::run(true, wanted, live, schema)
}

/// Whether two whole values are the same at `path`.
pub fn equal<'v>(
    finder: &Finder<'v>,
    a: &'v Value,
    b: &'v Value,
    path: &Path,
    schema: Schema<'_>,
) -> bool {
    let mut walk = Walk {
        is_whole: true,
        ..Walk::default()
    };
    walk.visit(
        finder.get(path, a),
        finder.get(path, b),
        schema.at(path).unwrap_or(Schema::ANY),
    );
    walk.found.is_empty()
}

#[derive(Default)]
struct Walk {
    is_whole: bool,
    /// Whether the kind is built in. Parts of one, such as a CRD's `items`, have no
    /// published schema.
    is_built_in: bool,
    path: Path,
    /// The length of the path to the atomic value that we are in.
    atomic_depth: Option<usize>,
    found: Vec<Difference>,
}

impl Walk {
    fn run(is_whole: bool, wanted: &Value, live: &Value, schema: Schema<'_>) -> Vec<Difference> {
        let mut walk = Self {
            is_whole,
            is_built_in: schema.is_built_in(),
            ..Self::default()
        };
        walk.visit(Some(wanted), Some(live), schema);
        walk.found
    }

    fn descend(
        &mut self,
        step: Step,
        wanted: Option<&Value>,
        live: Option<&Value>,
        schema: Schema<'_>,
    ) {
        self.path.0.push(step);
        self.visit(wanted, live, schema);
        self.path.0.pop();
    }

    fn visit(&mut self, wanted: Option<&Value>, live: Option<&Value>, schema: Schema<'_>) {
        let (wanted, live) = (stored(wanted, schema), stored(live, schema));
        if wanted == live {
            return;
        }
        let Some(either) = wanted.or(live) else {
            return;
        };
        let outer = self.atomic_depth;
        if outer.is_none() && schema.is_atomic(either) {
            self.atomic_depth = Some(self.path.0.len());
        }
        match (wanted, live) {
            (Some(Value::Object(_)), Some(Value::Object(_))) => self.fields(wanted, live, schema),
            (Some(Value::Array(a)), Some(Value::Array(b))) => self.list(a, b, schema),
            (Some(a), Some(b)) if same_scalar(a, b, schema) => {}
            (Some(_), Some(_)) => self.report(DifferenceKind::Plain, wanted, live),
            // A collection comes with its first entry and goes with its last; name the
            // entries.
            _ if schema.is_free_form() && !is_zero(either) => self.fields(wanted, live, schema),
            _ if either.is_array() && self.atomic_depth.is_none() && !is_zero(either) => {
                self.keyed(entries(wanted), entries(live), schema);
            }
            (Some(value), None) if is_zero(value) && self.is_built_in => {
                self.report(DifferenceKind::Zero, wanted, live);
            }
            _ => self.report(DifferenceKind::Plain, wanted, live),
        }
        self.atomic_depth = outer;
    }

    fn fields(&mut self, wanted: Option<&Value>, live: Option<&Value>, schema: Schema<'_>) {
        let (wanted, live) = (
            wanted.and_then(Value::as_object),
            live.and_then(Value::as_object),
        );
        for (name, value) in wanted.into_iter().flatten() {
            self.descend(
                Step::field(name),
                Some(value),
                live.and_then(|live| live.get(name)),
                schema.field(name),
            );
        }
        if !self.is_whole && self.atomic_depth.is_none() {
            return;
        }
        let is_extra =
            |(name, _): &(&String, _)| wanted.is_none_or(|wanted| !wanted.contains_key(*name));
        for (name, value) in live.into_iter().flatten().filter(is_extra) {
            let field = schema.field(name);
            if self.is_whole || schema.is_free_form() {
                self.descend(Step::field(name), None, Some(value), field);
            } else if stored(Some(value), field).is_some_and(|value| !self.is_default(value, field))
            {
                self.path.0.push(Step::field(name));
                self.report(
                    if self.is_built_in {
                        DifferenceKind::Surplus
                    } else {
                        DifferenceKind::Plain
                    },
                    None,
                    Some(value),
                );
                self.path.0.pop();
            }
        }
    }

    /// The fields of a default get their own defaults in turn.
    fn is_default(&self, live: &Value, schema: Schema<'_>) -> bool {
        let mut walk = Self {
            is_built_in: self.is_built_in,
            atomic_depth: Some(0),
            ..Self::default()
        };
        walk.visit(schema.default(), Some(live), schema);
        schema.default().is_some() && walk.found.is_empty()
    }

    fn list(&mut self, wanted: &[Value], live: &[Value], schema: Schema<'_>) {
        if self.atomic_depth.is_none() {
            self.keyed(wanted, live, schema);
        } else if wanted.len() != live.len() {
            self.report(
                DifferenceKind::Plain,
                Some(&wanted.into()),
                Some(&live.into()),
            );
        } else if !self.is_reshuffle(wanted, live, schema) {
            for (index, (a, b)) in wanted.iter().zip(live).enumerate() {
                self.descend(Step::Index(index), Some(a), Some(b), schema.items());
            }
        }
    }

    fn is_reshuffle(&self, wanted: &[Value], live: &[Value], schema: Schema<'_>) -> bool {
        if !matches!(
            schema.shape(),
            Shape::List {
                merge: Merge::Unordered,
                ..
            }
        ) {
            return false;
        }
        let mut unmatched: Vec<&Value> = live.iter().collect();
        wanted.iter().all(|entry| {
            let twin = unmatched
                .iter()
                .position(|other| diff(entry, other, schema.items()).is_empty());
            twin.map(|index| unmatched.swap_remove(index)).is_some()
        })
    }

    fn keyed(&mut self, wanted: &[Value], live: &[Value], schema: Schema<'_>) {
        let mut pairs: BTreeMap<Step, [Vec<(usize, &Value)>; 2]> = BTreeMap::new();
        for (index, entry) in wanted.iter().enumerate() {
            pairs.entry(schema.step_to(index, entry)).or_default()[0].push((index, entry));
        }
        for (index, entry) in live.iter().enumerate() {
            pairs.entry(schema.step_to(index, entry)).or_default()[1].push((index, entry));
        }
        let mut common = Vec::new();
        for (step, [ours, theirs]) in pairs {
            match (ours.as_slice(), theirs.as_slice()) {
                ([], _) if !self.is_whole => {}
                ([(_, a)], []) => self.descend(step, Some(a), None, schema.items()),
                ([], [(_, b)]) => self.descend(step, None, Some(b), schema.items()),
                ([(at, a)], [(live_at, b)]) => {
                    common.push((*at, *live_at, step.clone()));
                    self.descend(step, Some(a), Some(b), schema.items());
                }
                _ => self.repeated(step, &ours, &theirs),
            }
        }
        common.sort();
        if !common.is_sorted_by_key(|(_, live_at, _)| *live_at) {
            let wanted_order = order(&common);
            common.sort_by_key(|(_, live_at, _)| *live_at);
            self.report(
                DifferenceKind::Order,
                Some(&wanted_order),
                Some(&order(&common)),
            );
        }
    }

    /// Updates, unlike applies, can give two entries one key.
    fn repeated(&mut self, step: Step, wanted: &[(usize, &Value)], live: &[(usize, &Value)]) {
        let [wanted, live] = [wanted, live].map(|side| {
            side.iter()
                .map(|(_, entry)| (*entry).clone())
                .collect::<Value>()
        });
        if wanted != live {
            self.path.0.push(step);
            self.report(DifferenceKind::Plain, Some(&wanted), Some(&live));
            self.path.0.pop();
        }
    }

    fn report(&mut self, kind: DifferenceKind, wanted: Option<&Value>, live: Option<&Value>) {
        let unit = self.path.prefix(self.atomic_depth.unwrap_or(usize::MAX));
        self.found.push(Difference {
            path: self.path.clone(),
            unit,
            kind,
            wanted: wanted.cloned(),
            live: live.cloned(),
        });
    }
}

fn entries(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn order(entries: &[(usize, usize, Step)]) -> Value {
    let name = |step: &Step| {
        Path(vec![step.clone()])
            .to_string()
            .trim_matches(['[', ']'])
            .to_owned()
    };
    entries.iter().map(|(_, _, step)| name(step)).collect()
}

/// A Go type cannot tell a null, an empty list or an empty map from nothing.
fn stored<'v>(value: Option<&'v Value>, schema: Schema<'_>) -> Option<&'v Value> {
    let is_collection = schema.is_free_form() || matches!(schema.shape(), Shape::List { .. });
    let is_nothing = |value: &Value| match value {
        Value::Null => !schema.keeps_null(),
        _ => is_collection && is_zero(value),
    };
    value.filter(|value| !(schema.is_built_in() && is_nothing(value)))
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(entries) => entries.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

fn same_scalar(a: &Value, b: &Value, schema: Schema<'_>) -> bool {
    fn same<T: PartialEq>(a: &Value, b: &Value, meaning: impl Fn(&Value) -> Option<T>) -> bool {
        meaning(a).is_some_and(|a| Some(a) == meaning(b))
    }
    match schema.shape() {
        Shape::Quantity => same(a, b, Quantity::of),
        Shape::Bytes => same(a, b, |value| decode_bytes(value.as_str()?)),
        Shape::Time => same(a, b, |value| {
            value.as_str()?.parse::<k8s_openapi::jiff::Timestamp>().ok()
        }),
        _ => (a.is_f64() || b.is_f64()) && same(a, b, Value::as_f64),
    }
}
