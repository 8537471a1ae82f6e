//! What to do when validation refuses an update. No message is read for its wording, and no table of one-ofs is
//! kept: the server is asked what would help.

use std::cmp::Reverse;

use serde_json::Value;

use super::{Deed, Inquiry, Plan, probe};
use crate::change::Action;
use crate::cluster::Error;
use crate::normalize::{Path, Schema, Step, equal, facts, undeclared};

/// How many undeclared fields are suspected at a time, nearest to a cause first.
const MAX_SUSPECTS: usize = 32;
/// Longer messages dump a whole Go struct.
const MAX_QUOTED: usize = 300;

/// A preview that validation passed, or its refusal.
type Trial = Result<Value, Error>;

fn causes(trial: &Trial) -> usize {
    trial.as_ref().err().map_or(0, |error| error.invalid_fields().len())
}

impl Inquiry<'_> {
    /// Removes what clashes with the manifest, one field at a time, for as long as that shrinks the causes.
    pub async fn overcome(&mut self) -> Result<Value, Error> {
        self.pin_what_admission_set().await?;
        self.by_patch = true;
        let first = self.trial().await?;
        let mut best = first.clone();
        while let Err(error) = &best {
            let Some(better) = self.remove_one_of(self.suspects(error), causes(&best) - 1).await? else {
                return first;
            };
            best = better;
            // Remove no more than needed: a limit that clashes, not all limits.
            while let Some(whole) = self.clashing.pop() {
                let Some(as_good) = self.remove_one_of(self.parts_of(&whole), causes(&best)).await? else {
                    self.clashing.push(whole);
                    break;
                };
                best = as_good;
            }
        }
        best
    }

    /// Any refusal but validation's ends the search, so that a policy is never mistaken for immutability.
    async fn trial(&self) -> Result<Trial, Error> {
        match self.preview().await {
            Err(error) if !error.is_invalid() => Err(error),
            trial => Ok(trial),
        }
    }

    async fn remove_one_of(&mut self, suspects: Vec<Path>, tolerated: usize) -> Result<Option<Trial>, Error> {
        for suspect in suspects.into_iter().take(MAX_SUSPECTS) {
            self.clashing.push(suspect);
            let trial = self.trial().await?;
            if causes(&trial) <= tolerated {
                return Ok(Some(trial));
            }
            self.clashing.pop();
        }
        Ok(None)
    }

    fn suspects(&self, error: &Error) -> Vec<Path> {
        let situation = &self.situation;
        let target = situation.content(self.target());
        let causes: Vec<Vec<&str>> = error
            .hints()
            .iter()
            .map(|field| field.split(['.', '[', ']']).filter(|it| !it.is_empty()).collect())
            .collect();
        let nearness = |path: &Path| {
            let steps = positional(path, &target);
            causes
                .iter()
                .map(|cause| cause.iter().zip(&steps).take_while(|(a, b)| a == b).count())
                .max()
                .unwrap_or(0)
        };
        let mut suspects = undeclared(&target, &situation.declared, situation.schema());
        suspects.retain(|path| !situation.ignored.iter().any(|ignored| ignored.overlaps(path)));
        suspects.retain(|path| nearness(path) > 0 || path.0.len() == 1);
        suspects.sort_by_cached_key(|path| Reverse(nearness(path)));
        suspects
    }

    /// The entries of a map or list, or the collections within a struct.
    fn parts_of(&self, whole: &Path) -> Vec<Path> {
        let schema = self.situation.schema().at(whole).unwrap_or(Schema::ANY);
        let value = whole.get(self.situation.live).filter(|value| !schema.is_atomic(value));
        let is_collection = |schema: Schema<'_>, value: &Value| schema.is_free_form() || value.is_array();
        let parts = value.into_iter().flat_map(|value| {
            schema
                .children(value)
                .filter(move |(_, part, child)| is_collection(schema, value) || is_collection(*part, child))
        });
        parts.map(|(step, ..)| whole.join(step)).collect()
    }

    /// Admission that acts only on creates leaves values that no update may put back or take away.
    async fn pin_what_admission_set(&mut self) -> Result<(), Error> {
        let Some(fresh) = self.fresh().await? else { return Ok(()) };
        let situation = &self.situation;
        let certain = situation.differences.iter().filter(|it| it.is_certain());
        let is_as_created = |path: &Path| equal(fresh, situation.live, path, situation.schema());
        let pinned = certain.map(|it| it.unit.clone()).filter(is_as_created).collect();
        (self.pinned, self.spared) =
            (pinned, situation.dropped().into_iter().filter(is_as_created).collect());
        Ok(())
    }

    /// Nothing helped. If the manifest is valid as a create, the fault lies with the change.
    pub async fn immutable_or_invalid(&self, error: Error) -> Result<Plan, Error> {
        let mut fields = error.invalid_fields();
        fields.dedup();
        fields.retain(|field| *field != "<nil>");
        let what = if fields.is_empty() { "it".into() } else { fields.join(", ") };
        let said =
            Some(error.to_string()).filter(|text| text.len() <= MAX_QUOTED).map(|text| format!(" ({text})"));
        self.replace(&format!("{what} cannot be changed in place{}", said.unwrap_or_default())).await
    }

    /// Plans to delete and create, if the replacement is valid and the user allows it.
    pub async fn replace(&self, reason: &str) -> Result<Plan, Error> {
        let (situation, options) = (&self.situation, self.context.options);
        let mut record = situation.record(Action::Recreate);
        situation.describe(&mut record, situation.expected_changes(|_| true), |_| false);
        Ok(match probe::validate(self.context, situation).await {
            Err(error) if error.is_invalid() => {
                Plan::idle(situation.desired.record(Action::Update).failing(error))
            }
            Err(error) if !error.is_refusal() => return Err(error),
            Err(error) => {
                Plan::idle(record.refusing(format!("{reason}, and a replacement would be refused: {error}")))
            }
            Ok(())
                if facts::holds_data(&situation.desired.subject)
                    && !(options.recreate && options.allow_data_loss) =>
            {
                Plan::idle(record.refusing(format!(
                    "{reason}; --recreate --allow-data-loss deletes it, with all it holds, and creates it"
                )))
            }
            Ok(()) if !options.recreate => {
                Plan::idle(record.refusing(format!("{reason}; --recreate deletes and creates it")))
            }
            Ok(()) => Plan::new(record.noting(reason), Deed::Replace(situation.uid())),
        })
    }
}

/// A path as validation writes it, with indices for keys.
fn positional(path: &Path, object: &Value) -> Vec<String> {
    let word = |(depth, step): (usize, &Step)| match step {
        Step::Field(name) => Some(name.to_string()),
        _ => Some(step.position(path.prefix(depth).get(object)?.as_array()?)?.to_string()),
    };
    path.0.iter().enumerate().map_while(word).collect()
}
