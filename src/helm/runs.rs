//! The runs of the engine of which a release is made, and how their results add up.

use serde_json::{Value, json};

use super::generated::Renewed;
use crate::apply::{Apply, Context, Delete, Options};
use crate::change::{
    Action, Approval, Error, Mode, Outcome, Record, Results, SourceLocation, Subject,
};
use crate::cluster::SchemaIndex;
use crate::manifest::Manifest;
use crate::normalize::Node;
use crate::workflow::{Job, Planned};

/// Plans to apply `manifests`.
pub async fn plan_apply<'a>(
    context: Context<'a>,
    manifests: Vec<Manifest>,
) -> Result<Planned<Apply<'a>>, Vec<Error>> {
    let index = SchemaIndex::default();
    Ok(Planned::of(
        Apply::new(context, &index, manifests).await?,
        Mode::DryRun,
        &context.cluster.interrupt,
    )
    .await)
}

/// Remembers the values of the Secrets among `manifests`, so that their copies are hidden.
pub fn learn_secrets(context: Context<'_>, manifests: &[Manifest]) {
    let is_secret = |manifest: &&Manifest| manifest.subject.kind == "Secret";
    context.learn_secrets(manifests.iter().filter(is_secret));
}

/// The options for objects that stand outside the set.
pub fn outside_the_set(options: &Options) -> Options {
    Options {
        namespace: options.namespace.clone(),
        allow_other_namespaces: options.allow_other_namespaces,
        field_manager: options.field_manager.clone(),
        former_managers: options.former_managers.clone(),
        helm_release: options.helm_release.clone(),
        force_conflicts: options.force_conflicts,
        allow_data_loss: options.allow_data_loss,
        hides_values: options.hides_values,
        ..Options::default()
    }
}

/// A manifest of an object of the core API that says no more than its name.
pub fn bare(subject: &Subject, origin: &str) -> Manifest {
    let object: Value =
        json!({"apiVersion": "v1", "kind": subject.kind, "metadata": {"name": subject.name}});
    Manifest {
        subject: subject.clone(),
        version: "v1".into(),
        location: SourceLocation {
            file: origin.into(),
            line: 1,
        },
        node: Node::from(&object),
    }
}

/// What the runs of one release have done so far.
pub struct Tally<'a> {
    pub approval: &'a Approval,
    /// What the hooks write. Their plans stand for whatever then has to be done to it.
    pub hooks: Vec<Subject>,
    pub results: Results,
}

impl Tally<'_> {
    /// Carries out `planned` if the approval covers it, and returns whether it succeeded. The
    /// earlier runs have changed the cluster, so this plan is newer than the one that was shown.
    pub async fn run(
        &mut self,
        planned: Result<Planned<impl Job>, Vec<Error>>,
        renewed: Option<&Renewed>,
    ) -> bool {
        let hide = |outcome: &mut Outcome| {
            renewed.iter().for_each(|renewed| {
                outcome
                    .records
                    .iter_mut()
                    .for_each(|record| renewed.hide_in(record))
            })
        };
        let mut outcome = match planned {
            Ok(mut planned) => {
                let exact = Approval::of(planned.outcome.records.clone());
                hide(&mut planned.outcome);
                let unapproved = planned.outcome.records.iter_mut().filter(|record| {
                    !record.stops_the_run() && !self.hooks.contains(&record.subject)
                });
                unapproved.for_each(|record| {
                    record.refusal = self.approval.check(record).err().or(record.refusal.take())
                });
                planned.execute_under(&exact).await
            }
            Err(errors) => Outcome::failed(Mode::Write, errors),
        };
        hide(&mut outcome);
        self.add(outcome)
    }

    /// Takes in what one run did, and returns whether it succeeded.
    pub fn add(&mut self, outcome: Outcome) -> bool {
        let has_succeeded =
            outcome.errors.is_empty() && !outcome.records.iter().any(Record::is_blocked);
        for record in outcome.records {
            // A later run finds in sync what an earlier one wrote.
            if record.is_blocked() || record.done || self.results.get(&record.subject).is_none() {
                self.results.insert(record);
            }
        }
        self.results.errors.extend(outcome.errors);
        self.results.warnings.extend(outcome.warnings);
        self.results.warnings.dedup();
        has_succeeded
    }

    /// Takes in how a step that has no record of its own has ended.
    pub fn check(&mut self, ending: Result<(), Error>) -> bool {
        ending
            .map_err(|error| self.results.errors.push(error))
            .is_ok()
    }

    /// Deletes objects through the guard, and returns whether all are gone.
    pub async fn delete(&mut self, context: Context<'_>, manifests: Vec<Manifest>) -> bool {
        if manifests.is_empty() {
            return true;
        }
        let options = outside_the_set(context.options);
        let job = Delete::Manifests(context.with(&options), manifests);
        let mut outcome = Planned::of(job, Mode::DryRun, &context.cluster.interrupt)
            .await
            .execute()
            .await;
        // A hook's own record says that it goes.
        outcome.records.retain(|record| {
            record.is_blocked()
                || (record.action == Action::Delete && !self.hooks.contains(&record.subject))
        });
        // No line of the input asks for these deletions.
        for record in &mut outcome.records {
            record.location = None;
        }
        self.add(outcome)
    }
}
