//! Follows many paths through the same objects. `Path::get` searches a keyed list from its
//! start, which for a path to every entry takes the square of the list's length.

use std::cell::RefCell;
use std::collections::HashMap;

use serde_json::Value;
use smol_str::SmolStr;

use super::path::{Literal, Path, Step};

/// A list of this length is searched sooner than it is indexed.
const SHORT: usize = 8;

/// The positions of a list's entries, by a loose spelling of their keys.
type Index = HashMap<Vec<String>, Vec<usize>>;

/// Gives the same answers as `Path::get`, and indexes each long list that it meets.
#[derive(Default)]
pub struct Finder<'v> {
    /// By the list's address, and the names of its key fields. The list is kept, so that
    /// it outlives its index.
    indexes: RefCell<HashMap<Address, (&'v [Value], Index)>>,
}

type Address = (usize, Vec<SmolStr>);

impl<'v> Finder<'v> {
    /// The value at `path` in `root`.
    pub fn get(&self, path: &Path, root: &'v Value) -> Option<&'v Value> {
        path.0
            .iter()
            .try_fold(root, |value, step| self.child(step, value))
    }

    /// The value that `step` leads to from `parent`.
    pub fn child(&self, step: &Step, parent: &'v Value) -> Option<&'v Value> {
        match parent.as_array() {
            Some(list) if list.len() > SHORT => list.get(*self.positions(step, list).first()?),
            _ => step.get(parent),
        }
    }

    /// The position of each entry of `list` that `step` leads to.
    fn positions(&self, step: &Step, list: &'v [Value]) -> Vec<usize> {
        let (names, literals): (Vec<SmolStr>, Vec<&Literal>) = match step {
            Step::Key(fields) => fields
                .iter()
                .map(|(name, literal)| (name.clone(), literal))
                .unzip(),
            Step::Member(literal) => (Vec::new(), vec![literal]),
            Step::Index(index) => return Vec::from_iter((*index < list.len()).then_some(*index)),
            Step::Any => return (0..list.len()).collect(),
            Step::Field(_) | Step::Prefix(_) => return Vec::new(),
        };
        if literals.is_empty() {
            return (0..list.len()).collect();
        }
        let mut indexes = self.indexes.borrow_mut();
        let address = (list.as_ptr().addr(), names.clone());
        let (_, index) = indexes
            .entry(address)
            .or_insert_with(|| (list, index(list, &names)));
        let wanted: Vec<_> = literals
            .iter()
            .map(|literal| spelling(literal.json().parse().ok().as_ref()))
            .collect();
        let mut found = index.get(&wanted).cloned().unwrap_or_default();
        found.retain(|position| {
            list.get(*position)
                .is_some_and(|entry| step.selects(*position, entry))
        });
        found
    }

    /// Each way to what `path` leads to, with indexes in place of keys.
    fn by_position(&self, path: &Path, root: &'v Value) -> Option<Vec<Path>> {
        let (last, above) = path.0.split_last()?;
        let steps = |step: &Step, parent: &'v Value| match parent.as_array() {
            Some(list) => self
                .positions(step, list)
                .into_iter()
                .map(Step::Index)
                .collect(),
            None => vec![step.clone()],
        };
        let (mut way, mut parent) = (Path::default(), root);
        for step in above {
            let step = steps(step, parent).into_iter().next()?;
            parent = step.get(parent)?;
            way.0.push(step);
        }
        Some(
            steps(last, parent)
                .into_iter()
                .map(|step| way.join(step))
                .collect(),
        )
    }
}

/// Removes from `root` whatever each of `paths` leads to now.
pub fn remove_all<'p>(paths: impl IntoIterator<Item = &'p Path>, root: &mut Value) {
    let mut found: Vec<Path> = {
        let finder = Finder::default();
        paths
            .into_iter()
            .filter_map(|path| finder.by_position(path, root))
            .flatten()
            .collect()
    };
    found.sort();
    found.dedup();
    // Last first, so that removing an entry does not shift the next.
    found.iter().rev().for_each(|path| path.remove(root));
}

/// With no `names`, the list is a set, and each entry is its own key.
fn index(list: &[Value], names: &[SmolStr]) -> Index {
    let mut index = Index::new();
    for (position, entry) in list.iter().enumerate() {
        let key = match names {
            [] => vec![spelling(Some(entry))],
            _ => names
                .iter()
                .map(|name| spelling(entry.get(name.as_str())))
                .collect(),
        };
        index.entry(key).or_default().push(position);
    }
    index
}

/// The same text for all the values that one literal may match: `80` and `"80"`, or a
/// blank and none.
fn spelling(key: Option<&Value>) -> String {
    let text = match key {
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => String::new(),
    };
    if text == "0" {
        String::new()
    } else {
        text.replace(['"', '\\'], "")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_index_changes_no_answer() {
        let keys = [
            json!("a"),
            json!(80),
            json!("80"),
            json!(""),
            json!(0),
            json!("0"),
            json!(true),
            json!("\"a\""),
            json!("a"),
        ];
        let mut entries = Vec::from_iter(
            keys.iter()
                .enumerate()
                .map(|(at, key)| json!({"name": key, "at": at})),
        );
        entries.insert(0, json!({"at": "nameless"}));
        let object = json!({"keyed": entries, "set": keys});
        let finder = Finder::default();
        for key in keys.iter().chain([&json!("absent")]) {
            for text in [
                format!("keyed[name={key}].at"),
                format!("keyed[name={key}]"),
                format!("set[={key}]"),
                "set[3]".into(),
            ] {
                let path: Path = text.parse().unwrap();
                assert_eq!(finder.get(&path, &object), path.get(&object), "{text}");
                let [mut together, mut alone] = [object.clone(), object.clone()];
                remove_all([&path, &path], &mut together);
                path.remove(&mut alone);
                assert_eq!(together, alone, "{text}");
            }
        }
    }
}
