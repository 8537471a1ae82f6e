//! Which set a resource is, and what its steps share.

use std::collections::{BTreeMap, BTreeSet};

use crate::apply::{Options, SetName, Survey};
use crate::change::{Record, Subject};
use crate::manifest::Manifest;
use crate::provider::baseline::{Baseline, Live};
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::Instance;
use crate::provider::resources::engine::Preview;
use crate::provider::resources::target::Target;
use crate::provider::resources::{engine, input};
use crate::provider::state::State;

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

/// The id that `config` declares on `target`, if that is known.
pub fn declared_id(target: &Target, config: &State) -> Result<Option<String>, Failure> {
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
pub struct Set<'t> {
    pub target: &'t Target,
    pub id: String,
    pub name: SetName,
    pub options: Options,
}

impl<'t> Set<'t> {
    /// Addresses the set with this id.
    pub fn new(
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

    /// Addresses the set that a state holds.
    pub fn stored(
        target: &'t Target,
        Instance { state, private }: &Instance,
    ) -> Result<Self, Failure> {
        Self::new(
            target,
            state.text("id").unwrap_or_default(),
            state,
            private.holder.clone(),
        )
    }

    /// Reads the set, and looks for the members of `baseline` too.
    pub async fn survey(&self, baseline: &Baseline) -> Result<Survey, Failure> {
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
    pub fn is_held_by_another(&self, survey: &Survey) -> bool {
        let ours = self.options.holder.as_deref();
        survey.exists() && ours.is_some() && survey.holder() != ours
    }

    /// Plans the arguments in the state, which lack the write-only objects.
    pub async fn plan_last_applied(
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

/// Every object of the set.
pub fn parents_and_members(survey: &Survey) -> Live {
    survey
        .parents
        .clone()
        .into_iter()
        .chain(survey.members.clone())
        .collect()
}

/// The subjects as the attribute `objects` spells them.
pub fn names<'s>(subjects: impl IntoIterator<Item = &'s Subject>) -> BTreeSet<String> {
    subjects.into_iter().map(Subject::to_string).collect()
}

/// The names of those of `manifests` that are write-only.
pub fn write_only_objects(set: &Set<'_>, manifests: &[Manifest]) -> BTreeSet<String> {
    input::write_only_objects(manifests, set.name.namespace.as_deref().unwrap_or_default())
}

/// The digests of the files now. Fails if the plan saw others.
pub fn check_files(
    arguments: &State,
    baseline: &Baseline,
) -> Result<BTreeMap<String, String>, Failure> {
    let now = input::file_digests(arguments);
    for (path, then) in &baseline.files {
        if now.get(path).is_some_and(|digest| digest != then) {
            return Err(Failure::outdated(format!(
                "The files in {path} have changed"
            )));
        }
    }
    Ok(now)
}
