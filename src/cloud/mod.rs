//! A kubeconfig against a Juju controller. `add` is `add-cloud` and `verify`, and
//! `remove` is `remove-cloud`.

mod account;
mod add;
mod defaults;
mod definition;
mod execute;
mod host;
mod models;
mod moving;
mod options;
mod plan;
mod records;
mod remove;
mod steps;
mod survey;

pub use add::AddCloud;
pub use defaults::plan::looks_secret;
pub use definition::same_endpoint;
pub use host::Host;
pub use options::{Context, Options};
pub use remove::RemoveCloud;
pub use survey::Survey;
