//! Puts an object back whose replacement the server refused, although it took the dry run.

use serde_json::Value;

use crate::apply::desired::Desired;
use crate::cluster::{Object, Precondition, Run};
use crate::normalize::facts::{CLAIM, JOB, VOLUME};
use crate::normalize::{Path, strip_server_fields};

/// Creates `old` again with the owners that its fields had, and returns whether that worked.
pub async fn restore(object: &Object<'_>, desired: &Desired, old: &Value, manager: &str) -> bool {
    // A Job would run again, and the data of the other two is gone.
    if matches!(desired.subject.group_kind(), JOB | CLAIM | VOLUME) {
        return false;
    }
    let mut body = old.clone();
    strip_server_fields(&mut body, desired.kind.resource.has_status);
    let Ok(created) = object.create_new(&body, manager, Run::Real).await else {
        return false;
    };
    let mut target = created.clone();
    let managed_fields = Path::fields(&["metadata", "managedFields"]);
    managed_fields.set(&mut target, managed_fields.get(old).cloned());
    // If this fails, the next run finds the entry of the create and tidies it.
    let _ = object
        .rewrite(
            &created,
            &target,
            Precondition::AllButStatus,
            manager,
            Run::Real,
        )
        .await;
    true
}
