//! The runs that write: an apply, and a deletion.

use std::collections::BTreeSet;
use std::time::Duration;

use super::preview::unserved;
use super::target::Target;
use crate::change::{Action, Mode, Outcome, Record, Refusal};
use crate::command::{Job, Options, Planned};
use crate::manifest::Manifest;
use crate::report::Dialect;
use crate::retry::RetryPolicy;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::lifecycle::{Step, TakenAlong};
use crate::terraform::provider::outcome::{Occasion, ending, failures, may_be_lifted};
use crate::terraform::provider::private::Private;

/// How long discovery may lag behind a CRD that another resource has just created.
const DISCOVERY_LAG: Duration = Duration::from_secs(10);

/// Plans `manifests` for the apply. The server takes a moment to notice the CRD, role or policy
/// that another resource has just written.
pub async fn plan_apply<'a>(
    call: &Call<'_>,
    target: &'a Target,
    options: &'a Options,
    manifests: &[Manifest],
) -> Result<Planned<impl Job + use<'a>>, Failure> {
    let timeout = target.client.limits().timeout;
    let mut for_discovery = RetryPolicy::new(DISCOVERY_LAG.min(timeout));
    let mut for_admission = RetryPolicy::for_admission(timeout);
    loop {
        let planned = target.client.plan_apply(options, manifests.to_vec()).await;
        let has_written = call.ledger().has_written;
        let is_refused_for_now =
            |record: &Record| record.stops_the_run() && may_be_lifted(record, Occasion::Write);
        let asks_again = match &planned {
            Ok(planned) => {
                has_written
                    && planned.outcome.records.iter().any(is_refused_for_now)
                    && for_admission.pause(None).await
            }
            Err(_) => {
                !unserved(target, manifests).await?.is_empty() && for_discovery.pause(None).await
            }
        };
        if !asks_again {
            return Ok(planned?);
        }
    }
}

/// How an apply has ended. The outer error is that of one that has left nothing to record.
pub fn ending_of(
    call: &Call<'_>,
    step: Step,
    outcome: &Outcome,
) -> Result<Result<(), Failure>, Failure> {
    match ending(call, outcome) {
        Err(failure) if step == Step::Finish => Ok(Err(failure)),
        ending => ending,
    }
}

/// Shows a deletion or, in the mode `Write`, carries it out as far as it was shown.
pub async fn delete(
    call: &Call<'_>,
    planned: Planned<impl Job>,
    private: &Private,
    mode: Mode,
) -> Result<TakenAlong, Failure> {
    let records = &planned.outcome.records;
    // What would be lost may belong to resources that this run destroys first.
    let may_pass = |record: &Record| {
        mode != Mode::Write
            && (may_be_lifted(record, Occasion::Write)
                || matches!(
                    record.refusal,
                    Some(Refusal::DataLoss { .. } | Refusal::TakesProtected(_))
                ))
    };
    failures(&planned.outcome, |record| {
        record.stops_the_run() && !may_pass(record)
    })?;
    let mut uids = BTreeSet::new();
    for record in records {
        let lost = record
            .takes_along
            .as_ref()
            .map_or(&[][..], |contents| contents.objects());
        let shown = private.plan.takes_along.as_ref();
        if let Some(new) = lost
            .iter()
            .find(|lost| shown.is_some_and(|shown| !shown.contains(&lost.uid)))
        {
            return Err(Failure::outdated(format!(
                "{} would now be deleted with {}",
                new.subject, record.subject
            )));
        }
        uids.extend(lost.iter().map(|lost| lost.uid.clone()));
        if record.action == Action::Keep {
            call.warn(
                &record.subject,
                format!("It is not deleted: {}.", record.notes.join("; ")),
            );
        } else if let Some(cause) = Dialect::Terraform.refusal(record) {
            call.warn(
                &record.subject,
                format!(
                    "Its deletion would be refused now: {cause}. Another resource of this run may \
                     go first, so the apply decides."
                ),
            );
        } else if mode != Mode::Write {
            warn_of_losses(call, [record]);
        }
    }
    if mode == Mode::Write {
        ending(call, &planned.execute().await)??;
    }
    Ok(Some(uids))
}

/// Names what goes along with the subjects of `records`, which no attribute shows.
pub fn warn_of_losses<'r>(call: &Call<'_>, records: impl IntoIterator<Item = &'r Record>) {
    for record in records {
        let lost = record
            .takes_along
            .iter()
            .flat_map(|contents| contents.objects());
        let names = Vec::from_iter(lost.map(|lost| lost.subject.to_string())).join(", ");
        if !names.is_empty() {
            call.warn(
                &record.subject,
                format!("These are deleted with it: {names}."),
            );
        }
    }
}

/// Says that an unknown value may lead to a recreation.
pub fn warn_of_recreation(call: &Call<'_>, subject: impl ToString) {
    call.warn(
        subject,
        "It may be deleted and created again, if an immutable field turns out to differ.",
    );
}
