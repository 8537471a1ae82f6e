//! `tfsafe_release`: a set whose input is a Helm chart.

mod chart;

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde_json::Value;

use super::applyset::apply::destroy;
use super::applyset::plan::{judge_deletion, removals, review};
use super::applyset::set::{Set, declared_id, names, parents_and_members, parse_id};
use crate::change::{Action, Approval, Mode, Outcome, Record, Subject};
use crate::command::RELEASE_PREFIX;
use crate::normalize::metadata;
use crate::terraform::provider::baseline::Seen;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments;
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::object_id::ObjectId;
use crate::terraform::provider::kubernetes::run::{ending_of, warn_of_losses};
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::lifecycle::{
    Applied, COMMON, Change, Found, Presence, Resource, Step, TakenAlong, Verdict,
};
use crate::terraform::provider::outcome::{Occasion, differs, failures, judge_plan};
use crate::terraform::provider::private::{Instance, MARK, Private};
use crate::terraform::provider::schema::Role::{Computed, Optional, Required, Sensitive};
use crate::terraform::provider::schema::types::{ANY, BOOL, LIST, MAP, STRING};
use crate::terraform::provider::schema::{Attribute, Schema};
use crate::terraform::provider::state::{State, list, map, text_map};

#[rustfmt::skip]
const ATTRIBUTES: &[Attribute] = &[
    ("name", STRING, Required, "The release's name. A new one replaces it."),
    ("namespace", STRING, Optional, "Its namespace. By default `default`, as for `helm_release`."),
    ("create_namespace", BOOL, Optional, "Create that namespace if it is missing. A destroy leaves it."),
    ("chart", STRING, Required, "A folder, an archive, a URL, or a name in `repository`."),
    ("version", STRING, Optional, "The chart's version. By default the latest."),
    ("repository", STRING, Optional, "The URL of a repository or of an OCI registry."),
    ("repository_username", STRING, Optional, "A user of that."),
    ("repository_password", STRING, Sensitive, "That user's password."),
    ("values", LIST, Optional, "Values, as YAML texts. A later one wins."),
    ("set", ANY, Optional, "A list of `{ name, value, type }`, as for `--set`."),
    ("set_list", ANY, Optional, "A list of `{ name, value }`, where each value is a list."),
    ("set_sensitive", ANY, Sensitive, "The same as `set`, for what a plan must not show. A number is passed as text."),
    ("wait", BOOL, Optional, "Wait until every object is ready. True by default."),
    ("wait_for", LIST, Optional, "Rules to wait for, such as `Ingress/web:status.loadBalancer.ingress[0].hostname`."),
    ("timeout", STRING, Optional, "How long to wait for the objects, and for each hook: `10m`, or seconds. By default `5m`."),
    ("force_conflicts", BOOL, Optional, "Overwrite a value that another manager has set. Without it, that fails the plan."),
    ("show_values", BOOL, Optional, "Show the old and the new value in each line of `drift`, and in a warning for what the plan changes. It has no effect beside `set_sensitive`."),
    ("objects", LIST, Computed, "The release's objects, without its hooks and `crds/`."),
    ("changes", MAP, Computed, "Each object that an update writes, with its fields, and each hook that it runs."),
    ("removals", MAP, Computed, "Each object that the plan deletes or recreates. The apply deletes no other."),
    ("cluster", STRING, Computed, "The cluster that it lives on."),
];

/// The resource.
pub struct Release;

fn name_of(id: &str) -> Result<Subject, Failure> {
    let name = parse_id(id)
        .map_err(|_| Failure::invalid("id", "The id of a release is NAMESPACE/NAME."))?;
    Ok(Subject::new(
        "",
        "Release",
        name.namespace.as_deref(),
        &name.name,
    ))
}

fn id_of(arguments: &State) -> Result<Option<String>, Failure> {
    let mut arguments = arguments.clone();
    if arguments.given("namespace").is_none() && !arguments.is_unknown("namespace") {
        arguments.set("namespace", "default");
    }
    declared_id(None, &arguments)
}

fn set_id(id: &str) -> String {
    id.replacen('/', &format!("/{RELEASE_PREFIX}"), 1)
}

/// `instance` as the state of its set.
fn as_set(instance: &Instance) -> Instance {
    let mut instance = instance.clone();
    instance
        .state
        .set("id", set_id(instance.state.text("id").unwrap_or_default()));
    instance
}

fn set_of<'t>(
    target: &'t Target,
    id: &str,
    change: Change<'_>,
    step: Step,
) -> Result<Set<'t>, Failure> {
    let takes_over = step == Step::Finish || change.prior.is_some_and(State::is_imported);
    let mut set = Set::new(
        target,
        &set_id(id),
        Change {
            prior: None,
            ..change
        },
        takes_over,
    )?;
    set.options.wait = change.arguments.get("wait").as_bool().unwrap_or(true);
    Ok(set)
}

/// What the attribute `changes` says of `records`. Another resource may write between the two plan
/// calls, so what only changes an owner is left out.
fn changes(records: &[Record]) -> BTreeMap<String, String> {
    let change = |record: &Record| match record.action {
        _ if record.is_auxiliary && record.action.is_drift() && !record.notes.is_empty() => {
            record.notes.first().cloned()
        }
        Action::Create => Some("will be created".into()),
        Action::Update if !record.changes.is_empty() => Some(
            Vec::from_iter(record.changes.iter().map(|change| change.path.as_str())).join(", "),
        ),
        _ => None,
    };
    records
        .iter()
        .filter_map(|record| Some((record.subject.to_string(), change(record)?)))
        .collect()
}

fn check_chart(change: Change<'_>) -> Result<BTreeMap<String, String>, Failure> {
    let files = Files::with_digests(chart::digests(change.arguments));
    files.check(&change.private.baseline)?;
    Ok(files.digests)
}

/// What Helm has installed is not in the set yet, and is the release's all the same.
async fn review_release(
    change: Change<'_>,
    step: Step,
    set: &Set<'_>,
    outcome: &Outcome,
) -> Result<(), Failure> {
    let takes_over = outcome
        .records
        .iter()
        .any(|record| record.is_auxiliary && record.action == Action::Delete);
    if takes_over && change.prior.is_some() {
        Ok(())
    } else {
        review(change, step, set, outcome).await.map(drop)
    }
}

#[async_trait]
impl Resource for Release {
    fn schema(&self) -> Schema {
        Schema::new(
            "tfsafe_release",
            "Installs a Helm chart, with a plan that names each field that changes.",
            &[ATTRIBUTES, arguments::OWNING, COMMON],
        )
    }

    fn name(&self, state: &State) -> Result<Subject, Failure> {
        name_of(state.text("id").unwrap_or_default())
    }

    fn move_from(&self, type_name: &str, state: &Value) -> Option<Result<Instance, Failure>> {
        let name = state["name"]
            .as_str()
            .filter(|_| type_name == "helm_release")?;
        Some(self.import(&format!(
            "{}/{name}",
            state["namespace"].as_str().unwrap_or("default")
        )))
    }

    async fn generate(&self, _: &Call<'_>, _: State) -> Result<State, Failure> {
        Err(Failure::new(
            "No configuration can be generated for a release",
            "Write its block with the chart and the values that it was installed from.",
        ))
    }

    async fn refresh(
        &self,
        call: &Call<'_>,
        mut instance: Instance,
    ) -> Result<Option<Instance>, Failure> {
        instance.private.baseline.files = chart::digests(&instance.state);
        ["removals", "changes"]
            .into_iter()
            .for_each(|name| instance.state.set(name, map([])));
        let Some(target) = Target::for_refresh(call, &mut instance).await? else {
            return Ok(Some(instance));
        };
        let (set, name) = (
            Set::stored(&target, &as_set(&instance))?,
            self.name(&instance.state)?,
        );
        let survey = set.survey(&instance.private).await?;
        let is_missing = instance.state.is_imported()
            && survey.live_parent().is_none()
            && !target
                .client
                .is_installed_by_helm(&name.name, set.namespace())
                .await?;
        if is_missing || set.has_passed_on(&survey, &instance.private) {
            return Ok(None);
        }
        let Instance { state, private } = &mut instance;
        let mut records = Vec::new();
        if !state.is_imported()
            && let Ok(planned) = target
                .client
                .plan_chart(&set.options, &chart::chart(state)?)
                .await
        {
            records = planned.outcome.records;
        }
        private.baseline.objects = Seen::all(&parents_and_members(&survey));
        state.set("name", name.name.as_str());
        state.set("objects", list(names(survey.members.keys())));
        state.set("drift", list(arguments::drift(state, &records)));
        Ok(Some(instance))
    }

    async fn look(&self, change: Change<'_>) -> Result<Found, Failure> {
        let Change {
            call,
            prior,
            private,
            arguments,
            ..
        } = change;
        let (target, id) = (Target::connect(call, arguments).await?, id_of(arguments)?);
        let has_moved = target
            .as_ref()
            .zip(prior)
            .is_some_and(|(target, prior)| !target.is_home_of(prior, private));
        let name = id.as_deref().map(name_of).transpose()?;
        let (Some(target), Some(id), Some(release)) = (&target, id, &name) else {
            return Ok(Found {
                name,
                id: String::new(),
                presence: Presence::Unknown,
                has_moved,
            });
        };
        target.check(&private.baseline)?;
        let set = set_of(target, &id, change, Step::Update)?;
        let survey = set.survey(private).await?;
        let presence = match survey.live_parent() {
            _ if prior.is_some() && !has_moved && !survey.has_another_owner() => Presence::Own,
            Some(parent) if metadata::label(parent, MARK).is_some() => Presence::Marked,
            None if !target
                .client
                .is_installed_by_helm(&release.name, set.namespace())
                .await? =>
            {
                Presence::Absent
            }
            _ => Presence::Other,
        };
        Ok(Found {
            name,
            id,
            presence,
            has_moved,
        })
    }

    fn outline(&self, change: Change<'_>, planned: &mut State) {
        planned.set("removals", map([]));
        if change.prior.is_none() {
            planned.set("changes", map([]));
        }
    }

    async fn plan(
        &self,
        change: Change<'_>,
        step: Step,
        planned: &mut State,
    ) -> Result<Verdict, Failure> {
        let Change {
            call,
            prior,
            private,
            arguments,
            ..
        } = change;
        check_chart(change)?;
        let (Some(target), Some(id)) = (Target::connect(call, arguments).await?, id_of(arguments)?)
        else {
            return Ok(Verdict::Write);
        };
        planned.set("cluster", target.attribute(prior, private));
        planned.set("id", id.as_str());
        if !arguments.is_known() {
            call.warn(format!("The values of the release {id} are not known yet"), "This plan names no change. The apply stops if it would delete an object, and a new plan then names that.");
            return Ok(Verdict::Write);
        }
        let (set, chart) = (
            set_of(&target, &id, change, step)?,
            chart::chart(arguments)?,
        );
        // What another resource makes first may be just what the render needs.
        let outcome = match target
            .client
            .plan_chart(&set.options, &chart)
            .await?
            .outcome
        {
            outcome
                if step == Step::Create
                    && !outcome.errors.is_empty()
                    && !change.precedes_deletion =>
            {
                outcome.errors.iter().for_each(|error| call.warn(format!("The release {id} cannot be planned yet"), format!("{error}. Another resource of this run may change that, so the apply decides.")));
                return Ok(Verdict::Write);
            }
            outcome => outcome,
        };
        if let (Some(former), None) = (&private.plan.replaces, prior) {
            failures(&outcome, |record| record.error.is_some())?;
            let former = format!(
                "{}/{}",
                former.namespace.as_deref().unwrap_or_default(),
                former.name
            );
            judge_deletion(change, &set, Some(parse_id(&set_id(&former))?)).await?;
            return Ok(Verdict::Write);
        }
        review_release(change, step, &set, &outcome).await?;
        judge_plan(call, &outcome, Occasion::Write)?;
        let records = &outcome.records;
        records
            .iter()
            .for_each(|record| warn_of_losses(call, record));
        if step != Step::Update {
            call.warn(
                format!("What the release {id} creates"),
                Vec::from_iter(changes(records).into_keys()).join(", "),
            );
            return Ok(Verdict::Write);
        }
        if private.baseline.cluster.is_some() {
            planned.set("removals", text_map(removals(records)));
        }
        planned.set("changes", text_map(changes(records)));
        let lines = arguments::drift(arguments, records);
        let had_secrets = prior.is_some_and(|prior| !prior.get("set_sensitive").is_nil());
        if arguments::shows_values(arguments) && !had_secrets && !lines.is_empty() {
            call.warn(
                format!("What changes in the release {id}"),
                lines.join("; "),
            );
        }
        let is_idle = !records
            .iter()
            .any(|record| differs(record) || (record.is_auxiliary && record.writes()));
        Ok(if is_idle {
            Verdict::InSync
        } else {
            Verdict::Write
        })
    }

    async fn apply(
        &self,
        change: Change<'_>,
        step: Step,
        mut state: State,
    ) -> Result<Applied, Failure> {
        let Change {
            call,
            prior,
            private,
            arguments,
            ..
        } = change;
        let digests = check_chart(change)?;
        let (target, id) = (
            Target::require(call, arguments).await?,
            id_of(arguments)?.unwrap_or_default(),
        );
        let set = set_of(&target, &id, change, step)?;
        let planned = target
            .client
            .plan_chart(&set.options, &chart::chart(arguments)?)
            .await?;
        review_release(change, step, &set, &planned.outcome).await?;
        // An install is approved as a whole, since its own CRDs may change what it renders.
        let approval = match (
            step,
            removals(&planned.outcome.records)
                .into_keys()
                .find(|name| !state.entries("removals").contains_key(name.as_str())),
        ) {
            (Step::Update, Some(name)) => {
                return Err(Failure::outdated(format!(
                    "{name} would be deleted, and the plan did not say so"
                )));
            }
            (Step::Update, None) => Approval::of(planned.outcome.records.clone()),
            _ => Approval::Flags,
        };
        state.resolve("changes", text_map(changes(&planned.outcome.records)));
        let outcome = ending_of(call, step, &planned.execute_under(&approval).await)?;
        let (live, members, outcome) = match set.survey(private).await {
            Ok(after) => (
                parents_and_members(&after),
                names(after.members.keys()),
                outcome,
            ),
            Err(failure) => (
                Default::default(),
                Default::default(),
                outcome.and(Err(failure)),
            ),
        };
        state.resolve("id", id);
        state.resolve("cluster", target.attribute(prior, private));
        state.resolve("objects", list(members));
        let mut private = Private {
            owner: set.options.owner.as_ref().map(|owner| owner.id.clone()),
            ..target.private(&live)
        };
        private.baseline.files = digests;
        Ok(Applied {
            instance: Instance { state, private },
            outcome,
        })
    }

    async fn destroy(
        &self,
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<TakenAlong, Failure> {
        if instance.state.is_imported() && instance.state.texts("objects").next().is_none() {
            call.warn(self.name(&instance.state)?, "Helm still holds it, since it was never applied. It is only forgotten; `helm uninstall` deletes it.");
        }
        destroy(call, &as_set(instance), mode).await
    }

    async fn mark(
        &self,
        call: &Call<'_>,
        state: &State,
        mark: Option<&str>,
    ) -> Result<(), Failure> {
        let Subject {
            namespace, name, ..
        } = self.name(state)?;
        Target::require(call, state)
            .await?
            .mark(
                ObjectId::new(
                    "v1",
                    "ConfigMap",
                    namespace.as_deref(),
                    &format!("{RELEASE_PREFIX}{name}"),
                ),
                mark,
            )
            .await
    }
}
