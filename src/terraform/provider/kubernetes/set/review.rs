//! Holds what the engine plans for a set to the baseline, and to the rule that a set takes in no
//! stranger unasked.

use super::address::{Set, parents_and_members};
use super::origin::Origin;
use crate::change::{Outcome, Record, Refusal, Subject};
use crate::command::Survey;
use crate::normalize::metadata;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::ledger::Claim;
use crate::terraform::provider::lifecycle::{Change, Step};
use crate::terraform::provider::outcome::failures;

impl Set<'_> {
    /// Tests `outcome`, and gives the set and the objects that it adopts. The set is read after the
    /// engine has, so that no edit slips in between.
    pub async fn review(
        &self,
        change: Change<'_>,
        step: Step,
        outcome: &Outcome,
    ) -> Result<(Survey, Vec<Subject>), Failure> {
        failures(outcome, |_| false)?;
        let survey = self.survey(change.private).await?;
        let (baseline, live) = (&change.private.baseline, parents_and_members(&survey));
        let records = || outcome.records.iter().filter(|record| !record.is_auxiliary);
        if matches!(step, Step::Update | Step::Replace) && baseline.cluster.is_some() {
            baseline.check(records(), &live)?;
        }
        let is_stranger = |record: &&Record| {
            record.uid.is_some()
                && record.location.is_some()
                && !live.contains_key(&record.subject)
                && !matches!(record.refusal, Some(Refusal::OtherSet(_)))
        };
        let mut adopted = Vec::new();
        for Record { subject, .. } in Vec::from_iter(records().filter(is_stranger)) {
            if !self.was_left_by_release(subject).await? {
                adopted.push(subject.clone());
            }
        }
        let refused = adopted
            .iter()
            .filter_map(|subject| self.refuse_adoption(change, subject));
        refused.collect::<Failure>().into_result()?;
        Ok((survey, adopted))
    }

    fn refuse_adoption(&self, change: Change<'_>, subject: &Subject) -> Option<Failure> {
        let advice = if self.origin == Origin::Chart {
            "A release takes in only what is marked as its own. Give the object the annotations \
             meta.helm.sh/release-name and meta.helm.sh/release-namespace, or keep the chart from \
             making it."
        } else if !change.arguments.flag("adopt") {
            "Set `adopt` to take it in."
        } else if change.call.ledger().claim(subject, Claim::Taken) {
            return None;
        } else {
            "Another resource holds it. Let that one forget it, with a `removed` block that has \
             `destroy = false`."
        };
        let summary = format!("{subject} already exists, and is no member of the set");
        Some(Failure::new(summary, advice))
    }

    /// Whether a release of this name made the object and kept it. Helm goes by the same annotations.
    async fn was_left_by_release(&self, subject: &Subject) -> Result<bool, Failure> {
        if self.origin != Origin::Chart {
            return Ok(false);
        }
        let client = &self.target.client;
        let Some(kind) = client.kind(subject, "v1").await? else {
            return Ok(false);
        };
        let live = client.get(&kind, subject).await?.unwrap_or_default();
        Ok(metadata::helm_release(&live) == Some((self.namespace(), &self.name.name)))
    }
}
