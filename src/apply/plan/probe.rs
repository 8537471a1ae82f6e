//! Dry-run creates, which show what a manifest means apart from the object's history.

use serde_json::Value;

use super::Situation;
use crate::apply::Context;
use crate::apply::resolve::Desired;
use crate::cluster::{Error, Run};
use crate::normalize::{Path, facts};

/// With the suffix this stays within the 52 characters of a CronJob's name.
const KEPT_OF_NAME: usize = 40;

/// What a create would make of the manifest. `None` if the server refuses one under another name, as for a CRD.
pub async fn fresh(context: Context<'_>, desired: &Desired, live: &Value) -> Result<Option<Value>, Error> {
    let name = &desired.subject.name;
    let stem: String = name.chars().take(KEPT_OF_NAME).collect();
    let other_name = format!("{stem}{:08x}", fastrand::u32(..));
    let mut body = replacement(desired, live);
    Path::fields(&["metadata", "name"]).set(&mut body, Some(other_name.as_str().into()));
    match desired.object(context.cluster).create_new(&body, &context.options.field_manager, Run::Dry).await {
        // Some defaults repeat the name.
        Ok(answer) => Ok(answer.to_string().replace(&other_name, name).parse().ok()),
        Err(error) if error.is_refusal() && !error.is_transient() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Whether the manifest could be created, were the live object gone. The server checks a name last of all.
pub async fn validate(context: Context<'_>, situation: &Situation<'_>) -> Result<(), Error> {
    let Situation { desired, live, ignored, .. } = situation;
    // If it is the ignored values that make an update invalid, nothing is immutable.
    let (body, object) = (replacement(desired, live), desired.object(context.cluster));
    let mut as_updated = body.clone();
    for path in ignored
        .iter()
        .filter(|path| path.get(&body).is_some() && !facts::is_allocated(&desired.subject, live, path))
    {
        path.set(&mut as_updated, path.get(live).cloned());
    }
    for body in [Some(&body), Some(&as_updated).filter(|it| **it != body)].into_iter().flatten() {
        match object.create_new(body, &context.options.field_manager, Run::Dry).await {
            Err(error) if !error.is_already_exists() && !error.is_over_quota() => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// The manifest, less the addresses and ports that only the live object's existence keeps from it.
fn replacement(desired: &Desired, live: &Value) -> Value {
    let held: Vec<_> =
        facts::allocations(&desired.subject, live).iter().filter_map(|path| path.get(live)).collect();
    let mut body = desired.value.clone();
    for path in facts::allocations(&desired.subject, &desired.value) {
        if path.get(&desired.value).is_some_and(|pinned| held.contains(&pinned)) {
            path.remove(&mut body);
        }
    }
    body
}
