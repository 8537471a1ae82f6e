//! Checks the server's answer against the manifest. Where it departs, a create under another name tells a
//! default or an admission override, which would happen anyway, from a stale value, which must go.

use serde_json::Value;

use super::Inquiry;
use crate::apply::Options;
use crate::change::Record;
use crate::cluster::Error;
use crate::normalize::{Difference, Path, Schema, compare, equal, facts, undeclared};

/// Declared values that the server replaced. A zero that it replaced was a request for the default.
pub fn overrides(declared: &Value, answer: &Value, schema: Schema<'_>) -> Vec<Difference> {
    let mut departures = compare(declared, answer, schema);
    departures
        .retain(|it| it.is_certain() && it.wanted.is_some() && !(schema.is_built_in() && it.wants_zero()));
    departures
}

pub fn note_overrides(record: &mut Record, overrides: Vec<Difference>, options: &Options) {
    let paths: Vec<String> = overrides.iter().map(|it| it.path.to_string()).collect();
    if options.strict && !paths.is_empty() {
        record.error = Some(format!(
            "the server's admission replaces the declared {}, and --strict forbids that",
            paths.join(", ")
        ));
    } else {
        record.warn(paths.iter().map(|path| format!("the server's admission replaces the declared {path}")));
    }
}

impl Inquiry<'_> {
    /// Finds a write whose answer has no stale value, or else the one that comes nearest.
    pub async fn drive_out_stale_values(&mut self, mut answer: Value) -> Result<Value, Error> {
        if !self.by_patch && !self.stale(&answer).await?.is_empty() {
            self.by_patch = true;
            answer = self.preview().await?;
        }
        for stale in self.stale(&answer).await? {
            for alias in self.twins_of(&stale, &answer) {
                self.aliases.push(alias);
                match self.preview().await {
                    Ok(better) if !self.stale(&better).await?.contains(&stale) => {
                        answer = better;
                        break;
                    }
                    Err(error) if !error.is_invalid() => return Err(error),
                    _ => drop(self.aliases.pop()),
                }
            }
        }
        Ok(answer)
    }

    /// The stale values that stay as they are whatever is sent, and so are immutable.
    pub async fn stuck(&self, answer: &Value) -> Result<Vec<Path>, Error> {
        let situation = &self.situation;
        let mut stuck = self.stale(answer).await?;
        stuck.retain(|path| equal(answer, situation.live, path, situation.schema()));
        // With no create to compare with, what comes back after being removed is taken for a default.
        if !stuck.is_empty() && self.fresh().await?.is_none() {
            stuck.retain(|path| situation.contradictions.contains(path));
        }
        Ok(stuck)
    }

    /// Where `answer` departs from the manifest, and a create would not.
    async fn stale(&self, answer: &Value) -> Result<Vec<Path>, Error> {
        let (declared, schema) = (self.body(), self.situation.schema());
        let certain = |object| {
            compare(&declared, object, schema).into_iter().filter(Difference::is_certain).map(|it| it.path)
        };
        let (mut replaced, mut lingering): (Vec<_>, _) = (certain(answer).collect(), self.lingering(answer));
        if replaced.is_empty() && lingering.is_empty() {
            return Ok(Vec::new());
        }
        let Some(fresh) = self.fresh().await? else { return Ok(lingering) };
        let replaced_anyway: Vec<Path> = certain(fresh).collect();
        replaced.retain(|path| !replaced_anyway.iter().any(|other| other.overlaps(path)));
        lingering.retain(|path| !equal(answer, fresh, path, schema));
        Ok([replaced, lingering].concat())
    }

    /// What should have gone, and is still there unchanged.
    fn lingering(&self, answer: &Value) -> Vec<Path> {
        let situation = &self.situation;
        let (dropped, mut paths) = (situation.dropped(), situation.given_up.leaves());
        paths.retain(|leaf| dropped.iter().any(|path| leaf.is_within(path)));
        paths.extend(situation.unwanted().cloned());
        paths.retain(|path| {
            path.get(answer).is_some()
                && equal(answer, situation.live, path, situation.schema())
                && !facts::is_allocated(&situation.desired.subject, answer, path)
        });
        paths.sort();
        paths.dedup();
        paths
    }

    /// Undeclared siblings with the same value, from which the server may be copying it: `serviceAccount` is one.
    fn twins_of(&self, stale: &Path, answer: &Value) -> Vec<Path> {
        let mut siblings = undeclared(answer, &self.situation.declared, self.situation.schema());
        siblings.retain(|path| {
            path != stale && path.parent() == stale.parent() && path.get(answer) == stale.get(answer)
        });
        siblings
    }
}
