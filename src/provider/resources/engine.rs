//! Runs the workflow on manifests: first as a dry run, and then held to that dry run.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use super::change::{failures, warn_of};
use super::target::Target;
use crate::apply::{Apply, Context, Options};
use crate::change::{Approval, Error, Mode, Outcome, Progress, Record, Refusal, Subject};
use crate::manifest::Manifest;
use crate::normalize::facts::{CRD, is_built_in_group};
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::report::Dialect;
use crate::retry::RetryPolicy;
use crate::workflow::{self, Approver, Job, Reviewed};

/// How long discovery may lag behind a CRD that another resource has just created.
const DISCOVERY_LAG: Duration = Duration::from_secs(10);

/// Terraform shows progress itself.
struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str, _: usize) {}
    fn advance(&self) {}
    fn waiting(&self, _: &str) {}
}

/// What a dry run found.
pub struct Preview {
    pub outcome: Outcome,
    /// The objects that were left out, since their kind does not exist yet.
    pub unserved: Vec<Subject>,
}

/// What a job needs to run on `target`.
pub fn context<'a>(target: &'a Target, options: &'a Options) -> Context<'a> {
    Context {
        cluster: &target.cluster,
        options,
        progress: &Silent,
    }
}

/// Plans `job`, and writes nothing.
pub async fn dry_run(call: &Call<'_>, job: &impl Job) -> Outcome {
    workflow::run(job, Mode::DryRun, Approver::Flags, &call.provider.interrupt).await
}

/// Carries out `job`, as far as `approved` covers it.
pub async fn write(call: &Call<'_>, job: &impl Job, approved: Vec<Record>) -> Outcome {
    let server = job.target().map(|target| target.server).unwrap_or_default();
    let approver = Approver::Reviewed(Reviewed {
        server,
        approval: Approval::of(approved),
    });
    workflow::run(job, Mode::Write, approver, &call.provider.interrupt).await
}

/// The job of applying `manifests`.
pub async fn apply_job(
    context: Context<'_>,
    manifests: Vec<Manifest>,
) -> Result<Apply<'_>, Vec<Error>> {
    let index = context.cluster.schema_index().await.map_err(Error::from)?;
    Apply::new(context, &index, manifests).await
}

/// Gives a CRD that was just created the time to be served.
pub async fn await_kinds(target: &Target, manifests: &[Manifest]) -> Result<(), Failure> {
    let brings_its_own = manifests
        .iter()
        .any(|manifest| manifest.subject.group_kind() == CRD);
    let mut retries = RetryPolicy::new(DISCOVERY_LAG.min(target.cluster.limits.timeout));
    while !brings_its_own
        && !unserved(target, manifests).await?.is_empty()
        && retries.pause(None).await
    {}
    Ok(())
}

/// The custom resources among `manifests` whose kind the cluster does not serve.
async fn unserved<'m>(
    target: &Target,
    manifests: &'m [Manifest],
) -> Result<Vec<&'m Manifest>, Error> {
    let mut served = BTreeMap::new();
    let mut unserved = Vec::new();
    for manifest in manifests {
        let Subject { group, kind, .. } = &manifest.subject;
        if is_built_in_group(group) {
            continue;
        }
        let resources = match served.entry((group, &manifest.version)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(target.cluster.resources(group, &manifest.version).await?)
            }
        };
        if !resources.iter().any(|resource| resource.kind == *kind) {
            unserved.push(manifest);
        }
    }
    Ok(unserved)
}

impl Preview {
    /// Plans `manifests`, less those of a kind that another resource may yet bring.
    pub async fn of(
        call: &Call<'_>,
        target: &Target,
        options: &Options,
        manifests: &[Manifest],
    ) -> Result<Self, Failure> {
        let context = context(target, options);
        let errors = match apply_job(context, manifests.to_vec()).await {
            Ok(job) => {
                return Ok(Self {
                    outcome: dry_run(call, &job).await,
                    unserved: Vec::new(),
                });
            }
            Err(errors) => errors,
        };
        let mut left_out = unserved(target, manifests).await?;
        left_out.retain(|manifest| {
            errors
                .iter()
                .any(|error| error.location.as_ref() == Some(&manifest.location))
        });
        if left_out.is_empty() {
            return Err(errors.into());
        }
        let unserved: Vec<_> = left_out
            .iter()
            .map(|manifest| manifest.subject.clone())
            .collect();
        let rest = manifests
            .iter()
            .filter(|manifest| !unserved.contains(&manifest.subject));
        let job = apply_job(context, rest.cloned().collect()).await?;
        let mut preview = Self {
            outcome: dry_run(call, &job).await,
            unserved,
        };
        // Such an object may well be a member, at a version that is served.
        let records = std::mem::take(&mut preview.outcome.records).into_iter();
        preview.outcome.records = records
            .filter(|record| !preview.is_unserved(&record.subject))
            .collect();
        Ok(preview)
    }

    /// Whether `subject` is among the objects that were left out.
    pub fn is_unserved(&self, subject: &Subject) -> bool {
        self.unserved
            .iter()
            .any(|other| other.group_kind() == subject.group_kind() && other.name == subject.name)
    }

    /// Fails for each refusal that another resource cannot be expected to lift.
    pub fn refusals(&self) -> Result<(), Failure> {
        failures(&self.outcome, fails_the_plan)
    }

    /// Gives the warnings, with each refusal that may be lifted before the apply.
    pub fn warn(&self, call: &Call<'_>) {
        warn_of(call, &self.outcome);
        for subject in &self.unserved {
            call.warn(subject, "The cluster does not serve its kind and version yet, so it is checked only in the apply.");
        }
        for record in self
            .outcome
            .records
            .iter()
            .filter(|record| !fails_the_plan(record))
        {
            if let Some(cause) = Dialect::Terraform.refusal(record) {
                call.warn(
                    &record.subject,
                    format!("The apply fails unless this is mended first: {cause}"),
                );
            }
        }
    }
}

/// A namespace may yet come, and an object that is being deleted may yet go.
fn fails_the_plan(record: &Record) -> bool {
    record.stops_the_run()
        && !matches!(
            record.refusal,
            Some(Refusal::MissingNamespace(_) | Refusal::BeingDeleted)
        )
}
