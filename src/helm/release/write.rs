//! Carries out the plan of a release.

use super::{DELETE, Origin, Release, ReleasePlan, UPGRADE, helm_secrets};
use crate::apply::Context;
use crate::change::{Action, Error, Mode, Outcome, Record};
use crate::helm::draft::{Draft, Revision};
use crate::helm::generated::Generated;
use crate::helm::record::{Debt, Memory, ReleaseRecord};
use crate::helm::runs::{Tally, bare, outside_the_set, plan_apply};
use crate::manifest::Manifest;
use crate::normalize::facts::{CRD, NAMESPACE};

impl Release<'_> {
    /// Takes the steps until one fails. The debt is recorded before the first write to the release,
    /// and cleared after its last hook, so a run that is killed anywhere is taken up again.
    pub(super) async fn write(&self, plan: &ReleasePlan, tally: &mut Tally<'_>) -> Option<()> {
        let context = self.context;
        tally.hooks = plan.hooks.clone();
        let rendered_again = self.lay_foundations(plan, tally).await?;
        let draft = rendered_again.as_ref().unwrap_or(&plan.draft);
        let [pre, post] = plan.phases(draft);
        let mut record = plan.record.clone().filter(|_| plan.writes_record);
        let owe = |record: &ReleaseRecord, finished_hooks| Memory {
            owed: Some(Debt {
                is_install: plan.is_install,
                finished_hooks,
                revision: draft.chart.as_ref().map_or(0, |revision| revision.number),
                generated: draft
                    .chart
                    .as_ref()
                    .map(|revision| revision.generated.clone())
                    .unwrap_or_default(),
            }),
            ..record.memory.clone()
        };
        if let Some(record) = &mut record {
            tally
                .check(record.store(context, owe(record, None)).await)
                .then_some(())?;
            let shown = plan
                .outcome
                .records
                .iter()
                .filter(|shown| shown.subject == record.subject);
            shown.for_each(|shown| {
                tally.results.insert(Record {
                    done: true,
                    ..shown.clone()
                })
            });
        }
        pre.run(context, tally).await.then_some(())?;
        self.write_ordinary(draft, tally).await.then_some(())?;
        if let (Some(record), false) = (&mut record, post.hooks.is_empty()) {
            let [event, _] = plan.events();
            tally
                .check(
                    record
                        .store(context, owe(record, Some(draft.digest(&[event]))))
                        .await,
                )
                .then_some(())?;
        }
        post.run(context, tally).await.then_some(())?;
        let has_namesake = post.hooks.iter().any(|hook| {
            draft
                .ordinary
                .iter()
                .any(|manifest| manifest.subject == hook.0.subject)
        });
        (!has_namesake || self.write_ordinary(draft, tally).await).then_some(())?;

        let record = record.as_mut()?;
        let memory = Memory {
            revision: draft
                .chart
                .as_ref()
                .map_or(record.memory.revision, |revision| revision.number),
            generated: self.learn_generated(draft, &record.memory, tally).await,
            upgrade_hooks: draft.digest(&UPGRADE),
            delete_hooks: draft.texts(&DELETE),
            owed: None,
        };
        if draft.takeover().is_some() {
            // Helm's Secrets must not go before the record can stand in for them.
            tally
                .check(
                    record
                        .store(
                            context,
                            Memory {
                                owed: Some(Debt::default()),
                                ..memory.clone()
                            },
                        )
                        .await,
                )
                .then_some(())?;
            tally
                .delete(
                    context,
                    helm_secrets(draft)
                        .map(|(subject, _)| bare(&subject, "Helm's release"))
                        .collect(),
                )
                .await
                .then_some(())?;
        }
        tally
            .check(record.store(context, memory).await)
            .then_some(())
    }

    /// Writes the CRDs and namespaces that the hooks and the record need. A chart may render more
    /// once its CRDs are served, and then this gives the new draft.
    async fn lay_foundations(
        &self,
        plan: &ReleasePlan,
        tally: &mut Tally<'_>,
    ) -> Option<Option<Draft>> {
        let draft = &plan.draft;
        let is_planned = |manifest: &Manifest, test: fn(Action) -> bool| {
            plan.outcome
                .records
                .iter()
                .any(|record| record.subject == manifest.subject && test(record.action))
        };
        let namespaces = draft.ordinary.iter().filter(|manifest| {
            manifest.subject.group_kind() == NAMESPACE
                && is_planned(manifest, |action| action == Action::Create)
        });
        tally
            .hooks
            .extend(namespaces.clone().map(|manifest| manifest.subject.clone()));
        let due = Vec::from_iter(
            draft
                .foundations
                .iter()
                .filter(|manifest| is_planned(manifest, Action::writes))
                .chain(namespaces)
                .cloned(),
        );
        let brings_kinds = due.iter().any(|manifest| {
            manifest.subject.group_kind() == CRD && is_planned(manifest, Action::is_drift)
        });
        if !due.is_empty() {
            let options = outside_the_set(&draft.options(self.context));
            tally
                .run(
                    plan_apply(
                        Context {
                            options: &options,
                            ..self.context
                        },
                        due,
                    )
                    .await,
                    None,
                )
                .await
                .then_some(())?;
        }
        let (Origin::Chart(source), Some(revision), true) = (
            &self.origin,
            draft.chart.as_ref().filter(|revision| revision.is_new),
            brings_kinds,
        ) else {
            return Some(None);
        };
        match Revision::next(&source.renderer, revision.number, revision.takeover.clone()).await {
            Ok(revision) => Some(Some(Draft {
                foundations: draft.foundations.clone(),
                ..Draft::of_revision(self.context, source, revision)
            })),
            Err(errors) => {
                tally.add(Outcome::failed(Mode::Write, errors));
                None
            }
        }
    }

    async fn write_ordinary(&self, draft: &Draft, tally: &mut Tally<'_>) -> bool {
        let options = draft.options(self.context);
        let planned = plan_apply(
            Context {
                options: &options,
                ..self.context
            },
            draft.manifests(),
        )
        .await;
        tally
            .run(
                planned,
                draft.chart.as_ref().map(|revision| &revision.renewed),
            )
            .await
    }

    async fn learn_generated(
        &self,
        draft: &Draft,
        memory: &Memory,
        tally: &mut Tally<'_>,
    ) -> Generated {
        let (
            Origin::Chart(source),
            Some(Revision {
                number,
                render,
                is_new,
                takeover,
                ..
            }),
        ) = (&self.origin, &draft.chart)
        else {
            return Generated::default();
        };
        if !is_new && takeover.is_none() {
            return memory.generated.clone();
        }
        let learned = async {
            let after = source.renderer.render(*number).await?;
            let again = if Generated::has_any(render, &after) {
                source.renderer.render_again(*number).await?
            } else {
                after.clone()
            };
            Ok::<_, Vec<Error>>(Generated::learn(render, &after, &again))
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
