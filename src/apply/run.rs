//! One run of `apply` or `verify` over the whole input.

use std::collections::BTreeSet;

use super::applyset::{ApplySet, Scope, enrol};
use super::execute::{execute, execute_wave};
use super::plan::{Plan, survey};
use super::ready::await_ready;
use super::removal::{self, Removal};
use super::resolve::{Desired, resolve};
use super::{Context, prune};
use crate::change::{Action, Mode, Outcome, Problem, Record, Status, Subject};
use crate::cluster::{self, SchemaIndex};
use crate::manifest::Manifest;
use crate::normalize::facts::NAMESPACE;

pub struct Run<'a> {
    context: Context<'a>,
    objects: Vec<Desired>,
    plans: Vec<Plan>,
    removals: Vec<Removal>,
    set: Option<ApplySet>,
    /// The records that the set had before being renamed, which go once their members have moved.
    former_records: Vec<Removal>,
    /// What must be done to the set's record before any member is written.
    recording: Option<Record>,
    problems: Vec<Problem>,
}

impl<'a> Run<'a> {
    /// Reads and compares. Writes nothing.
    pub async fn plan(
        context: Context<'a>,
        index: &SchemaIndex,
        manifests: Vec<Manifest>,
    ) -> Result<Self, Vec<Problem>> {
        let read_set = async {
            let Some(name) = &context.options.applyset else { return Ok(None) };
            ApplySet::read(context, name).await.map(Some).map_err(|problem| vec![problem])
        };
        let (objects, set) = futures::join!(resolve(context, index, manifests), read_set);
        let (mut objects, set) = (objects?, set?);
        if let Some((set, twin)) =
            set.as_ref().and_then(|set| Some((set, objects.iter().find(|it| it.subject == set.subject)?)))
        {
            return Err(vec![set.problem(format!(
                "the input declares it too, at {}; give the set another name",
                twin.place
            ))]);
        }
        let mut former = ApplySet::held(context).await.map_err(|problem| vec![problem])?;
        former.retain(|former| set.as_ref().is_some_and(|set| set.id != former.id));
        objects.iter_mut().for_each(|desired| enrol(desired, set.as_ref(), &former));
        let (plans, removals) =
            futures::join!(survey(context, &objects), prune::plan(context, set.as_ref(), &former, &objects));
        let removals = removals
            .map_err(|error| vec![Problem::new(format!("cannot list the set's members: {error}"))])?;
        let former_records = former.iter().filter_map(ApplySet::removal).collect();
        let mut run = Self {
            context,
            objects,
            plans,
            removals,
            set,
            former_records,
            recording: None,
            problems: Vec::new(),
        };
        run.plan_recording().await;
        Ok(run)
    }

    async fn plan_recording(&mut self) {
        let scope = self.scope();
        let Some(set) = self.set.as_mut().filter(|set| !set.covers(&scope)) else { return };
        let action = if set.exists() { Action::Update } else { Action::Create };
        let mut record = Record::new(set.subject.clone(), action).noting("the set's record");
        let is_namespace_new = self
            .plans
            .iter()
            .any(|it| it.record.action == Action::Create && is_home(&it.record.subject, set));
        if self.context.mode != Mode::Verify && !is_namespace_new {
            record.refusal = set
                .widen(self.context.cluster, &scope, cluster::Run::Dry)
                .await
                .err()
                .map(|error| error.to_string());
        }
        self.recording = Some(record);
    }

    /// Where members are once this run has pruned.
    fn scope(&self) -> Scope {
        let Some(set) = &self.set else { return Scope::default() };
        let spared: Vec<_> =
            self.removals.iter().filter(|it| it.record.action == Action::Keep && !it.is_released).collect();
        let mut managers = if spared.is_empty() { BTreeSet::new() } else { set.scope().managers };
        managers.insert(self.context.options.field_manager.clone());
        set.scope_of(
            self.objects.iter().map(|it| &it.subject).chain(spared.iter().map(|it| &it.record.subject)),
            managers,
        )
    }

    /// The token that the last successful run stored in the set's record.
    pub fn token(&self) -> Option<&str> {
        self.set.as_ref()?.token()
    }

    /// What has been found, and done, so far.
    pub fn outcome(&self) -> Outcome {
        let removed = self.removals.iter().chain(&self.former_records).map(|it| &it.record);
        let records = self.plans.iter().map(|plan| &plan.record).chain(removed);
        let is_idle =
            |path| !self.objects.iter().any(|it| it.ignore.contains(path) && it.schema().at(path).is_some());
        let idle_rules =
            self.context.options.ignore.iter().map(|rule| &rule.path).filter(|path| is_idle(*path));
        let warnings = idle_rules.map(|path| format!("--ignore {path} fits no object of the input"));
        Outcome {
            records: self.recording.iter().chain(records).cloned().collect(),
            warnings: warnings.chain(self.context.cluster.warnings()).collect(),
            problems: self.problems.clone(),
            ..Outcome::new(self.context.mode)
        }
    }

    /// The end of a run that writes nothing, given its outcome so far.
    pub async fn conclude(mut self, planned: Outcome) -> Outcome {
        if !self.context.options.wait || self.context.mode != Mode::Verify || planned.status() != Status::Ok {
            return planned;
        }
        self.await_ready().await;
        self.outcome()
    }

    /// `may_recreate_unseen`: whether an object that is planned late may be recreated although no one was asked.
    pub async fn execute(mut self, may_recreate_unseen: bool) -> Outcome {
        if let Err(problem) = self.write(may_recreate_unseen).await {
            self.problems.push(problem);
        }
        if self.context.cluster.interrupt.is_cancelled() {
            self.problems.push(Problem::interrupted());
        }
        self.outcome()
    }

    /// Stops at the first step that fails. A failure that belongs to an object is in its record.
    async fn write(&mut self, may_recreate_unseen: bool) -> Result<(), Problem> {
        let (context, scope) = (self.context, self.scope());
        if let (Some(set), Some(record)) = (&mut self.set, &mut self.recording) {
            if !execute_wave(context, &self.objects, &mut self.plans, |it| is_home(&it.subject, set), false)
                .await
            {
                return Ok(());
            }
            set.widen(context.cluster, &scope, cluster::Run::Real)
                .await
                .map_err(|error| set.problem(error))?;
            record.done = true;
        }
        // What replaces an object is ready before that object is pruned.
        let is_done = execute(context, &self.objects, &mut self.plans, may_recreate_unseen).await
            && (!context.options.wait || self.await_ready().await)
            && removal::execute(context, &mut self.removals, context.options.wait).await
            && removal::execute(context, &mut self.former_records, false).await;
        if let Some(set) = self.set.as_mut().filter(|_| is_done) {
            let remaining = Some(&scope).filter(|_| context.options.prune);
            set.close(context.cluster, remaining, context.options.token.as_deref())
                .await
                .map_err(|error| set.problem(error))?;
        }
        Ok(())
    }

    async fn await_ready(&mut self) -> bool {
        self.context.progress.begin("waiting", 0);
        await_ready(self.context, &self.objects, &mut self.plans, |_| true).await
    }
}

/// Whether `subject` is the namespace that the set's record lives in.
pub fn is_home(subject: &Subject, set: &ApplySet) -> bool {
    subject.group_kind() == NAMESPACE && subject.name == set.namespace()
}
