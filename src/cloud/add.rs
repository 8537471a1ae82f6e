//! `add-cloud` as a job. `verify` is the same job, stopped after the plan.

use super::execute::execute;
use super::options::Context;
use super::plan::AddCloudPlan;
use crate::change::{Advice, Approval, Error, Mode, Outcome, Results, Target};
use crate::workflow::Job;

/// Makes a kubeconfig true on a controller, as a cloud and its credential.
pub struct AddCloud<'a> {
    pub context: Context<'a>,
    /// Whether the user said which cluster is meant, as opposed to taking the current
    /// context.
    pub names_its_cluster: bool,
    /// Whether a person is there to be asked.
    pub is_attended: bool,
    /// Gives a warning at once, and not only in the report.
    pub warn: &'a (dyn Fn(&str) + Sync),
}

impl AddCloud<'_> {
    /// A move of models to another cluster that the user may not have meant.
    fn unintended_move(&self, plan: &AddCloudPlan) -> Option<String> {
        if self.names_its_cluster {
            None
        } else {
            plan.moving
                .as_ref()
                .map(|moving| moving.description.clone())
        }
    }
}

impl Job for AddCloud<'_> {
    type Plan = AddCloudPlan;

    fn target(&self) -> Option<Target> {
        Some(self.context.kubeconfig.target())
    }

    async fn plan(&self) -> Result<AddCloudPlan, Vec<Error>> {
        Ok(AddCloudPlan::make(self.context).await?)
    }

    fn report(&self, plan: &AddCloudPlan, mode: Mode) -> Outcome {
        let mut outcome = Outcome {
            facts: plan.facts(self.context),
            records: plan.records().cloned().collect(),
            warnings: plan.warnings(self.context),
            ..Outcome::new(mode)
        };
        if mode != Mode::Verify
            && !self.is_attended
            && let Some(risk) = self.unintended_move(plan)
        {
            outcome
                .errors
                .push(Error::input(risk).with_advice(Advice::NameTheCluster));
        }
        outcome
    }

    fn question(&self, plan: &AddCloudPlan) -> Option<String> {
        let moving = plan.moving.as_ref()?;
        let is_risky = !self.names_its_cluster || !moving.stranded.is_empty();
        is_risky.then(|| format!("Go on, although {}?", moving.description))
    }

    /// Nothing is planned again on the way, so the approval has nothing more to cover.
    async fn execute(&self, plan: &AddCloudPlan, _: &Approval) -> Results {
        for warning in plan.moving.iter().flat_map(|moving| &moving.stranded) {
            (self.warn)(warning);
        }
        execute(self.context, plan).await
    }
}
