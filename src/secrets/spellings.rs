//! The ways in which a value is spelled once it has been copied into another text.
//!
//! Base64 has few spellings, so each becomes a pattern. Every library escapes another set
//! of characters for a URL or for JSON, so there the text is unescaped instead.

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

/// Whether `c` may be part of a text in base64.
pub fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '-' | '_' | '=')
}

/// A text with its escapes undone.
pub struct Unescaped {
    pub bytes: Vec<u8>,
    /// For each byte, and for the end, the position in the original text.
    pub origins: Vec<usize>,
}

/// `text` as it reads without the escapes of a URL, without those of JSON, and without
/// both. A reading that changes nothing is left out.
pub fn unescaped(text: &str) -> Vec<Unescaped> {
    let mut readings = Vec::new();
    let has = |mark| text.contains(mark);
    if has('%') {
        readings.push(undo(text, url_escape));
    }
    if has('\\') {
        readings.push(undo(text, json_escape));
    }
    if has('%') && has('\\') {
        readings.push(undo(text, |rest| url_escape(rest).or(json_escape(rest))));
    }
    readings
}

/// What an escape stands for, and how many bytes it takes.
type Escape = (Vec<u8>, usize);

fn undo(text: &str, escape_at: impl Fn(&[u8]) -> Option<Escape>) -> Unescaped {
    let (mut bytes, mut origins) = (Vec::new(), Vec::new());
    let mut position = 0;
    while let Some(rest @ [first, ..]) = text.as_bytes().get(position..) {
        let mut length = 1;
        match escape_at(rest) {
            Some((meaning, escape_length)) => {
                bytes.extend(meaning);
                length = escape_length;
            }
            None => bytes.push(*first),
        }
        origins.resize(bytes.len(), position);
        position += length;
    }
    origins.push(text.len());
    Unescaped { bytes, origins }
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
