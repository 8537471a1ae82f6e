//! What the resources that are about one object share.

use super::arguments::drift;
use super::input::declared_id;
use super::object_id::ObjectId;
use super::target::{Located, Target};
use super::values::Reads;
use crate::change::{Outcome, Record};
use crate::terraform::provider::baseline::{Live, Seen};
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::lifecycle::{Applied, Change, Step};
use crate::terraform::provider::private::Instance;
use crate::terraform::provider::state::{State, list, optional};

/// The object that a configuration declares.
pub struct Declared {
    /// `None` if the connection is unknown.
    pub target: Option<Target>,
    /// `None` if the name is unknown.
    pub id: Option<ObjectId>,
    /// `None` if either is, or if the kind does not exist.
    pub located: Option<Located>,
}

impl Declared {
    /// Connects, and reads the object.
    pub async fn read(change: Change<'_>) -> Result<Self, Failure> {
        let mut id = declared_id(change.arguments)?;
        let target = Target::connect(change.call, change.arguments).await?;
        let mut located = None;
        if let Some(target) = &target {
            target.check(&change.private.baseline)?;
            if let Some(id) = &id {
                located = target.locate(id.clone()).await?;
            }
        }
        match (&located, &mut id, change.prior) {
            (Some(located), ..) => id = Some(located.id.clone()),
            // Until the cluster can say, the scope and the default namespace are as they were.
            (None, Some(ObjectId { subject, .. }), Some(prior)) => {
                let former = ObjectId::stored(prior)?.subject.namespace;
                subject.namespace = former.map(|former| subject.namespace.take().unwrap_or(former));
            }
            _ => {}
        }
        Ok(Self {
            target,
            id,
            located,
        })
    }

    /// The object by its name, if it exists.
    pub fn live(&self) -> Live {
        self.located.as_ref().map(Located::live).unwrap_or_default()
    }

    /// Whether the prior state is of another cluster.
    pub fn has_moved(&self, change: Change<'_>) -> bool {
        self.target
            .as_ref()
            .is_some_and(|target| target.is_new_for(change))
    }

    /// The namespace of a manifest that names none.
    pub fn default_namespace(&self) -> &str {
        self.target
            .as_ref()
            .map_or("", |target| target.client.default_namespace())
    }

    /// The argument `read`, which must not lead into a Secret's values.
    pub fn reads(&self, arguments: &State) -> Result<Reads, Failure> {
        let reads = Reads::parse(arguments, false)?;
        reads.refuse_secrets(self.id.iter().map(|id| &id.subject))?;
        Ok(reads)
    }
}

/// Holds what the engine plans for the object to the baseline. The object is read after the engine
/// has, so that no edit slips in between.
pub async fn review(
    change: Change<'_>,
    step: Step,
    target: &Target,
    id: &ObjectId,
    outcome: &Outcome,
) -> Result<(), Failure> {
    let baseline = &change.private.baseline;
    if !matches!(step, Step::Update | Step::Replace) || baseline.cluster.is_none() {
        return Ok(());
    }
    let now = target.locate(id.clone()).await?;
    let declared = outcome
        .records
        .iter()
        .filter(|record| record.location.is_some());
    baseline.check(declared, &now.map(|now| now.live()).unwrap_or_default())
}

/// Reads the object that `instance` holds, unless it is gone or has passed to another.
pub async fn read_held(
    target: &Target,
    Instance { state, private }: &Instance,
) -> Result<Option<Located>, Failure> {
    let located = target.locate(ObjectId::stored(state)?).await?;
    Ok(located.filter(|located| {
        located.is_held_by(state)
            && !located
                .object
                .iter()
                .any(|live| private.is_superseded(live))
    }))
}

/// Stores what a refresh has found.
pub fn refreshed(
    mut instance: Instance,
    located: &Located,
    records: &[Record],
) -> Result<Option<Instance>, Failure> {
    let (Instance { state, private }, live) = (&mut instance, located.live());
    state.set("id", located.id.to_string());
    state.set("uid", optional(located.uid()));
    state.set("drift", list(drift(state, records)));
    state.set("values", Reads::parse(state, false)?.values(&live, None));
    private.baseline.objects = Seen::all(&live);
    Ok(Some(instance))
}

/// Reads the object after a write, and fills in the rest of `state`.
pub async fn applied(
    change: Change<'_>,
    target: &Target,
    id: ObjectId,
    mut state: State,
    outcome: Result<(), Failure>,
) -> Applied {
    let reads = Reads::parse(change.arguments, false).unwrap_or_default();
    let (located, outcome) = match target.locate(id.clone()).await {
        Ok(located) => (located, outcome),
        Err(failure) => (None, outcome.and(Err(failure))),
    };
    let mut live = located.as_ref().map(Located::live).unwrap_or_default();
    if outcome.is_ok() {
        reads.await_status(change, target, &mut live).await;
    }
    state.resolve(
        "id",
        located
            .as_ref()
            .map_or(&id, |located| &located.id)
            .to_string(),
    );
    state.resolve("uid", optional(located.as_ref().and_then(Located::uid)));
    state.resolve("cluster", target.attribute(change));
    state.set("values", reads.values(&live, Some(&state)));
    Applied {
        instance: Instance {
            state,
            private: target.private(&live),
        },
        outcome,
    }
}
