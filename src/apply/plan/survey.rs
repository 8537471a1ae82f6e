//! Plans the whole input: reads in bulk, proves what it can as replies come in, and asks about the rest.

use std::collections::{BTreeMap, HashMap, HashSet};

use futures::StreamExt;

use super::{Deed, Plan, Situation, plan};
use crate::apply::Context;
use crate::apply::resolve::Desired;
use crate::apply::stage::Stage;
use crate::change::{Action, Mode, Subject};
use crate::cluster::{Resource, Stored};
use crate::normalize::facts::NAMESPACE;

/// The objects of one kind and namespace by name, each with its position in the input.
type Members<'d> = HashMap<&'d str, (usize, &'d Desired)>;

/// What reading an object came to.
enum Finding {
    Settled(Box<Plan>),
    /// Needs the server's word. Kept unparsed, since there may be tens of thousands.
    Open(Option<Stored>),
}

/// One plan for each of `objects`, in order.
pub async fn survey(context: Context<'_>, objects: &[Desired]) -> Vec<Plan> {
    context.progress.begin("comparing", objects.len());
    let mut groups: BTreeMap<(&Resource, Option<&str>), Members<'_>> = BTreeMap::new();
    for (position, desired) in objects.iter().enumerate() {
        let Subject { namespace, name, .. } = &desired.subject;
        groups
            .entry((&desired.kind.resource, namespace.as_deref()))
            .or_default()
            .insert(name, (position, desired));
    }
    let reads = groups
        .into_iter()
        .map(|((resource, namespace), members)| read(context, resource, namespace, members));
    let findings: Vec<_> = context.concurrently(reads).concat().await;

    // Namespaces and CRDs first: whether they are to be written decides what can be asked about the rest.
    let (first, rest): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|(_, it, _)| Stage::of(&it.subject) == Stage::Foundations);
    let mut plans = conclude(context, first, &HashMap::new()).await;
    let pending = plans.iter().map(|(_, plan)| (plan.record.subject.clone(), plan.record.action)).collect();
    plans.extend(conclude(context, rest, &pending).await);

    plans.sort_by_key(|(position, _)| *position);
    let mut plans: Vec<Plan> = plans.into_iter().map(|(_, plan)| plan).collect();
    postpone_objections(context, &mut plans);
    plans
}

async fn read<'d>(
    context: Context<'_>,
    resource: &Resource,
    namespace: Option<&str>,
    mut members: Members<'d>,
) -> Vec<(usize, &'d Desired, Finding)> {
    let names = members.iter().filter(|(_, (_, it))| it.kind.is_served).map(|(name, _)| *name).collect();
    let mut findings = Vec::with_capacity(members.len());
    let found = |name: &str, stored| {
        findings.extend(
            members
                .remove(name)
                .map(|(position, desired)| (position, desired, examine(context, desired, stored))),
        );
    };
    let result = context.cluster.collection(resource, namespace).read(names, found).await;
    let unread = |desired| match &result {
        Ok(()) => Finding::Open(None),
        Err(error) => Finding::Settled(Plan::failed(desired, error).into()),
    };
    findings.extend(members.into_values().map(|(position, desired)| (position, desired, unread(desired))));
    findings
}

fn examine(context: Context<'_>, desired: &Desired, stored: Option<Stored>) -> Finding {
    let Some(stored) = stored else { return Finding::Open(None) };
    let plan = match stored.parse(&desired.kind.resource) {
        Ok(live) => Situation::new(context.options, desired, &live).settle_locally(),
        Err(error) => Some(Plan::failed(desired, error)),
    };
    plan.inspect(|_| context.progress.advance())
        .map_or_else(|| Finding::Open(Some(stored.detach())), |plan| Finding::Settled(plan.into()))
}

async fn conclude(
    context: Context<'_>,
    findings: Vec<(usize, &Desired, Finding)>,
    foundations: &HashMap<Subject, Action>,
) -> Vec<(usize, Plan)> {
    let (mut plans, mut open) = (Vec::new(), Vec::new());
    for (position, desired, finding) in findings {
        match finding {
            Finding::Settled(plan) => plans.push((position, *plan)),
            Finding::Open(stored) => open.push((position, desired, stored)),
        }
    }
    let inquiries = open.into_iter().map(async |(position, desired, stored)| {
        let plan = inquire(context, desired, stored, foundations).await;
        context.progress.advance();
        (position, plan)
    });
    plans.extend(context.concurrently(inquiries).collect::<Vec<_>>().await);
    plans
}

async fn inquire(
    context: Context<'_>,
    desired: &Desired,
    stored: Option<Stored>,
    foundations: &HashMap<Subject, Action>,
) -> Plan {
    let live = match stored.map(|stored| stored.parse(&desired.kind.resource)).transpose() {
        Ok(live) => live,
        Err(error) => return Plan::failed(desired, error),
    };
    let namespace =
        desired.subject.namespace.as_deref().map(|name| Subject::new(NAMESPACE.0, NAMESPACE.1, None, name));
    let is_namespace_new = namespace.is_some_and(|it| foundations.get(&it) == Some(&Action::Create));
    let crd_action =
        desired.kind.crd.as_ref().and_then(|crd| foundations.get(crd)).filter(|action| action.is_drift());
    match (live, crd_action) {
        // It may well exist, at a version that is served.
        (None, Some(Action::Update)) if !desired.kind.is_served => Plan::new(
            desired.record(Action::Unknown).noting("compared once its CRD serves this version"),
            Deed::Later,
        ),
        (None, _) if is_namespace_new || crd_action == Some(&Action::Create) => {
            Plan::new(desired.record(Action::Create), Deed::Create)
        }
        (None, _) if crd_action.is_some() || !desired.kind.is_served => {
            Plan::new(desired.record(Action::Create), Deed::Later)
        }
        (Some(live), Some(_)) => {
            let record = Situation::new(context.options, desired, &live).guess();
            Plan::new(record.noting("compared again once its CRD is applied"), Deed::Later)
        }
        (live, _) => plan(context, desired, live).await,
    }
}

/// Admission may refuse an object for want of another that this run writes first, or because a webhook is not
/// up yet. Such a refusal cannot be known to stand, so it does not stop the run beforehand.
fn postpone_objections(context: Context<'_>, plans: &mut [Plan]) {
    let written = plans.iter().filter(|plan| plan.record.action.is_drift() && !plan.record.blocks());
    let stages: HashSet<_> = written.map(|plan| Stage::of(&plan.record.subject)).collect();
    for plan in plans.iter_mut().filter(|plan| plan.objection.is_some()) {
        let follows_a_write = stages.iter().any(|stage| *stage < Stage::of(&plan.record.subject));
        if follows_a_write || (plan.awaits_server() && context.mode == Mode::Write) {
            let refusal = plan.record.refusal.take();
            plan.record.notes.extend(
                refusal.map(|it| format!("the dry run failed, and is repeated after earlier writes: {it}")),
            );
            plan.deed = Deed::Later;
        }
    }
}
