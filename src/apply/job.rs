//! `apply` as a job. `verify` is the same job, stopped after the plan.

use std::collections::{BTreeSet, HashMap};

use super::applyset::Parent;
use super::context::Context;
use super::execute::{await_ready, execute};
use super::lookup::find_dependencies;
use super::plan::{ApplyPlan, Input};
use super::read_ahead::EarlyReads;
use super::resolve::resolve;
use super::selection::leave_out;
use super::steps::order;
use crate::change::{Approval, Change, Error, Mode, Outcome, Record, Results, Target};
use crate::cluster::SchemaIndex;
use crate::manifest::Manifest;
use crate::parallel;
use crate::readiness::WaitRule;
use crate::workflow::Job;

/// Makes manifests true on a cluster.
pub struct Apply<'a> {
    context: Context<'a>,
    input: Input,
    _early_reads: EarlyReads<'a>,
}

impl<'a> Apply<'a> {
    /// Works out what `manifests` mean on this cluster, or everything that is wrong
    /// with them.
    pub async fn new(
        context: Context<'a>,
        index: &SchemaIndex,
        mut manifests: Vec<Manifest>,
    ) -> Result<Self, Vec<Error>> {
        let left_out = leave_out(context, &mut manifests).await?;
        let parent = context
            .options
            .applyset
            .as_ref()
            .map(|name| Parent::named(context, name));
        let set = parent.as_ref().map(|parent| parent.id.as_str());
        let early_reads = EarlyReads(context);
        let catalog = early_reads.load_catalog(index, &manifests).await?;
        let mut objects = resolve(context, catalog, manifests, set).await?;
        let mut former_parents = Vec::new();
        if let Some(parent) = &parent {
            if let Some(twin) = objects
                .iter()
                .find(|desired| desired.subject == parent.subject)
            {
                let message = format!(
                    "the input declares it too, at {}; give the set another name",
                    twin.location
                );
                return Err(parent.error(Error::input(message)).into());
            }
            former_parents = Parent::owned(context).await?;
            former_parents.retain(|former| former.id != parent.id);
        }
        for desired in &mut objects {
            desired.former_sets = former_parents
                .iter()
                .map(|former| former.id.clone())
                .collect();
        }
        let is_used = |rule: &&WaitRule| {
            objects
                .iter()
                .any(|desired| desired.wait_for.contains(rule))
        };
        if let Some(rule) = context.options.wait_for.iter().find(|rule| !is_used(rule)) {
            return Err(Error::input(format!(
                "the rule {rule} fits no object of the input; check its kind, name and field"
            ))
            .into());
        }
        let served = objects.iter().filter(|desired| desired.kind.is_served);
        let kinds = served
            .map(|desired| &desired.kind.resource)
            .chain(&left_out.kinds)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .cloned()
            .collect();
        Ok(Self {
            context,
            input: Input {
                steps: order(&objects)?,
                dependencies: find_dependencies(context, &objects).await?,
                objects,
                kinds,
                parent,
                former_parents,
                left_out,
            },
            _early_reads: early_reads,
        })
    }

    fn unused_ignore_rules(&self) -> impl Iterator<Item = String> {
        let fits = |path| {
            self.input
                .objects
                .iter()
                .any(|desired| desired.ignore.contains(path) && desired.schema().at(path).is_some())
        };
        let paths = self.context.options.ignore.iter().map(|rule| &rule.path);
        paths
            .filter(move |path| !fits(*path))
            .map(|path| format!("the ignored path {path} fits no object of the input"))
    }
}

impl Drop for Apply<'_> {
    /// Freeing thousands of values takes a while, and the report need not wait for that.
    fn drop(&mut self) {
        parallel::drop_elsewhere(std::mem::take(&mut self.input.objects));
    }
}

impl Job for Apply<'_> {
    type Plan = ApplyPlan;

    fn target(&self) -> Option<Target> {
        Some(self.context.cluster.target())
    }

    fn max_deletes(&self) -> Option<usize> {
        self.context.options.max_deletes
    }

    async fn plan(&self) -> Result<ApplyPlan, Vec<Error>> {
        Ok(self.input.plan(self.context).await?)
    }

    fn report(&self, plan: &ApplyPlan, mode: Mode) -> Outcome {
        let mut outcome = Outcome::new(mode);
        outcome
            .records
            .extend(plan.set.as_ref().and_then(|set| set.parent_record.clone()));
        outcome
            .records
            .extend(plan.changes.iter().map(|planned| planned.record.clone()));
        outcome.records.extend(
            plan.deletions
                .iter()
                .map(|deletion| deletion.record.clone()),
        );
        if let Some(set) = &plan.set {
            outcome.token = set.parent.token().map(String::from);
        }
        // A hook may share its name with an object that is applied, or with another hook.
        for hook in &self.input.left_out.hooks {
            if outcome
                .records
                .iter()
                .all(|record| record.subject != hook.subject)
            {
                outcome.records.push(hook.clone());
            }
        }
        if self.context.options.strict {
            outcome.require_confirmation();
        }
        outcome.warnings.extend(
            self.unused_ignore_rules()
                .chain(self.context.cluster.warnings()),
        );
        if let Some(secret) = self.context.cluster.secrets.read().unreadable()
            && outcome
                .records
                .iter()
                .flat_map(|record| &record.changes)
                .any(Change::is_hidden)
        {
            outcome.warnings.push(format!(
                "{secret} cannot be read, so old values that might hold a copy are hidden"
            ));
        }
        outcome
    }

    fn question(&self, plan: &ApplyPlan) -> Option<String> {
        let deletes = self
            .report(plan, Mode::Write)
            .records
            .iter()
            .any(Record::loses_objects);
        deletes.then(|| "This deletes objects. Go on?".into())
    }

    async fn execute(&self, plan: &ApplyPlan, approval: &Approval) -> Results {
        execute(self.context, &self.input, plan, approval).await
    }

    async fn observe(&self, plan: &ApplyPlan) -> Results {
        let mut results = Results::default();
        let items = self
            .input
            .objects
            .iter()
            .zip(&plan.changes)
            .filter(|(desired, _)| desired.is_awaited)
            .collect();
        await_ready(self.context, items, &HashMap::new(), &mut results).await;
        results
    }
}
