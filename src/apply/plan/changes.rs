//! Reads the server's answer to a dry run: what the write changes, and which declared
//! values it replaces.

use serde_json::Value;

use super::local_diff::LocalDiff;
use super::write::Write;
use crate::apply::options::Options;
use crate::apply::ownership::OwnershipState;
use crate::change::{Code, Error, Record};
use crate::normalize::{
    Difference, DifferenceKind, Finder, PathSet, Schema, compare, diff, equal, facts,
};
use crate::secrets::spell_path;

/// The differences between an answer and the live object.
pub struct Changes {
    /// In fields that we declare or remove.
    pub ours: Vec<Difference>,
    /// In all others, which is what webhooks and the server do of their own accord.
    pub others: Vec<Difference>,
}

impl Changes {
    /// Compares `answer`, which the dry run of `write` gave, with the live object.
    pub fn of(local: &LocalDiff<'_>, write: &Write, answer: &Value) -> Self {
        let mut touched = local.given_up.leaves();
        touched.extend(write.removals(local).cloned());
        touched.extend(
            local
                .differences
                .iter()
                .map(|difference| difference.unit.clone()),
        );
        let touched = PathSet::from_iter(&touched);
        let is_ours = |change: &Difference| match change.kind {
            DifferenceKind::Order => local.differences.iter().any(|declared| {
                declared.kind == DifferenceKind::Order && declared.path == change.path
            }),
            _ => {
                local.owners.state == OwnershipState::OtherVersion || touched.overlaps(&change.path)
            }
        };
        let mut after = local.content(answer.clone());
        facts::remove_new_allocations(
            &local.desired.subject,
            &mut after,
            [local.live, &local.declared],
        );
        let all = diff(&after, &local.content(local.live.clone()), local.schema());
        let (ours, others) = all.into_iter().partition(is_ours);
        Self { ours, others }
    }

    /// Whether a value becomes one that was not declared. A second dry run shows
    /// whether that is a webhook's stamp.
    pub fn has_undeclared_value(&self, local: &LocalDiff<'_>, answer: &Value) -> bool {
        let finder = Finder::default();
        self.ours.iter().any(|change| {
            replaces_a_value(change)
                && !equal(
                    &finder,
                    answer,
                    &local.declared,
                    &change.path,
                    local.schema(),
                )
        })
    }

    /// What a report shows. `stamps` differ between two equal requests, so that no
    /// write would settle them.
    pub fn shown(self, stamps: &[Difference]) -> Vec<Difference> {
        let mut shown = self.ours;
        shown.retain(|change| {
            !(replaces_a_value(change) && stamps.iter().any(|stamp| stamp.path == change.path))
        });
        // What the server drops along with a change, such as a Service's node ports,
        // belongs in the diff.
        if !shown.is_empty() {
            shown.extend(
                self.others
                    .into_iter()
                    .filter(|other| other.wanted.is_none()),
            );
        }
        shown
    }
}

fn replaces_a_value(change: &Difference) -> bool {
    change.wanted.is_some() && change.live.is_some() && change.kind != DifferenceKind::Order
}

/// Warns of each declared value that the server replaces in `answer`. With `--strict`
/// that is an error.
pub fn note_overrides(
    record: &mut Record,
    declared: &Value,
    answer: &Value,
    schema: Schema<'_>,
    options: &Options,
) {
    let is_override = |departure: &Difference| {
        departure.is_certain()
            && departure.wanted.is_some()
            && !(schema.is_built_in() && departure.asks_for_default())
    };
    let overrides = compare(declared, answer, schema)
        .into_iter()
        .filter(is_override);
    let paths: Vec<String> = overrides
        .map(|departure| spell_path(&departure.path, &[answer, declared], options.hides_values))
        .collect();
    if options.strict && !paths.is_empty() {
        let message = format!(
            "the server's admission replaces the declared {}, and --strict forbids that",
            paths.join(", ")
        );
        record.error = Some(Error::new(Code::Overridden, message));
    } else {
        record.warn(
            paths
                .iter()
                .map(|path| format!("the server's admission replaces the declared {path}")),
        );
    }
}
