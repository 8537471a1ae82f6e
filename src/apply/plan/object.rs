//! Plans one object: compare, gather evidence, decide. If the object changes meanwhile,
//! start again.

use serde_json::Value;

use super::create::plan_create;
use super::decide::decide;
use super::evidence::gather;
use super::local_diff::LocalDiff;
use super::planned::PlannedChange;
use crate::apply::context::Context;
use crate::apply::desired::Desired;
use crate::apply::snapshot::Snapshot;
use crate::change::{Action, Error, Record, Refusal};
use crate::cluster::{self, Precondition};
use crate::secrets::Secrets;

/// Plans one object, given its live state. The plan has yet to pass `losses::guard`, and its
/// record may still hold copies of secrets; see `conceal`.
pub async fn plan_object(
    context: Context<'_>,
    desired: &Desired,
    live: Option<Value>,
    precondition: Precondition,
) -> PlannedChange {
    let mut snapshot = Snapshot::new(live, precondition);
    loop {
        match attempt(context, desired, &snapshot).await {
            Ok(planned) => return planned,
            Err(error) if error.is_conflict() || error.is_gone() => {}
            Err(error) => return failed(desired, error),
        }
        if let Err(error) = snapshot.refresh(&desired.object(context.cluster)).await {
            return failed(desired, error);
        }
    }
}

async fn attempt(
    context: Context<'_>,
    desired: &Desired,
    snapshot: &Snapshot,
) -> Result<PlannedChange, cluster::Error> {
    let Some(live) = &snapshot.live else {
        return plan_create(context, desired).await;
    };
    let local = LocalDiff::new(context.options, desired, live);
    if local.needs_dry_run() {
        context.cluster.secrets.write().learn(live);
    }
    let evidence = gather(context, &local, snapshot.precondition).await?;
    Ok(decide(&local, evidence))
}

/// The plan for an object that could not be read or compared.
pub fn failed(desired: &Desired, error: impl Into<Error>) -> PlannedChange {
    PlannedChange::idle(desired.record(Action::Unknown).with_error(error))
}

/// Hides the copies of secrets in `record`, and adds the content by which it may be
/// approved. This comes last, since an old value may be that of a Secret that was
/// planned later.
pub fn conceal(record: &mut Record, desired: &Desired, secrets: &Secrets) {
    secrets.hide_changes(&mut record.changes);
    let hide = |text: &mut String| *text = secrets.hide_copies(text);
    match &mut record.refusal {
        Some(Refusal::Conflict(conflicts)) => conflicts
            .iter_mut()
            .for_each(|conflict| hide(&mut conflict.path)),
        Some(Refusal::Immutable { what, .. } | Refusal::Irreplaceable { what, .. }) => {
            what.fields.iter_mut().for_each(hide)
        }
        _ => {}
    }
    record
        .notes
        .iter_mut()
        .chain(&mut record.warnings)
        .for_each(hide);
    if let Some(error) = &mut record.error {
        hide(&mut error.message);
    }
    if record.writes() || record.is_approved_by_content() {
        record.content = Some(secrets.content(&desired.value));
    }
}
