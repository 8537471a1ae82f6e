//! Answers an apply call: a create, an update or a destroy.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::decide::{Decision, Step, is_retry};
use super::resource::{Applied, Change, Resource};
use super::situation::Situation;
use crate::change::Mode;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::state::State;
use crate::terraform::random::random_id;

/// Creates or updates a resource. An error means that nothing was written; a failure after a write
/// is reported beside the new state.
pub async fn apply(
    call: &Call<'_>,
    resource: &dyn Resource,
    prior: Option<State>,
    private: Private,
    config: &State,
    planned: State,
) -> Result<Instance, Failure> {
    // `config` was evaluated afresh, and holds what `ignore_changes` hid from the plan.
    let mut arguments = planned.arguments(&resource.schema());
    for name in &private.plan.write_only {
        arguments.set(name, config.get(name).clone());
    }
    let mut private = private.without_plan();
    let mut change = Change::new(call, prior.as_ref(), &private, &arguments);
    let mut situation = Situation::of(resource, change).await?;
    let (mut _turn, blank) = (None, Private::default());
    if let (None, Some(name)) = (&prior, &situation.found.name) {
        let lock = call.ledger().locks.entry(name.clone()).or_default().clone();
        _turn = Some(lock.lock_owned().await);
        if call.ledger().created.contains(name) {
            situation = Situation::of(resource, change).await?;
        }
    }
    let step = match (situation.decision, &prior) {
        (Decision::Take(Step::Replace), _) => return Err(situation.found.exists()),
        (Decision::Take(step), _) => step,
        (_, Some(state)) => {
            let predecessor = Instance {
                state: state.clone(),
                private: private.clone(),
            };
            make_way(call, resource, predecessor, &arguments).await?;
            change = Change {
                prior: None,
                private: &blank,
                ..change
            };
            Step::Create
        }
        (_, None) => return Err(situation.found.exists()),
    };
    let tainted = situation.tainted.filter(|_| step == Step::Finish);
    change.prior = change
        .prior
        .or(tainted.as_ref().map(|tainted| &tainted.state));

    let Applied {
        mut instance,
        outcome,
    } = match (resource.apply(change, step, planned).await, tainted.clone()) {
        (Ok(applied), _) => applied,
        (Err(failure), Some(mut instance)) => {
            // Terraform takes its marks of what is sensitive from the new arguments.
            for name in resource.schema().stored_arguments() {
                instance.state.set(name, arguments.get(name).clone());
            }
            Applied {
                instance,
                outcome: Err(failure),
            }
        }
        (Err(failure), None) => return Err(failure),
    };
    let revision = prior
        .as_ref()
        .and_then(|prior| prior.get("revision").as_u64());
    instance.state.resolve(
        "revision",
        revision.map_or(0, |last| last.saturating_add(1)),
    );
    call.ledger().has_written = true;
    if prior.is_none() {
        call.ledger()
            .created
            .insert(resource.name(&instance.state)?);
    }

    if call.reported(outcome).is_none() {
        instance.state.set_unfinished();
        instance.private.mark = private.mark.take();
        if prior.is_none() && resource.is_exclusive() {
            // A new mark tells any older instance of the same create that it is superseded.
            let mark = random_id();
            instance.private.mark = resource
                .mark(call, &instance.state, Some(&mark))
                .await
                .is_ok()
                .then_some(mark);
        }
    } else if step == Step::Finish || private.mark.is_some() {
        call.reported(resource.mark(call, &instance.state, None).await);
    }
    Ok(instance)
}

/// Deletes a resource, unless what replaces it is to finish it.
pub async fn destroy(
    call: &Call<'_>,
    resource: &dyn Resource,
    instance: Instance,
) -> Result<(), Failure> {
    let name = resource.name(&instance.state)?;
    // Under create_before_destroy, the successor has come first.
    if resource.is_exclusive() && call.ledger().created.contains(&name) {
        return Ok(());
    }
    let packed = instance
        .private
        .plan
        .successor
        .as_ref()
        .and_then(|text| BASE64_STANDARD.decode(text).ok());
    let Some(successor) = packed
        .map(|packed| State::decode(&packed))
        .transpose()?
        .flatten()
    else {
        return resource
            .destroy(call, &instance, Mode::Write)
            .await
            .map(drop);
    };
    let change = Change::succeeding(call, &instance.private, &successor);
    let next = resource.look(change).await?.name;
    let is_tainted = instance.private.plan.replaces.is_none();
    // What is not exclusive loses nothing by being undone, so a doubt is no reason to keep it.
    let may_keep = next.is_some() || resource.is_exclusive();
    if !(may_keep
        && is_retry(
            &name,
            next.as_ref(),
            is_tainted,
            instance.state.is_unfinished_create(),
        ))
    {
        return make_way(call, resource, instance, &successor).await;
    }
    if next.is_none() {
        call.warn(
            &name,
            "It is not deleted, since its replacement may turn out to be the retry of its create. \
             If that has another name, delete it by hand.",
        );
    }
    // Should the run stop here, the mark still lets the next one finish the create.
    resource
        .mark(call, &instance.state, Some(&random_id()))
        .await?;
    call.ledger().instances.insert(
        name,
        Instance {
            private: instance.private.without_plan(),
            ..instance
        },
    );
    Ok(())
}

/// Deletes `predecessor`, but only if what `successor` declares could then be created.
async fn make_way(
    call: &Call<'_>,
    resource: &dyn Resource,
    mut predecessor: Instance,
    successor: &State,
) -> Result<(), Failure> {
    predecessor.private.plan.replaces = Some(resource.name(&predecessor.state)?);
    let change = Change::succeeding(call, &predecessor.private, successor);
    if let Decision::Take(step) = Situation::of(resource, change).await?.decision {
        resource.plan(change, step, &mut State::default()).await?;
    }
    // The consent that the plan showed is the successor's.
    predecessor
        .state
        .set("allow_data_loss", successor.flag("allow_data_loss"));
    resource
        .destroy(call, &predecessor, Mode::Write)
        .await
        .map(drop)
}
