//! The ways in which a value is spelled once it has been copied into another text.
//!
//! Base64 has few spellings, so each becomes a pattern. Every library escapes another set
//! of characters, and encodings lie inside each other, so for those the text is decoded instead.

use std::ops::Range;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};

/// The characters that `value` turns into when it is encoded in base64 among other text.
/// They depend on how many bytes come before it, modulo three.
pub fn in_base64(value: &[u8]) -> Vec<String> {
    let mut spellings = Vec::new();
    for bytes_before in 0..3 {
        let shifted = [&[0; 2][..bytes_before], value].concat();
        // The characters at either end also hold bits of the neighbouring bytes.
        let own = (bytes_before * 8).div_ceil(6)..shifted.len() * 8 / 6;
        for engine in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
            spellings.extend(engine.encode(&shifted).get(own.clone()).map(String::from));
        }
    }
    spellings.dedup();
    spellings
}

/// Whether `text` is a short word in lower-case letters, such as `postgres`. Those turn up in
/// any text by chance.
pub fn is_plain_word(text: &str) -> bool {
    text.len() < 12 && text.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Whether `c` may be part of a text in base64.
pub fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '-' | '_' | '=')
}

/// A text with one encoding undone.
pub struct Decoded {
    pub bytes: Vec<u8>,
    /// For each byte, the part of the original text that it came from.
    pub origins: Vec<Range<usize>>,
}

/// What an escape stands for, and how many bytes it takes.
type Escape = (Vec<u8>, usize);
/// Reads the escape that a text starts with, in one encoding.
type ReadEscape = fn(&[u8]) -> Option<Escape>;

/// Each way to read `text` with one encoding undone, if that changes it.
pub fn decodings(text: &[u8]) -> impl Iterator<Item = Decoded> {
    let encodings: [ReadEscape; 5] = [
        url_escape,
        json_escape,
        markup_escape,
        line_break,
        base64_word,
    ];
    encodings
        .into_iter()
        .filter_map(move |escape_at| undo(text, escape_at))
}

/// `text` without its line breaks, and without the indentation after them.
pub fn unwrapped(text: &[u8]) -> Option<Vec<u8>> {
    undo(text, line_break).map(|decoded| decoded.bytes)
}

fn undo(text: &[u8], escape_at: fn(&[u8]) -> Option<Escape>) -> Option<Decoded> {
    (0..text.len()).find_map(|position| escape_at(&text[position..]))?;
    let (mut bytes, mut origins) = (Vec::new(), Vec::new());
    let mut position = 0;
    while let Some(rest @ [first, ..]) = text.get(position..) {
        let mut length = 1;
        match escape_at(rest) {
            Some((meaning, escape_length)) => {
                bytes.extend(meaning);
                length = escape_length;
            }
            None => bytes.push(*first),
        }
        origins.resize(bytes.len(), position..position + length);
        position += length;
    }
    Some(Decoded { bytes, origins })
}

/// Templates indent a value of several lines, and encoders wrap a long one.
fn line_break(text: &[u8]) -> Option<Escape> {
    matches!(text, [b'\n' | b'\r', ..])
        .then(|| (Vec::new(), text.len() - text.trim_ascii_start().len()))
}

/// An entity of XML, or a doubled quote of YAML or SQL.
fn markup_escape(text: &[u8]) -> Option<Escape> {
    const ESCAPES: [(&str, u8); 8] = [
        ("&amp;", b'&'),
        ("&lt;", b'<'),
        ("&gt;", b'>'),
        ("&quot;", b'"'),
        ("&#34;", b'"'),
        ("&apos;", b'\''),
        ("&#39;", b'\''),
        ("''", b'\''),
    ];
    matches!(text, [b'&' | b'\'', ..]).then_some(())?;
    let (escape, meaning) = ESCAPES
        .iter()
        .find(|(escape, _)| text.starts_with(escape.as_bytes()))?;
    Some((vec![*meaning], escape.len()))
}

/// A run of base64 that is long enough to hold an encoded copy.
fn base64_word(text: &[u8]) -> Option<Escape> {
    let length = text
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
        .count();
    let digits = text.get(..length).filter(|_| length >= 16)?;
    let (whole, rest) = digits.split_at(length / 4 * 4);
    let mut meaning = BASE64_STANDARD_NO_PAD.decode(whole).ok()?;
    meaning.extend(BASE64_STANDARD_NO_PAD.decode(rest).unwrap_or_default());
    Some((
        meaning,
        length
            + text[length..]
                .iter()
                .take_while(|byte| **byte == b'=')
                .count(),
    ))
}

fn url_escape(text: &[u8]) -> Option<Escape> {
    let escape = text.get(..3).filter(|escape| escape.starts_with(b"%"))?;
    let meaning: Vec<u8> = percent_encoding::percent_decode(escape).collect();
    (meaning.len() == 1).then_some((meaning, 3))
}

/// An escape is `\n`, `\u00e9`, or a pair of surrogates.
fn json_escape(text: &[u8]) -> Option<Escape> {
    if !text.starts_with(b"\\") {
        return None;
    }
    [2, 6, 12].into_iter().find_map(|length| {
        let quoted = [b"\"", text.get(..length)?, b"\""].concat();
        let meaning: String = serde_json::from_slice(&quoted).ok()?;
        Some((meaning.into_bytes(), length))
    })
}
