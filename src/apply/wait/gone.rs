//! Waits until deleted objects are gone.

use serde_json::Value;

use super::follow::{Target, follow};
use crate::apply::context::Context;
use crate::change::{Code, Error};
use crate::normalize::metadata;
use crate::readiness::Readiness;

/// Waits until no object has the UID that stands beside its target. Returns the
/// position of each that is still there at the timeout, and why.
pub async fn until_gone(
    context: Context<'_>,
    objects: &[(Target<'_>, &str)],
) -> Vec<(usize, Error)> {
    let targets: Vec<_> = objects.iter().map(|(target, _)| *target).collect();
    let judge = |position: usize, live: Option<&Value>| match live.zip(objects.get(position)) {
        Some((live, (_, uid))) if metadata::uid(live) == *uid => {
            Readiness::Pending(format!("it is being deleted{}", held_by(live)))
        }
        _ => Readiness::Ready,
    };
    let left = follow(context, "gone", &targets, &judge).await;
    left.into_iter()
        .map(|(position, why)| (position, Error::new(Code::NotGone, why)))
        .collect()
}

/// The end of a sentence that names the finalizers of `live`, if it has any.
pub fn held_by(live: &Value) -> String {
    // A namespace has its own in `spec`, and says in its conditions what holds its
    // contents.
    let lists = [&live["metadata"]["finalizers"], &live["spec"]["finalizers"]];
    let finalizers: Vec<&str> = lists
        .into_iter()
        .filter_map(Value::as_array)
        .flatten()
        .filter_map(Value::as_str)
        .collect();
    let conditions = live["status"]["conditions"]
        .as_array()
        .into_iter()
        .flatten();
    let is_cause = |condition: &&Value| {
        let name = condition["type"].as_str().unwrap_or_default();
        condition["status"] == "True" && (name.starts_with("Namespace") || name == "Terminating")
    };
    let causes = Vec::from_iter(
        conditions
            .filter(is_cause)
            .filter_map(|condition| condition["message"].as_str()),
    );
    let detail = match causes[..] {
        [] => String::new(),
        _ => format!(" ({})", causes.join("; ")),
    };
    if finalizers.is_empty() {
        detail
    } else {
        format!(
            ", held by the finalizer {}{detail}",
            finalizers.join(" and ")
        )
    }
}
