//! An install or an upgrade as a job: the foundations, the pre hooks, the ordinary objects and the
//! post hooks, in that order.

use super::draft::{Draft, Revision, Source};
use super::generated::Generated;
use super::hook::Hook;
use super::phase::{Phase, hopeful, merge};
use super::record::{Debt, Memory, ReleaseRecord};
use super::runs::{Tally, bare, outside_the_set, plan_apply};
use crate::apply::{Apply, Context, Survey, set_label};
use crate::change::{
    Action, Approval, Change, Error, Mode, Outcome, Record, Refusal, Results, Side, Subject,
    Target, digest,
};
use crate::cluster::SchemaIndex;
use crate::manifest::Manifest;
use crate::normalize::facts::{CRD, NAMESPACE, SECRET};
use crate::normalize::metadata;
use crate::workflow::{self, Approver, Job};

const INSTALL: [&str; 2] = ["pre-install", "post-install"];
const UPGRADE: [&str; 2] = ["pre-upgrade", "post-upgrade"];
const DELETE: [&str; 2] = ["pre-delete", "post-delete"];

/// Where a release's objects come from.
pub enum Origin {
    Rendered(Vec<Manifest>),
    Chart(Box<Source>),
}

/// Makes input that has hooks true.
pub struct Release<'a> {
    pub context: Context<'a>,
    pub origin: Origin,
}

/// All that a release's run is to do.
pub struct ReleasePlan {
    outcome: Outcome,
    draft: Draft,
    /// `None` outside a set, where nothing is recorded.
    record: Option<ReleaseRecord>,
    /// The hooks that run.
    hooks: Vec<Subject>,
    is_install: bool,
    runs_pre_hooks: bool,
    runs_post_hooks: bool,
    writes_record: bool,
}

impl ReleasePlan {
    fn events(&self) -> [&'static str; 2] {
        if self.is_install { INSTALL } else { UPGRADE }
    }

    fn phases<'d>(&self, draft: &'d Draft) -> [Phase<'d>; 2] {
        let hooks = |is_run| if is_run { &draft.hooks[..] } else { &[] };
        let [pre, post] = self.events();
        [
            Phase::of(hooks(self.runs_pre_hooks), pre),
            Phase::of(hooks(self.runs_post_hooks), post),
        ]
    }
}

/// Joining the set changes nothing that a hook could care about.
fn changes_an_object(record: &Record) -> bool {
    let label = set_label::path().to_string();
    let only_joins =
        record.action == Action::Update && record.changes.iter().all(|change| change.path == label);
    record.action.is_drift()
        && !only_joins
        && (record.location.is_some() || record.action == Action::Delete)
}

impl Job for Release<'_> {
    type Plan = ReleasePlan;

    fn target(&self) -> Option<Target> {
        Some(self.context.cluster.target())
    }

    fn max_deletes(&self) -> Option<usize> {
        self.context.options.max_deletes
    }

    async fn plan(&self) -> Result<ReleasePlan, Vec<Error>> {
        let context = self.context;
        let (mut record, mut set_exists) = (None, false);
        if let Some(name) = &context.options.applyset {
            let stored = record.insert(ReleaseRecord::read(context, name).await?);
            set_exists = stored.live.is_some() || Survey::exists(context, name).await?;
        }
        let draft = match (&self.origin, &record) {
            (Origin::Rendered(manifests), _) => Draft::of_manifests(context, manifests.clone()),
            (Origin::Chart(source), Some(record)) => {
                Draft::of_chart(context, source, record, set_exists).await?
            }
            (Origin::Chart(_), None) => {
                return Err(
                    Error::input("a chart needs a set, whose name is the release's").into(),
                );
            }
        };
        let options = draft.options(context);
        let outcome = plan_apply(
            Context {
                options: &options,
                ..context
            },
            draft.manifests(),
        )
        .await?
        .outcome;
        if !outcome.errors.is_empty() {
            return Err(outcome.errors);
        }
        let mut plan = decide(outcome, draft, record, set_exists);
        self.show_the_rest(&mut plan).await?;
        Ok(plan)
    }

    fn report(&self, plan: &ReleasePlan, mode: Mode) -> Outcome {
        let mut outcome = Outcome {
            mode,
            ..plan.outcome.clone()
        };
        if self.context.options.strict {
            outcome.require_confirmation();
        }
        outcome
    }

    fn question(&self, plan: &ReleasePlan) -> Option<String> {
        let is_loss = |record: &Record| {
            record.loses_objects() && !(record.is_auxiliary && record.action == Action::Recreate)
        };
        plan.outcome
            .records
            .iter()
            .any(is_loss)
            .then(|| "This deletes objects. Go on?".into())
    }

    async fn execute(&self, plan: &ReleasePlan, approval: &Approval) -> Results {
        let mut tally = Tally {
            approval,
            hooks: Vec::new(),
            results: Results::default(),
        };
        self.write(plan, &mut tally).await;
        tally.results
    }

    async fn observe(&self, plan: &ReleasePlan) -> Results {
        let mut tally = Tally {
            approval: &Approval::Flags,
            hooks: Vec::new(),
            results: Results::default(),
        };
        let options = plan.draft.options(self.context);
        let context = Context {
            options: &options,
            ..self.context
        };
        if options.wait || !options.wait_for.is_empty() {
            let verified = async {
                let index = SchemaIndex::default();
                let job = Apply::new(context, &index, plan.draft.manifests()).await?;
                Ok::<_, Vec<Error>>(
                    workflow::run(
                        &job,
                        Mode::Verify,
                        Approver::Flags,
                        &context.cluster.interrupt,
                    )
                    .await,
                )
            };
            tally.add(
                verified
                    .await
                    .unwrap_or_else(|errors| Outcome::failed(Mode::Verify, errors)),
            );
        }
        tally.results
    }
}

/// Decides which hooks run, given the plan of the ordinary objects. No I/O.
fn decide(
    outcome: Outcome,
    draft: Draft,
    record: Option<ReleaseRecord>,
    set_exists: bool,
) -> ReleasePlan {
    let memory = record.as_ref().map(|record| &record.memory);
    let debt = memory.and_then(|memory| memory.owed.as_ref());
    let is_install = match (debt, &record) {
        (Some(debt), _) => debt.is_install,
        (None, Some(_)) => !set_exists && draft.takeover().is_none(),
        (None, None) => outcome
            .records
            .iter()
            .all(|record| record.uid.is_none() || record.subject.group_kind() == NAMESPACE),
    };
    let has_changes = outcome.records.iter().any(changes_an_object);
    let is_same_revision = draft
        .chart
        .as_ref()
        .is_some_and(|revision| !revision.is_new);
    let has_new_hooks = !is_same_revision
        && memory.is_some_and(|memory| memory.upgrade_hooks != draft.digest(&UPGRADE));
    let runs_hooks = is_install
        || has_changes
        || debt.is_some()
        || (has_new_hooks && !draft.texts(&UPGRADE).is_empty());
    let [pre, _] = if is_install { INSTALL } else { UPGRADE };
    let is_past_pre_hooks =
        !has_changes && debt.is_some_and(|debt| debt.finished_hooks == Some(draft.digest(&[pre])));
    let has_news = draft
        .chart
        .as_ref()
        .is_some_and(|revision| revision.is_new || revision.takeover.is_some())
        || memory.is_some_and(|memory| memory.delete_hooks != draft.texts(&DELETE));
    let has_hooks = !draft
        .texts(if is_install { &INSTALL } else { &UPGRADE })
        .is_empty();
    let writes_record = record.as_ref().is_some_and(|record| {
        record.live.is_none()
            || has_news
            || has_new_hooks
            || debt.is_some()
            || (runs_hooks && has_hooks)
    });
    ReleasePlan {
        outcome,
        hooks: Vec::new(),
        is_install,
        runs_pre_hooks: runs_hooks && !is_past_pre_hooks,
        runs_post_hooks: runs_hooks,
        writes_record,
        draft,
        record,
    }
}

impl Release<'_> {
    /// Adds the hooks, the record and Helm's Secrets to the plan of the ordinary objects.
    async fn show_the_rest(&self, plan: &mut ReleasePlan) -> Result<(), Vec<Error>> {
        let (draft, context) = (&plan.draft, self.context);
        let [pre, post] = plan.phases(draft);
        let (first, last) = futures::try_join!(pre.preview(context), post.preview(context))?;
        plan.hooks = first
            .iter()
            .chain(&last)
            .map(|record| record.subject.clone())
            .collect();
        let mut records = std::mem::take(&mut plan.outcome.records);
        // A hook may bring the namespace, account or class that an ordinary object needs.
        if pre.hooks.iter().any(|hook| !hook.is_awaited()) {
            let brings_namespace = pre
                .hooks
                .iter()
                .any(|hook| hook.0.subject.group_kind() == NAMESPACE);
            let hope = |record: Record| match record.refusal {
                Some(Refusal::MissingNamespace(_)) if !brings_namespace => record,
                _ => hopeful(record),
            };
            records = records.into_iter().map(hope).collect();
        }
        for record in &mut records {
            record.is_auxiliary = draft
                .foundations
                .iter()
                .any(|manifest| manifest.subject == record.subject);
        }
        merge(&mut records, first, true);
        merge(&mut records, last, false);
        if let Some(record) = plan.record.as_ref().filter(|_| plan.writes_record) {
            let has_drift = records.iter().any(|record| record.action.is_drift());
            records.push(show_record(record, draft, has_drift));
        }
        if let Some(revision) = &draft.chart {
            records
                .iter_mut()
                .for_each(|record| revision.renewed.hide_in(record));
            plan.outcome
                .facts
                .push(("revision", revision.number.to_string()));
        }
        if draft.takeover().is_some() {
            let deletion = |(subject, uid)| {
                Record {
                    uid: Some(uid),
                    is_auxiliary: true,
                    ..Record::new(subject, Action::Delete)
                }
                .with_note("Helm's record of the release")
            };
            records.extend(helm_secrets(draft).map(deletion));
            plan.outcome.warnings.push("this takes the release from Helm, and ends its history there. A controller or a Terraform state that still holds it would install it again".into());
        }
        plan.outcome.records = records;
        Ok(())
    }

    /// Takes the steps until one fails. The debt is recorded before the first write to the release,
    /// and cleared after its last hook, so a run that is killed anywhere is taken up again.
    async fn write(&self, plan: &ReleasePlan, tally: &mut Tally<'_>) -> Option<()> {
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

/// How a plan shows the write of the release's record. The delete hooks that it keeps run much
/// later, so this is where they are reviewed.
fn show_record(record: &ReleaseRecord, draft: &Draft, has_drift: bool) -> Record {
    let mut shown = match &record.memory.owed {
        Some(_) => record
            .shown(Action::Update)
            .with_note("the last run did not finish"),
        // What changes no object is no drift.
        None if !has_drift => record.shown(Action::Own),
        None if record.live.is_some() => record.shown(Action::Update),
        None => record.shown(Action::Create),
    };
    let delete_hooks = draft
        .hooks
        .iter()
        .filter(|hook| DELETE.iter().any(|event| hook.runs_at(event)));
    for Hook(Manifest { subject, node, .. }) in delete_hooks {
        let text = node.to_yaml();
        if record.memory.delete_hooks.contains(&text) {
            continue;
        }
        let is_generated = draft
            .chart
            .as_ref()
            .is_some_and(|revision| revision.renewed.covers(subject));
        let content = if is_generated || subject.group_kind() == SECRET {
            "stored".into()
        } else {
            digest(text)
        };
        let name = format!("{} {}", subject.kind, subject.name);
        shown.changes.push(Change::new(
            format!("the delete hook {name}"),
            Side::Absent,
            Side::Shown(content.into()),
        ));
        shown
            .notes
            .push(format!("a later deletion runs the hook {name}"));
    }
    shown
}

/// The name and UID of each of Helm's Secrets that the run deletes.
fn helm_secrets(draft: &Draft) -> impl Iterator<Item = (Subject, String)> {
    let secrets = draft
        .takeover()
        .into_iter()
        .flat_map(|takeover| &takeover.secrets);
    secrets.map(|secret| {
        (
            Subject::new(
                "",
                "Secret",
                metadata::namespace(secret),
                metadata::name(secret),
            ),
            metadata::uid(secret).into(),
        )
    })
}
