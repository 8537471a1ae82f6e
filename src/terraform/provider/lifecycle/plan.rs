//! Answers a plan call. Terraform makes one to show the plan, and one more just before the apply.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmpv::Value;

use super::decide::{Decision, Step};
use super::resource::{Change, Resource, Verdict};
use super::situation::Situation;
use crate::change::Mode;
use crate::command::unless_interrupted;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::ledger::Claim;
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::schema::Role;
use crate::terraform::provider::state::{State, unknown};

/// The answer to a plan call.
#[derive(Default)]
pub struct ResourcePlan {
    /// `None` for a destroy.
    pub state: Option<State>,
    pub private: Private,
    /// The attribute whose change needs a replacement, if one does.
    pub replaced_by: Option<&'static str>,
}

/// Refuses a write-only argument that Terraform would store.
pub fn validate(
    resource: &dyn Resource,
    config: &State,
    allows_write_only: bool,
) -> Result<(), Failure> {
    let refused = write_only_in(resource, config).filter(|_| !allows_write_only);
    let refused = refused.map(|name| {
        Failure::invalid(
            name,
            "A write-only argument needs Terraform or OpenTofu 1.11.",
        )
    });
    refused.collect::<Failure>().into_result()
}

fn write_only_in(resource: &dyn Resource, config: &State) -> impl Iterator<Item = &'static str> {
    resource
        .schema()
        .names(&[Role::WriteOnly])
        .into_iter()
        .filter(|name| !config.get(name).is_nil())
}

/// Plans a create if there is no `prior` state, a destroy if there is no `config`, and otherwise
/// an update.
pub async fn plan(
    call: &Call<'_>,
    resource: &dyn Resource,
    prior: Option<State>,
    private: Private,
    config: Option<State>,
) -> Result<ResourcePlan, Failure> {
    let planning = async {
        match (prior, config) {
            (None, None) => Ok(ResourcePlan::default()),
            (None, Some(config)) => plan_create(call, resource, private, &config).await,
            (Some(prior), Some(config)) => {
                plan_update(call, resource, &prior, private.without_plan(), &config).await
            }
            (Some(state), None) => {
                let private = private.without_plan();
                plan_destroy(call, resource, Instance { state, private }).await
            }
        }
    };
    unless_interrupted(&call.provider.interrupt, planning).await?
}

/// What is planned before anything has been read.
fn outline(resource: &dyn Resource, change: Change<'_>) -> State {
    let schema = resource.schema();
    let mut planned = change
        .arguments
        .with(&schema, &[Role::Computed, Role::Hidden], unknown())
        .with(&schema, &[Role::WriteOnly], Value::Nil);
    planned.set("drift", Value::Array(Vec::new()));
    resource.outline(change, &mut planned);
    planned
}

async fn plan_update(
    call: &Call<'_>,
    resource: &dyn Resource,
    prior: &State,
    mut private: Private,
    config: &State,
) -> Result<ResourcePlan, Failure> {
    hold(call, resource, prior)?;
    let arguments = &config.arguments(&resource.schema());
    let change = Change::new(call, Some(prior), &private, arguments);
    let mut planned = outline(resource, change);
    let verdict = match Situation::of(resource, change).await?.decision {
        Decision::Take(step) => resource.plan(change, step, &mut planned).await?,
        Decision::AskForReplacement => Verdict::Replacement,
        _ => {
            let mut private = private.clone();
            private.plan.replaces = Some(resource.name(prior)?);
            let change = Change::new(call, Some(prior), &private, arguments);
            resource.plan(change, Step::Create, &mut planned).await?
        }
    };
    let stored = resource.schema().stored_arguments();
    let is_settled = stored
        .iter()
        .all(|name| planned.get(name) == prior.get(name))
        && prior.texts("drift").next().is_none()
        && !prior.is_imported();
    let replaced_by = ["uid", "id"]
        .into_iter()
        .find(|name| verdict == Verdict::Replacement && planned.is_unknown(name));
    // With -replace, Terraform replaces a resource unasked.
    private.plan.replaces = Some(resource.name(prior)?);
    private.plan.write_only = write_only_in(resource, config).map(Into::into).collect();
    let state = if verdict == Verdict::InSync && is_settled {
        prior.clone()
    } else {
        planned
    };
    Ok(ResourcePlan {
        state: Some(state),
        private,
        replaced_by,
    })
}

async fn plan_create(
    call: &Call<'_>,
    resource: &dyn Resource,
    mut private: Private,
    config: &State,
) -> Result<ResourcePlan, Failure> {
    let arguments = &config.arguments(&resource.schema());
    let change = Change::new(call, None, &private, arguments);
    let mut planned = outline(resource, change);
    let Situation {
        found,
        decision,
        tainted,
    } = Situation::of(resource, change).await?;
    let Decision::Take(step) = decision else {
        return Err(found.exists());
    };
    if let (Some(name), None, Step::Finish | Step::Replace) =
        (&found.name, &private.plan.replaces, step)
    {
        if resource.is_exclusive() && !call.ledger().claim(name, Claim::Taken) {
            return Err(found.exists());
        }
        private = tainted
            .as_ref()
            .map_or(private, |tainted| tainted.private.clone());
        private.plan.replaces = (step == Step::Replace).then(|| name.clone());
    }
    let finished = tainted
        .as_ref()
        .filter(|_| step == Step::Finish)
        .map(|tainted| &tainted.state);
    let change = Change::new(call, finished, &private, arguments);
    if step != Step::Finish {
        resource.plan(change, step, &mut planned).await?;
    } else if call.provider.is_planning() {
        // Just before the apply an error would make Terraform forget the resource, so the second
        // plan call reads nothing. The first must then know no more than the second.
        resource.plan(change, step, &mut planned.clone()).await?;
    }

    let mut successor = arguments.clone();
    private.plan.write_only.clear();
    for name in write_only_in(resource, config) {
        successor.set(name, unknown());
        private.plan.write_only.push(name.into());
    }
    private.plan.successor = Some(BASE64_STANDARD.encode(State::encode(Some(successor))));
    Ok(ResourcePlan {
        state: Some(planned),
        private,
        replaced_by: None,
    })
}

async fn plan_destroy(
    call: &Call<'_>,
    resource: &dyn Resource,
    instance: Instance,
) -> Result<ResourcePlan, Failure> {
    // Terraform plans the destroy of a deposed object again, after its successor has been applied.
    if resource.is_exclusive()
        && call
            .ledger()
            .created
            .contains(&resource.name(&instance.state)?)
    {
        return Ok(ResourcePlan::default());
    }
    if !instance.state.flag("keep_on_destroy") {
        hold(call, resource, &instance.state)?;
    }
    let takes_along = resource.destroy(call, &instance, Mode::DryRun).await?;
    let mut private = instance.private;
    private.plan.takes_along = takes_along;
    Ok(ResourcePlan {
        private,
        ..ResourcePlan::default()
    })
}

/// What one resource updates or destroys must not be taken over by another in the same run.
fn hold(call: &Call<'_>, resource: &dyn Resource, state: &State) -> Result<(), Failure> {
    let name = resource.name(state)?;
    if resource.is_exclusive() && !call.ledger().claim(&name, Claim::Held) {
        return Err(Failure::exists(name, state.text("id").unwrap_or_default()));
    }
    Ok(())
}
