//! An install or an upgrade as a job: the foundations, the pre hooks, the ordinary objects and the
//! post hooks, in that order.

mod write;

use super::draft::{Draft, Source};
use super::hook::Hook;
use super::phase::{Phase, hopeful, merge};
use super::record::ReleaseRecord;
use super::runs::{Tally, plan_apply};
use crate::apply::{Apply, Context, Survey, set_label};
use crate::change::{
    Action, Approval, Change, Error, Mode, Outcome, Record, Refusal, Results, Side, Subject,
    Target, digest,
};
use crate::cluster::SchemaIndex;
use crate::manifest::Manifest;
use crate::normalize::facts::{NAMESPACE, SECRET};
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

    fn action_on(&self, manifest: &Manifest) -> Action {
        let mut records = self.outcome.records.iter();
        let record = records.find(|record| record.subject == manifest.subject);
        record.map_or(Action::InSync, |record| record.action)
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
        let outcome = plan_apply(context.with(&options), draft.manifests())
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
        let context = self.context.with(&options);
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
        || debt.is_some_and(|debt| !debt.needs_no_hooks)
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
            plan.outcome.warnings.push(
                "this takes the release from Helm, and ends its history there. A controller or a \
                 Terraform state that still holds it would install it again"
                    .into(),
            );
        }
        plan.outcome.records = records;
        Ok(())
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
