//! `tfsafe_manifest`: one object, held by its UID.

use std::collections::BTreeSet;
use std::slice;

use serde_json::Value;

use super::change::{Applied, ResourceChange, Verdict, drift, ending, failures};
use super::engine::{self, Preview};
use super::input;
use super::object_id::ObjectId;
use super::target::Target;
use super::values::Reads;
use crate::apply::{Delete, keep_mark};
use crate::change::{Action, Mode, Record};
use crate::cluster::Resource;
use crate::normalize::metadata;
use crate::provider::baseline::{Baseline, Live, Seen};
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::dynamic::to_json;
use crate::provider::private::{Instance, Private};
use crate::provider::state::{State, list, optional};

/// An id whose kind exists, and its object if that does.
struct Found {
    id: ObjectId,
    resource: Resource,
    object: Option<Value>,
}

/// What a create or an update comes to.
enum Review {
    /// Too little is known to run the engine.
    Open,
    Replace,
    Previewed(Box<Preview>),
}

impl Found {
    async fn read(target: &Target, id: Option<ObjectId>) -> Result<Option<Self>, Failure> {
        let Some(id) = id else {
            return Ok(None);
        };
        let Some((id, resource)) = id.located(&target.cluster).await? else {
            return Ok(None);
        };
        let object = id.read(&target.cluster, &resource).await?;
        Ok(Some(Self {
            id,
            resource,
            object,
        }))
    }

    fn uid(&self) -> Option<&str> {
        self.object.as_ref().map(metadata::uid)
    }

    /// Whether this is the object that `state` holds.
    fn is_held_by(&self, state: &State) -> bool {
        self.object.is_some() && state.text("uid").is_none_or(|uid| self.uid() == Some(uid))
    }

    fn live(&self) -> Live {
        self.object
            .iter()
            .map(|object| (self.id.subject.clone(), object.clone()))
            .collect()
    }
}

fn stored_id(state: &State) -> Result<ObjectId, Failure> {
    ObjectId::parse(state.text("id").unwrap_or_default())
}

/// The identity in `manifest`, which may be known before the rest of it is.
fn declared_id(config: &State) -> Result<Option<ObjectId>, Failure> {
    if config.is_unknown("manifest") {
        return Ok(ObjectId::of(&to_json(config.get("manifest"))));
    }
    let manifest = input::one_object(config)?;
    Ok(Some(ObjectId {
        subject: manifest.subject,
        version: manifest.version,
    }))
}

/// The id that `config` declares, if that can be told yet.
pub async fn id(call: &Call<'_>, config: &State) -> Result<Option<String>, Failure> {
    let (Some(target), Some(id)) = (Target::connect(call, config).await?, declared_id(config)?)
    else {
        return Ok(None);
    };
    Ok(id
        .located(&target.cluster)
        .await?
        .map(|(id, _)| id.to_string()))
}

/// Reads the object. If it is gone, or another has its name, it leaves the state.
pub async fn refresh(call: &Call<'_>, mut instance: Instance) -> Result<Option<Instance>, Failure> {
    let Some(target) = Target::for_refresh(call, &mut instance).await? else {
        return Ok(Some(instance));
    };
    let found = Found::read(&target, Some(stored_id(&instance.state)?)).await?;
    let Some(found) = found.filter(|found| found.is_held_by(&instance.state)) else {
        return Ok(None);
    };
    let records = plan_last_applied(call, &target, &instance)
        .await
        .unwrap_or_default();
    let (Instance { state, private }, live) = (&mut instance, found.live());
    state.set("id", found.id.to_string());
    state.set("uid", optional(found.uid()));
    state.set("drift", list(drift(&records)));
    state.set("values", Reads::parse(state, false)?.values(&live, None));
    private.baseline.objects = Seen::all(&live);
    Ok(Some(instance))
}

/// Plans the arguments in the state, which lack the write-only values.
async fn plan_last_applied(
    call: &Call<'_>,
    target: &Target,
    instance: &Instance,
) -> Result<Vec<Record>, Failure> {
    let Instance { state, private } = instance;
    let mut options = input::options(state)?;
    options.namespace = stored_id(state)?.subject.namespace;
    let paths = private
        .write_only
        .iter()
        .map(|key| format!("data[{}]", Value::from(key.as_str())));
    options
        .ignore
        .extend(paths.filter_map(|path| path.parse().ok()));
    let preview = Preview::of(call, target, &options, &[input::one_object(state)?]).await?;
    Ok(preview.outcome.records)
}

/// Plans a create or an update.
pub async fn plan(change: ResourceChange<'_>, planned: &mut State) -> Result<Verdict, Failure> {
    let ResourceChange {
        call,
        prior,
        private,
        config,
    } = change;
    let (declared, reads) = (declared_id(config)?, Reads::parse(config, false)?);
    reads.refuse_secrets(declared.iter().map(|id| &id.subject))?;
    let Some(target) = Target::connect(call, config).await? else {
        return Ok(Verdict::Write);
    };
    planned.set("cluster", target.attribute(prior));
    let found = Found::read(&target, declared.clone()).await?;
    let review = review(change, &target, declared, found.as_ref()).await?;
    if matches!(review, Review::Replace) {
        return Ok(Verdict::Replace("uid"));
    }
    let is_same_cluster = prior.is_some_and(|prior| target.is_cluster_of(prior));
    if let Some(found) = &found {
        planned.set("id", found.id.to_string());
        if is_same_cluster && let Some(uid) = found.uid() {
            planned.set("uid", uid);
        }
    }
    let Review::Previewed(preview) = review else {
        return Ok(Verdict::Write);
    };
    preview.warn(call);
    planned.set("values", reads.planned(change, &preview.outcome.records));
    let has_other_keys = private.write_only != write_only_keys(config);
    if !is_same_cluster || has_other_keys || !preview.unserved.is_empty() {
        return Ok(Verdict::Write);
    }
    Ok(Verdict::of(&preview.outcome.records))
}

/// Runs the engine, and tests the result against the baseline.
async fn review(
    change: ResourceChange<'_>,
    target: &Target,
    declared: Option<ObjectId>,
    found: Option<&Found>,
) -> Result<Review, Failure> {
    let ResourceChange {
        call,
        prior,
        private,
        config,
    } = change;
    target.check(&private.baseline)?;
    let Some(declared) = found.map(|found| found.id.clone()).or(declared) else {
        return Ok(Review::Open);
    };
    let held = prior.filter(|prior| target.is_cluster_of(prior));
    if let Some(prior) = held
        && stored_id(prior)?.subject != declared.subject
    {
        return Ok(Review::Replace);
    }
    let is_held = held
        .zip(found)
        .is_some_and(|(prior, found)| found.is_held_by(prior));
    let has_baseline = held.is_some() && private.baseline.cluster.is_some();
    if has_baseline && !is_held {
        return Err(Failure::outdated(format!(
            "{} was deleted or replaced",
            declared.subject
        )));
    }
    if !is_held && found.is_some_and(|found| found.object.is_some()) {
        let replaced = private
            .replaces
            .as_deref()
            .map(ObjectId::parse)
            .transpose()?;
        return match replaced {
            Some(replaced) if replaced.subject == declared.subject => Ok(Review::Open),
            _ => Err(Failure::exists(&declared.subject, &declared.to_string())),
        };
    }
    if !config.is_known() {
        return Ok(Review::Open);
    }
    let preview = Preview::of(
        call,
        target,
        &input::options(config)?,
        &[input::one_object(config)?],
    )
    .await?;
    let records = &preview.outcome.records;
    // The object is read after the engine has, so that no edit slips in between.
    let live = Found::read(target, Some(declared.clone()))
        .await?
        .map(|now| now.live())
        .unwrap_or_default();
    if has_baseline {
        private.baseline.check(records, &live)?;
    } else if !is_held && records.iter().any(|record| record.uid.is_some()) {
        return Err(Failure::exists(&declared.subject, &declared.to_string()));
    }
    preview.refusals()?;
    if records
        .iter()
        .any(|record| record.action == Action::Recreate)
    {
        return Ok(Review::Replace);
    }
    Ok(Review::Previewed(Box::new(preview)))
}

fn write_only_keys(config: &State) -> BTreeSet<String> {
    config
        .text_entries("secret_data_wo")
        .into_keys()
        .map(Into::into)
        .collect()
}

/// Creates or updates the object.
pub async fn apply(change: ResourceChange<'_>, mut state: State) -> Result<Applied, Failure> {
    let ResourceChange {
        call,
        prior,
        config,
        ..
    } = change;
    let target = Target::require(call, config).await?;
    let (manifest, options, reads) = (
        input::one_object(config)?,
        input::options(config)?,
        Reads::parse(config, false)?,
    );
    engine::await_kinds(&target, slice::from_ref(&manifest)).await?;
    let job = engine::apply_job(engine::context(&target, &options), vec![manifest]).await?;
    let declared = declared_id(config)?;
    let found = Found::read(&target, declared.clone()).await?;
    let (Review::Previewed(preview), Some(mut found)) = (
        review(change, &target, declared, found.as_ref()).await?,
        found,
    ) else {
        return Err(Failure::outdated("The change now needs a replacement"));
    };
    let outcome = ending(
        call,
        &engine::write(call, &job, preview.outcome.records).await,
    )?;

    let written = found.id.read(&target.cluster, &found.resource).await;
    found.object = written.clone().ok().flatten();
    let live = found.live();
    state.resolve("id", found.id.to_string());
    state.resolve("uid", optional(found.uid()));
    state.resolve("cluster", target.attribute(prior));
    state.set("values", reads.values(&live, Some(&state)));
    let private = Private {
        baseline: Baseline {
            cluster: Some(target.id.to_string()),
            objects: Seen::all(&live),
            ..Baseline::default()
        },
        write_only: write_only_keys(config),
        ..Private::default()
    };
    Ok(Applied {
        instance: Instance { state, private },
        outcome: outcome.and(written.map(drop).map_err(Into::into)),
    })
}

/// Deletes the object, if it is still the one that the state holds.
pub async fn destroy(call: &Call<'_>, instance: &Instance, mode: Mode) -> Result<(), Failure> {
    let Instance { state, private } = instance;
    let Some(target) = Target::for_destroy(call, instance, mode).await? else {
        return Ok(());
    };
    let (id, options) = (stored_id(state)?, input::options(state)?);
    // A replacement undoes hand edits too, so it is held to those that the plan showed.
    if private.replaces.is_some() && private.baseline.cluster.is_some() {
        let records = plan_last_applied(call, &target, instance)
            .await
            .unwrap_or_default();
        if let Some(found) = Found::read(&target, Some(id.clone()))
            .await?
            .filter(|found| found.object.is_some())
        {
            // The baseline holds a deletion to the object's metadata, and so to its marks.
            if found.object.as_ref().and_then(keep_mark).is_some() {
                let deletion = Record::new(id.subject.clone(), Action::Delete);
                private.baseline.check(&[deletion], &found.live())?;
            }
            private.baseline.check(&records, &found.live())?;
        }
    }
    let job = Delete::Manifests(engine::context(&target, &options), vec![id.to_manifest()]);
    let preview = engine::dry_run(call, &job).await;
    let mut uids = preview
        .records
        .iter()
        .filter_map(|record| record.uid.as_deref());
    if uids.any(|uid| state.text("uid").is_some_and(|held| held != uid)) {
        return Err(Failure::outdated(format!(
            "Another object has taken the name of {}",
            id.subject
        )));
    }
    failures(&preview, Record::stops_the_run)?;
    if mode == Mode::Write {
        ending(call, &engine::write(call, &job, preview.records).await)??;
    }
    Ok(())
}
