//! What every step of a run has at hand.

use std::convert::identity;

use futures::future::{self, BoxFuture};
use futures::{FutureExt, StreamExt, stream};

use super::options::Options;
use crate::change::Progress;
use crate::cluster::Cluster;
use crate::manifest::Manifest;
use crate::normalize::{Schema, normalize};

/// How often to start again when an object changes between being read and being written
/// or previewed.
pub const MAX_ATTEMPTS: usize = 10;

/// The connection, the user's options, and where progress goes.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub cluster: &'a Cluster,
    pub options: &'a Options,
    pub progress: &'a dyn Progress,
}

impl<'a> Context<'a> {
    /// The same run under other options.
    pub fn with(self, options: &'a Options) -> Self {
        Self { options, ..self }
    }

    /// The namespace of objects that name none.
    pub fn namespace(self) -> &'a str {
        self.options
            .namespace
            .as_deref()
            .unwrap_or_else(|| self.cluster.default_namespace())
    }

    /// Remembers the Secrets that `manifests` are or hold, so that their copies are hidden.
    pub fn learn_secrets<'m>(self, manifests: impl IntoIterator<Item = &'m Manifest>) {
        let mut secrets = self.cluster.secrets.write();
        for manifest in manifests {
            let (value, _) = normalize(&manifest.node, &manifest.subject, Schema::ANY, false);
            secrets.learn(&value);
        }
    }

    /// Whether the user has asked the run to stop.
    pub(super) fn is_interrupted(self) -> bool {
        self.cluster.interrupt.is_cancelled()
    }

    /// Runs `task` on each of `items`, as many at a time as `--concurrency` allows, and
    /// gives the results in order. The box hides the closure's type, through which the
    /// compiler cannot see that the future is `Send`.
    pub(super) fn concurrently<'f, T, F>(
        self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> F + Send + 'f,
    ) -> BoxFuture<'f, Vec<F::Output>>
    where
        T: Send + 'f,
        F: Future<Output: Send> + Send + 'f,
    {
        let items: Vec<(usize, T)> = items.into_iter().enumerate().collect();
        let empty = Vec::from_iter(items.iter().map(|_| None));
        let tasks = stream::iter(items)
            .map(move |(position, item)| task(item).map(move |result| (position, result)));
        let store = |mut results: Vec<Option<F::Output>>,
                     (position, result): (usize, F::Output)| {
            results[position] = Some(result);
            future::ready(results)
        };
        let finished = tasks
            .buffer_unordered(self.cluster.concurrency())
            .fold(empty, store);
        finished
            .map(|results| results.into_iter().map_while(identity).collect())
            .boxed()
    }

    /// Runs `task` until it is done, `--timeout` passes, or the user interrupts.
    pub(super) async fn with_deadline<T>(self, task: impl Future<Output = T>) -> Option<T> {
        let timed = tokio::time::timeout(self.cluster.limits.timeout, task);
        self.cluster
            .interrupt
            .run_until_cancelled(timed)
            .await?
            .ok()
    }

    /// The end of a sentence that says when `with_deadline` gave up.
    pub(super) fn deadline_phrase(self) -> String {
        if self.is_interrupted() {
            "when interrupted".into()
        } else {
            format!(
                "after {}",
                humantime::format_duration(self.cluster.limits.timeout)
            )
        }
    }
}
