//! Cuts a text into parts that can be parsed each on its own, and so on all cores.

use memchr::{memchr_iter, memmem};
use serde_json::value::RawValue;

use super::limits::MAX_ENTRIES;

/// A shorter part is not worth handing to another thread.
const SHORTEST: usize = 16 * 1024;

/// Whole documents of a text.
pub struct Part<'t> {
    pub text: &'t str,
    pub lines_before: usize,
}

/// The parts of `text`, in order.
pub fn parts(text: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let (mut lines_before, mut offset) = (0, 0);
    for end in json_stream_ends(text).unwrap_or_else(|| yaml_stream_ends(text)) {
        let text = text.get(offset..end).unwrap_or_default();
        parts.push(Part { text, lines_before });
        lines_before += memchr_iter(b'\n', text.as_bytes()).count();
        offset = end;
    }
    parts
}

/// Whether any line of `text` begins with `prefix`.
pub fn has_line_starting_with(text: &str, prefix: &str) -> bool {
    text.starts_with(prefix)
        || memmem::find(text.as_bytes(), format!("\n{prefix}").as_bytes()).is_some()
}

/// No value can hold a line that begins with `---` and a space, so each such line begins a
/// document. A directive belongs to the document after it, so a text with one stays whole.
fn yaml_stream_ends(text: &str) -> Vec<usize> {
    let mut ends: Vec<usize> = Vec::new();
    if !has_line_starting_with(text, "%") {
        let marker = "\n---";
        for newline in memmem::find_iter(text.as_bytes(), marker) {
            let is_separator = text[newline + marker.len()..].starts_with([' ', '\r', '\n']);
            if is_separator && newline >= ends.last().unwrap_or(&0) + SHORTEST {
                ends.push(newline + 1);
            }
        }
    }
    ends.push(text.len());
    ends
}

/// Where each value ends, if the text is JSON. Several in a row, as `jq` prints them, are
/// not YAML, and must be parsed one by one.
fn json_stream_ends(text: &str) -> Option<Vec<usize>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let mut ends = Vec::new();
    while let Some(value) = values.next() {
        value
            .ok()
            .filter(|value| value.get().starts_with(['{', '[']) && ends.len() < MAX_ENTRIES)?;
        ends.push(values.byte_offset());
    }
    Some(ends)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_only_between_documents_and_each_part_knows_its_line() {
        let document = format!("a: |\n  {}\n  ---\n----: b\n", "x".repeat(SHORTEST));
        let text = format!("{document}--- # next\n{document}---\r\nc: d");
        let starts = |text| {
            Vec::from_iter(
                parts(text)
                    .iter()
                    .map(|part| (part.lines_before, &part.text[..4])),
            )
        };
        assert_eq!(starts(&text), [(0, "a: |"), (4, "--- "), (9, "---\r")]);
        let with_directive = format!("{document}...\n%YAML 1.1\n---\nc: d");
        assert_eq!(starts(&with_directive).len(), 1);
    }
}
