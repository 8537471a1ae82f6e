//! Plans an object that does not exist.

use serde_json::Value;

use super::changes::note_overrides;
use super::planned::{Operation, PlannedChange};
use crate::apply::context::Context;
use crate::apply::desired::Desired;
use crate::change::{Action, Record};
use crate::cluster::{Error, Run};
use crate::normalize::Path;

/// Asks the server whether the object could be created. This fails only if there is no
/// answer, or if the object has appeared since it was read.
pub async fn plan_create(context: Context<'_>, desired: &Desired) -> Result<PlannedChange, Error> {
    let object = desired.object(context.cluster);
    let mut record = desired.record(Action::Create);
    match object
        .create(&desired.value, &context.options.field_manager, Run::Dry)
        .await
    {
        Ok(answer) => {
            record.warn(object.take_warnings());
            note_overrides(
                &mut record,
                &desired.value,
                &answer,
                desired.schema(),
                context.options,
            );
            Ok(PlannedChange::new(record, Operation::Create))
        }
        Err(error) if error.is_refusal() && !error.is_conflict() => {
            Ok(PlannedChange::refused(record, error))
        }
        Err(error) => Err(error),
    }
}

/// The server refuses every object of a namespace that does not exist yet, so this has
/// the object validated in one that does. What admission says there is about that
/// namespace, and a LimitRange may even make an object invalid, so several are tried.
pub async fn plan_create_in_new_namespace(
    context: Context<'_>,
    desired: &Desired,
) -> PlannedChange {
    let mut record = Record {
        is_previewed: false,
        ..desired.record(Action::Create)
    };
    let mut namespaces = vec![
        context.cluster.default_namespace(),
        "default",
        "kube-public",
    ];
    namespaces.dedup();
    namespaces.retain(|other| desired.subject.namespace.as_deref() != Some(other));
    let mut body = Value::clone(&desired.value);
    let mut invalid = None;
    for namespace in namespaces {
        Path::fields(&["metadata", "namespace"]).set(&mut body, Some(namespace.into()));
        let object = context.cluster.object(
            &desired.kind.resource,
            Some(namespace),
            &desired.subject.name,
        );
        match object
            .create_new(&body, &context.options.field_manager, Run::Dry)
            .await
        {
            Err(error) if error.is_invalid() => invalid = Some(error),
            // The server looks for a namesake last.
            Err(error) if !error.is_already_exists() => {}
            _ => {
                record.is_validated = true;
                return PlannedChange::new(record, Operation::Create);
            }
        }
    }
    match invalid {
        Some(error) => PlannedChange::refused(record, error),
        None => PlannedChange::new(record, Operation::Create),
    }
}
