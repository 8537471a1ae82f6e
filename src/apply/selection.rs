//! Which of the manifests a run is about: not those that `-l` leaves out, and not the Helm
//! hooks that belong to no install or upgrade.

use super::context::Context;
use crate::change::{Action, Error, Record, Subject};
use crate::manifest::{Hook, Manifest};

/// The manifests that a run does not apply.
#[derive(Default)]
pub struct LeftOut {
    /// What `-l` does not match. It is still declared, and so is never pruned.
    pub unselected: Vec<Subject>,
    /// A record for each hook that is skipped.
    pub hooks: Vec<Record>,
}

/// Takes from `manifests` those that are not to be applied.
pub fn leave_out(context: Context<'_>, manifests: &mut Vec<Manifest>) -> Result<LeftOut, Error> {
    let mut left_out = LeftOut::default();
    let in_its_namespace = |subject: &Subject| Subject {
        namespace: Some(
            subject
                .namespace
                .as_deref()
                .unwrap_or(context.namespace())
                .into(),
        ),
        ..subject.clone()
    };
    for manifest in
        manifests.extract_if(.., |manifest| !manifest.matches(&context.options.selector))
    {
        // Its kind is not looked up, so it may or may not have a namespace.
        left_out
            .unselected
            .push(in_its_namespace(&manifest.subject));
        left_out.unselected.push(Subject {
            namespace: None,
            ..manifest.subject
        });
    }
    for hook in manifests.extract_if(.., |manifest| Hook::of(&manifest.node) == Some(Hook::Other)) {
        let record = Record {
            location: Some(hook.location),
            ..Record::new(hook.subject, Action::Skip)
        };
        left_out
            .hooks
            .push(record.with_note("it is a Helm hook for a deletion, a rollback or a test"));
    }
    match (manifests.is_empty(), left_out.hooks.is_empty()) {
        (true, false) => Err(Error::input(
            "the input holds nothing but Helm hooks for a deletion, a rollback or a test",
        )),
        (true, true) if !left_out.unselected.is_empty() => Err(matches_nothing()),
        _ => Ok(left_out),
    }
}

/// As in kubectl, a selector that matches nothing is a mistake.
pub fn matches_nothing() -> Error {
    Error::input("-l matches no object of the input")
}
