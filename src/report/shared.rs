//! Finds the changes that many objects have in common, such as a chart's version label.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::summary::state;
use crate::change::{Action, Change, Mode, Record, Side};

/// From this many objects on, a change is shown once.
const MANY: usize = 3;

/// Objects, and the changes that each of them has.
pub struct Group<'r> {
    pub records: Vec<&'r Record>,
    pub changes: Vec<&'r Change>,
}

/// The shared changes of a report.
#[derive(Default)]
pub struct Shared<'r> {
    pub groups: Vec<Group<'r>>,
    /// Each shared change, by the position of its record and its own position there.
    places: HashSet<(usize, usize)>,
}

impl<'r> Shared<'r> {
    /// Looks among the updates. Two hidden values may differ, so those are never shared.
    pub fn find(records: &'r [Record], mode: Mode) -> Self {
        let mut alike: HashMap<_, Vec<(usize, usize)>> = HashMap::new();
        for (position, record) in records.iter().enumerate() {
            if record.action != Action::Update || record.error.is_some() {
                continue;
            }
            for (index, change) in record
                .changes
                .iter()
                .enumerate()
                .filter(|(_, change)| !change.is_hidden())
            {
                let manager = change.author.as_ref().map(|author| &author.manager);
                let key = (
                    state(record, mode),
                    &change.path,
                    value(&change.from),
                    value(&change.to),
                    manager,
                );
                alike.entry(key).or_default().push((position, index));
            }
        }
        let mut common: Vec<_> = alike
            .into_values()
            .filter(|places| places.len() >= MANY)
            .collect();
        common.sort();
        let mut by_objects: BTreeMap<Vec<usize>, Vec<&Change>> = BTreeMap::new();
        for places in &common {
            let first = places
                .first()
                .and_then(|(position, index)| records.get(*position)?.changes.get(*index));
            let positions = places.iter().map(|(position, _)| *position).collect();
            by_objects.entry(positions).or_default().extend(first);
        }
        let group = |(positions, changes): (Vec<usize>, _)| Group {
            records: positions
                .iter()
                .filter_map(|position| records.get(*position))
                .collect(),
            changes,
        };
        Self {
            groups: by_objects.into_iter().map(group).collect(),
            places: common.into_iter().flatten().collect(),
        }
    }

    /// The changes of the record at `position` that are not shared.
    pub fn own_changes(&self, position: usize, record: &'r Record) -> Vec<&'r Change> {
        let changes = record.changes.iter().enumerate();
        changes
            .filter(|(index, _)| !self.places.contains(&(position, *index)))
            .map(|(_, change)| change)
            .collect()
    }
}

fn value(side: &Side) -> Option<&serde_json::Value> {
    match side {
        Side::Shown(value) => Some(value),
        Side::Absent | Side::Hidden => None,
    }
}
