//! Gathers the facts that `decide` needs, and turns its refusals into errors.

use super::decide::{Decision, Facts, decide};
use super::resource::{Change, Found, Resource};
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::private::Instance;

/// What a create or an update comes to, if it may go on.
pub struct Situation {
    pub found: Found,
    pub decision: Decision,
    /// For a create, the tainted resource that has the declared name.
    pub tainted: Option<Instance>,
}

impl Situation {
    /// Looks at what `change` declares.
    pub async fn of(resource: &dyn Resource, change: Change<'_>) -> Result<Self, Failure> {
        let Change { call, private, .. } = change;
        let found = resource.look(change).await?;
        let prior = change
            .prior
            .filter(|_| !found.has_moved)
            .map(|prior| resource.name(prior))
            .transpose()?;
        let may_be_tainted = change.prior.is_none() && private.plan.replaces.is_none();
        let tainted = found
            .name
            .as_ref()
            .filter(|_| may_be_tainted)
            .and_then(|name| call.ledger().instances.get(name).cloned());
        let decision = decide(Facts {
            prior: prior.as_ref(),
            declared: found.name.as_ref(),
            presence: found.presence,
            replaces: private.plan.replaces.as_ref(),
            is_unfinished: tainted
                .as_ref()
                .map(|tainted| tainted.state.is_unfinished_create()),
            is_bound: private.baseline.cluster.is_some(),
            is_first_plan: call.provider.is_planning(),
            may_recreate: change.arguments.flag("recreate"),
        });
        match decision {
            Decision::RefuseExisting => Err(found.exists()),
            Decision::RefuseVanished => Err(Failure::outdated(format!(
                "{} was deleted or replaced. If this run replaces what a patch is for, give the \
                 patch a replace_triggered_by",
                found.title()
            ))),
            Decision::RefuseRename => Err(Failure::outdated(
                "The name has turned out to be another, so the change needs a replacement. If the \
                 name is new in every run, set `recreate`",
            )),
            _ => Ok(Self {
                found,
                decision,
                tainted,
            }),
        }
    }
}

impl Found {
    fn title(&self) -> String {
        self.name
            .as_ref()
            .map_or(self.id.clone(), ToString::to_string)
    }

    /// Says that a create would take this over.
    pub fn exists(&self) -> Failure {
        Failure::exists(self.title(), &self.id)
    }
}
