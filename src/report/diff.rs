//! One changed field as a line, or as a line diff if it holds several. Whatever is cut
//! says how much.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use similar::{ChangeTag, DiffOp, TextDiff};

use super::entries::{GLANCE, take_apart};
use super::escape::printable;
use super::style::{ADDED, FAINT, REMOVED, View};
use crate::change::{Author, Change, Content, Side};

const MAX_WIDTH: usize = 160;
/// How much of what two long values have in common is shown before the place where they
/// part.
const LEAD_IN: usize = 30;
const MAX_LINES: usize = 40;

/// Renders one change.
pub fn lines(change: &Change, view: View) -> Vec<String> {
    take_apart(change)
        .iter()
        .flat_map(|part| lines_of_part(part, view))
        .collect()
}

/// Renders all that a new object declares.
pub fn content(content: &Content, view: View) -> Vec<String> {
    let mut object = Value::from(content.object.clone());
    for pointer in &content.hidden {
        if let Some(secret) = object.pointer_mut(pointer) {
            *secret = "(hidden)".into();
        }
    }
    block(ChangeTag::Insert, &object, view)
}

fn lines_of_part(change: &Change, view: View) -> Vec<String> {
    let path = printable(&change.path);
    let author = change
        .author
        .as_ref()
        .map(|author| format!("   {FAINT}{}{FAINT:#}", byline(author, view.now)))
        .unwrap_or_default();
    let below = match (&change.from, &change.to) {
        (Side::Shown(Value::String(from)), Side::Shown(Value::String(to)))
            if from.contains('\n') || to.contains('\n') =>
        {
            line_diff(from, to, view)
        }
        (Side::Absent, Side::Shown(value)) if needs_lines(value) => {
            block(ChangeTag::Insert, value, view)
        }
        (Side::Shown(value), Side::Absent) if needs_lines(value) => {
            block(ChangeTag::Delete, value, view)
        }
        (Side::Hidden, Side::Hidden) => return vec![format!("{path}   (hidden){author}")],
        (from, to) => {
            let (from, to) = (spelling(from), spelling(to));
            let [from, to] = [excerpt(&from, &to, view), excerpt(&to, &from, view)];
            return vec![format!(
                "{path}   {REMOVED}{from}{REMOVED:#} → {ADDED}{to}{ADDED:#}{author}"
            )];
        }
    };
    let below = below.into_iter().map(|line| format!("  {line}"));
    [format!("{path}{author}")]
        .into_iter()
        .chain(below)
        .collect()
}

fn needs_lines(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\n') && text.len() > GLANCE,
        _ => value.to_string().len() > GLANCE,
    }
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

/// `text` if it is short, and otherwise the part at which it departs from `other`.
fn excerpt(text: &str, other: &str, view: View) -> String {
    let length = text.chars().count();
    if length <= view.limit(MAX_WIDTH) {
        return printable(text);
    }
    let common = text
        .chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let skipped = if common > MAX_WIDTH - LEAD_IN {
        common - LEAD_IN
    } else {
        0
    };
    let shown: String = text.chars().skip(skipped).take(MAX_WIDTH).collect();
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    let cut = format!("{} characters cut", length - shown.chars().count());
    format!(
        "{}{}{} ({})",
        ellipsis(skipped > 0),
        printable(shown),
        ellipsis(skipped + MAX_WIDTH < length),
        view.left_out(&cut)
    )
}

/// A whole value that comes or goes, as text or as YAML.
fn block(tag: ChangeTag, value: &Value, view: View) -> Vec<String> {
    let text = match value {
        Value::String(text) => text.clone(),
        _ => serde_yaml::to_string(value).unwrap_or_else(|_| value.to_string()),
    };
    shortened(
        text.split_terminator('\n')
            .map(|line| marked(tag, line, "", view))
            .collect(),
        view,
    )
}

fn line_diff(from: &str, to: &str, view: View) -> Vec<String> {
    // Split on \n alone, so that a changed line end or a lost last one shows.
    let [from, to] = [from, to].map(|text| text.split('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_slices(&from, &to);
    let lines_of = |operation: &DiffOp| -> Vec<String> {
        let [old, new] = [
            from.get(operation.old_range()),
            to.get(operation.new_range()),
        ]
        .map(Option::unwrap_or_default);
        let side = |tag, lines: &[&str], others: &[&str]| -> Vec<String> {
            let others = others.iter().chain(std::iter::repeat(&""));
            lines
                .iter()
                .zip(others)
                .map(|(line, other)| marked(tag, line, other, view))
                .collect()
        };
        match operation {
            DiffOp::Equal { .. } => side(ChangeTag::Equal, old, &[]),
            _ => [
                side(ChangeTag::Delete, old, new),
                side(ChangeTag::Insert, new, old),
            ]
            .concat(),
        }
    };
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(1) {
        lines.extend(
            hunk.first()
                .map(|first| format!("{FAINT}@ line {}{FAINT:#}", first.old_range().start + 1)),
        );
        lines.extend(hunk.iter().flat_map(lines_of));
    }
    shortened(lines, view)
}

/// `other` is the line that this one replaces, or is replaced by.
fn marked(tag: ChangeTag, line: &str, other: &str, view: View) -> String {
    let style = match tag {
        ChangeTag::Equal => FAINT,
        ChangeTag::Delete => REMOVED,
        ChangeTag::Insert => ADDED,
    };
    format!("{style}{tag} {}{style:#}", excerpt(line, other, view))
}

fn shortened(mut lines: Vec<String>, view: View) -> Vec<String> {
    if lines.len() > view.limit(MAX_LINES) {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(view.left_out(&format!("… {more} more lines")));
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
    use crate::report::style::plain;

    fn shown(from: Value, to: Value) -> String {
        let change = Change::new("a", Side::Shown(from), Side::Shown(to));
        plain(&lines(&change, View::at("2026-01-01T00:00:00Z")).join("\n"))
    }

    #[test]
    fn values_that_differ_never_look_the_same() {
        assert_eq!(shown(json!("80"), json!(80)), r#"a   "80" → 80"#);
        assert_eq!(shown(json!("b "), json!("b")), r#"a   "b " → b"#);
        assert_eq!(
            shown(json!("b\r\n"), json!("b\n")),
            "a\n  @ line 1\n  - b\\r\n  + b\n    "
        );
    }

    #[test]
    fn a_long_value_is_shown_where_it_changes_and_says_how_much_is_cut() {
        let (long, lead_in) = ("x".repeat(500), "x".repeat(LEAD_IN));
        let cut = "(470 characters cut; see --full)";
        assert_eq!(
            shown(json!(format!("{long}1")), json!(format!("{long}2"))),
            format!("a   …{lead_in}1 {cut} → …{lead_in}2 {cut}")
        );
        assert!(
            shown(json!(format!("{long}\n")), json!(format!("{long}2\n")))
                .contains(&format!("+ …{lead_in}2 {cut}"))
        );
    }

    #[test]
    fn a_line_diff_leaves_out_what_is_far_from_the_change() {
        assert_eq!(
            shown(json!("1\n2\n3\n4\n5"), json!("1\n2\n3\nfour\n5")),
            "a\n  @ line 3\n    3\n  - 4\n  + four\n    5"
        );
    }

    #[test]
    fn a_long_list_is_shown_entry_by_entry() {
        let rule =
            |resource: &str, verbs: &[&str]| json!({"resources": [resource], "verbs": verbs});
        let [pods, jobs, nodes] =
            ["pods", "jobs", "nodes"].map(|resource| rule(resource, &["get"]));
        let to = json!([jobs, rule("nodes", &["get", "list"]), rule("*", &["*"])]);
        insta::assert_snapshot!(shown(json!([pods, jobs, nodes]), to), @r#"
        a[0]   {"resources":["pods"],"verbs":["get"]} → (absent)
        a[1].verbs   ["get"] → ["get","list"]
        a[2]   (absent) → {"resources":["*"],"verbs":["*"]}
        "#);
    }
}
