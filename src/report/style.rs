//! The colours of a report, and how much it shows.

use anstyle::{AnsiColor, Style};
use k8s_openapi::jiff::Timestamp;

use super::refusal::{self, Dialect};
use crate::change::Record;

/// The style of what comes.
pub const ADDED: Style = AnsiColor::Green.on_default();
/// The style of what goes.
pub const REMOVED: Style = AnsiColor::Red.on_default();
/// The style of what changes.
pub const CHANGED: Style = AnsiColor::Yellow.on_default();
/// The style of what matters less.
pub const FAINT: Style = Style::new().dimmed();

/// How a report for people is written.
#[derive(Clone, Copy)]
pub struct View {
    pub dialect: Dialect,
    /// Whether nothing is cut, and new objects are shown with their content.
    pub is_full: bool,
    /// The time up to which ages are counted.
    pub now: Timestamp,
}

impl View {
    /// How many items to show, where a short report shows `short`.
    pub(super) fn limit(self, short: usize) -> usize {
        if self.is_full { usize::MAX } else { short }
    }

    /// Why the action of `record` may not be carried out, if it may not.
    pub(super) fn refusal(self, record: &Record) -> Option<String> {
        self.dialect
            .refusal_naming(record, self.limit(refusal::NAMED))
    }

    /// Says that `what` is left out, and how to see it.
    pub(super) fn left_out(self, what: &str) -> String {
        match self.dialect {
            Dialect::CommandLine => format!("{what}; see --full"),
            Dialect::Terraform => what.into(),
        }
    }

    /// The first `short` of `names`, and the number of the others.
    pub(super) fn some_of(self, mut names: Vec<String>, short: usize) -> String {
        let more = names.split_off(self.limit(short).min(names.len())).len();
        if more > 0 {
            names.push(format!("({})", self.left_out(&format!("and {more} more"))));
        }
        names.join(", ")
    }
}

/// `text` with no colours.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

#[cfg(test)]
impl View {
    /// The short view of the command line.
    pub fn at(now: &str) -> Self {
        Self {
            dialect: Dialect::CommandLine,
            is_full: false,
            now: now.parse().unwrap(),
        }
    }
}
