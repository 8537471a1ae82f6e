//! Juju I/O, and nothing that decides: the client store, the keyring, login, RPC and
//! typed facades. Paths in comments are in <https://github.com/juju/juju>.

mod controller;
mod dial;
mod error;
mod facades;
pub mod keyring;
mod login;
mod names;
mod prompts;
mod proxy;
mod rpc;
mod store;

pub use controller::{Choice, Controller};
pub use error::Error;
pub use facades::{Cloud, Credential, Defaults, Field, Model, Region, Rejection};
pub use login::{Password, Proof, Session};
pub use names::{CloudName, CredentialId};
pub use prompts::Prompts;
