//! What the user asked for, and what every step of a run needs at hand.

use futures::{Stream, StreamExt, stream};

use super::SetName;
use crate::change::{Mode, Progress};
use crate::cluster::Cluster;
use crate::normalize::Ignore;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For objects that name none; by default the context's.
    pub namespace: Option<String>,
    /// Whether an object may name a namespace other than `namespace`.
    pub allow_other_namespaces: bool,
    pub field_manager: String,
    pub ignore: Vec<Ignore>,
    pub force_conflicts: bool,
    pub revert_edits: bool,
    pub recreate: bool,
    pub allow_data_loss: bool,
    pub strict: bool,
    pub server_check: bool,
    pub wait: bool,
    pub applyset: Option<SetName>,
    pub prune: bool,
    /// Stored in the set's record after a run that succeeded.
    pub token: Option<String>,
    /// The Terraform module instance that the set belongs to. Its sets of other names are this one's former selves.
    pub holder: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub cluster: &'a Cluster,
    pub options: &'a Options,
    pub mode: Mode,
    pub progress: &'a dyn Progress,
}

impl<'a> Context<'a> {
    pub(super) fn namespace(self) -> &'a str {
        self.options.namespace.as_deref().unwrap_or_else(|| self.cluster.default_namespace())
    }

    /// Runs `tasks` as many at a time as `--concurrency` allows, and yields their results as they come.
    pub(super) fn concurrently<F: Future>(
        self,
        tasks: impl IntoIterator<Item = F>,
    ) -> impl Stream<Item = F::Output> {
        stream::iter(tasks).buffer_unordered(self.cluster.limits.concurrency)
    }

    /// `None` if `--timeout` passes, or the user interrupts, before `task` is done.
    pub(super) async fn patiently<T>(self, task: impl Future<Output = T>) -> Option<T> {
        self.cluster
            .interrupt
            .run_until_cancelled(tokio::time::timeout(self.cluster.limits.timeout, task))
            .await?
            .ok()
    }

    /// Why `patiently` gave up.
    pub(super) fn impatience(self) -> String {
        match self.cluster.interrupt.is_cancelled() {
            true => "when interrupted".into(),
            false => format!("after {}", humantime::format_duration(self.cluster.limits.timeout)),
        }
    }
}
