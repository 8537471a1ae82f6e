//! Helm's charts and hooks. Helm only renders. The planner, the guard and the executor do the rest,
//! once for each hook and once for the ordinary objects. `docs/helm.md` has the rules.

mod chart;
mod draft;
mod files;
mod generated;
mod hook;
mod jobs;
mod phase;
mod program;
mod record;
mod release;
mod render;
mod runs;
mod takeover;
mod uninstall;

pub use chart::{Chart, Value as ChartValue};
pub use files::chart_files;
pub use jobs::{Applying, Deleting};
pub use record::{PREFIX, parent_name};
pub use takeover::is_installed_by_helm;
