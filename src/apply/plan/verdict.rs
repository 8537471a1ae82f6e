//! Turns the server's answer into a plan: what changes, whose it was, and whether we may.

use serde_json::Value;

use super::departures::{note_overrides, overrides};
use super::{Deed, Inquiry, Plan, Situation, Update};
use crate::apply::ownership::{Claim, Owners, Standing};
use crate::change::{Action, Mode};
use crate::cluster::Error;
use crate::normalize::{Difference, FieldSet, Nature, Path, diff, equal};

impl Inquiry<'_> {
    pub async fn judge(&self, answer: Value) -> Result<Plan, Error> {
        let (situation, options) = (&self.situation, self.context.options);
        let stuck: Vec<String> = self.stuck(&answer).await?.iter().map(Path::to_string).collect();
        if !stuck.is_empty() {
            return self
                .replace(&format!(
                    "{} cannot be changed in place (the server keeps the old value)",
                    stuck.join(", ")
                ))
                .await;
        }
        let after = Owners::of(&answer, situation.desired, &options.field_manager);
        let changes = self.changes(&answer).await?;
        let mut record = situation.record(match changes.is_empty() {
            false => Action::Update,
            true if situation.ownership_changes(if self.by_patch {
                &situation.fields
            } else {
                &after.ours
            }) =>
            {
                Action::Own
            }
            true => Action::InSync,
        });
        record.warn(self.object.take_warnings());
        note_overrides(&mut record, overrides(&situation.declared, &answer, situation.schema()), options);
        let is_unowned = changes.iter().any(|change| !situation.owners.ours.touches(&change.unit));
        situation.describe(&mut record, changes, |change| {
            self.clashing.iter().any(|path| path.overlaps(&change.path))
        });
        if let Some(author) =
            situation.owners.displaced_author(&after).filter(|_| is_unowned && !self.by_patch)
        {
            record
                .changes
                .iter_mut()
                .filter(|change| change.author.is_none())
                .for_each(|change| change.author = Some(author.clone()));
            record.refusal = record
                .refusal
                .or_else(|| situation.conflict_refusal(&[("a declared value".into(), author.manager)]));
        }
        let is_written = record.action.writes() && self.context.mode == Mode::Write && !record.blocks();
        let deed =
            if is_written { Deed::Update(Box::new(self.update(&after).await?)) } else { Deed::Nothing };
        Ok(Plan::new(record, deed))
    }

    /// What the write changes, leaving aside what webhooks do to fields that we neither declare nor remove.
    async fn changes(&self, answer: &Value) -> Result<Vec<Difference>, Error> {
        let (situation, schema) = (&self.situation, self.situation.schema());
        let content = situation.content(answer.clone());
        let mut touched = situation.given_up.leaves();
        touched.extend(self.removals().chain(situation.differences.iter().map(|it| &it.unit)).cloned());
        let is_ours = |change: &Difference| match change.nature {
            Nature::Order => {
                situation.differences.iter().any(|it| it.nature == Nature::Order && it.path == change.path)
            }
            _ => {
                situation.owners.standing == Standing::OtherVersion
                    || touched.iter().any(|path| path.overlaps(&change.path))
            }
        };
        let all = diff(&content, &situation.content(situation.live.clone()), schema);
        let (mut changes, others): (Vec<_>, Vec<_>) = all.into_iter().partition(is_ours);

        // A value that differs between two equal requests is a webhook's stamp, and no write would settle it.
        let is_unexplained =
            |it: &Difference| it.wanted.is_some() && it.live.is_some() && it.nature != Nature::Order;
        if changes
            .iter()
            .any(|it| is_unexplained(it) && !equal(&content, &situation.declared, &it.path, schema))
        {
            let stamps = diff(&situation.content(self.preview().await?), &content, schema);
            changes.retain(|change| {
                !(is_unexplained(change) && stamps.iter().any(|stamp| stamp.path == change.path))
            });
        }
        // What the server drops along with a change, as a Service's node ports, belongs in the diff.
        if !changes.is_empty() {
            changes.extend(others.into_iter().filter(|other| other.wanted.is_none()));
        }
        Ok(changes)
    }

    async fn update(&self, after: &Owners) -> Result<Update, Error> {
        let Situation { live, owners, gained, fields, .. } = &self.situation;
        let gained_leaves = gained.leaves();
        let needs_claim = matches!(owners.standing, Standing::Adopting | Standing::Interrupted)
            || after.shares(&gained_leaves);
        let mut update = Update { live: (*live).clone(), target: None, body: self.body() };
        if self.by_patch || needs_claim {
            let fresh = if owners.shares(&gained_leaves) { self.fresh().await? } else { None };
            let is_default = |path: &Path| {
                !fields.touches(path)
                    && !path.is_key_field()
                    && fresh.is_some_and(|it| equal(it, live, path, self.situation.schema()))
            };
            // If apply is to remove what we gave up, that must stay ours until then.
            let mut claimed = fields.beyond(&FieldSet::default());
            claimed.add(if self.by_patch { FieldSet::default() } else { owners.ours.clone() });
            let claim = Claim {
                manager: &self.context.options.field_manager,
                fields: claimed,
                gained: &fields.all_beyond(&owners.ours),
                is_default: &is_default,
            };
            owners.stake(
                &claim,
                update.target.insert(if self.by_patch { self.target() } else { (*live).clone() }),
            );
        }
        Ok(update)
    }
}

impl Situation<'_> {
    /// Whether our entry would hold something else after a write. A field with no value is not worth releasing.
    fn ownership_changes(&self, after: &FieldSet) -> bool {
        let is_released =
            |path: &Path| !after.touches(path) && path.get(self.live).is_some_and(|value| !value.is_object());
        self.owners.standing != Standing::Settled
            || self.gained.leaves().iter().any(|path| after.touches(path))
            || self.given_up.leaves().iter().any(is_released)
    }
}
