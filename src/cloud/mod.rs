//! A kubeconfig against a Juju controller. `add` is `add-cloud` and `verify`, and
//! `remove` is `remove-cloud`.

mod account;
mod add;
mod credential;
mod defaults;
mod definition;
mod execute;
mod host;
mod models;
mod options;
mod plan;
mod records;
mod remove;
mod steps;
mod storage;
mod tokens;

pub use add::AddCloud;
pub use host::Host;
pub use options::{Context, Options};
pub use remove::RemoveCloud;
