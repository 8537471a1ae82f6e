//! Looks for an update that passes, after validation has rejected the plain one. No
//! message is read for its wording, and no table of one-ofs is kept: the server is
//! asked what would help.

use std::cmp::Reverse;

use serde_json::Value;

use super::dry_run::DryRun;
use super::local_diff::LocalDiff;
use super::write::Write;
use crate::cluster::Error;
use crate::normalize::{Finder, Path, Schema, Step, equal, undeclared};

/// How many undeclared fields are suspected at a time, nearest to a cause first.
const MAX_SUSPECTS: usize = 32;

/// A dry run that validation passed, or validation's refusal.
type Trial = Result<Value, Error>;

fn count_causes(trial: &Trial) -> usize {
    trial
        .as_ref()
        .err()
        .map_or(0, |error| error.invalid_fields().len())
}

/// Removes what clashes with the manifest, one field at a time, for as long as that
/// shrinks the causes.
pub async fn remove_clashing_fields(
    dry_run: &DryRun<'_>,
    write: &mut Write,
) -> Result<Value, Error> {
    pin_what_admission_set(dry_run, write).await?;
    write.is_patch = true;
    let first = trial(dry_run, write).await?;
    let mut best = first.clone();
    while let Err(error) = &best {
        let suspects = suspects(dry_run.local, write, error);
        let Some(better) = remove_one_of(dry_run, write, suspects, count_causes(&best) - 1).await?
        else {
            return first;
        };
        best = better;
        // Remove no more than is needed: a limit that clashes, and not all limits.
        while let Some(whole) = write.clashing.pop() {
            let parts = parts_of(dry_run.local, &whole);
            let Some(as_good) = remove_one_of(dry_run, write, parts, count_causes(&best)).await?
            else {
                write.clashing.push(whole);
                break;
            };
            best = as_good;
        }
    }
    best
}

/// Any refusal but validation's ends the search, so that a policy is never mistaken for
/// immutability.
async fn trial(dry_run: &DryRun<'_>, write: &Write) -> Result<Trial, Error> {
    match dry_run.update(write).await {
        Err(error) if !error.is_invalid() => Err(error),
        trial => Ok(trial),
    }
}

/// Adds to `write` the first of `suspects` whose removal leaves no more than
/// `tolerated` causes.
async fn remove_one_of(
    dry_run: &DryRun<'_>,
    write: &mut Write,
    suspects: Vec<Path>,
    tolerated: usize,
) -> Result<Option<Trial>, Error> {
    for suspect in suspects.into_iter().take(MAX_SUSPECTS) {
        write.clashing.push(suspect);
        let trial = trial(dry_run, write).await?;
        if count_causes(&trial) <= tolerated {
            return Ok(Some(trial));
        }
        write.clashing.pop();
    }
    Ok(None)
}

fn suspects(local: &LocalDiff<'_>, write: &Write, error: &Error) -> Vec<Path> {
    let target = local.content(write.target(local));
    let causes: Vec<Vec<&str>> = error
        .hints()
        .iter()
        .map(|field| {
            field
                .split(['.', '[', ']'])
                .filter(|word| !word.is_empty())
                .collect()
        })
        .collect();
    let nearness = |path: &Path| {
        let steps = positional(path, &target);
        let in_common =
            |cause: &Vec<&str>| cause.iter().zip(&steps).take_while(|(a, b)| a == b).count();
        causes.iter().map(in_common).max().unwrap_or(0)
    };
    let mut suspects = undeclared(&target, &local.declared, local.schema());
    suspects.retain(|path| !local.ignored.iter().any(|ignored| ignored.overlaps(path)));
    suspects.retain(|path| nearness(path) > 0 || path.0.len() == 1);
    suspects.sort_by_cached_key(|path| Reverse(nearness(path)));
    suspects
}

/// The entries of a map or list, or the collections within a struct.
fn parts_of(local: &LocalDiff<'_>, whole: &Path) -> Vec<Path> {
    let schema = local.schema().at(whole).unwrap_or(Schema::ANY);
    let Some(value) = whole
        .get(local.live)
        .filter(|value| !schema.is_atomic(value))
    else {
        return Vec::new();
    };
    let is_collection =
        |schema: Schema<'_>, value: &Value| schema.is_free_form() || value.is_array();
    let parts = schema
        .children(value)
        .filter(|(_, part, child)| is_collection(schema, value) || is_collection(*part, child));
    parts.map(|(step, ..)| whole.join(step)).collect()
}

/// Admission that acts only on creates leaves values that no update may put back or
/// take away.
async fn pin_what_admission_set(dry_run: &DryRun<'_>, write: &mut Write) -> Result<(), Error> {
    let Some(fresh) = dry_run.fresh().await? else {
        return Ok(());
    };
    let local = dry_run.local;
    let finder = Finder::default();
    let is_as_created = |path: &Path| equal(&finder, fresh, local.live, path, local.schema());
    let certain = local
        .differences
        .iter()
        .filter(|difference| difference.is_certain());
    write.pinned = certain
        .map(|difference| difference.unit.clone())
        .filter(is_as_created)
        .collect();
    write.spared = local.dropped().into_iter().filter(is_as_created).collect();
    Ok(())
}

/// A path as validation writes it, with indices for keys.
fn positional(path: &Path, object: &Value) -> Vec<String> {
    let word = |(depth, step): (usize, &Step)| match step {
        Step::Field(name) => Some(name.to_string()),
        _ => Some(
            step.position(path.prefix(depth).get(object)?.as_array()?)?
                .to_string(),
        ),
    };
    path.0.iter().enumerate().map_while(word).collect()
}
