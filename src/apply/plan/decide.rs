//! Decides what to do with an object that exists, from its local diff and the server's
//! evidence. No I/O.

use std::collections::BTreeSet;

use serde_json::Value;

use super::changes::{Changes, note_overrides};
use super::evidence::{Evidence, Preview};
use super::local_diff::LocalDiff;
use super::planned::{Obstacle, Operation, PlannedChange, Update};
use super::recreate::{Recreation, Replacement};
use super::write::Write;

use crate::apply::deletion::{Owner, Removal};
use crate::apply::ownership::{Owners, OwnershipState, Takeover, migrate_entries};
use crate::apply::wait::held_by;
use crate::change::{Action, Change, Conflict, Loss, Record, Refusal};
use crate::cluster::Denial;
use crate::normalize::facts::VOLUME;
use crate::normalize::{
    Difference, DifferenceKind, FieldSet, Finder, Path, PathSet, equal, metadata,
};
use crate::secrets::is_secret_at;

/// The plan for one existing object.
pub fn decide(local: &LocalDiff<'_>, evidence: Evidence) -> PlannedChange {
    let mut answer = None;
    let mut planned = match evidence {
        Evidence::NotNeeded => decide_locally(local),
        Evidence::AwaitsCrd => {
            let record = estimate(local).with_note("compared again once its CRD is applied");
            PlannedChange::new(record, Operation::Deferred(Vec::new()))
        }
        Evidence::Accepted(preview) => {
            let planned = decide_update(local, &preview);
            answer = Some(preview.answer);
            planned
        }
        Evidence::Immutable(recreation) => decide_recreation(local, *recreation),
        Evidence::Refused(error) => PlannedChange::refused(estimate(local), error),
    };
    let subject = &local.desired.subject;
    match planned.record.action {
        Action::Recreate => {
            let removal = Removal::by_recreation(
                subject,
                local.live,
                &local.desired.value,
                local.options.cascade,
            );
            planned.removal = Some(Box::new(removal));
        }
        Action::Update => {
            let after = answer.unwrap_or_else(|| Write::default().target(local));
            planned.removal = Removal::by_scaling(subject, local.live, &after).map(Box::new);
            if is_reclaimed(local, &after) && !local.options.allow_data_loss {
                planned.refuse(Refusal::DataLoss {
                    action: Action::Update,
                    loss: Loss::Reclaimed,
                });
            }
            if metadata::owners(&after) != metadata::owners(local.live) {
                planned.new_owners = Owner::all_of(&after);
            }
        }
        _ => {}
    }
    planned.against(local.live)
}

/// A volume whose claim is gone is deleted as soon as its policy says so.
fn is_reclaimed(local: &LocalDiff<'_>, after: &Value) -> bool {
    let deletes = |volume: &Value| volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete";
    local.desired.subject.group_kind() == VOLUME
        && local.live["status"]["phase"] == "Released"
        && !deletes(local.live)
        && deletes(after)
}

fn decide_locally(local: &LocalDiff<'_>) -> PlannedChange {
    if metadata::is_being_deleted(local.live) {
        let record = local
            .desired
            .record(Action::Create)
            .with_note(format!("it is being deleted{}", held_by(local.live)));
        if !local.options.wait {
            return PlannedChange::idle(record.with_refusal(Refusal::BeingDeleted));
        }
        return PlannedChange::new(
            record,
            Operation::CreateWhenGone(metadata::uid(local.live).into()),
        );
    }
    match local.other_set() {
        Some(id) => PlannedChange::idle(
            local
                .desired
                .record(Action::Update)
                .with_refusal(Refusal::OtherSet(id.into())),
        ),
        None => PlannedChange::idle(local.record(Action::InSync)),
    }
}

/// What can be told when the server will not preview a write, as for a read-only
/// credential: drift if something plainly differs, only ownership if nothing could, and
/// otherwise unknown. A reviewer sees each dropped field, even if it may come back as a default.
fn estimate(local: &LocalDiff<'_>) -> Record {
    let dropped = local.dropped();
    let certain = local.certain_changes(&dropped);
    let changes = local.changes_without(&dropped);
    let nothing_could_differ = dropped.is_empty()
        && local
            .differences
            .iter()
            .all(|difference| local.is_dropped_zero(difference))
        && !local.options.server_check;
    let action = if !certain.is_empty() {
        Action::Update
    } else if nothing_could_differ {
        Action::Own
    } else {
        Action::Unknown
    };
    let may_default = changes.len() > certain.len();
    let (mut record, conflicts) = describe(local, action, changes, &[]);
    if may_default {
        record = record.with_note("a field that is dropped may get a default in its place");
    }
    Record {
        is_previewed: false,
        refusal: refuse_conflicts(local, conflicts),
        ..record
    }
}

fn decide_update(local: &LocalDiff<'_>, preview: &Preview) -> PlannedChange {
    let Preview { write, answer, .. } = preview;
    let after = Owners::of(answer, local.desired, local.options);
    let changes = Changes::of(local, write, answer).shown(&preview.stamps);
    let owned_afterwards = if write.is_patch {
        &local.fields
    } else {
        &after.ours
    };
    let action = if !changes.is_empty() {
        Action::Update
    } else if changes_ownership(local, owned_afterwards) {
        Action::Own
    } else {
        Action::InSync
    };
    let changes_an_unowned_field = changes
        .iter()
        .any(|change| !local.owners.ours.touches(&change.unit));
    let (mut record, mut conflicts) = describe(local, action, changes, &write.clashing);
    // The paths of a manager of another API version mean nothing to us, but the server
    // takes fields from it.
    if changes_an_unowned_field
        && !write.is_patch
        && let Some(author) = local.owners.displaced_author(&after)
    {
        for change in record
            .changes
            .iter_mut()
            .filter(|change| change.author.is_none())
        {
            change.author = Some(author.clone());
        }
        if conflicts.is_empty() {
            conflicts.insert(Conflict {
                path: "a declared value".into(),
                manager: author.manager,
            });
        }
    }
    record.refusal = refuse_conflicts(local, conflicts);
    record.warn(preview.warnings.iter().cloned());
    note_overrides(
        &mut record,
        &local.declared,
        answer,
        local.schema(),
        local.options,
    );
    if !action.writes() || record.is_blocked() {
        return PlannedChange::idle(record);
    }
    let update = Update {
        live: local.live.clone(),
        target: patch_target(local, preview, &after),
        body: write.body(local),
    };
    PlannedChange::new(record, Operation::Update(Box::new(update)))
}

/// Whether our entry would hold something else after a write. A field with no value is
/// not worth releasing.
fn changes_ownership(local: &LocalDiff<'_>, after: &FieldSet) -> bool {
    let finder = Finder::default();
    let is_released = |path: &Path| {
        !after.touches(path)
            && finder
                .get(path, local.live)
                .is_some_and(|value| !value.is_object())
    };
    local.owners.state != OwnershipState::Settled
        || local.gained.leaves().iter().any(|path| after.touches(path))
        || local.given_up.leaves().iter().any(is_released)
}

/// The object to patch to before the apply, with the fields that we gain taken from
/// their other owners.
fn patch_target(local: &LocalDiff<'_>, preview: &Preview, after: &Owners) -> Option<Value> {
    let LocalDiff {
        live,
        owners,
        fields,
        ..
    } = local;
    let write = &preview.write;
    let takes_over = matches!(
        owners.state,
        OwnershipState::Adopting | OwnershipState::Interrupted
    ) || after.shares(&local.gained.leaves());
    if !write.is_patch && !takes_over {
        return None;
    }
    let mut owned = fields.difference(&FieldSet::default());
    let mut target = if write.is_patch {
        write.target(local)
    } else {
        // If the apply is to remove what we gave up, that must stay ours until then.
        owned.add(owners.ours.clone());
        (*live).clone()
    };
    let finder = Finder::default();
    let is_default = |path: &Path| {
        !fields.touches(path)
            && !path.is_key_field()
            && preview
                .fresh
                .as_ref()
                .is_some_and(|fresh| equal(&finder, fresh, live, path, local.schema()))
    };
    let takeover = Takeover {
        manager: &local.options.field_manager,
        fields: owned,
        gained: &fields.difference_with_empty(&owners.ours),
        is_default: &is_default,
    };
    owners.take_over(&takeover, &mut target);
    if write.migrates_entries {
        migrate_entries(&mut target);
    }
    Some(target)
}

fn decide_recreation(local: &LocalDiff<'_>, recreation: Recreation) -> PlannedChange {
    let Recreation { what, replacement } = recreation;
    let (record, conflicts) = describe(local, Action::Recreate, local.changes_by_recreation(), &[]);
    let lacks_consent = if local.desired.may_recreate {
        refuse_conflicts(local, conflicts)
    } else {
        Some(Refusal::Immutable {
            what: what.clone(),
            loses_data: false,
        })
    };
    let (cause, denial) = match replacement {
        // The fault is the manifest's, and not the change's.
        Replacement::Refused(error) if error.is_invalid() => {
            return PlannedChange::refused(estimate(local), error);
        }
        Replacement::Refused(error) if error.is_unpermitted() && lacks_consent.is_none() => {
            return PlannedChange::idle(record.with_refusal(error.refusal()));
        }
        Replacement::Refused(error) => (error.to_string(), Some(error.denial())),
        Replacement::AddressHeldBy(holder) => (
            format!("{holder} has its cluster IP"),
            Some(Denial::Invalid),
        ),
        Replacement::OverQuota(name) => (
            format!("the ResourceQuota {name} has no room for it"),
            Some(Denial::OverQuota),
        ),
        Replacement::Doubtful(cause) => (cause, None),
        Replacement::Possible => {
            return match lacks_consent {
                Some(refusal @ Refusal::Immutable { .. }) => {
                    PlannedChange::idle(record.with_refusal(refusal))
                }
                Some(refusal) => {
                    PlannedChange::idle(record.with_note(what.to_string()).with_refusal(refusal))
                }
                None => PlannedChange::new(
                    record.with_note(what.to_string()),
                    Operation::Recreate(Box::new(local.live.clone())),
                ),
            };
        }
    };
    let obstacle = denial
        .filter(|_| lacks_consent.is_none())
        .map(|denial| Obstacle::new(denial, cause.clone()));
    PlannedChange {
        obstacle,
        ..PlannedChange::idle(record.with_refusal(Refusal::Irreplaceable { what, cause }))
    }
}

/// The record that shows `differences`, and the conflicts among them. A conflict is a
/// real change to a field that another manager owns. The server's own list would also
/// hold values that are only spelled differently.
fn describe(
    local: &LocalDiff<'_>,
    action: Action,
    differences: Vec<Difference>,
    clashing: &[Path],
) -> (Record, BTreeSet<Conflict>) {
    let declared = local
        .differences
        .iter()
        .filter(|declared| declared.kind != DifferenceKind::Order);
    let contested: PathSet<'_> = declared
        .map(|declared| &declared.unit)
        .chain(&local.contradictions)
        .chain(clashing)
        .collect();
    let added_by_hand: PathSet<'_> = local
        .hand_additions
        .iter()
        .map(|addition| &addition.path)
        .collect();
    let finder = Finder::default();
    let mut record = local.record(action);
    let mut conflicts = BTreeSet::new();
    for difference in differences {
        let path = &difference.path;
        let author = if difference.kind == DifferenceKind::Order {
            None
        } else {
            local.owners.author(&difference.unit)
        };
        let is_reverted = local.options.revert_edits && added_by_hand.covers(path);
        if let Some(author) = &author
            && !is_reverted
            && contested.overlaps(path)
        {
            conflicts.insert(Conflict {
                path: local.spell(&difference.unit),
                manager: author.manager.clone(),
            });
        }
        let is_dropped = author.is_none()
            && finder.get(path, &local.declared).is_none()
            && (difference.wanted.is_none() || local.given_up.touches(path));
        let is_secret =
            is_secret_at(&finder, local.live, path) || is_secret_at(&finder, &local.declared, path);
        let path = local.spell(path);
        let mut change = Change {
            path,
            ..difference.into_change(is_secret)
        };
        change.author = author;
        change.is_dropped = is_dropped;
        record.changes.push(change);
    }
    (record, conflicts)
}

fn refuse_conflicts(local: &LocalDiff<'_>, conflicts: BTreeSet<Conflict>) -> Option<Refusal> {
    if conflicts.is_empty() || local.options.force_conflicts {
        return None;
    }
    Some(Refusal::Conflict(conflicts.into_iter().collect()))
}

#[cfg(test)]
mod tests;
