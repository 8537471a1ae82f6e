//! Files, folders and stdin into manifests that remember their text, file and line.

mod files;
mod hook;
mod json;
mod kustomize;
mod limits;
mod parts;
mod selector;
mod syntax;
mod yaml;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;

use crate::change::{Error, SourceLocation, Subject};
use crate::normalize::{Content, Node};
use crate::parallel;
pub use files::{is_stdin, name, url};
pub use hook::Hook;
use limits::Budget;
pub use limits::MAX_BYTES;
#[cfg(test)]
pub use limits::MAX_DEPTH;
use parts::has_line_starting_with;
pub use selector::LabelSelector;

/// Where manifests come from.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Files, folders, URLs, or `-` for stdin.
    pub paths: Vec<PathBuf>,
    pub recursive: bool,
    /// What each URL among `paths` holds, if the front end fetches URLs.
    pub downloads: HashMap<PathBuf, Bytes>,
    /// The folder of a kustomization.
    pub kustomization: Option<PathBuf>,
    /// Manifests given as text, each with the name to cite it by.
    pub texts: Vec<(String, String)>,
}

/// One object as written.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// With the namespace as written, if any.
    pub subject: Subject,
    pub version: String,
    pub location: SourceLocation,
    pub node: Node,
}

impl Manifest {
    /// Whether the labels as written match `selector`.
    pub fn matches(&self, selector: &LabelSelector) -> bool {
        selector.matches(|key| self.node.get("metadata")?.get("labels")?.get(key)?.text())
    }
}

/// Every object of the input, or what is wrong with each file. An input with no object
/// is an error.
pub fn read(input: &Input) -> Result<Vec<Manifest>, Vec<Error>> {
    let manifests = read_any(input)?;
    if !manifests.is_empty() {
        return Ok(manifests);
    }
    let names: Vec<_> = input.paths.iter().map(|path| files::name(path)).collect();
    let source = if names.is_empty() {
        "the input".into()
    } else {
        names.join(", ")
    };
    let hint = if input.paths.iter().any(|path| path.is_dir()) && !input.recursive {
        "; -R reads subfolders too"
    } else {
        ""
    };
    Err(Error::input(format!("no objects in {source}{hint}")).into())
}

/// Refuses an input of which one path gave none of `manifests`. The program or the step
/// that was to fill it may have failed, and a prune would delete what it should have held.
pub fn require_objects_from_each_path(input: &Input, manifests: &[Manifest]) -> Result<(), Error> {
    let sources: HashSet<&str> = manifests
        .iter()
        .map(|manifest| &*manifest.location.file)
        .collect();
    for path in &input.paths {
        let files = files::find(std::slice::from_ref(path), input.recursive)?;
        if !files
            .iter()
            .any(|file| sources.contains(&*files::name(file)))
        {
            return Err(Error::input(format!(
                "no objects in {}, so nothing is applied or pruned; if it is meant to be empty, \
                 leave it out",
                files::name(path)
            )));
        }
    }
    Ok(())
}

/// The same as `read`, for a part of the input, which may well be empty.
pub fn read_any(input: &Input) -> Result<Vec<Manifest>, Vec<Error>> {
    let budget = Budget::default();
    let mut texts = Vec::new();
    for file in files::find(&input.paths, input.recursive)? {
        let name = files::name(&file);
        let text = match input.downloads.get(&file) {
            Some(download) => files::decode(&download[..], &name, &budget),
            None if url(&file).is_some() => {
                Err(Error::input("only the command line fetches URLs").context(&name))
            }
            None => files::read(&file, &budget),
        };
        match text {
            Err(error) if budget.passed().is_some() => return Err(error.into()),
            text => texts.push((name, text.map(Cow::Owned))),
        }
    }
    if let Some(folder) = &input.kustomization {
        let name = format!("<kustomize {}>", folder.display());
        texts.push((name.into(), Ok(kustomize::build(folder, &budget)?.into())));
    }
    texts.extend(
        input
            .texts
            .iter()
            .map(|(name, text)| (name.as_str().into(), Ok(text.into()))),
    );

    let results = parallel::map(texts, |(name, text)| Reader::read(name, &text?, &budget));
    let (mut manifests, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(found) => manifests.extend(found),
            Err(error) => errors.push(error),
        }
    }
    // Several threads may have run into the same limit.
    if let Some(limit) = budget.passed() {
        errors.dedup_by(|error, earlier| {
            error.message == limit.to_string() && earlier.message == error.message
        });
    }
    if errors.is_empty() {
        Ok(manifests)
    } else {
        Err(errors)
    }
}

/// Finds the objects of one text.
struct Reader<'b> {
    budget: &'b Budget,
    manifests: Vec<Manifest>,
}

impl Reader<'_> {
    fn read(file: Arc<str>, text: &str, budget: &Budget) -> Result<Vec<Manifest>, Error> {
        let start = SourceLocation { file, line: 1 };
        let text = without_byte_order_marks(text);
        let text = &with_spaced_separators(&text);
        let mut reader = Reader {
            budget,
            manifests: Vec::new(),
        };
        for node in
            yaml::parse(text, budget).map_err(|error| syntax::explain(&error, text, &start))?
        {
            reader.add(node, &start, None)?;
        }
        Ok(reader.manifests)
    }

    /// `implied` is the `apiVersion` and `kind` of the items of a typed list, which may
    /// omit their own.
    fn add(
        &mut self,
        node: Node,
        file: &SourceLocation,
        implied: Option<(&str, &str)>,
    ) -> Result<(), Error> {
        let location = file.at(node.line);
        let error = |cause: &str| Error::at(location.clone(), cause);
        match node.content {
            Content::List(items) => {
                return items
                    .into_iter()
                    .try_for_each(|item| self.add(item, file, implied));
            }
            Content::Scalar(_) if node.is_null() => return Ok(()),
            Content::Scalar(_) => {
                return Err(error("expected a Kubernetes object, found a lone value"));
            }
            Content::Map(_) => {}
        }
        let written = |field: &str| node.get(field).and_then(Node::text);
        let (api_version, kind) = match (written("apiVersion"), written("kind"), implied) {
            (Some(api_version), Some(kind), _) | (None, None, Some((api_version, kind))) => {
                (api_version, kind)
            }
            (api_version, kind, _) => {
                return Err(error(syntax::not_an_object(&location, api_version, kind)));
            }
        };
        if api_version.starts_with("kustomize.config.k8s.io/") {
            return Err(error(syntax::KUSTOMIZATION));
        }
        let metadata = |field: &str| node.get("metadata")?.get(field)?.text();
        if let (Some(item_kind), Some(_)) = (kind.strip_suffix("List"), node.get("items")) {
            let (api_version, item_kind) = (api_version.to_owned(), item_kind.to_owned());
            let implied =
                (!item_kind.is_empty()).then_some((api_version.as_str(), item_kind.as_str()));
            return node
                .take("items")
                .map_or(Ok(()), |items| self.add(items, file, implied));
        }
        let name = match (metadata("name"), metadata("generateName")) {
            (Some(name), _) => name,
            (None, Some(prefix)) if Hook::of(&node).is_some() => &format!("{prefix}hook"),
            (None, Some(_)) => {
                return Err(error(&format!(
                    "{kind} needs a metadata.name; a generated one could not be found again"
                )));
            }
            (None, None) => return Err(error(&format!("{kind} has no metadata.name"))),
        };
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let subject = Subject::new(group, kind, metadata("namespace"), name);
        self.budget
            .object()
            .map_err(|limit| error(&limit.to_string()))?;
        let (version, mut node) = (version.to_owned(), node);
        // A hook is replaced in each run, so one name serves it as well as a generated one.
        if node
            .get("metadata")
            .is_some_and(|metadata| metadata.get("generateName").is_some())
        {
            node.set_text(&["metadata", "name"], &subject.name);
        }
        self.manifests.push(Manifest {
            subject,
            version,
            location,
            node,
        });
        Ok(())
    }
}

/// Files that are joined into one text keep their byte order marks, each at the start of a
/// line.
fn without_byte_order_marks(text: &str) -> Cow<'_, str> {
    if has_line_starting_with(text, "\u{feff}") {
        text.trim_start_matches('\u{feff}')
            .replace("\n\u{feff}", "\n")
            .into()
    } else {
        text.into()
    }
}

/// A template may leave a comment right after `---`. To kubectl that still separates two
/// documents, though YAML needs a space between them.
fn with_spaced_separators(text: &str) -> Cow<'_, str> {
    if has_line_starting_with(text, "---#") {
        format!("\n{text}")
            .replace("\n---#", "\n--- #")
            .split_off(1)
            .into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests;
