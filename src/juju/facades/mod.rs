//! The calls that tfsafe makes, with their types (rpc/params). A reply can fail as a whole, for each item,
//! and for each model of a credential, and every level is checked.

mod clouds;
mod credentials;
mod models;

use serde::Deserialize;

use super::error::Error;
use super::error::ErrorReply;
use super::rpc::Facade;
pub use clouds::{Cloud, Region};
pub use credentials::{Credential, Rejection};
pub use models::{Defaults, Model};

const CLOUD: Facade = ("Cloud", &[7, 8]);
const MODEL_MANAGER: Facade = ("ModelManager", &[9, 10, 11]);
const MODEL_CONFIG: Facade = ("ModelConfig", &[3, 4]);

#[derive(Deserialize)]
struct Results<T> {
    #[serde(default = "Vec::new")]
    results: Vec<Item<T>>,
}

#[derive(Deserialize)]
struct Item<T> {
    error: Option<ErrorReply>,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
struct Wrapped<T> {
    result: Option<T>,
}

impl<T> Item<T> {
    fn checked(self) -> Result<T, Error> {
        self.error.map_or(Ok(self.content), |reply| Err(Error::Refused(reply)))
    }
}

impl<T> Results<T> {
    /// The item that answers a request for one thing.
    fn item(self, method: &'static str) -> Result<Item<T>, Error> {
        self.results.into_iter().next().ok_or(Error::Garbled(method))
    }

    fn one(self, method: &'static str) -> Result<T, Error> {
        self.item(method)?.checked()
    }

    fn one_if_found(self, method: &'static str) -> Result<Option<T>, Error> {
        match self.one(method) {
            Err(error) if error.is_not_found() => Ok(None),
            other => other.map(Some),
        }
    }
}
