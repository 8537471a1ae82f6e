//! YAML and JSON text into nodes, with anchors and merge keys resolved as kubectl
//! resolves them.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use granit_parser::{Event, Parser, ScalarStyle, ScanError, StrInput, Tag};
use smol_str::SmolStr;

use super::json::JsonEvents;
use super::limits::{Budget, Limit, MAX_DEPTH, MAX_ENTRIES};
use super::parts::{Part, parts};
use crate::normalize::{Content, Node, Scalar};
use crate::parallel;

/// Why a text cannot be read, and on which line.
pub struct SyntaxError {
    pub line: u32,
    pub cause: Cause,
}

/// What is wrong with a text.
pub enum Cause {
    Syntax(ScanError),
    Limit(Limit),
    RepeatedKey { key: SmolStr, first_line: u32 },
    Other(&'static str),
}

/// How many values are counted before the budget, which all threads share, is told.
const BATCH: usize = 1024;

/// Parses every document of `text`.
pub fn parse(text: &str, budget: &Budget) -> Result<Vec<Node>, SyntaxError> {
    let parsed = parallel::map(parts(text), |part| parse_part(part, budget));
    // Of several errors, the first one counts.
    let documents: Vec<_> = parsed.into_iter().collect::<Result<_, _>>()?;
    Ok(documents.into_iter().flatten().collect())
}

fn parse_part(part: Part<'_>, budget: &Budget) -> Result<Vec<Node>, SyntaxError> {
    let events = match JsonEvents::of(part.text) {
        Some(events) => Events::Json(events),
        None => Events::Yaml(Box::new(Parser::new_from_str_with_options(
            part.text,
            granit_parser::options! { emit_comments: false },
        ))),
    };
    let mut builder = Builder {
        events,
        budget,
        uncounted: 0,
        anchors: HashMap::new(),
        lines_before: part.lines_before,
        line: 1,
    };
    let mut documents = Vec::new();
    while let Some(event) = builder.next()? {
        // Whichever part has passed a limit says so, and the input is refused.
        if budget.passed().is_some() {
            return Ok(Vec::new());
        }
        if event.is_node() {
            documents.push(builder.node(event, 0)?);
        }
    }
    builder
        .count()
        .map_err(|limit| builder.error(Cause::Limit(limit)))?;
    Ok(documents)
}

enum Events<'t> {
    Json(JsonEvents<'t>),
    Yaml(Box<Parser<'t, StrInput<'t>>>),
}

struct Builder<'t, 'b> {
    events: Events<'t>,
    budget: &'b Budget,
    uncounted: usize,
    anchors: HashMap<usize, Node>,
    lines_before: usize,
    /// Of the latest event.
    line: u32,
}

impl<'t> Builder<'t, '_> {
    fn next(&mut self) -> Result<Option<Event<'t>>, SyntaxError> {
        let (next, line) = match &mut self.events {
            Events::Json(events) => {
                let half = |_| Cause::Other("a \\u escape here is half of a character");
                (events.next().transpose().map_err(half), events.line)
            }
            Events::Yaml(parser) => match parser.next_event() {
                None => return Ok(None),
                Some(Ok((event, span))) => (Ok(Some(event)), span.start.line()),
                Some(Err(error)) => {
                    let line = error.marker().line();
                    (Err(Cause::Syntax(error)), line)
                }
            },
        };
        self.line = u32::try_from(self.lines_before + line).unwrap_or(u32::MAX);
        next.map_err(|cause| self.error(cause))
    }

    /// The next event, unless it closes the collection that we are in.
    fn next_within(&mut self, entries: usize) -> Result<Option<Event<'t>>, SyntaxError> {
        if entries > MAX_ENTRIES {
            return Err(self.error(Cause::Limit(Limit::Entries)));
        }
        Ok(self
            .next()?
            .filter(|event| !matches!(event, Event::SequenceEnd | Event::MappingEnd)))
    }

    fn node(&mut self, event: Event<'t>, depth: usize) -> Result<Node, SyntaxError> {
        let line = self.line;
        let anchor = event.anchor_id();
        self.uncounted += 1;
        let within_limits = if depth > MAX_DEPTH {
            Err(Limit::Depth)
        } else if self.uncounted == BATCH {
            self.count()
        } else {
            Ok(())
        };
        within_limits.map_err(|limit| self.error(Cause::Limit(limit)))?;
        let content = match event {
            Event::Scalar(text, style, _, tag) => Content::Scalar(self.scalar(&text, style, tag)?),
            Event::SequenceStart(..) => self.list(depth + 1)?,
            Event::MappingStart(..) => self.map(depth + 1)?,
            other => {
                let anchored = other.alias_id().and_then(|id| self.anchors.get(&id));
                let anchored = anchored.ok_or_else(|| {
                    self.error(Cause::Other("an alias lies inside its own anchor"))
                })?;
                charge(anchored, depth, self.budget).map_err(|limit| SyntaxError {
                    line,
                    cause: Cause::Limit(limit),
                })?;
                anchored.content.clone()
            }
        };
        let node = Node { line, content };
        if let Some(id) = anchor {
            charge(&node, depth, self.budget).map_err(|limit| self.error(Cause::Limit(limit)))?;
            self.anchors.insert(id, node.clone());
        }
        Ok(node)
    }

    fn scalar(
        &self,
        text: &str,
        style: ScalarStyle,
        tag: Option<Cow<'_, Tag>>,
    ) -> Result<Scalar, SyntaxError> {
        match tag
            .as_ref()
            .map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:"))
            .as_ref()
            .map(Option::as_deref)
        {
            None if style == ScalarStyle::Plain => Ok(Scalar::plain(text)),
            Some(Some("int" | "float" | "bool" | "null")) => Ok(Scalar::plain(text)),
            Some(Some("binary")) => {
                let bytes = BASE64_STANDARD
                    .decode(text.replace(char::is_whitespace, ""))
                    .ok();
                let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
                text.map(|text| Scalar::quoted(&text)).ok_or_else(|| {
                    self.error(Cause::Other("this !!binary value is not base64 of text"))
                })
            }
            // kubectl drops the tag and goes on, so the password `!abc` becomes "".
            Some(None) => Err(self.error(Cause::Other(
                "a value that starts with ! is read as a YAML tag; quote it",
            ))),
            _ => Ok(Scalar::quoted(text)),
        }
    }

    fn list(&mut self, depth: usize) -> Result<Content, SyntaxError> {
        let mut items = Vec::new();
        while let Some(event) = self.next_within(items.len())? {
            items.push(self.node(event, depth)?);
        }
        Ok(Content::List(items.into()))
    }

    fn map(&mut self, depth: usize) -> Result<Content, SyntaxError> {
        // Each with whether it was written here, and not merged in.
        let mut entries: Vec<(SmolStr, Node, bool)> = Vec::new();
        while let Some(event) = self.next_within(entries.len())? {
            let is_merge = event.scalar() == Some(("<<", ScalarStyle::Plain));
            let Node {
                line,
                content: Content::Scalar(key),
            } = self.node(event, depth)?
            else {
                return Err(self.error(Cause::Other("a key must be a single value")));
            };
            let Some(event) = self.next_within(0)? else {
                break;
            };
            let value = Node {
                line,
                content: self.node(event, depth)?.content,
            };
            if is_merge {
                entries.extend(
                    merged(value)?
                        .into_iter()
                        .map(|(key, value)| (key, value, false)),
                );
            } else {
                entries.push((key.printed(), value, true));
            }
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        for same_key in entries.chunk_by(|a, b| a.0 == b.0) {
            let mut written = same_key.iter().filter(|(_, _, is_written)| *is_written);
            if let (Some((key, first, _)), Some((_, again, _))) = (written.next(), written.next()) {
                return Err(SyntaxError {
                    line: again.line,
                    cause: Cause::RepeatedKey {
                        key: key.clone(),
                        first_line: first.line,
                    },
                });
            }
        }
        // Between a merged key and a written one, the later wins.
        entries.reverse();
        entries.dedup_by(|a, b| a.0 == b.0);
        Ok(Content::Map(
            entries
                .into_iter()
                .rev()
                .map(|(key, value, _)| (key, value))
                .collect(),
        ))
    }

    fn count(&mut self) -> Result<(), Limit> {
        self.budget.values(std::mem::take(&mut self.uncounted))
    }

    fn error(&self, cause: Cause) -> SyntaxError {
        SyntaxError {
            line: self.line,
            cause,
        }
    }
}

/// The entries that `<<` brings, with the first source last, since it wins.
fn merged(value: Node) -> Result<Vec<(SmolStr, Node)>, SyntaxError> {
    let line = value.line;
    let sources = if let Content::List(sources) = value.content {
        sources.into_vec()
    } else {
        vec![value]
    };
    let mut entries = Vec::new();
    for source in sources.into_iter().rev() {
        let Content::Map(source) = source.content else {
            return Err(SyntaxError {
                line,
                cause: Cause::Other("<< needs a map or a list of maps"),
            });
        };
        entries.extend(source);
    }
    Ok(entries)
}

/// Pays for a copy of `node` before it is made.
fn charge(node: &Node, depth: usize, budget: &Budget) -> Result<(), Limit> {
    budget.copy(size_of::<Node>())?;
    match &node.content {
        _ if depth > MAX_DEPTH => Err(Limit::Depth),
        Content::Scalar(scalar) => budget.copy(scalar.text.len()),
        Content::List(items) => items
            .iter()
            .try_for_each(|item| charge(item, depth + 1, budget)),
        Content::Map(entries) => entries.iter().try_for_each(|(key, value)| {
            budget.copy(size_of::<SmolStr>() + key.len())?;
            charge(value, depth + 1, budget)
        }),
    }
}
