//! A dry run of as much of an input as can be judged before the apply.

use std::collections::BTreeMap;

use super::input::Input;
use super::target::Target;
use crate::change::{Mode, Outcome, Subject};
use crate::command::Options;
use crate::manifest::Manifest;
use crate::normalize::facts::{CRD, is_built_in_group};
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::lifecycle::Change;
use crate::terraform::provider::outcome::{Occasion, differs, judge_plan};

/// What a dry run found.
pub struct Preview {
    pub outcome: Outcome,
    /// The objects that were left out, since another resource may yet bring or change their kind.
    pub postponed: Vec<Subject>,
}

impl Preview {
    /// Plans `input`.
    pub async fn of(
        call: &Call<'_>,
        target: &Target,
        options: &Options,
        input: &Input,
    ) -> Result<Self, Failure> {
        let mut options = Options {
            prune: options.prune && !input.has_unnamed,
            ..options.clone()
        };
        if !input.is_known() {
            options.spared.extend(input.uncertain.iter().cloned());
            options.wait_for.clear();
        }
        let is_unsettled = |subject: &Subject| {
            input.uncertain.contains(subject) || call.ledger().changes_kind_of(subject)
        };
        let mut preview = Self {
            outcome: Outcome::new(Mode::DryRun),
            postponed: Vec::new(),
        };
        let first = target
            .client
            .plan_apply(&options, input.manifests.clone())
            .await
            .map(|planned| planned.outcome);
        preview.outcome = match first {
            Ok(outcome) => outcome,
            Err(errors) => {
                preview.postponed = unserved(target, &input.manifests).await?;
                preview.postponed.extend(
                    input
                        .manifests
                        .iter()
                        .map(|manifest| manifest.subject.clone())
                        .filter(is_unsettled),
                );
                if preview.postponed.is_empty() {
                    return Err(errors.into());
                }
                options.spared.extend(preview.postponed.iter().cloned());
                options.wait_for.clear();
                let rest = input
                    .manifests
                    .iter()
                    .filter(|manifest| !preview.postponed.contains(&manifest.subject));
                target
                    .client
                    .plan_apply(&options, rest.cloned().collect())
                    .await?
                    .outcome
            }
        };
        for record in &mut preview.outcome.records {
            if call.ledger().changes_kind_of(&record.subject) && record.error.take().is_some() {
                preview.postponed.push(record.subject.clone());
            }
        }
        Ok(preview)
    }

    /// Fails for what no other resource can mend, and warns of the rest.
    pub fn judge(&self, change: Change<'_>) -> Result<(), Failure> {
        let is_replacement = change.private.plan.replaces.is_some();
        let occasion = match (change.precedes_deletion, is_replacement) {
            (true, _) => Occasion::Deletion,
            (false, true) => Occasion::Replacement,
            (false, false) => Occasion::Write,
        };
        judge_plan(change.call, &self.outcome, occasion)?;
        for subject in &self.postponed {
            change.call.warn(
                subject,
                "The cluster does not serve its kind, version or fields yet, so it is checked \
                 only in the apply.",
            );
        }
        Ok(())
    }

    /// Whether nothing is to be written.
    pub fn is_in_sync(&self) -> bool {
        self.postponed.is_empty() && !self.outcome.records.iter().any(differs)
    }
}

/// The custom resources among `manifests` whose kind neither the cluster nor the input has.
pub async fn unserved(target: &Target, manifests: &[Manifest]) -> Result<Vec<Subject>, Failure> {
    let crds = manifests
        .iter()
        .filter(|manifest| manifest.subject.group_kind() == CRD);
    let own_groups = Vec::from_iter(
        crds.filter_map(|crd| crd.subject.name.split_once('.'))
            .map(|(_, group)| group),
    );
    let (client, mut answers) = (&target.client, BTreeMap::new());
    let mut unserved = Vec::new();
    for Manifest {
        subject, version, ..
    } in manifests
    {
        if is_built_in_group(&subject.group) || own_groups.contains(&subject.group.as_str()) {
            continue;
        }
        let key = (subject.group_kind(), version);
        let may_come = match answers.get(&key) {
            Some(known) => *known,
            None => {
                !client.serves(subject, version).await? && !client.is_built_in(&subject.group).await
            }
        };
        answers.insert(key, may_come);
        unserved.extend(may_come.then(|| subject.clone()));
    }
    Ok(unserved)
}
