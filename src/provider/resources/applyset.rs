//! `tfsafe_applyset`: a pruned set, held by a label on its parent.

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Applied, Change, Verdict, differs, drift, ending, failures};
use super::engine::{self, Preview};
use super::input;
use super::target::Target;
use super::values::Reads;
use crate::apply::{Delete, Options, SetName, Survey};
use crate::change::{Action, Mode, Record, Subject};
use crate::manifest::Manifest;
use crate::provider::baseline::{Baseline, Live, Seen};
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::{Instance, Private};
use crate::provider::state::{State, list, map};
use crate::terraform::random_id;

/// Reads an id, which is `NAMESPACE/NAME`.
pub fn parse_id(id: &str) -> Result<SetName, Failure> {
    let name = id
        .parse()
        .ok()
        .filter(|name: &SetName| name.namespace.is_some());
    name.ok_or_else(|| Failure::invalid("id", "The id of a set is NAMESPACE/NAME."))
}

/// The id that `config` declares, if that can be told yet.
pub async fn id(call: &Call<'_>, config: &State) -> Result<Option<String>, Failure> {
    match Target::connect(call, config).await? {
        Some(target) => declared_id(&target, config),
        None => Ok(None),
    }
}

fn declared_id(target: &Target, config: &State) -> Result<Option<String>, Failure> {
    let (Some(name), false) = (config.text("name"), config.is_unknown("namespace")) else {
        return Ok(None);
    };
    let namespace = config
        .text("namespace")
        .filter(|namespace| !namespace.is_empty());
    let namespace = namespace.unwrap_or(target.cluster.default_namespace());
    for (attribute, text) in [("name", name), ("namespace", namespace)] {
        if parse_id(&format!("default/{text}")).is_err() {
            return Err(Failure::invalid(
                attribute,
                "It takes lower-case letters, digits, - and .",
            ));
        }
    }
    Ok(Some(format!("{namespace}/{name}")))
}

/// One set on one cluster, with the engine's options for it.
struct Set<'t> {
    target: &'t Target,
    id: String,
    name: SetName,
    options: Options,
}

impl<'t> Set<'t> {
    fn new(
        target: &'t Target,
        id: &str,
        arguments: &State,
        holder: Option<String>,
    ) -> Result<Self, Failure> {
        let name = parse_id(id)?;
        let options = Options {
            namespace: name.namespace.clone(),
            applyset: Some(name.clone()),
            prune: true,
            holder,
            ..input::options(arguments)?
        };
        Ok(Self {
            target,
            id: id.into(),
            name,
            options,
        })
    }

    fn stored(target: &'t Target, Instance { state, private }: &Instance) -> Result<Self, Failure> {
        Self::new(
            target,
            state.text("id").unwrap_or_default(),
            state,
            private.holder.clone(),
        )
    }

    async fn survey(&self, baseline: &Baseline) -> Result<Survey, Failure> {
        let known: Vec<_> = baseline
            .objects
            .iter()
            .map(|seen| seen.subject.clone())
            .collect();
        Ok(Survey::read(
            engine::context(self.target, &self.options),
            &self.name,
            &known,
        )
        .await?)
    }

    /// A set that was imported has no holder of its own yet, and takes the parent over.
    fn is_held_by_another(&self, survey: &Survey) -> bool {
        let ours = self.options.holder.as_deref();
        survey.exists() && ours.is_some() && survey.holder() != ours
    }

    /// Plans the arguments in the state, which lack the write-only objects.
    async fn plan_last_applied(
        &self,
        call: &Call<'_>,
        instance: &Instance,
    ) -> Result<Vec<Record>, Failure> {
        let Instance { state, private } = instance;
        if state.is_imported() {
            return Ok(Vec::new());
        }
        let preview = Preview::of(
            call,
            self.target,
            &self.options,
            &input::set_objects(state)?,
        )
        .await?;
        let mut records = preview.outcome.records;
        records.retain(|record| !private.write_only.contains(&record.subject.to_string()));
        Ok(records)
    }
}

fn parents_and_members(survey: &Survey) -> Live {
    survey
        .parents
        .clone()
        .into_iter()
        .chain(survey.members.clone())
        .collect()
}

fn names<'s>(subjects: impl IntoIterator<Item = &'s Subject>) -> BTreeSet<String> {
    subjects.into_iter().map(Subject::to_string).collect()
}

/// Reads the set. A missing parent or member is drift.
pub async fn refresh(call: &Call<'_>, mut instance: Instance) -> Result<Option<Instance>, Failure> {
    instance.private.baseline.files = input::file_digests(&instance.state);
    instance.state.set("removals", map([]));
    let Some(target) = Target::for_refresh(call, &mut instance).await? else {
        return Ok(Some(instance));
    };
    let set = Set::stored(&target, &instance)?;
    let survey = set.survey(&instance.private.baseline).await?;
    if set.is_held_by_another(&survey) {
        call.warn(
            format!("The set {} leaves the state", set.id),
            "Another resource or module holds it now.",
        );
        return Ok(None);
    }
    if instance.state.is_imported() && !survey.exists() {
        return Ok(None);
    }
    let records = set
        .plan_last_applied(call, &instance)
        .await
        .unwrap_or_default();
    let Instance { state, private } = &mut instance;
    state.set("name", set.name.name.as_str());
    state.set("objects", list(names(survey.members.keys())));
    state.set("drift", list(drift(&records)));
    state.set(
        "values",
        Reads::parse(state, true)?.values(&survey.members, None),
    );
    private.baseline.objects = Seen::all(&parents_and_members(&survey));
    Ok(Some(instance))
}

/// Plans a create or an update.
pub async fn plan(change: Change<'_>, planned: &mut State) -> Result<Verdict, Failure> {
    let Change {
        call,
        prior,
        private,
        config,
    } = change;
    planned.set("removals", map([]));
    let files = check_files(change)?;
    let reads = Reads::parse(config, true)?;
    let Some(target) = Target::connect(call, config).await? else {
        return Ok(Verdict::Write);
    };
    target.check(&private.baseline)?;
    planned.set("cluster", target.attribute(prior));
    let Some(id) = declared_id(&target, config)? else {
        return Ok(Verdict::Write);
    };
    planned.set("id", id.as_str());
    let set = Set::new(&target, &id, config, private.holder.clone())?;
    let is_home = prior.is_some_and(|prior| target.is_home_of(prior));
    // Terraform deletes the old set first, so that only its name can be in the way.
    let is_replacement = prior.is_none() && private.replaces.is_some();
    if is_replacement || !config.is_known() {
        if private.replaces.as_ref() != Some(&id) {
            require_free_name(change, &set, &set.survey(&private.baseline).await?)?;
        }
        if is_home {
            call.warn(
                format!("The input of the set {id} is not known yet"),
                "This plan names no deletion, so the apply stops if one is needed. A new plan then names it.",
            );
        }
        return Ok(Verdict::Write);
    }

    let manifests = input::set_objects(config)?;
    reads.refuse_secrets(manifests.iter().map(|manifest| &manifest.subject))?;
    let (preview, survey) = review(change, &set, &manifests).await?;
    preview.warn(call);
    let records = &preview.outcome.records;
    // What is not fenced may be another by the time of the apply.
    let has_new_path = files
        .keys()
        .any(|path| !private.baseline.files.contains_key(path));
    let is_fenced = !has_new_path && (prior.is_none() || private.baseline.cluster.is_some());
    if is_fenced {
        planned.set(
            "removals",
            map(removals(records)
                .into_iter()
                .map(|(object, fate)| (object, fate.into()))),
        );
        planned.set("values", reads.planned(change, records));
    }
    if is_fenced && preview.unserved.is_empty() {
        let stays = |record: &&Record| record.location.is_some() || !differs(record);
        let members = records.iter().filter(stays).map(|record| &record.subject);
        planned.set(
            "objects",
            list(names(members.filter(|subject| *subject != survey.parent()))),
        );
    }
    let has_other_secrets = private.write_only != write_only_objects(&set, &manifests);
    if !is_home || has_other_secrets || !preview.unserved.is_empty() {
        return Ok(Verdict::Write);
    }
    Ok(Verdict::of(records))
}

fn write_only_objects(set: &Set<'_>, manifests: &[Manifest]) -> BTreeSet<String> {
    input::write_only_objects(manifests, set.name.namespace.as_deref().unwrap_or_default())
}

fn removals(records: &[Record]) -> BTreeMap<String, &'static str> {
    let fate = |record: &Record| match record.action {
        Action::Delete => Some("will be deleted"),
        Action::Recreate => Some("will be recreated"),
        _ => record.goes_with.as_ref().map(|_owner| "will be recreated"),
    };
    records
        .iter()
        .filter_map(|record| Some((record.subject.to_string(), fate(record)?)))
        .collect()
}

/// The digests of the files now. Fails if the plan saw others.
fn check_files(change: Change<'_>) -> Result<BTreeMap<String, String>, Failure> {
    let now = input::file_digests(change.config);
    for (path, then) in &change.private.baseline.files {
        if now.get(path).is_some_and(|digest| digest != then) {
            return Err(Failure::outdated(format!(
                "The files in {path} have changed"
            )));
        }
    }
    Ok(now)
}

/// Refuses a parent that is not this resource's own.
fn require_free_name(change: Change<'_>, set: &Set<'_>, survey: &Survey) -> Result<(), Failure> {
    let imported = change
        .prior
        .filter(|prior| set.target.is_home_of(prior) && change.private.holder.is_none());
    if let Some(prior) = imported {
        if prior.text("id") != Some(&set.id) {
            return Err(Failure::invalid(
                "name",
                "An imported set keeps its name and namespace until it has been applied once.",
            ));
        }
    } else if survey.exists() && (set.options.holder.is_none() || set.is_held_by_another(survey)) {
        return Err(Failure::exists(format!("The set {}", set.id), &set.id));
    }
    Ok(())
}

/// Runs the engine, and tests the result against the baseline.
async fn review(
    change: Change<'_>,
    set: &Set<'_>,
    manifests: &[Manifest],
) -> Result<(Preview, Survey), Failure> {
    let Change {
        call,
        prior,
        private,
        ..
    } = change;
    if manifests.is_empty() {
        return Err(Failure::invalid(
            "manifests",
            "The set has no objects. To delete them all, remove the resource.",
        ));
    }
    let preview = Preview::of(call, set.target, &set.options, manifests).await?;
    failures(&preview.outcome, |_| false)?;
    // The set is read after the engine has, so that no edit slips in between.
    let (survey, records) = (
        set.survey(&private.baseline).await?,
        &preview.outcome.records,
    );
    let (baseline, live) = (&private.baseline, parents_and_members(&survey));
    if prior.is_some_and(|prior| set.target.is_home_of(prior)) && baseline.cluster.is_some() {
        baseline.check(records, &live)?;
        let mut accounted_for: BTreeSet<_> = records.iter().map(|record| &record.subject).collect();
        accounted_for.insert(survey.parent());
        let has_vanished = |seen: &&Seen| {
            !accounted_for.contains(&seen.subject)
                && !seen.is_being_deleted()
                && !preview.is_unserved(&seen.subject)
        };
        if let Some(seen) = baseline.objects.iter().find(has_vanished) {
            return Err(Failure::outdated(format!(
                "{} is no longer in the set",
                seen.subject
            )));
        }
    }
    require_free_name(change, set, &survey)?;
    let strangers = records
        .iter()
        .filter(|record| record.uid.is_some() && !live.contains_key(&record.subject));
    let refuse = |record: &Record| {
        Failure::new(
            format!(
                "{} already exists, and is no member of the set",
                record.subject
            ),
            format!(
                "A set takes nothing over. Bring the object in with `tfsafe apply --applyset {}`, and import the set if it is new.",
                set.id
            ),
        )
    };
    strangers.map(refuse).collect::<Failure>().into_result()?;
    preview.refusals()?;
    Ok((preview, survey))
}

/// Creates or updates the set.
pub async fn apply(change: Change<'_>, mut state: State) -> Result<Applied, Failure> {
    let Change {
        call,
        prior,
        private,
        config,
    } = change;
    let files = check_files(change)?;
    let target = Target::require(call, config).await?;
    target.check(&private.baseline)?;
    let id = declared_id(&target, config)?.unwrap_or_default();
    let holder = private.holder.clone().unwrap_or_else(random_id);
    let mut set = Set::new(&target, &id, config, Some(holder))?;
    let (mut manifests, reads) = (input::set_objects(config)?, Reads::parse(config, true)?);
    let write_only = write_only_objects(&set, &manifests);
    engine::await_kinds(&target, &manifests).await?;
    let (preview, before) = review(change, &set, &manifests).await?;

    let records = preview.outcome.records;
    let shown = state.text_entries("removals");
    for record in records.iter().filter(|record| record.action.deletes()) {
        if !shown.contains_key(record.subject.to_string().as_str()) {
            call.warn(&record.subject, "It is left as it is, since the plan did not name it for removal. The next plan does.");
            set.options.prune = false;
            let is_its_manifest = |manifest: &Manifest| {
                Some(&manifest.location) == record.location.as_ref()
                    && manifest.subject.name == record.subject.name
            };
            manifests.retain(|manifest| !is_its_manifest(manifest));
        }
    }
    let job = engine::apply_job(engine::context(&target, &set.options), manifests).await?;
    let outcome = ending(call, &engine::write(call, &job, records).await)?;

    let (after, outcome) = match set.survey(&private.baseline).await {
        Ok(after) => (after, outcome),
        Err(failure) => (before, outcome.and(Err(failure))),
    };
    if outcome.is_err() || state.is_unknown("objects") {
        state.set("objects", list(names(after.members.keys())));
    }
    state.resolve("id", id);
    state.resolve("cluster", target.attribute(prior));
    state.set("values", reads.values(&after.members, Some(&state)));
    let baseline = Baseline {
        cluster: Some(target.id.to_string()),
        files,
        objects: Seen::all(&parents_and_members(&after)),
    };
    let private = Private {
        baseline,
        holder: set.options.holder.clone(),
        write_only,
        ..Private::default()
    };
    Ok(Applied {
        instance: Instance { state, private },
        outcome,
    })
}

/// Deletes the members that the plan named, and the parent.
pub async fn destroy(call: &Call<'_>, instance: &Instance, mode: Mode) -> Result<(), Failure> {
    let Instance { state, private } = instance;
    let Some(target) = Target::for_destroy(call, instance, mode).await? else {
        return Ok(());
    };
    let set = Set::stored(&target, instance)?;
    let mut survey = set.survey(&private.baseline).await?;
    if set.is_held_by_another(&survey) {
        return Err(Failure::outdated(format!(
            "Another resource or module holds the set {}",
            set.id
        )));
    }
    let context = engine::context(&target, &set.options);
    if mode == Mode::Write && !survey.exists() && !survey.members.is_empty() {
        survey.restore_parent(context).await?;
    }
    let job = Delete::Set(context, &set.name);
    let preview = engine::dry_run(call, &job).await;

    let named: BTreeSet<_> = state.texts("objects").collect();
    let seen: BTreeMap<_, _> = private
        .baseline
        .objects
        .iter()
        .map(|seen| (&seen.subject, &seen.uid))
        .collect();
    for Record { subject, uid, .. } in preview
        .records
        .iter()
        .filter(|record| record.action.deletes())
    {
        let was_named = match seen.get(subject) {
            _ if subject == survey.parent() || survey.parents.contains_key(subject) => true,
            Some(seen) => uid.as_ref() == Some(seen),
            None => named.contains(subject.to_string().as_str()),
        };
        if !was_named {
            return Err(Failure::outdated(format!(
                "{subject} has joined the set, or was replaced"
            )));
        }
    }
    failures(&preview, Record::stops_the_run)?;
    if mode == Mode::Write {
        ending(call, &engine::write(call, &job, preview.records).await)??;
    }
    Ok(())
}
