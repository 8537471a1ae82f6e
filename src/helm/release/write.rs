//! Carries out the plan of a release.

use super::{DELETE, Origin, Release, ReleasePlan, UPGRADE, helm_secrets};
use crate::change::{Action, Error, Record, Subject};
use crate::helm::draft::{Draft, Revision};
use crate::helm::generated::Generated;
use crate::helm::record::{Debt, Memory, ReleaseRecord};
use crate::helm::runs::{Tally, bare, outside_the_set, plan_apply};
use crate::helm::takeover::Takeover;
use crate::manifest::Manifest;
use crate::normalize::facts::{CRD, NAMESPACE};

impl Release<'_> {
    /// Takes the steps until one fails. The debt is recorded before the first write to the release,
    /// and cleared after its last hook, so a run that is killed anywhere is taken up again.
    pub(super) async fn write(&self, plan: &ReleasePlan, tally: &mut Tally<'_>) {
        tally.hooks = plan.hooks.clone();
        if !self.lay_foundations(plan, tally).await {
            return;
        }
        let rendered_again = match self.render_for_new_kinds(plan).await {
            Ok(draft) => draft,
            Err(errors) => return tally.results.errors.extend(errors),
        };
        let draft = rendered_again.as_ref().unwrap_or(&plan.draft);
        let mut record = plan.record.clone().filter(|_| plan.writes_record);
        if self.write_phases(plan, draft, &mut record, tally).await
            && let Some(record) = &mut record
        {
            self.settle(draft, record, tally).await;
        }
    }

    /// Runs the hooks around the ordinary objects, and returns whether all succeeded.
    async fn write_phases(
        &self,
        plan: &ReleasePlan,
        draft: &Draft,
        record: &mut Option<ReleaseRecord>,
        tally: &mut Tally<'_>,
    ) -> bool {
        let context = self.context;
        let [pre, post] = plan.phases(draft);
        let mut debt = Debt {
            is_install: plan.is_install,
            needs_no_hooks: !plan.runs_post_hooks,
            helm_revision: draft.takeover().map_or(0, Takeover::last_number),
            ..Debt::default()
        };
        if let Some(revision) = &draft.chart {
            debt.revision = revision.number;
            debt.generated = revision.generated.clone();
        }
        if let Some(record) = record {
            if !tally.check(record.owe(context, debt.clone()).await) {
                return false;
            }
            let mut shown = plan.outcome.records.iter();
            if let Some(shown) = shown.rfind(|shown| shown.subject == record.subject) {
                tally.results.insert(Record {
                    done: true,
                    ..shown.clone()
                });
            }
        }
        if !pre.run(context, tally).await || !self.write_ordinary(draft, tally).await {
            return false;
        }
        if let Some(record) = record.as_mut().filter(|_| !post.hooks.is_empty()) {
            let [pre_event, _] = plan.events();
            debt.finished_hooks = Some(draft.digest(&[pre_event]));
            if !tally.check(record.owe(context, debt).await) {
                return false;
            }
        }
        // A hook that has the name of an ordinary object has displaced it.
        let is_ordinary =
            |subject: &Subject| draft.ordinary.iter().any(|one| one.subject == *subject);
        let has_namesake = post.hooks.iter().any(|hook| is_ordinary(&hook.0.subject));
        post.run(context, tally).await && (!has_namesake || self.write_ordinary(draft, tally).await)
    }

    /// Records the revision as finished, and ends Helm's history of a release that was taken over.
    async fn settle(&self, draft: &Draft, record: &mut ReleaseRecord, tally: &mut Tally<'_>) {
        let context = self.context;
        let revision = draft.chart.as_ref().map(|revision| revision.number);
        let memory = Memory {
            revision: revision.unwrap_or(record.memory.revision),
            generated: self.learn_generated(draft, &record.memory, tally).await,
            upgrade_hooks: draft.digest(&UPGRADE),
            delete_hooks: draft.texts(&DELETE),
            owed: None,
        };
        if let Some(takeover) = draft.takeover() {
            // Helm's Secrets must not go before the record can stand in for them.
            record.memory = memory.clone();
            let secrets = helm_secrets(draft).map(|(subject, _)| bare(&subject, "Helm's release"));
            let secrets = secrets.collect();
            let debt = Debt {
                needs_no_hooks: true,
                helm_revision: takeover.last_number(),
                revision: memory.revision,
                generated: memory.generated.clone(),
                ..Debt::default()
            };
            if !tally.check(record.owe(context, debt).await)
                || !tally.delete(context, secrets).await
            {
                return;
            }
        }
        tally.check(record.store(context, memory).await);
    }

    /// Writes the CRDs and namespaces that the hooks and the record need.
    async fn lay_foundations(&self, plan: &ReleasePlan, tally: &mut Tally<'_>) -> bool {
        let draft = &plan.draft;
        let is_new_namespace = |manifest: &&Manifest| {
            manifest.subject.group_kind() == NAMESPACE && plan.action_on(manifest) == Action::Create
        };
        let namespaces = Vec::from_iter(draft.ordinary.iter().filter(is_new_namespace).cloned());
        tally
            .hooks
            .extend(namespaces.iter().map(|manifest| manifest.subject.clone()));
        let mut due = draft.foundations.clone();
        due.retain(|manifest| plan.action_on(manifest).writes());
        due.extend(namespaces);
        if due.is_empty() {
            return true;
        }
        let options = outside_the_set(&draft.options(self.context));
        let planned = plan_apply(self.context.with(&options), due).await;
        tally.run(planned, None).await
    }

    /// A chart may render more once its CRDs are served, and then this gives the new draft.
    async fn render_for_new_kinds(&self, plan: &ReleasePlan) -> Result<Option<Draft>, Vec<Error>> {
        let (Origin::Chart(source), Some(revision)) = (&self.origin, &plan.draft.chart) else {
            return Ok(None);
        };
        let brings_kind = |manifest: &Manifest| {
            manifest.subject.group_kind() == CRD && plan.action_on(manifest).is_drift()
        };
        if !revision.is_new || !plan.draft.foundations.iter().any(brings_kind) {
            return Ok(None);
        }
        let next = Revision::next(&source.renderer, revision.number, revision.takeover.clone());
        Ok(Some(Draft {
            foundations: plan.draft.foundations.clone(),
            ..Draft::of_revision(self.context, source, next.await?)
        }))
    }

    async fn write_ordinary(&self, draft: &Draft, tally: &mut Tally<'_>) -> bool {
        let options = draft.options(self.context);
        let planned = plan_apply(self.context.with(&options), draft.manifests()).await;
        let renewed = draft.chart.as_ref().map(|revision| &revision.renewed);
        tally.run(planned, renewed).await
    }

    async fn learn_generated(
        &self,
        draft: &Draft,
        memory: &Memory,
        tally: &mut Tally<'_>,
    ) -> Generated {
        let (Origin::Chart(source), Some(revision)) = (&self.origin, &draft.chart) else {
            return Generated::default();
        };
        if !revision.is_new && revision.takeover.is_none() {
            return memory.generated.clone();
        }
        let learned = async {
            let after = source.renderer.render(revision.number).await?;
            let again = if Generated::has_any(&revision.render, &after) {
                source.renderer.render_again(revision.number).await?
            } else {
                after.clone()
            };
            Ok::<_, Vec<Error>>(Generated::learn(&revision.render, &after, &again))
        };
        learned.await.unwrap_or_else(|errors| {
            tally.results.warnings.extend(errors.iter().map(|error| {
                format!(
                    "the chart cannot be rendered again, so the next run is an upgrade: {error}"
                )
            }));
            Generated::default()
        })
    }
}
