//! The calls that tfsafe makes, with their types (rpc/params). A reply can fail as a
//! whole, for each item, and for each model of a credential, and every level is
//! checked.

mod clouds;
mod credentials;
mod defaults;
mod models;
mod replies;
mod users;
mod versions;

pub use clouds::{Cloud, Region};
pub use credentials::{Credential, Rejection};
pub use defaults::{Defaults, Field};
pub use models::Model;
