//! Puts an object back whose replacement or successor the server refused, although it took the dry run.

use serde_json::Value;

use crate::apply::context::Context;
use crate::cluster::{Precondition, Resource, Run};
use crate::normalize::facts::{CLAIM, JOB, VOLUME};
use crate::normalize::{Path, strip_server_fields};

/// What a report says of an object that `restore` has put back.
pub const RESTORED: &str =
    "the old object was deleted, and has been put back as it was, with a new UID";

/// Creates `old` again with the owners that its fields had, and returns whether that worked.
pub async fn restore(context: Context<'_>, resource: &Resource, old: &Value) -> bool {
    let (subject, manager) = (resource.subject(old), &context.options.field_manager);
    let object = context
        .cluster
        .object(resource, subject.namespace.as_deref(), &subject.name);
    // A Job would run again, and the data of the other two is gone.
    if matches!(subject.group_kind(), JOB | CLAIM | VOLUME) {
        return false;
    }
    let mut body = old.clone();
    strip_server_fields(&mut body, resource.has_status);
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
