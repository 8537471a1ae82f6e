//! The writes of a run as one ordered list of steps, each of which may wait. No I/O.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::dependencies::{self, ANNOTATION};
use super::desired::Desired;
use super::stage::Stage;
use crate::change::{Error, Subject};
use crate::normalize::facts::NAMESPACE;

/// Objects that are written at the same time.
#[derive(Default)]
pub struct Step {
    positions: Vec<usize>,
}

impl Step {
    /// Which they are, of the `objects` that were put in order.
    pub fn subjects<'d>(&self, objects: &'d [Desired]) -> HashSet<&'d Subject> {
        let members = self
            .positions
            .iter()
            .filter_map(|position| objects.get(*position));
        members.map(|desired| &desired.subject).collect()
    }
}

/// Puts `objects` in the order of their stages, and each after those that it depends on.
pub fn order(objects: &[Desired]) -> Result<Vec<Step>, Error> {
    let stages = Vec::from_iter(objects.iter().map(|desired| Stage::of(&desired.subject)));
    let mut after = vec![Vec::new(); objects.len()];
    if objects.iter().any(|desired| !desired.depends_on.is_empty()) {
        let positions: HashMap<&Subject, usize> = objects
            .iter()
            .map(|desired| &desired.subject)
            .zip(0..)
            .collect();
        // A namespace or a CRD that has to wait makes its contents wait too.
        let earlier = |desired: &Desired| {
            let namespace = desired
                .subject
                .namespace
                .as_deref()
                .map(|name| Subject::new(NAMESPACE.0, NAMESPACE.1, None, name));
            let all = desired
                .depends_on
                .iter()
                .chain(&namespace)
                .chain(&desired.kind.crd);
            all.filter_map(|subject| positions.get(subject).copied())
                .collect()
        };
        after = objects.iter().map(earlier).collect();
    }
    let (turns, stuck) = dependencies::turns(&stages, &after);
    let stuck = Vec::from_iter(
        stuck
            .into_iter()
            .filter_map(|position| objects.get(position)),
    );
    if let Some(first) = stuck.first() {
        let names: BTreeSet<_> = stuck
            .iter()
            .map(|desired| desired.subject.to_string())
            .collect();
        let names = Vec::from_iter(names.into_iter().take(10)).join(", ");
        return Err(Error::at(
            first.location.clone(),
            format!(
                "the annotation {ANNOTATION} makes a cycle, which these objects are in or wait \
                 for: {names}; remove one of the dependencies"
            ),
        ));
    }
    let mut steps: BTreeMap<_, Step> = BTreeMap::new();
    for (position, turn) in turns.into_iter().enumerate() {
        steps.entry(turn).or_default().positions.push(position);
    }
    Ok(steps.into_values().collect())
}
