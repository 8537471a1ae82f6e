//! What every resource does alike: refresh, plan, apply and destroy, and the way from a
//! failed create to a finished one.
//!
//! Terraform taints a failed create, and then replaces it. So that the retry deletes
//! nothing, the replacement is planned and applied as an update of the state that the
//! refresh has left in memory.

use std::collections::BTreeMap;

use tokio::sync::OwnedMutexGuard;

use super::call::{Call, FailedCreate};
use super::diagnostic::Failure;
use super::private::{Instance, Private, Unfinished};
use super::resources::{Resource, ResourceChange, Verdict};
use super::schema::Role;
use super::state::{State, list, map};
use crate::change::Mode;
use crate::workflow::unless_interrupted;

/// The answer to a plan call.
#[derive(Default)]
pub struct Plan {
    /// `None` for a destroy.
    pub state: Option<State>,
    pub private: Private,
    /// The attribute whose change needs a replacement, if one does.
    pub replaced_by: Option<&'static str>,
}

/// Refuses a write-only argument that Terraform would store.
pub fn validate(
    resource: Resource,
    config: &State,
    allows_write_only: bool,
) -> Result<(), Failure> {
    let attributes = resource.attributes().into_iter();
    let refused = attributes
        .filter(|attribute| attribute.role == Role::WriteOnly && !allows_write_only)
        .filter(|attribute| !config.get(attribute.name).is_nil())
        .map(|attribute| {
            Failure::invalid(
                attribute.name,
                "A write-only argument needs Terraform or OpenTofu 1.11.",
            )
        });
    refused.collect::<Failure>().into_result()
}

/// Reads a resource, and gives `None` if it is to leave the state.
pub async fn refresh(
    call: &Call<'_>,
    resource: Resource,
    instance: Instance,
) -> Result<Option<Instance>, Failure> {
    call.provider.note_refresh();
    let instance = Instance {
        private: instance.private.without_plan(),
        ..instance
    };
    let refreshed = unless_interrupted(&call.provider.interrupt, resource.refresh(call, instance));
    let Some(mut instance) = refreshed.await?? else {
        return Ok(None);
    };
    if instance.private.unfinished.is_some() {
        const LINE: &str = "the last apply did not finish";
        let others = instance.state.texts("drift").filter(|line| *line != LINE);
        let drift = list(others.chain([LINE]));
        instance.state.set("drift", drift);
    }
    if instance.private.unfinished == Some(Unfinished::Create) {
        remember(call, resource, instance.clone());
    }
    Ok(Some(instance))
}

/// Plans a create if there is no `prior` state, a destroy if there is no `config`, and
/// otherwise an update.
pub async fn plan(
    call: &Call<'_>,
    resource: Resource,
    prior: Option<State>,
    private: Private,
    config: Option<State>,
) -> Result<Plan, Failure> {
    let planning = async {
        match (prior, config) {
            (None, None) => Ok(Plan::default()),
            (None, Some(config)) => plan_create(call, resource, private, &config).await,
            (Some(prior), Some(config)) => {
                plan_update(call, resource, &prior, private.without_plan(), &config).await
            }
            (Some(state), None) => {
                forget(call, resource, &state)?;
                let instance = Instance {
                    state,
                    private: private.without_plan(),
                };
                resource.destroy(call, &instance, Mode::DryRun).await?;
                Ok(Plan {
                    private: instance.private,
                    ..Plan::default()
                })
            }
        }
    };
    unless_interrupted(&call.provider.interrupt, planning).await?
}

async fn plan_update(
    call: &Call<'_>,
    resource: Resource,
    prior: &State,
    mut private: Private,
    config: &State,
) -> Result<Plan, Failure> {
    let attributes = resource.attributes();
    let mut planned = config.to_plan(&attributes);
    let change = ResourceChange {
        call,
        prior: Some(prior),
        private: &private,
        config,
    };
    let verdict = resource.plan(change, &mut planned).await?;
    let mut arguments = attributes
        .iter()
        .filter(|attribute| attribute.role != Role::Computed);
    let is_settled = arguments
        .all(|argument| planned.get(argument.name) == prior.get(argument.name))
        && prior.texts("drift").next().is_none()
        && private.unfinished.is_none()
        && !prior.is_imported();
    let (state, replaced_by) = match verdict {
        Verdict::InSync if is_settled => (prior.clone(), None),
        Verdict::InSync | Verdict::Write => (planned, None),
        Verdict::Replace(attribute) if call.provider.is_planning() => (planned, Some(attribute)),
        Verdict::Replace(_) => return Err(Failure::outdated("The change now needs a replacement")),
    };
    // With -replace, Terraform replaces a resource unasked.
    private.replaces = prior.text("id").map(String::from);
    Ok(Plan {
        state: Some(state),
        private,
        replaced_by,
    })
}

async fn plan_create(
    call: &Call<'_>,
    resource: Resource,
    private: Private,
    config: &State,
) -> Result<Plan, Failure> {
    let mut planned = config.to_plan(&resource.attributes());
    let Some(Instance { state, mut private }) = recall(call, resource, config).await? else {
        resource
            .plan(
                ResourceChange {
                    call,
                    prior: None,
                    private: &private,
                    config,
                },
                &mut planned,
            )
            .await?;
        return Ok(Plan {
            state: Some(planned),
            private,
            replaced_by: None,
        });
    };
    // Just before the apply, an error would make Terraform forget the resource.
    if call.provider.is_planning() {
        let update = plan_update(call, resource, &state, private, config).await?;
        let planned_update = update.state.unwrap_or_default();
        let removals = planned_update.text_entries("removals").into_iter();
        let removals: BTreeMap<_, _> = removals
            .map(|(object, fate)| (object.into(), fate.into()))
            .collect();
        private = Private {
            resumes: update.replaced_by.is_none().then_some(removals),
            ..update.private
        };
    }
    if resource == Resource::ApplySet {
        let removals = private.resumes.clone().into_iter().flatten();
        planned.set(
            "removals",
            map(removals.map(|(object, fate)| (object, fate.into()))),
        );
    }
    Ok(Plan {
        state: Some(planned),
        private,
        replaced_by: None,
    })
}

/// Creates or updates a resource. An error means that nothing was written; a failure
/// after a write is reported beside the new state.
pub async fn apply(
    call: &Call<'_>,
    resource: Resource,
    prior: Option<State>,
    private: Private,
    config: &State,
    planned: State,
) -> Result<Instance, Failure> {
    let stage = if prior.is_some() {
        Unfinished::Update
    } else {
        Unfinished::Create
    };
    let _lock = match prior {
        Some(_) => None,
        None => lock_id(call, resource, config).await?,
    };
    let resumed = match private.resumes {
        Some(_) => recall(call, resource, config)
            .await?
            .map(|instance| instance.state),
        None => None,
    };
    let private = private.without_plan();
    let prior = prior.as_ref().or(resumed.as_ref());
    let revision = prior
        .and_then(|prior| prior.get("revision").as_u64())
        .map_or(0, |last| last.saturating_add(1));
    let applied = resource
        .apply(
            ResourceChange {
                call,
                prior,
                private: &private,
                config,
            },
            planned,
        )
        .await;
    let (mut instance, outcome) = match (applied, resumed) {
        (Ok(applied), _) => (applied.instance, applied.outcome),
        (Err(failure), Some(state)) => (Instance { state, private }, Err(failure)),
        (Err(failure), None) => return Err(failure),
    };
    instance.private.unfinished = call.reported(outcome).is_none().then_some(stage);
    instance.state.resolve("revision", revision);
    Ok(instance)
}

/// Deletes a resource, unless its replacement is to finish it.
pub async fn destroy(
    call: &Call<'_>,
    resource: Resource,
    instance: Instance,
) -> Result<(), Failure> {
    if instance.private.resumes.is_some() {
        remember(call, resource, instance);
        return Ok(());
    }
    resource.destroy(call, &instance, Mode::Write).await
}

fn remember(call: &Call<'_>, resource: Resource, instance: Instance) {
    let key = (
        resource.type_name(),
        instance.state.text("id").unwrap_or_default().into(),
    );
    call.provider.failed_creates.lock().insert(
        key,
        FailedCreate {
            instance,
            is_resumed: false,
        },
    );
}

/// A failed create that is to be destroyed must not be finished under another address.
fn forget(call: &Call<'_>, resource: Resource, state: &State) -> Result<(), Failure> {
    let id = state.text("id").unwrap_or_default();
    let key = (resource.type_name(), id.into());
    match call.provider.failed_creates.lock().remove(&key) {
        Some(failed) if failed.is_resumed => Err(Failure::exists(id, id)),
        _ => Ok(()),
    }
}

async fn lock_id(
    call: &Call<'_>,
    resource: Resource,
    config: &State,
) -> Result<Option<OwnedMutexGuard<()>>, Failure> {
    let Some(id) = resource.id(call, config).await? else {
        return Ok(None);
    };
    let key = (resource.type_name(), id);
    let lock = call.provider.creates.lock().entry(key).or_default().clone();
    Ok(Some(lock.lock_owned().await))
}

/// The failed create that `config` declares again, if there is one.
async fn recall(
    call: &Call<'_>,
    resource: Resource,
    config: &State,
) -> Result<Option<Instance>, Failure> {
    if call.provider.failed_creates.lock().is_empty() {
        return Ok(None);
    }
    let id = resource.id(call, config).await?;
    let mut failed_creates = call.provider.failed_creates.lock();
    let Some(failed) = id.and_then(|id| failed_creates.get_mut(&(resource.type_name(), id))) else {
        return Ok(None);
    };
    failed.is_resumed = true;
    Ok(Some(failed.instance.clone()))
}
