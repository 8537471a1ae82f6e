//! A kubeconfig against a Juju controller. `add` is `add-cloud` and `verify`, and
//! `remove` is `remove-cloud`.

mod access;
mod account;
mod add;
mod credential;
mod default_types;
mod defaults;
mod definition;
mod execute;
mod host;
mod models;
mod moving;
mod options;
mod other_credentials;
mod plan;
mod records;
mod remove;
mod remove_defaults;
mod steps;
mod storage;
mod survey;
mod tokens;
mod trial;

pub use add::AddCloud;
pub use defaults::looks_secret;
pub use definition::same_endpoint;
pub use host::Host;
pub use options::{Context, Options};
pub use remove::RemoveCloud;
pub use survey::Survey;
