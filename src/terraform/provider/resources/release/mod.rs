//! `tfsafe_release`: a set whose input is a Helm chart.

mod chart;
mod files;

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use serde_json::Value;

use crate::change::{Action, Approval, Mode, Outcome, Record, Subject};
use crate::normalize::metadata;
use crate::terraform::provider::baseline::Live;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments;
use crate::terraform::provider::kubernetes::run::{ending_of, warn_of_losses};
use crate::terraform::provider::kubernetes::set::{
    DELETED, Origin, Set, names, parents_and_members, removals,
};
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::lifecycle::{
    Applied, COMMON, Change, Found, Presence, Resource, Step, TakenAlong, Verdict,
};
use crate::terraform::provider::outcome::{Occasion, differs, failures, judge_plan};
use crate::terraform::provider::private::{Instance, MARK};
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

async fn is_installed_by_helm(set: &Set<'_>) -> Result<bool, Failure> {
    let client = &set.target.client;
    Ok(client
        .is_installed_by_helm(&set.name.name, set.namespace())
        .await?)
}

/// What the attribute `changes` says of `records`. Another resource may write between the two plan
/// calls, so what only changes an owner is left out.
fn changes(records: &[Record]) -> BTreeMap<String, String> {
    let change = |record: &Record| match record.action {
        Action::Delete if record.is_auxiliary => {
            Some(format!("{DELETED}: {}", record.notes.join("; ")))
        }
        _ if record.is_auxiliary && record.action.is_drift() && !record.notes.is_empty() => {
            record.notes.first().cloned()
        }
        Action::Create => Some("will be created".into()),
        Action::Update | Action::Unknown if !record.changes.is_empty() => Some(
            Vec::from_iter(record.changes.iter().map(|change| change.path.as_str())).join(", "),
        ),
        _ => None,
    };
    records
        .iter()
        .filter_map(|record| Some((record.subject.to_string(), change(record)?)))
        .collect()
}

/// The objects that the chart renders as members of its set.
fn declared(records: &[Record]) -> impl Iterator<Item = &Subject> {
    let is_member = |record: &&Record| !record.is_auxiliary && record.location.is_some();
    records
        .iter()
        .filter(is_member)
        .map(|record| &record.subject)
}

/// What Helm has installed is not in the set yet, and is the release's all the same.
async fn review(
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
        set.review(change, step, outcome).await.map(drop)
    }
}

/// What the apply may do. An install is approved as a whole, since its own CRDs may change what it
/// renders.
fn approval(step: Step, planned: &State, records: &[Record]) -> Result<Approval, Failure> {
    if step != Step::Update {
        return Ok(Approval::Flags);
    }
    let named = planned.entries("removals");
    let mut removals = removals(records).into_keys();
    match removals.find(|name| !named.contains_key(name.as_str())) {
        Some(name) => Err(Failure::outdated(format!(
            "{name} would be deleted, and the plan did not say so"
        ))),
        None => Ok(Approval::of(records.to_vec())),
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
        Origin::Chart.stored_name(state)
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
        instance.private.baseline.files = files::digests(&instance.state);
        ["removals", "changes"]
            .into_iter()
            .for_each(|name| instance.state.set(name, map([])));
        let Some(target) = Target::for_refresh(call, &mut instance).await? else {
            return Ok(Some(instance));
        };
        let set = Set::stored(Origin::Chart, &target, &instance)?;
        let survey = set.survey(&instance.private).await?;
        let is_imported = instance.state.is_imported();
        let is_missing =
            is_imported && survey.live_parent().is_none() && !is_installed_by_helm(&set).await?;
        if is_missing || set.has_passed_on(&survey, &instance.private) {
            return Ok(None);
        }
        let mut records = Vec::new();
        if !is_imported {
            let chart = chart::chart(&instance.state)?;
            if let Ok(planned) = target.client.plan_chart(&set.options, &chart).await {
                records = planned.outcome.records;
            }
        }
        set.refreshed(&mut instance, &survey, &records);
        Ok(Some(instance))
    }

    async fn look(&self, change: Change<'_>) -> Result<Found, Failure> {
        let (prior, private) = (change.prior, change.private);
        let target = Target::connect(change.call, change.arguments).await?;
        let id = Origin::Chart.declared_id(None, change.arguments)?;
        let has_moved = target.iter().any(|target| target.is_new_for(change));
        let name = id.as_deref().map(|id| Origin::Chart.name(id)).transpose()?;
        let (Some(target), Some(id)) = (&target, id) else {
            return Ok(Found::unknown(name, has_moved));
        };
        target.check(&private.baseline)?;
        let set = Set::declared(Origin::Chart, target, &id, change, Step::Update)?;
        let survey = set.survey(private).await?;
        let presence = match survey.live_parent() {
            _ if prior.is_some() && !has_moved && !survey.has_another_owner() => Presence::Own,
            Some(parent) if metadata::label(parent, MARK).is_some() => Presence::Marked,
            None if !is_installed_by_helm(&set).await? => Presence::Absent,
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
        let (call, arguments) = (change.call, change.arguments);
        let (prior, private) = (change.prior, change.private);
        files::check(change)?;
        let id = Origin::Chart.declared_id(None, arguments)?;
        let (Some(target), Some(id)) = (Target::connect(call, arguments).await?, id) else {
            return Ok(Verdict::Write);
        };
        planned.set("cluster", target.attribute(change));
        planned.set("id", id.as_str());
        if !arguments.is_known() {
            call.warn(
                format!("The values of the release {id} are not known yet"),
                "This plan names no change. The apply stops if it would delete an object, and a \
                 new plan then names that.",
            );
            return Ok(Verdict::Write);
        }
        let set = Set::declared(Origin::Chart, &target, &id, change, step)?;
        let chart = chart::chart(arguments)?;
        let rendering = target.client.plan_chart(&set.options, &chart);
        let outcome = rendering.await?.outcome;
        // What another resource makes first may be just what the render needs.
        if step == Step::Create && !outcome.errors.is_empty() && !change.precedes_deletion {
            for error in &outcome.errors {
                call.warn(
                    format!("The {set} cannot be planned yet"),
                    format!(
                        "{error}. Another resource of this run may change that, so the apply \
                         decides."
                    ),
                );
            }
            return Ok(Verdict::Write);
        }
        if private.plan.replaces.is_some() && prior.is_none() {
            failures(&outcome, |record| record.error.is_some())?;
            set.judge_deletion(change).await?;
            return Ok(Verdict::Write);
        }
        review(change, step, &set, &outcome).await?;
        judge_plan(call, &outcome, Occasion::Write)?;
        let records = &outcome.records;
        warn_of_losses(call, records);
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
        // Terraform would show an unknown list as if every object were removed.
        let objects = list(names(declared(records)));
        if prior.is_some_and(|prior| *prior.get("objects") == objects) {
            planned.set("objects", objects);
        }
        let lines = arguments::drift(arguments, records);
        let had_secrets = prior.is_some_and(|prior| !prior.get("set_sensitive").is_nil());
        if arguments::shows_values(arguments) && !had_secrets && !lines.is_empty() {
            call.warn(
                format!("What changes in the release {id}"),
                lines.join("; "),
            );
        }
        let is_work = |record: &Record| differs(record) || (record.is_auxiliary && record.writes());
        Ok(Verdict::in_sync_if(!records.iter().any(is_work)))
    }

    async fn apply(
        &self,
        change: Change<'_>,
        step: Step,
        mut state: State,
    ) -> Result<Applied, Failure> {
        let (call, arguments) = (change.call, change.arguments);
        let digests = files::check(change)?;
        let target = Target::require(call, arguments).await?;
        let id = Origin::Chart
            .declared_id(None, arguments)?
            .unwrap_or_default();
        let set = Set::declared(Origin::Chart, &target, &id, change, step)?;
        let chart = chart::chart(arguments)?;
        let planned = target.client.plan_chart(&set.options, &chart).await?;
        review(change, step, &set, &planned.outcome).await?;
        let approval = approval(step, &state, &planned.outcome.records)?;
        state.resolve("changes", text_map(changes(&planned.outcome.records)));
        let mut outcome = ending_of(call, step, &planned.execute_under(&approval).await)?;
        let (mut live, mut members) = (Live::new(), BTreeSet::new());
        match set.survey(change.private).await {
            Ok(after) => {
                (live, members) = (parents_and_members(&after), names(after.members.keys()))
            }
            Err(failure) => outcome = outcome.and(Err(failure)),
        }
        state.resolve("objects", list(members));
        let instance = set.applied(change, state, &live, digests);
        Ok(Applied { instance, outcome })
    }

    async fn destroy(
        &self,
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<TakenAlong, Failure> {
        if instance.state.is_imported() && instance.state.texts("objects").next().is_none() {
            call.warn(
                self.name(&instance.state)?,
                "Helm still holds it, since it was never applied. It is only forgotten; `helm \
                 uninstall` deletes it.",
            );
        }
        Set::destroy(Origin::Chart, call, instance, mode).await
    }

    async fn mark(
        &self,
        call: &Call<'_>,
        state: &State,
        mark: Option<&str>,
    ) -> Result<(), Failure> {
        Origin::Chart.mark(call, state, mark).await
    }
}
