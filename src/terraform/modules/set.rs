//! The steps of the module `terraform/manifests`. The module cannot tell which values are
//! sensitive, so no step shows any.

use serde_json::{Value, json};

use super::approval;
use super::request::SetCommand;
use crate::change::{Action, Code, Error, Mode, Outcome, Record, Refusal, Status};
use crate::command::{Client, Connection, Frontend, ManifestCommand, Reviewed, Verb};
use crate::kubeconfig::Source;
use crate::report::{self, Dialect};
use crate::terraform::cluster_id::{ClusterId, identify};
use crate::terraform::connection::Settings;
use crate::terraform::random::random_id;

/// Says so if another module instance holds the set. This needs no manifests, and so is
/// done at plan time even if they are unknown. Every other fault is for `review` to tell.
pub async fn claim(set: SetCommand, frontend: &dyn Frontend) -> Value {
    let ManifestCommand {
        connection,
        options,
        ..
    } = &set.command;
    let mut outcome = Outcome::new(Mode::DryRun);
    if let (Ok(cluster), Some(name)) = (
        Client::connect(connection, frontend.interrupt()).await,
        &options.applyset,
    ) {
        outcome
            .records
            .extend(cluster.check_owner(options, name).await);
    }
    json!({"failure": report::diagnostics(&outcome)})
}

/// Plans the set. A fault is part of the answer, and the module makes it a precondition,
/// since that does not keep the set from being destroyed.
pub async fn review(set: SetCommand, frontend: &dyn Frontend) -> Value {
    try_review(set.command, frontend)
        .await
        .unwrap_or_else(|failed| {
            let failure = report::diagnostics(&failed);
            json!({
                "failure": failure,
                "token": "",
                "outline": "",
                "approval": "",
                "cluster": "",
                "namespace": "",
            })
        })
}

async fn try_review(command: ManifestCommand, frontend: &dyn Frontend) -> Result<Value, Outcome> {
    let failed = |error| Outcome::failed(Mode::DryRun, error);
    let (cluster, id) = identify(&command.connection, frontend.interrupt())
        .await
        .map_err(failed)?;
    let namespace = command.options.namespace.clone();
    let mut plan = command
        .run_on(&cluster, Verb::Apply, Mode::DryRun, frontend)
        .await;
    for record in plan
        .records
        .iter_mut()
        .filter(|record| may_be_lifted(record))
    {
        record.warn(Dialect::Terraform.refusal(record));
        record.refusal = None;
    }
    if plan.status() == Status::Error {
        return Err(plan);
    }
    let token = token(&plan);
    // Terraform hides an attribute that is unchanged, and the token sets each plan apart.
    let heading = format!("Plan {token:.8}: {}\n", report::summary(&plan));
    Ok(json!({
        "failure": "",
        "token": token,
        "outline": heading + &report::outline(&plan.records) + &report::diagnostics(&plan),
        "approval": approval::pack(&plan).map_err(failed)?,
        "cluster": id.to_string(),
        "namespace": namespace.as_deref().unwrap_or(cluster.default_namespace()),
    }))
}

/// Another resource may bring the namespace, and the apply may have other rights.
fn may_be_lifted(record: &Record) -> bool {
    record.is_blocked()
        && record.refusal.as_ref().is_some_and(|refusal| {
            refusal.is_retried()
                || matches!(
                    refusal,
                    Refusal::MissingNamespace(_) | Refusal::Forbidden(_)
                )
        })
}

/// The token that the last apply stored if all is in sync, and otherwise a new one, which
/// makes Terraform plan an apply.
fn token(plan: &Outcome) -> String {
    let needs_an_apply = |record: &Record| record.writes() || record.action == Action::Unknown;
    match &plan.token {
        Some(stored) if !plan.records.iter().any(needs_an_apply) => stored.clone(),
        // A counter would start again on a wiped cluster, and match the state.
        _ => random_id(),
    }
}

/// Applies the set, as far as the packed `plan` covers that.
pub async fn apply(set: SetCommand, plan: &str, frontend: &dyn Frontend) -> Result<Outcome, Error> {
    let SetCommand {
        mut command,
        known_cluster,
    } = set;
    let (cluster, id) = identify(&command.connection, frontend.interrupt()).await?;
    if let Some(planned) = known_cluster.filter(|planned| !planned.is_same(&id)) {
        let message = format!(
            "the plan is for the cluster {planned}, and the kubeconfig now reaches {id}; plan \
             again"
        );
        return Err(Error::new(Code::BadPlan, message));
    }
    command.reviewed = Some(Reviewed {
        server: cluster.server(),
        approval: approval::unpack(plan)?,
    });
    frontend.catch_interrupts()?;
    let outcome = command
        .run_on(&cluster, Verb::Apply, Mode::Write, frontend)
        .await;
    Ok(outcome.without_values())
}

/// Deletes the set, on the cluster of its last apply and on no other.
pub async fn destroy(set: SetCommand, frontend: &dyn Frontend) -> Result<Outcome, Error> {
    let SetCommand {
        command,
        known_cluster,
    } = set;
    let cluster = match identify(&command.connection, frontend.interrupt()).await {
        Ok((cluster, id)) => {
            if let Some(known) = known_cluster.filter(|known| !known.is_same(&id)) {
                return Err(Error::input(format!(
                    "the set is on the cluster {known}, and the kubeconfig now reaches {id}; \
                     point it at that cluster or, if that is gone, run `terraform state rm` on \
                     this module"
                )));
            }
            cluster
        }
        Err(error) => reach_by_environment(&command.connection, known_cluster, frontend)
            .await
            .map_err(|cause| unreachable_either_way(&error, &cause))?,
    };
    frontend.catch_interrupts()?;
    let outcome = command
        .run_on(&cluster, Verb::Delete, Mode::Write, frontend)
        .await;
    Ok(outcome.without_values())
}

fn unreachable_either_way(stored: &Error, environment: &Error) -> Error {
    let message = format!(
        "the kubeconfig of the last apply no longer works ({stored}), and the environment's \
         cannot stand in ({environment}); set KUBECONFIG to one that reaches the set's cluster \
         and destroy again or, if that cluster is gone, run `terraform state rm` on this module"
    );
    Error::new(stored.code, message)
}

/// Connects with the environment's kubeconfig in place of `expired`, if both are for the
/// same cluster.
async fn reach_by_environment(
    expired: &Connection,
    known_cluster: Option<ClusterId>,
    frontend: &dyn Frontend,
) -> Result<Client, Error> {
    if matches!(expired.source, Source::Environment) {
        return Err(Error::input("it is that very kubeconfig"));
    }
    // A state of version 0.1 names no cluster.
    let known_cluster = match known_cluster {
        Some(known_cluster) => known_cluster,
        None => ClusterId::of_kubeconfig(&expired.select()?)?,
    };
    let current = Connection {
        limits: expired.limits,
        ..Settings::default().connection(&expired.environment)?
    };
    let (cluster, id) = identify(&current, frontend.interrupt()).await?;
    if !known_cluster.is_same(&id) {
        return Err(Error::input(format!(
            "it reaches {id}, and the set is on {known_cluster}"
        )));
    }
    frontend.warn("the kubeconfig of the last apply no longer works, so the environment's is used");
    Ok(cluster)
}
