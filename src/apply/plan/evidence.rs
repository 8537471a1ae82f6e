//! Gathers, by dry runs, all that the server has to say about the update of one object.

use serde_json::Value;

use super::changes::Changes;
use super::dry_run::DryRun;
use super::local_diff::LocalDiff;
use super::recreate::{self, Recreation};
use super::rejected::remove_clashing_fields;
use super::stale::{immutable_values, remove_stale_values};
use super::write::Write;
use crate::apply::context::Context;
use crate::change::{Immutability, ServerText};
use crate::cluster::{Error, Precondition};
use crate::normalize::{Difference, diff};

/// A longer message dumps a whole Go struct.
const MAX_QUOTED: usize = 300;

/// What the server says about updating an object.
pub enum Evidence {
    /// The local diff settles it.
    NotNeeded,
    /// The server cannot be asked until a CRD of the input is applied.
    AwaitsCrd,
    /// The server accepts this write.
    Accepted(Box<Preview>),
    /// No update reaches the manifest.
    Immutable(Box<Recreation>),
    /// The server refuses for a reason that recreating the object must not get around.
    Refused(Error),
}

/// A write, and the server's answer to its dry run.
#[derive(Default)]
pub struct Preview {
    pub write: Write,
    pub answer: Value,
    /// Where a second, equal dry run gave another answer.
    pub stamps: Vec<Difference>,
    /// What a create would make of the manifest. It is there if fields are taken over,
    /// to tell their defaults.
    pub fresh: Option<Value>,
    pub warnings: Vec<String>,
}

/// Asks the server. This fails only if there is no answer, or if the object has changed
/// since it was read.
pub async fn gather(
    context: Context<'_>,
    local: &LocalDiff<'_>,
    precondition: Precondition,
) -> Result<Evidence, Error> {
    if !local.needs_dry_run() {
        return Ok(Evidence::NotNeeded);
    }
    let dry_run = DryRun::new(context, local, precondition);
    match ask(&dry_run, Write::new(local, precondition)).await {
        Err(error) if error.is_refusal() && !error.is_conflict() && !error.is_gone() => {
            Ok(Evidence::Refused(error))
        }
        other => other,
    }
}

async fn ask(dry_run: &DryRun<'_>, mut write: Write) -> Result<Evidence, Error> {
    if dry_run.context.options.replaces {
        let what = Immutability {
            fields: Vec::new(),
            reason: None,
        };
        return Ok(Evidence::Immutable(Box::new(
            recreate::examine(dry_run, what).await?,
        )));
    }
    let what = match find_write(dry_run, &mut write).await {
        Ok(answer) => {
            let stuck = immutable_values(dry_run, &write, &answer).await?;
            if stuck.is_empty() {
                return Ok(Evidence::Accepted(Box::new(
                    preview(dry_run, write, answer).await?,
                )));
            }
            let fields = stuck.iter().map(|path| dry_run.local.spell(path)).collect();
            Immutability {
                fields,
                reason: Some(ServerText("the server keeps the old value".into())),
            }
        }
        Err(error) if error.is_invalid() && !blames_status(&error) => immutability(&error),
        Err(error) => return Err(error),
    };
    Ok(Evidence::Immutable(Box::new(
        recreate::examine(dry_run, what).await?,
    )))
}

/// Refines `write` until it comes as near to the manifest as any can, and gives its
/// answer.
async fn find_write(dry_run: &DryRun<'_>, write: &mut Write) -> Result<Value, Error> {
    let answer = match dry_run.update(write).await {
        Err(error) if error.is_invalid() || error.is_unmergeable() => {
            write.migrates_entries = error.is_unmergeable();
            remove_clashing_fields(dry_run, write).await?
        }
        other => other?,
    };
    remove_stale_values(dry_run, write, answer).await
}

async fn preview(dry_run: &DryRun<'_>, write: Write, answer: Value) -> Result<Preview, Error> {
    let local = dry_run.local;
    let mut stamps = Vec::new();
    if Changes::of(local, &write, &answer).has_undeclared_value(local, &answer) {
        let again = dry_run.update(&write).await?;
        stamps = diff(
            &local.content(again),
            &local.content(answer.clone()),
            local.schema(),
        );
    }
    let takes_over = local.owners.shares(&local.gained.leaves());
    let fresh = if takes_over {
        dry_run.fresh().await?.cloned()
    } else {
        None
    };
    Ok(Preview {
        write,
        answer,
        stamps,
        fresh,
        warnings: dry_run.object.take_warnings(),
    })
}

/// A CRD's `status.storedVersions` is such a field. The cure is to change what it
/// records, never to delete.
fn blames_status(error: &Error) -> bool {
    error
        .invalid_fields()
        .iter()
        .any(|field| field.starts_with("status."))
}

fn immutability(error: &Error) -> Immutability {
    let mut fields = error.invalid_fields().to_vec();
    fields.dedup();
    fields.retain(|field| field != "<nil>");
    let reason = error.to_string();
    Immutability {
        fields,
        reason: (reason.len() <= MAX_QUOTED).then_some(ServerText(reason)),
    }
}
