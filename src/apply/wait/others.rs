//! Waits for an object that is not in the input.

use parking_lot::Mutex;
use serde_json::Value;

use super::follow::{Target, follow};
use crate::apply::context::Context;
use crate::change::{Code, Error};
use crate::normalize::Schema;
use crate::readiness::{Readiness, readiness};
use crate::readiness::{WaitRule, readiness_by};

/// What is awaited, beside the object itself.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    AllOf(&'a [WaitRule]),
    AnyOf(&'a [WaitRule]),
    /// What its annotation, or else its kind, calls ready.
    Ready,
}

/// Waits until the object exists and is as `wanted`, and gives it in that state.
pub async fn until_there(
    context: Context<'_>,
    target: Target<'_>,
    wanted: Wanted<'_>,
    schema: Schema<'_>,
) -> Result<Value, Error> {
    let reached = Mutex::new(Value::Null);
    let judge = |_, live: Option<&Value>| {
        let Some(live) = live else {
            return Readiness::Pending("it does not exist".into());
        };
        let state = match wanted {
            Wanted::AllOf(rules) => readiness_by(rules, live, schema),
            Wanted::AnyOf(rules)
                if rules
                    .chunks(1)
                    .any(|rule| readiness_by(rule, live, schema) == Readiness::Ready) =>
            {
                Readiness::Ready
            }
            Wanted::AnyOf(rules) => readiness_by(rules, live, schema),
            Wanted::Ready => match WaitRule::of_annotation(live) {
                Ok(rules) if rules.is_empty() => readiness(target.subject, live, &[]),
                Ok(rules) => readiness_by(&rules, live, schema),
                Err(cause) => Readiness::Failed(cause),
            },
        };
        if state == Readiness::Ready {
            *reached.lock() = live.clone();
        }
        state
    };
    match follow(context, "ready", &[target], &judge).await.pop() {
        Some((_, why)) => Err(Error::new(Code::NotReady, why).context(target.subject)),
        None => Ok(reached.into_inner()),
    }
}
