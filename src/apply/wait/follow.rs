//! Follows many objects at once, until each has reached a goal.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::apply::context::Context;
use crate::change::Subject;
use crate::cluster::{self, Cluster, Resource};
use crate::readiness::Readiness;

/// An object to wait for.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub resource: &'a Resource,
    pub subject: &'a Subject,
}

/// Says how far the target at a position is, given its live state.
pub type Judge<'a> = dyn Fn(usize, Option<&Value>) -> Readiness + Sync + 'a;

/// Follows `targets` until `judge` finds all ready or one failed, or time is up.
/// Returns the position of each that is not yet `goal`, and why.
pub async fn follow(
    context: Context<'_>,
    goal: &str,
    targets: &[Target<'_>],
    judge: &Judge<'_>,
) -> Vec<(usize, String)> {
    let unread =
        (0..targets.len()).map(|position| (position, Readiness::Pending("not read yet".into())));
    let waiting = Waiting {
        context,
        judge,
        states: Mutex::new(unread.collect()),
        failure: CancellationToken::new(),
    };
    let mut collections: BTreeMap<_, Members<'_>> = BTreeMap::new();
    for (position, Target { resource, subject }) in targets.iter().enumerate() {
        let members = collections
            .entry((*resource, subject.namespace.as_deref()))
            .or_default();
        members.insert(&subject.name, (position, subject));
    }
    let mut follows = Vec::new();
    for ((resource, namespace), members) in &collections {
        follows.push(waiting.follow_collection(resource, *namespace, members));
    }
    let end = context
        .with_deadline(waiting.failure.run_until_cancelled(try_join_all(follows)))
        .await;

    let explain = |(position, state)| match (state, &end) {
        (Readiness::Failed(why), _) => Some((position, format!("failed: {why}"))),
        (Readiness::Pending(_), Some(Some(Err(error)))) => Some((
            position,
            format!("cannot tell whether it is {goal}: {error}"),
        )),
        (Readiness::Pending(why), _) if !waiting.failure.is_cancelled() => Some((
            position,
            format!("not {goal} {}: {why}", context.deadline_phrase()),
        )),
        _ => None,
    };
    std::mem::take(&mut *waiting.states.lock())
        .into_iter()
        .filter_map(explain)
        .collect()
}

/// The targets of one kind and namespace by name, each with its position.
type Members<'a> = BTreeMap<&'a str, (usize, &'a Subject)>;

struct Waiting<'a> {
    context: Context<'a>,
    judge: &'a Judge<'a>,
    states: Mutex<BTreeMap<usize, Readiness>>,
    /// Cancelled by the first target that fails, since the run cannot succeed any more.
    failure: CancellationToken,
}

impl Waiting<'_> {
    async fn follow_collection(
        &self,
        resource: &Resource,
        namespace: Option<&str>,
        members: &Members<'_>,
    ) -> Result<(), cluster::Error> {
        let is_ready = |name: &str, live: Option<&Value>| {
            members
                .get(name)
                .is_none_or(|(position, subject)| self.observe(*position, subject, live))
        };
        let names = members.keys().copied().collect();
        self.context
            .cluster
            .collection(resource, namespace)
            .follow(names, is_ready)
            .await
    }

    /// Takes in one state of a target, and returns whether that is the goal.
    fn observe(&self, position: usize, subject: &Subject, live: Option<&Value>) -> bool {
        let mut state = (self.judge)(position, live);
        if let Some(live) = live
            && state != Readiness::Ready
        {
            state = (self.judge)(
                position,
                Some(&with_masked_status(self.context.cluster, live)),
            );
        }
        match &state {
            Readiness::Ready => {}
            Readiness::Pending(why) => self.context.progress.waiting(&format!("{subject}: {why}")),
            Readiness::Failed(_) => self.failure.cancel(),
        }
        let is_ready = state == Readiness::Ready;
        self.states.lock().insert(position, state);
        is_ready
    }
}

/// `live` with the secrets masked in the messages that its controller wrote, since a
/// report quotes those.
pub fn with_masked_status(cluster: &Cluster, live: &Value) -> Value {
    let mut masked = live.clone();
    let mut unvisited = Vec::from_iter(masked.get_mut("status"));
    while let Some(value) = unvisited.pop() {
        match value {
            Value::Array(items) => unvisited.extend(items),
            Value::Object(fields) => {
                if let Some(Value::String(message)) = fields.get_mut("message") {
                    *message = cluster.mask(message, &[live]);
                }
                unvisited.extend(fields.values_mut());
            }
            _ => {}
        }
    }
    masked
}
