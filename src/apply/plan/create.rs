//! Plans an object that does not exist.

use super::changes::note_overrides;
use super::planned::{Operation, PlannedChange};
use crate::apply::context::Context;
use crate::apply::resolve::Desired;
use crate::change::Action;
use crate::cluster::{Error, Run};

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
