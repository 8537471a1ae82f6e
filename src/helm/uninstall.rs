//! The deletion of a set that has a release's record, as a job. It needs no chart.

use super::hook::Hook;
use super::phase::{Phase, merge};
use super::record::ReleaseRecord;
use super::runs::{Tally, bare};
use crate::apply::{Context, Delete, SetName};
use crate::change::{Action, Approval, Error, Mode, Outcome, Results, Subject, Target};
use crate::manifest::{self, Input};
use crate::normalize::facts::NAMESPACE;
use crate::workflow::{Job, Planned};

/// Runs the delete hooks around the deletion of the set.
pub struct Uninstall<'a> {
    context: Context<'a>,
    name: &'a SetName,
    record: ReleaseRecord,
    hooks: Vec<Hook>,
}

/// What an uninstall is to do.
pub struct UninstallPlan {
    outcome: Outcome,
    hooks: Vec<Subject>,
    /// Whether the release's namespace goes, and with it the record and the place for a last hook.
    deletes_namespace: bool,
}

impl<'a> Uninstall<'a> {
    /// Reads the hooks from `record`. None runs if the members are to stay.
    pub fn new(
        context: Context<'a>,
        name: &'a SetName,
        record: ReleaseRecord,
    ) -> Result<Self, Vec<Error>> {
        let texts = record
            .memory
            .delete_hooks
            .iter()
            .filter(|_| !context.options.keeps_members)
            .map(|text| ("the release's record".into(), text.clone()));
        let mut hooks = manifest::read_any(&Input {
            texts: texts.collect(),
            ..Input::default()
        })?;
        for hook in &mut hooks {
            hook.subject.namespace = hook
                .subject
                .namespace
                .take()
                .or(record.subject.namespace.clone());
        }
        Ok(Self {
            context,
            name,
            record,
            hooks: hooks.into_iter().map(Hook).collect(),
        })
    }

    async fn plan_set(&self) -> Planned<Delete<'a>> {
        Planned::of(
            Delete::Set(self.context, self.name),
            Mode::DryRun,
            &self.context.cluster.interrupt,
        )
        .await
    }

    fn phases(&self, deletes_namespace: bool) -> [Phase<'_>; 2] {
        [
            Phase::of(&self.hooks, "pre-delete"),
            Phase::of(
                if deletes_namespace { &[] } else { &self.hooks },
                "post-delete",
            ),
        ]
    }
}

impl Job for Uninstall<'_> {
    type Plan = UninstallPlan;

    fn target(&self) -> Option<Target> {
        Some(self.context.cluster.target())
    }

    fn max_deletes(&self) -> Option<usize> {
        self.context.options.max_deletes
    }

    async fn plan(&self) -> Result<UninstallPlan, Vec<Error>> {
        let mut outcome = self.plan_set().await.outcome;
        let is_home = |subject: &Subject| {
            subject.group_kind() == NAMESPACE
                && self.record.subject.namespace.as_ref() == Some(&subject.name)
        };
        let deletes_namespace = outcome
            .records
            .iter()
            .any(|record| record.action == Action::Delete && is_home(&record.subject));
        let [pre, post] = self.phases(deletes_namespace);
        let (first, last) =
            futures::try_join!(pre.preview(self.context), post.preview(self.context))?;
        let hooks = first
            .iter()
            .chain(&last)
            .map(|record| record.subject.clone())
            .collect();
        merge(&mut outcome.records, first, true);
        merge(&mut outcome.records, last, false);
        outcome.records.push(self.record.shown(Action::Delete));
        Ok(UninstallPlan {
            outcome,
            hooks,
            deletes_namespace,
        })
    }

    fn report(&self, plan: &UninstallPlan, mode: Mode) -> Outcome {
        Outcome {
            mode,
            ..plan.outcome.clone()
        }
    }

    fn question(&self, _: &UninstallPlan) -> Option<String> {
        Some("Delete these?".into())
    }

    async fn execute(&self, plan: &UninstallPlan, approval: &Approval) -> Results {
        let mut tally = Tally {
            approval,
            hooks: plan.hooks.clone(),
            results: Results::default(),
        };
        let [pre, post] = self.phases(plan.deletes_namespace);
        if pre.run(self.context, &mut tally).await
            && tally.run(Ok(self.plan_set().await), None).await
            && post.run(self.context, &mut tally).await
        {
            tally
                .delete(
                    self.context,
                    vec![bare(&self.record.subject, "the release's record")],
                )
                .await;
        }
        tally.results
    }
}
