//! The envelopes in which a controller answers a call about several things.

use serde::Deserialize;

use crate::juju::error::{Error, ErrorReply};

/// One item for each thing that was asked about.
#[derive(Deserialize)]
pub struct Results<T> {
    #[serde(default = "Vec::new")]
    pub results: Vec<Item<T>>,
}

/// The answer about one thing, or its error.
#[derive(Deserialize)]
pub struct Item<T> {
    pub error: Option<ErrorReply>,
    #[serde(flatten)]
    pub content: T,
}

/// An answer with no content.
#[derive(Deserialize)]
pub struct Nothing {}

/// An answer whose content lies under `result`.
#[derive(Deserialize)]
pub struct Wrapped<T> {
    pub result: Option<T>,
}

impl<T> Item<T> {
    /// The content, unless the item is an error.
    pub fn checked(self) -> Result<T, Error> {
        self.error
            .map_or(Ok(self.content), |reply| Err(Error::Refused(reply)))
    }
}

impl<T> Results<Wrapped<T>> {
    /// The content of every item that has one, unless any item is an error.
    pub fn all(self) -> Result<Vec<T>, Error> {
        let mut contents = Vec::new();
        for item in self.results {
            contents.extend(item.checked()?.result);
        }
        Ok(contents)
    }
}

impl<T> Results<T> {
    /// The item that answers a request for one thing.
    pub fn item(self, method: &'static str) -> Result<Item<T>, Error> {
        self.results
            .into_iter()
            .next()
            .ok_or(Error::Garbled(method))
    }

    /// The content of that item, unless it is an error.
    pub fn one(self, method: &'static str) -> Result<T, Error> {
        self.item(method)?.checked()
    }

    /// The same, with `None` for a thing that is not there.
    pub fn one_if_found(self, method: &'static str) -> Result<Option<T>, Error> {
        match self.one(method) {
            Err(error) if error.is_not_found() || error.is_hidden() => Ok(None),
            other => other.map(Some),
        }
    }
}
