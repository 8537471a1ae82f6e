//! A kubeconfig's text as named entries. An entry stays untyped until it is used, so
//! that an odd one, which `kube` would reject, spoils nothing.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

use super::error::Error;

/// One of a kubeconfig's three lists.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Cluster,
    User,
    Context,
}

impl Section {
    /// What one entry of the list is called, which is also the key of its content.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Cluster => "cluster",
            Self::User => "user",
            Self::Context => "context",
        }
    }
}

/// A named cluster, user or context.
pub struct Entry {
    pub section: Section,
    pub name: String,
    pub content: Value,
    /// The file that it came from, if it came from one.
    pub file: Option<PathBuf>,
    /// The same list gives the same name to other content too.
    pub is_ambiguous: bool,
}

/// The entries of any number of files. Of two with one name, the first counts.
#[derive(Default)]
pub struct Kubeconfig {
    /// Where it came from, for people.
    pub origin: String,
    pub current_context: Option<String>,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Document {
    kind: Option<String>,
    #[serde(rename = "current-context")]
    current_context: Option<String>,
    clusters: Option<Vec<Value>>,
    users: Option<Vec<Value>>,
    contexts: Option<Vec<Value>>,
}

impl Kubeconfig {
    /// Adds the entries of `text`, which is called `origin` in messages.
    pub fn add(&mut self, text: &str, origin: &str, file: Option<&Path>) -> Result<(), Error> {
        for document in parse::<Document>(text, origin)? {
            if !matches!(document.kind.as_deref(), None | Some("" | "Config")) {
                return Err(Error::Invalid {
                    location: origin.into(),
                    hint: ": its kind is not Config",
                });
            }
            if self.current_context.is_none() {
                self.current_context = document.current_context.filter(|name| !name.is_empty());
            }
            for (section, list) in [
                (Section::Cluster, document.clusters),
                (Section::User, document.users),
                (Section::Context, document.contexts),
            ] {
                self.add_list(section, list.unwrap_or_default(), file);
            }
        }
        if !self.origin.is_empty() {
            self.origin.push_str(", ");
        }
        self.origin.push_str(origin);
        Ok(())
    }

    fn add_list(&mut self, section: Section, list: Vec<Value>, file: Option<&Path>) {
        let start = self.entries.len();
        for item in list {
            let name = name_of(&item);
            let content = item[section.noun()].clone();
            let mut same_list = self.entries.iter_mut().skip(start);
            match same_list.find(|entry| entry.name == name) {
                Some(first) => first.is_ambiguous |= first.content != content,
                None => self.entries.push(Entry {
                    section,
                    name,
                    content,
                    file: file.map(Into::into),
                    is_ambiguous: false,
                }),
            }
        }
    }

    /// The entries of one list, in the order in which they were read.
    pub fn entries(&self, section: Section) -> impl Iterator<Item = &Entry> {
        let is_listed = move |entry: &&Entry| entry.section == section;
        self.entries.iter().filter(is_listed)
    }

    /// The entry of that name, or an error that lists the names there are.
    pub fn find(&self, section: Section, name: &str) -> Result<&Entry, Error> {
        let found = self.entries(section).find(|entry| entry.name == name);
        found.ok_or_else(|| {
            let known = self.entries(section).map(|entry| entry.name.as_str());
            Error::no_such(&self.origin, section.noun(), name, known)
        })
    }
}

/// The name of an item in one of the lists.
pub fn name_of(item: &Value) -> String {
    match &item["name"] {
        Value::String(name) => name.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// Reads the YAML documents of a kubeconfig.
pub fn parse<T: DeserializeOwned>(text: &str, origin: &str) -> Result<Vec<T>, Error> {
    // As in kubectl, the last of a repeated key counts. Text such as `no` or `0123`
    // stays text.
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        underscored_numbers_as_strings: true,
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
        let number = error.location().map_or(1, |place| place.line().max(1));
        let line = text.lines().nth(number as usize - 1).unwrap_or_default();
        let hint = if line.trim_start_matches(' ').starts_with('\t') {
            ": this line is indented with a tab"
        } else if line.contains("{{") || line.contains("${") {
            ": this looks like an unrendered template"
        } else {
            ""
        };
        Error::Invalid {
            location: format!("{origin}:{number}"),
            hint,
        }
    })
}
