//! How a long run says that it is moving.

pub trait Progress {
    /// Starts counting `total` steps of one activity.
    fn begin(&self, activity: &'static str, total: usize);

    fn advance(&self);

    /// Says what the activity is waiting for.
    fn waiting(&self, reason: &str);
}
