//! Finds any of many secret values in a text, in one pass and in every spelling.

use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::spellings::{decodings, in_base64, is_base64, unwrapped};

/// What stands in the place of a secret.
pub const MASK: &str = "(hidden)";

/// A longer value is recognized by its beginning, so that a large Secret adds little to
/// the search.
const LONGEST_PATTERN: usize = 96;

/// Fewer characters of base64 turn up in any text by chance.
const SHORTEST_BASE64: usize = 8;

/// How many encodings may lie around one of the patterns.
const DEPTH: usize = 2;

/// Searches for a fixed set of values.
pub struct Matcher {
    automaton: Option<AhoCorasick>,
    spellings: Vec<Spelling>,
}

struct Spelling {
    /// The length of the whole spelling, of which the pattern may be only the beginning.
    length: usize,
    is_base64: bool,
}

impl Matcher {
    /// Prepares the search for `values`.
    pub fn new<'v>(values: impl IntoIterator<Item = &'v [u8]>) -> Self {
        let (mut patterns, mut spellings) = (Vec::new(), Vec::new());
        let mut add = |pattern: &[u8], length, is_base64| {
            patterns.push(pattern.to_vec());
            spellings.push(Spelling { length, is_base64 });
        };
        for value in values.into_iter().filter(|value| !value.is_empty()) {
            let beginning = value.get(..LONGEST_PATTERN).unwrap_or(value);
            add(beginning, value.len(), false);
            if let Some(joined) = unwrapped(value).filter(|joined| !joined.is_empty()) {
                add(
                    joined.get(..LONGEST_PATTERN).unwrap_or(&joined),
                    joined.len(),
                    false,
                );
            }
            // A URL's query has a plus for a space.
            if beginning.contains(&b' ') {
                let plus = |byte: &u8| if *byte == b' ' { b'+' } else { *byte };
                add(
                    &Vec::from_iter(beginning.iter().map(plus)),
                    value.len(),
                    false,
                );
            }
            for encoded in in_base64(beginning) {
                if encoded.len() >= SHORTEST_BASE64 {
                    add(encoded.as_bytes(), encoded.len(), true);
                }
            }
        }
        Self {
            automaton: AhoCorasick::new(patterns).ok(),
            spellings,
        }
    }

    /// Where `text` holds one of the values. The ranges may overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let found = self.search(text.as_bytes(), DEPTH).into_iter();
        found
            .map(|range| text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end))
            .collect()
    }

    fn search(&self, text: &[u8], depth: usize) -> Vec<Range<usize>> {
        // With no way to search, all of the text must be taken for a secret.
        let Some(automaton) = &self.automaton else {
            return Vec::from_iter(Some(0..text.len()));
        };
        let mut found = Vec::new();
        for hit in automaton.find_overlapping_iter(text) {
            let Some(spelling) = self.spellings.get(hit.pattern().as_usize()) else {
                continue;
            };
            let (mut start, mut end) = (hit.start(), text.len().min(hit.start() + spelling.length));
            // The characters around it hold the secret's first and last bits.
            if spelling.is_base64 {
                let is_encoded = |byte: &&u8| is_base64(char::from(**byte));
                start -= text[..start].iter().rev().take_while(is_encoded).count();
                end += text[end..].iter().take_while(is_encoded).count();
            }
            found.push(start..end);
        }
        if depth > 0 {
            for decoded in decodings(text) {
                let origin = |range: Range<usize>| {
                    Some(
                        decoded.origins.get(range.start)?.start
                            ..decoded.origins.get(range.end - 1)?.end,
                    )
                };
                found.extend(
                    self.search(&decoded.bytes, depth - 1)
                        .into_iter()
                        .filter_map(origin),
                );
            }
        }
        found
    }
}

/// `text` with a mask in place of each of `secrets`. Those that overlap share one.
pub fn mask(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut position) = (String::new(), 0);
    for secret in secrets {
        if let Some(before) = text.get(position..secret.start) {
            masked.extend([before, MASK]);
        }
        position = position.max(secret.end);
    }
    masked + text.get(position..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};

    use super::*;

    const SECRET: &str = "o/t+t \"é<r😀~???";

    fn masked(text: &str) -> String {
        mask(text, Matcher::new([SECRET.as_bytes()]).find(text))
    }

    #[test]
    fn a_value_is_found_whichever_characters_are_escaped() {
        for spelling in [
            SECRET,
            "o%2Ft%2Bt%20%22%C3%A9%3Cr%F0%9F%98%80%7E%3F%3F%3F",
            "o/t%2bt+%22%c3%a9%3cr%f0%9f%98%80~%3f%3f%3f",
            r#"o/t+t \"é<r😀~???"#,
            r#"o\/t+t \"\u00e9\u003cr\ud83d\ude00~???"#,
            r#"o\/t%2Bt%20%22%C3%A9%3Cr%F0%9F%98%80~???"#,
        ] {
            assert_eq!(masked(&format!("é:{spelling}@db")), "é:(hidden)@db");
        }
        assert_eq!(masked(r"100% \ %zz \u12 %"), r"100% \ %zz \u12 %");
    }

    #[test]
    fn a_value_is_found_under_two_encodings_and_across_lines() {
        let json = |text: &str| serde_json::Value::from(text).to_string();
        let encoded = BASE64_STANDARD.encode(SECRET);
        for text in [
            json(&json(SECRET)),
            BASE64_STANDARD.encode(json(SECRET)),
            BASE64_STANDARD.encode(format!("{{auth: {encoded}}}")),
            format!("{}\n  {}", &encoded[..9], &encoded[9..]),
            SECRET.replace('<', "&lt;"),
        ] {
            assert!(masked(&text).contains(MASK), "{text}");
        }
        let indented = "a: |\n  user x\n  password y\nb: c";
        assert_eq!(
            mask(
                indented,
                Matcher::new([&b"user x\npassword y"[..]]).find(indented)
            ),
            "a: |\n  (hidden)\nb: c"
        );
    }

    #[test]
    fn base64_is_masked_whole_wherever_the_value_lies_in_it() {
        for engine in [BASE64_STANDARD, BASE64_URL_SAFE] {
            for user in ["", "a", "ab", "abc"] {
                for tail in ["", "\n", "!!"] {
                    let encoded = engine.encode(format!("{user}{SECRET}{tail}"));
                    assert_eq!(masked(&format!("Basic {encoded};")), "Basic (hidden);");
                }
            }
        }
    }
}
