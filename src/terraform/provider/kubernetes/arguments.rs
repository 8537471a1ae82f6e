//! The arguments that several resources have, and the engine's options for them.

use crate::change::Record;
use crate::command::{FIELD_MANAGER, Options};
use crate::terraform::provider::diagnostic::{Failure, attribute_of};
use crate::terraform::provider::outcome;
use crate::terraform::provider::private::Private;
use crate::terraform::provider::schema::Attribute;
use crate::terraform::provider::schema::Role::{Computed, Optional};
use crate::terraform::provider::schema::types::{BOOL, LIST, MAP, STRING};
use crate::terraform::provider::state::State;

/// For every resource that writes objects.
#[rustfmt::skip]
pub const WRITING: &[Attribute] = &[
    ("force_conflicts", BOOL, Optional, "Overwrite a value that another manager has set. Without it, that fails the plan."),
    ("wait", BOOL, Optional, "Wait until every object is ready. Without `wait_for`, also wait up to 30 seconds for the fields under `status` that `read` names."),
    ("wait_for", LIST, Optional, "Rules to wait for, such as `status.phase=Bound` or `condition=Ready`."),
    ("timeout", STRING, Optional, "How long to wait, and to retry. By default `5m`."),
    ("read", MAP, Optional, "Field paths, by any name. In a set each follows `Kind/name:`."),
    ("show_values", BOOL, Optional, "Show the old and the new value in each line of `drift`. Secrets stay hidden, but a `sensitive` value in any other object is shown."),
    ("values", MAP, Computed, "The live values at the paths of `read`, or null."),
    ("cluster", STRING, Computed, "The cluster that it lives on."),
];

/// For those that also create and delete them.
#[rustfmt::skip]
pub const OWNING: &[Attribute] = &[
    ("recreate", BOOL, Optional, "Delete and create an object whose immutable field differs. Without it, that fails the plan."),
    ("allow_data_loss", BOOL, Optional, "Let a recreation, a prune or a destroy delete what holds data or belongs to others."),
    ("ignore", LIST, Optional, "Fields to set at creation and then leave alone, as for `--ignore`."),
    ("keep_on_destroy", BOOL, Optional, "A destroy only forgets the objects. Apply it before the destroy."),
];

/// The arguments without which nothing can be said about an object.
const DECISIVE: [&str; 8] = [
    "force_conflicts",
    "recreate",
    "allow_data_loss",
    "ignore",
    "run_once",
    "adopt",
    "paths",
    "kustomizations",
];

/// Whether the engine can be run.
pub fn are_usable(arguments: &State) -> bool {
    !DECISIVE.iter().any(|name| arguments.is_unknown(name))
}

/// The engine's options.
pub fn options(arguments: &State, private: &Private) -> Result<Options, Failure> {
    Ok(Options {
        allow_other_namespaces: true,
        field_manager: FIELD_MANAGER.into(),
        former_managers: private.former_managers.clone(),
        hides_values: !arguments.flag("show_values"),
        ignore: arguments.parsed("ignore")?,
        force_conflicts: arguments.flag("force_conflicts"),
        recreate: arguments.flag("recreate"),
        allow_data_loss: arguments.flag("allow_data_loss"),
        wait: arguments.flag("wait"),
        wait_for: arguments.parsed("wait_for")?,
        run_once: arguments.flag("run_once"),
        ..Options::default()
    })
}

/// Whether drift is shown with its values. A chart may put a sensitive value anywhere, in any
/// encoding.
pub fn shows_values(arguments: &State) -> bool {
    arguments.flag("show_values") && arguments.get("set_sensitive").is_nil()
}

/// The lines of `drift` for `records`.
pub fn drift(arguments: &State, records: &[Record]) -> Vec<String> {
    let is_sensitive = |record: &Record| {
        record
            .location
            .as_ref()
            .is_some_and(|location| attribute_of(location).starts_with("secret_"))
    };
    outcome::drift(records, |record| {
        shows_values(arguments) && !is_sensitive(record)
    })
}
