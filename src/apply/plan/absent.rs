//! Plans an object that does not exist.

use super::departures::{note_overrides, overrides};
use super::{Deed, Plan};
use crate::apply::Context;
use crate::apply::resolve::Desired;
use crate::change::Action;
use crate::cluster::{Error, Run};

pub async fn plan(context: Context<'_>, desired: &Desired) -> Result<Plan, Error> {
    let (object, mut record) = (desired.object(context.cluster), desired.record(Action::Create));
    match object.create(&desired.value, &context.options.field_manager, Run::Dry).await {
        Ok(answer) => {
            record.warn(object.take_warnings());
            note_overrides(
                &mut record,
                overrides(&desired.value, &answer, desired.schema()),
                context.options,
            );
            Ok(Plan::new(record, Deed::Create))
        }
        Err(error) if error.is_invalid() || error.is_ill_typed() => Ok(Plan::idle(record.failing(error))),
        Err(error) if error.is_missing_namespace() => {
            Ok(Plan::idle(record.refusing(format!("{error}; create the namespace, or add it to the input"))))
        }
        Err(error) if error.is_refusal() && !error.is_conflict() => Ok(Plan::refused(record, error)),
        Err(error) => Err(error),
    }
}
