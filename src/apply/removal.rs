//! Deleting objects, for `delete` and `--prune`: in reverse order, by UID, and seeing them go.

use futures::StreamExt;
use serde_json::Value;

use super::Context;
use super::applyset::release;
use super::ready::{Readiness, wait};
use super::stage::deletion_order;
use crate::change::{Action, Record, Subject};
use crate::cluster::{Resource, Run};

pub struct Removal {
    pub record: Record,
    pub resource: Resource,
    pub uid: String,
    /// Whether an object that is kept leaves its set.
    pub is_released: bool,
}

impl Removal {
    pub fn of(resource: &Resource, live: &Value) -> Self {
        let text = |field: &str| live["metadata"][field].as_str();
        let subject = Subject::new(
            &resource.group,
            &resource.kind,
            text("namespace"),
            text("name").unwrap_or_default(),
        );
        let uid = text("uid").unwrap_or_default().into();
        Self {
            record: Record::new(subject, Action::Delete),
            resource: resource.clone(),
            uid,
            is_released: false,
        }
    }

    fn is_deleted(&self) -> bool {
        self.record.action == Action::Delete
    }

    async fn send(&mut self, context: Context<'_>, run: Run) {
        let Subject { namespace, name, .. } = &self.record.subject;
        let object = context.cluster.object(&self.resource, namespace.as_deref(), name);
        let result = if self.is_released {
            release(&object, &context.options.field_manager).await
        } else {
            object.delete(&self.uid, run).await
        };
        self.record.warn(object.take_warnings());
        match (result, run) {
            (Ok(()), _) => self.record.done = run == Run::Real,
            (Err(error), Run::Dry) => self.record.refusal = Some(error.to_string()),
            (Err(error), Run::Real) => self.record.error = Some(error.to_string()),
        }
    }
}

/// Finds the deletions that the server would refuse.
pub async fn preview(context: Context<'_>, removals: &mut [Removal]) {
    let asked = removals.iter_mut().filter(|it| it.is_deleted() && !it.record.blocks());
    context.concurrently(asked.map(|removal| removal.send(context, Run::Dry))).collect::<()>().await;
}

/// Whether everything was carried out. Each wave is gone before the next starts; the last is awaited if `waits`.
pub async fn execute(context: Context<'_>, removals: &mut [Removal], waits: bool) -> bool {
    let mut due: Vec<&mut Removal> =
        removals.iter_mut().filter(|it| it.is_deleted() || it.is_released).collect();
    due.sort_by_key(|removal| deletion_order(&removal.record.subject));
    context.progress.begin("deleting", due.len());
    let mut waves = due
        .chunk_by_mut(|a, b| deletion_order(&a.record.subject) == deletion_order(&b.record.subject))
        .peekable();
    while let Some(wave) = waves.next() {
        let sends = wave.iter_mut().map(async |removal| {
            if !context.cluster.interrupt.is_cancelled() {
                removal.send(context, Run::Real).await;
                context.progress.advance();
            }
        });
        context.concurrently(sends).collect::<()>().await;
        let mut deleted: Vec<_> = wave.iter_mut().filter(|it| it.is_deleted() && it.record.done).collect();
        if waits || waves.peek().is_some() {
            let targets: Vec<_> = deleted
                .iter()
                .map(|it| Target { resource: &it.resource, subject: &it.record.subject, uid: &it.uid })
                .collect();
            for (position, cause) in await_gone(context, &targets).await {
                if let Some(Removal { record, .. }) = deleted.get_mut(position).map(|it| &mut ***it) {
                    (record.done, record.error) = (false, Some(cause));
                }
            }
        }
        if wave.iter().any(|removal| !removal.record.done) {
            return false;
        }
    }
    true
}

pub struct Target<'a> {
    pub resource: &'a Resource,
    pub subject: &'a Subject,
    pub uid: &'a str,
}

/// The position of each target that is still there at the timeout, and why.
pub async fn await_gone(context: Context<'_>, targets: &[Target<'_>]) -> Vec<(usize, String)> {
    let subjects: Vec<_> = targets.iter().map(|target| (target.resource, target.subject)).collect();
    let judge = |position: usize, _: &Subject, live: Option<&Value>| match live.zip(targets.get(position)) {
        Some((live, target)) if live["metadata"]["uid"] == target.uid => {
            Readiness::Pending(format!("it is being deleted{}", held_by(live)))
        }
        _ => Readiness::Ready,
    };
    wait(context, "gone", &subjects, judge).await
}

/// The end of a sentence that names the finalizers of `live`, if it has any.
pub fn held_by(live: &Value) -> String {
    // A namespace has its own in `spec`, and says in a condition which ones hold its contents.
    let lists = [&live["metadata"]["finalizers"], &live["spec"]["finalizers"]];
    let finalizers: Vec<&str> =
        lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
    let mut conditions = live["status"]["conditions"].as_array().into_iter().flatten();
    let contents =
        conditions.find(|it| it["type"] == "NamespaceFinalizersRemaining" && it["status"] == "True");
    let detail = contents
        .and_then(|it| it["message"].as_str())
        .map(|message| format!(" ({message})"))
        .unwrap_or_default();
    if finalizers.is_empty() {
        detail
    } else {
        format!(", held by the finalizer {}{detail}", finalizers.join(" and "))
    }
}
