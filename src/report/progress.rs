//! The progress bar, which draws only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::escape::printable;
use crate::change::Progress;

/// The progress bar of the activity under way, if there is one.
#[derive(Default)]
pub struct Bar(Mutex<Option<ProgressBar>>);

impl Bar {
    /// Removes the bar, so that something else can be printed.
    pub fn clear(&self) {
        self.0.lock().take().inspect(|bar| bar.finish_and_clear());
    }
}

impl Progress for Bar {
    fn begin(&self, activity: &'static str, total: usize) {
        self.clear();
        let bar = ProgressBar::new(total as u64).with_prefix(activity);
        if bar.is_hidden() {
            return;
        }
        let counter = if total == 0 {
            "{elapsed}"
        } else {
            "{bar:24} {pos}/{len}"
        };
        if let Ok(style) =
            ProgressStyle::with_template(&format!("{{spinner}} {{prefix}} {counter} {{wide_msg}}"))
        {
            bar.set_style(style);
        }
        bar.enable_steady_tick(Duration::from_millis(100));
        *self.0.lock() = Some(bar);
    }

    fn advance(&self) {
        self.0.lock().as_ref().inspect(|bar| bar.inc(1));
    }

    fn waiting(&self, reason: &str) {
        self.0
            .lock()
            .as_ref()
            .inspect(|bar| bar.set_message(printable(reason)));
    }
}
