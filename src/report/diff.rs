//! One changed field as a line, or as a line diff if it holds several.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::escape::printable;
use crate::change::{Author, Change, Side};

/// The style of what comes.
pub const ADDED: Style = AnsiColor::Green.on_default();
/// The style of what goes.
pub const REMOVED: Style = AnsiColor::Red.on_default();
/// The style of what matters less.
pub const FAINT: Style = Style::new().dimmed();

const MAX_WIDTH: usize = 160;
/// How much of what two long values have in common is shown before the place where they
/// part.
const LEAD_IN: usize = 30;
const MAX_LINES: usize = 40;

/// Renders one change. Ages are counted up to `now`.
pub fn lines(change: &Change, now: Timestamp) -> Vec<String> {
    let path = printable(&change.path);
    let author = change
        .author
        .as_ref()
        .map(|author| format!("   {FAINT}{}{FAINT:#}", byline(author, now)))
        .unwrap_or_default();
    let values = match (&change.from, &change.to) {
        (Side::Shown(Value::String(from)), Side::Shown(Value::String(to)))
            if from.contains('\n') || to.contains('\n') =>
        {
            return [format!("{path}{author}")]
                .into_iter()
                .chain(line_diff(from, to))
                .collect();
        }
        (Side::Hidden, Side::Hidden) => "(hidden)".into(),
        (from, to) => {
            let (from, to) = (spelling(from), spelling(to));
            let common = from
                .chars()
                .zip(to.chars())
                .take_while(|(a, b)| a == b)
                .count();
            let skipped = if common > MAX_WIDTH - LEAD_IN {
                common - LEAD_IN
            } else {
                0
            };
            format!(
                "{REMOVED}{}{REMOVED:#} → {ADDED}{}{ADDED:#}",
                excerpt(&from, skipped),
                excerpt(&to, skipped)
            )
        }
    };
    vec![format!("{path}   {values}{author}")]
}

/// Text is bare unless it could be taken for something else.
fn spelling(side: &Side) -> String {
    match side {
        Side::Absent => "(absent)".into(),
        Side::Hidden => "(hidden)".into(),
        Side::Shown(Value::String(text))
            if !text.is_empty()
                && text.trim() == text
                && !text.starts_with('(')
                && text.parse::<Value>().is_err() =>
        {
            text.clone()
        }
        Side::Shown(value) => value.to_string(),
    }
}

fn excerpt(text: &str, skipped: usize) -> String {
    let mut rest = text.chars().skip(skipped);
    let shown: String = rest.by_ref().take(MAX_WIDTH).collect();
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!(
        "{}{}{}",
        ellipsis(skipped > 0),
        printable(shown),
        ellipsis(rest.next().is_some())
    )
}

fn line_diff(from: &str, to: &str) -> Vec<String> {
    // Split on \n alone, so that a changed line end or a lost last one shows.
    let [from, to] = [from, to].map(|text| text.split('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_slices(&from, &to);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(1) {
        lines.extend(
            hunk.first()
                .map(|first| format!("  {FAINT}@ line {}{FAINT:#}", first.old_range().start + 1)),
        );
        for line in hunk
            .iter()
            .flat_map(|operation| diff.iter_changes(operation))
        {
            let style = match line.tag() {
                ChangeTag::Equal => FAINT,
                ChangeTag::Delete => REMOVED,
                ChangeTag::Insert => ADDED,
            };
            lines.push(format!(
                "  {style}{} {}{style:#}",
                line.tag(),
                excerpt(line.value(), 0)
            ));
        }
    }
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(format!("  … {more} more lines; -o json has them all"));
    }
    lines
}

fn byline(author: &Author, now: Timestamp) -> String {
    let age = author
        .time
        .as_ref()
        .and_then(|time| time.parse().ok())
        .map(|time| now.duration_since(time).as_secs());
    let when = age.map(|seconds| match seconds {
        ..60 => ", just now".into(),
        60..3600 => format!(", {} min ago", seconds / 60),
        3600..172_800 => format!(", {} h ago", seconds / 3600),
        _ => format!(", {} days ago", seconds / 86_400),
    });
    format!(
        "changed by {}{}",
        printable(&author.manager),
        when.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(from: Value, to: Value) -> String {
        let change = Change::new("a", Side::Shown(from), Side::Shown(to));
        anstream::adapter::strip_str(&lines(&change, Timestamp::UNIX_EPOCH).join("\n")).to_string()
    }

    #[test]
    fn values_that_differ_never_look_the_same() {
        assert_eq!(shown(json!("80"), json!(80)), r#"a   "80" → 80"#);
        assert_eq!(shown(json!("b "), json!("b")), r#"a   "b " → b"#);
        let (long, lead_in) = ("x".repeat(500), "x".repeat(LEAD_IN));
        assert_eq!(
            shown(json!(format!("{long}1")), json!(format!("{long}2"))),
            format!("a   …{lead_in}1 → …{lead_in}2")
        );
        assert_eq!(
            shown(json!("b\r\n"), json!("b\n")),
            "a\n  @ line 1\n  - b\\r\n  + b\n    "
        );
    }

    #[test]
    fn a_line_diff_leaves_out_what_is_far_from_the_change() {
        assert_eq!(
            shown(json!("1\n2\n3\n4\n5"), json!("1\n2\n3\nfour\n5")),
            "a\n  @ line 3\n    3\n  - 4\n  + four\n    5"
        );
    }
}
