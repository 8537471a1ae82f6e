//! Says why a file is no manifest, in terms of what its author probably did. The text
//! is never quoted, since it could be a secret.

use std::path::Path;

use granit_parser::ErrorKind;

use super::yaml::{Cause, SyntaxError};
use crate::change::{Error, SourceLocation};

/// What to tell a user who gives a kustomization.
pub const KUSTOMIZATION: &str = "this is a kustomization, not a manifest; use `-k DIR`, or the \
                                 output of `kubectl kustomize DIR`";

/// Words a parser's error.
pub fn explain(error: &SyntaxError, text: &str, file: &SourceLocation) -> Error {
    // A parser often notices a mistake only on the line after it.
    let near = || {
        (1..=error.line)
            .zip(text.lines())
            .skip(error.line.saturating_sub(2) as usize)
    };
    let template = near()
        .filter(|(_, line)| line.contains("{{") || line.contains("${"))
        .last();
    let is_tabbed = |line: &str| line.trim_start_matches(' ').starts_with('\t');
    let cause = match (&error.cause, template) {
        (Cause::Limit(limit), _) => limit.to_string(),
        (Cause::RepeatedKey { key, first_line }, _) => {
            format!(
                "the key {key:?} is repeated from line {first_line}; keep one, or put --- between \
                 two objects"
            )
        }
        (_, Some((line, _))) => {
            return Error::at(
                file.at(line),
                "this looks like an unrendered template ({{ }} or ${ }); render it first",
            );
        }
        (Cause::Other(cause), _) => (*cause).into(),
        (Cause::Syntax(cause), _) => match cause.kind() {
            _ if near().last().is_some_and(|(_, line)| is_tabbed(line))
                && !text.trim_start().starts_with(['{', '[']) =>
            {
                "this line is indented with a tab, and YAML allows only spaces".into()
            }
            _ if near().any(|(_, line)| line.contains('\u{a0}')) => {
                "this line or the one before has a no-break space; replace it with a plain space"
                    .into()
            }
            _ if near().any(|(_, line)| line.starts_with("```")) => {
                "this is a Markdown fence; remove it".into()
            }
            ErrorKind::UnknownAnchor => {
                "an alias names no anchor; quote a value that starts with *".into()
            }
            ErrorKind::RecursionLimitExceeded => super::limits::Limit::Depth.to_string(),
            ErrorKind::UnexpectedCharacter { character: '\0' } => {
                "this is not UTF-8 text; save the file as UTF-8".into()
            }
            ErrorKind::UnexpectedCharacter { .. } => {
                "not valid YAML: a character here needs quotes around its value".into()
            }
            kind => format!("not valid YAML or JSON: {kind}"),
        },
    };
    Error::at(file.at(error.line), cause)
}

/// Words why a document is no Kubernetes object.
pub fn not_an_object(
    location: &SourceLocation,
    api_version: Option<&str>,
    kind: Option<&str>,
) -> &'static str {
    let stem = Path::new(&*location.file)
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    match (api_version, kind) {
        _ if stem == "kustomization" => KUSTOMIZATION,
        (_, None) if stem == "chart" || stem.starts_with("values") => {
            "this is part of a Helm chart, not a manifest; give the chart's folder to --chart, or \
             to a tfsafe_release"
        }
        (None, None) => "not a Kubernetes object: it has no apiVersion and no kind",
        (None, Some(_)) => "this object has no apiVersion",
        (Some(_), _) => "this object has no kind",
    }
}
