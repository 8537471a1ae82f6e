//! How a long run says that it is moving.

/// Receives the progress of a run.
pub trait Progress: Sync {
    /// Starts counting `total` steps of one activity.
    fn begin(&self, activity: &'static str, total: usize);

    /// Counts one step.
    fn advance(&self);

    /// Says what the activity is waiting for.
    fn waiting(&self, reason: &str);
}
