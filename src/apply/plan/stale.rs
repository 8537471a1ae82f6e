//! Checks the server's answer against the manifest. Where it departs, a create under
//! another name tells a default or an admission override, which would happen anyway,
//! from a stale value, which must go.

use serde_json::Value;

use super::dry_run::DryRun;
use super::local_diff::LocalDiff;
use super::write::Write;
use crate::cluster::Error;
use crate::normalize::{Difference, Finder, Path, PathSet, compare, equal, facts, undeclared};

/// Changes `write` until its answer has no stale value, or as few as can be had, and
/// gives that answer.
pub async fn remove_stale_values(
    dry_run: &DryRun<'_>,
    write: &mut Write,
    mut answer: Value,
) -> Result<Value, Error> {
    if !write.is_patch && !stale_values(dry_run, write, &answer).await?.is_empty() {
        write.is_patch = true;
        answer = dry_run.update(write).await?;
    }
    for stale in stale_values(dry_run, write, &answer).await? {
        for alias in aliases_of(dry_run.local, &stale, &answer) {
            write.aliases.push(alias);
            match dry_run.update(write).await {
                Ok(better)
                    if !stale_values(dry_run, write, &better)
                        .await?
                        .contains(&stale) =>
                {
                    answer = better;
                    break;
                }
                Err(error) if !error.is_invalid() => return Err(error),
                _ => drop(write.aliases.pop()),
            }
        }
    }
    Ok(answer)
}

/// The stale values that stay as they are whatever is sent, and so are immutable.
pub async fn immutable_values(
    dry_run: &DryRun<'_>,
    write: &Write,
    answer: &Value,
) -> Result<Vec<Path>, Error> {
    let local = dry_run.local;
    let mut stuck = stale_values(dry_run, write, answer).await?;
    let finder = Finder::default();
    stuck.retain(|path| equal(&finder, answer, local.live, path, local.schema()));
    if stuck.is_empty() {
        return Ok(stuck);
    }
    // With no create to compare with, what comes back after being removed is taken for
    // a default.
    if dry_run.fresh().await?.is_none() {
        stuck.retain(|path| local.contradictions.contains(path));
    }
    // A default may come only with a struct that another manager keeps alive, which the
    // manifest alone lacks.
    if let Some(created) = dry_run
        .create_renamed(local.content(write.target(local)))
        .await?
    {
        let finder = Finder::default();
        stuck.retain(|path| !equal(&finder, answer, &created, path, local.schema()));
    }
    Ok(stuck)
}

/// Where `answer` departs from the manifest, and a create would not.
async fn stale_values(
    dry_run: &DryRun<'_>,
    write: &Write,
    answer: &Value,
) -> Result<Vec<Path>, Error> {
    let local = dry_run.local;
    let declared = write.body(local);
    let departures = |object: &Value| -> Vec<Path> {
        let differences = compare(&declared, object, local.schema()).into_iter();
        differences
            .filter(Difference::is_certain)
            .map(|difference| difference.path)
            .collect()
    };
    let mut replaced = departures(answer);
    let mut lingering = lingering(local, answer);
    if replaced.is_empty() && lingering.is_empty() {
        return Ok(Vec::new());
    }
    let Some(fresh) = dry_run.fresh().await? else {
        return Ok(lingering);
    };
    let replaced_anyway = departures(fresh);
    let replaced_anyway = PathSet::from_iter(&replaced_anyway);
    replaced.retain(|path| !replaced_anyway.overlaps(path));
    let finder = Finder::default();
    lingering.retain(|path| !equal(&finder, answer, fresh, path, local.schema()));
    Ok([replaced, lingering].concat())
}

/// What should have gone, and is still there unchanged.
fn lingering(local: &LocalDiff<'_>, answer: &Value) -> Vec<Path> {
    let dropped = local.dropped();
    let (dropped, finder) = (PathSet::from_iter(&dropped), Finder::default());
    let mut paths = local.given_up.leaves();
    paths.retain(|leaf| dropped.covers(leaf));
    paths.extend(local.unwanted().cloned());
    paths.retain(|path| {
        finder.get(path, answer).is_some()
            && equal(&finder, answer, local.live, path, local.schema())
            && !facts::is_allocated(&local.desired.subject, answer, path)
    });
    paths.sort();
    paths.dedup();
    paths
}

/// Undeclared siblings with the same value, from which the server may be copying it:
/// `serviceAccount` is one.
fn aliases_of(local: &LocalDiff<'_>, stale: &Path, answer: &Value) -> Vec<Path> {
    let mut siblings = undeclared(answer, &local.declared, local.schema());
    siblings.retain(|path| {
        path != stale && path.parent() == stale.parent() && path.get(answer) == stale.get(answer)
    });
    siblings
}
