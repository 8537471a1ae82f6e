//! Plan, approve, execute: the one way in which every command and front end runs.

use std::collections::HashSet;

use tokio_util::sync::CancellationToken;

use crate::change::{Approval, Code, Error, Mode, Outcome, Results, Status, Target};

/// Something that can be planned and carried out, such as applying manifests or adding
/// a cloud.
pub trait Job: Sync {
    /// All that the job has decided to do. Nothing changes a plan once it is made.
    type Plan: Send + Sync;

    /// The cluster that the job is about, if it is known.
    fn target(&self) -> Option<Target>;

    /// How many objects one run may delete or recreate, if there is a limit.
    fn max_deletes(&self) -> Option<usize> {
        None
    }

    /// Reads and compares, and writes nothing.
    fn plan(&self) -> impl Future<Output = Result<Self::Plan, Vec<Error>>> + Send;

    /// Shows a plan.
    fn report(&self, plan: &Self::Plan, mode: Mode) -> Outcome;

    /// What a person is asked before the plan runs, if it is worth a question.
    fn question(&self, plan: &Self::Plan) -> Option<String>;

    /// Carries a plan out. Whatever has to be planned again runs only if `approval`
    /// covers it.
    fn execute(
        &self,
        plan: &Self::Plan,
        approval: &Approval,
    ) -> impl Future<Output = Results> + Send;

    /// Checks what is left to check, without writing, once `verify` has found no drift.
    fn observe(&self, _plan: &Self::Plan) -> impl Future<Output = Results> + Send {
        async { Results::default() }
    }
}

/// A person who can be shown a plan.
pub trait Prompt: Sync {
    /// Shows `plan`, asks `question`, and returns whether the answer is yes.
    fn confirm(&self, plan: &Outcome, question: &str) -> bool;
}

/// A plan that was reviewed before this run.
pub struct Reviewed {
    /// The server that the plan was made for.
    pub server: String,
    pub approval: Approval,
}

/// Who approves the plan.
pub enum Approver<'a> {
    /// Nobody is there, so the flags are the consent.
    Flags,
    Person(&'a dyn Prompt),
    Reviewed(Reviewed),
}

/// Runs `job` as far as `mode` asks, and reports what was found and done.
pub async fn run(
    job: &impl Job,
    mode: Mode,
    approver: Approver<'_>,
    interrupt: &CancellationToken,
) -> Outcome {
    let outcome = Box::pin(try_run(job, mode, approver, interrupt)).await;
    Outcome {
        target: job.target(),
        ..outcome.unwrap_or_else(|errors| Outcome::failed(mode, errors))
    }
}

async fn try_run(
    job: &impl Job,
    mode: Mode,
    approver: Approver<'_>,
    interrupt: &CancellationToken,
) -> Result<Outcome, Vec<Error>> {
    let (mut approval, person) = match approver {
        Approver::Flags => (Approval::Flags, None),
        Approver::Person(person) => (Approval::Deletions(HashSet::new()), Some(person)),
        Approver::Reviewed(reviewed) => (reviewed.into_approval(job.target())?, None),
    };
    let mut plan = unless_interrupted(interrupt, job.plan()).await??;
    let mut outcome = report(job, &plan, mode);

    if mode == Mode::Write
        && !outcome.stops_the_run()
        && let (Some(person), Some(question)) = (person, job.question(&plan))
    {
        if !person.confirm(&outcome, &question) {
            return Err(Error::new(Code::Cancelled, "cancelled; nothing was written").into());
        }
        approval = Approval::of(outcome.records);
        // The person may have taken minutes, and what has changed since must stop the
        // first write.
        plan = unless_interrupted(interrupt, job.plan()).await??;
        outcome = report(job, &plan, mode);
    }
    if job.max_deletes().is_some() && matches!(approval, Approval::Flags) {
        let counted = outcome
            .records
            .iter()
            .filter(|record| record.is_removal() || record.loses_objects());
        approval = Approval::Deletions(counted.map(|record| record.subject.clone()).collect());
    }
    if matches!(approval, Approval::Plan(_) | Approval::Digests(_)) {
        refuse_what_is_not_covered(&mut outcome, &approval);
    }

    let results = match mode {
        Mode::Verify if outcome.status() == Status::Ok => job.observe(&plan).await,
        Mode::Write if !outcome.stops_the_run() => job.execute(&plan, &approval).await,
        _ => return Ok(outcome),
    };
    Ok(outcome.after(results))
}

/// A job with its plan, for a front end that judges the plan by itself.
pub struct Planned<J: Job> {
    job: J,
    plan: Option<J::Plan>,
    /// What a dry run reports.
    pub outcome: Outcome,
}

impl<J: Job> Planned<J> {
    /// Plans `job`, and writes nothing.
    pub async fn of(job: J, mode: Mode, interrupt: &CancellationToken) -> Self {
        match unless_interrupted(interrupt, job.plan())
            .await
            .unwrap_or_else(|error| Err(error.into()))
        {
            Ok(plan) => Self {
                outcome: report(&job, &plan, mode),
                plan: Some(plan),
                job,
            },
            Err(errors) => Self {
                outcome: Outcome::failed(mode, errors),
                plan: None,
                job,
            },
        }
    }

    /// Carries the plan out, unless it is refused. Whatever is planned again on the way runs only
    /// if this plan covers it.
    pub async fn execute(self) -> Outcome {
        let approval = Approval::of(self.outcome.records.clone());
        self.execute_under(&approval).await
    }

    /// The same, as far as `approval` goes.
    pub async fn execute_under(self, approval: &Approval) -> Outcome {
        let outcome = Outcome {
            mode: Mode::Write,
            ..self.outcome
        };
        match &self.plan {
            Some(plan) if !outcome.stops_the_run() => {
                outcome.after(self.job.execute(plan, approval).await)
            }
            _ => outcome,
        }
    }
}

/// Shows a plan, and refuses one that deletes more than the job may.
fn report<J: Job>(job: &J, plan: &J::Plan, mode: Mode) -> Outcome {
    let mut outcome = job.report(plan, mode);
    let count = outcome
        .records
        .iter()
        .filter(|record| record.is_removal() && !record.is_auxiliary)
        .count();
    if let Some(limit) = job.max_deletes().filter(|limit| count > *limit) {
        let excess = format!(
            "the plan deletes or recreates more objects ({count}) than --max-deletes allows \
             ({limit}); check that the input is complete, or raise the limit"
        );
        match mode {
            Mode::Verify => outcome.warnings.push(excess),
            _ => outcome
                .errors
                .push(Error::new(Code::TooManyDeletions, excess)),
        }
    }
    outcome
}

fn refuse_what_is_not_covered(outcome: &mut Outcome, approval: &Approval) {
    for record in outcome
        .records
        .iter_mut()
        .filter(|record| !record.stops_the_run())
    {
        if let Err(refusal) = approval.check(record) {
            record.refusal = Some(refusal);
        }
    }
}

impl Reviewed {
    fn into_approval(self, target: Option<Target>) -> Result<Approval, Error> {
        let server = target.map(|target| target.server).unwrap_or_default();
        if self.server.trim_end_matches('/') != server.trim_end_matches('/') {
            let message = format!(
                "the reviewed plan is for the server {}, and this run is for {server}; use the \
                 plan's kubeconfig, or plan again",
                self.server
            );
            return Err(Error::new(Code::BadPlan, message));
        }
        Ok(self.approval)
    }
}

/// Runs work that writes nothing, and so can be dropped as soon as the user interrupts.
pub async fn unless_interrupted<T>(
    interrupt: &CancellationToken,
    work: impl Future<Output = T>,
) -> Result<T, Error> {
    match interrupt.run_until_cancelled(work).await {
        Some(result) if !interrupt.is_cancelled() => Ok(result),
        _ => Err(Error::new(
            Code::Interrupted,
            "interrupted; nothing was written",
        )),
    }
}

/// One of two jobs, or the plan of that one.
pub enum Either<L, R> {
    Left(L),
    Right(R),
}

/// Evaluates `$body` for the job, and its plan, on whichever side they are.
macro_rules! on_either_side {
    ($pair:expr, $job:pat, $plan:pat => $body:expr, else $otherwise:expr) => {
        match $pair {
            (Either::Left($job), Either::Left($plan)) => $body,
            (Either::Right($job), Either::Right($plan)) => $body,
            _ => $otherwise,
        }
    };
}

impl<L: Job, R: Job> Job for Either<L, R> {
    type Plan = Either<L::Plan, R::Plan>;

    fn target(&self) -> Option<Target> {
        on_either_side!((self, self), job, _ => job.target(), else None)
    }

    fn max_deletes(&self) -> Option<usize> {
        on_either_side!((self, self), job, _ => job.max_deletes(), else None)
    }

    async fn plan(&self) -> Result<Self::Plan, Vec<Error>> {
        match self {
            Self::Left(job) => job.plan().await.map(Either::Left),
            Self::Right(job) => Box::pin(job.plan()).await.map(Either::Right),
        }
    }

    fn report(&self, plan: &Self::Plan, mode: Mode) -> Outcome {
        on_either_side!((self, plan), job, plan => job.report(plan, mode), else Outcome::new(mode))
    }

    fn question(&self, plan: &Self::Plan) -> Option<String> {
        on_either_side!((self, plan), job, plan => job.question(plan), else None)
    }

    async fn execute(&self, plan: &Self::Plan, approval: &Approval) -> Results {
        on_either_side!((self, plan), job, plan => Box::pin(job.execute(plan, approval)).await, else Results::default())
    }

    async fn observe(&self, plan: &Self::Plan) -> Results {
        on_either_side!((self, plan), job, plan => Box::pin(job.observe(plan)).await, else Results::default())
    }
}
