//! JSON as the events that the YAML parser would give for it, but sooner. That is what
//! Terraform, jsonnet and `kubectl get -o json` hand over.

use std::borrow::Cow;

use granit_parser::{Event, ScalarStyle, StructureStyle};
use serde::Deserialize;
use serde_json::value::RawValue;

const SEPARATOR: &str = "---";

/// The events of a text that is known to be valid, so punctuation can be skipped unchecked. Only
/// the events of nodes are given: each node at the top is a document.
pub struct JsonEvents<'t> {
    rest: &'t str,
    /// The line of the latest event, counted from 1.
    pub line: usize,
}

impl<'t> JsonEvents<'t> {
    /// The events of `text`, if each of its documents is a JSON object or array.
    pub fn of(text: &'t str) -> Option<Self> {
        let is_json = |document: &str| {
            serde_json::from_str::<&RawValue>(document)
                .is_ok_and(|value| value.get().starts_with(['{', '[']))
        };
        let mut documents = text.strip_prefix("---\n").unwrap_or(text).split("\n---\n");
        documents.all(is_json).then_some(Self {
            rest: text,
            line: 1,
        })
    }

    /// The next event. The error is that of a `\u` escape that is half of a character.
    pub fn next(&mut self) -> Option<Result<Event<'t>, serde_json::Error>> {
        loop {
            let (length, event) = match self.rest.as_bytes().first()? {
                b'\n' | b'\r' if !self.rest.starts_with("\r\n") => {
                    self.line += 1;
                    (1, None)
                }
                b' ' | b'\t' | b'\r' | b',' | b':' => (1, None),
                b'-' if self.rest.starts_with(SEPARATOR) => (SEPARATOR.len(), None),
                b'{' => (1, Some(Event::MappingStart(StructureStyle::Flow, 0, None))),
                b'[' => (1, Some(Event::SequenceStart(StructureStyle::Flow, 0, None))),
                b'}' => (1, Some(Event::MappingEnd)),
                b']' => (1, Some(Event::SequenceEnd)),
                _ => return Some(self.scalar()),
            };
            self.rest = self.rest.get(length..)?;
            if let Some(event) = event {
                return Some(Ok(event));
            }
        }
    }

    fn scalar(&mut self) -> Result<Event<'t>, serde_json::Error> {
        let token =
            <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(self.rest))?.get();
        self.rest = self.rest.get(token.len()..).unwrap_or_default();
        let (text, style) = match token
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
        {
            None => (token.into(), ScalarStyle::Plain),
            Some(text) if !text.contains('\\') => (text.into(), ScalarStyle::DoubleQuoted),
            Some(_) => (
                Cow::Owned(serde_json::from_str(token)?),
                ScalarStyle::DoubleQuoted,
            ),
        };
        Ok(Event::Scalar(text, style, 0, None))
    }
}
