//! What one process keeps between Terraform's calls, and what one call has at hand.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use super::diagnostic::{Diagnostic, Failure};
use super::ledger::Ledger;
use super::settings::Settings;
use super::state::State;
use crate::change::Error;
use crate::command::{Client, Replies};
use crate::environment::Environment;
use crate::terraform::cluster_id::{ClusterId, identify_and_share};

/// The provider of one Terraform plan or apply. Each of the two has a process of its own.
pub struct Provider {
    environment: Environment,
    /// Cancelled when Terraform is interrupted.
    pub interrupt: CancellationToken,
    settings: OnceLock<Settings>,
    /// A failure is kept too, so that each resource does not wait it out.
    cluster: OnceCell<Result<(Client, ClusterId), Error>>,
    /// While Terraform plans, a plan call gets the very replies that the refresh got.
    pub replies: Replies,
    has_refreshed: AtomicBool,
    ledger: Mutex<Ledger>,
}

/// One call, with the diagnostics that it has given.
pub struct Call<'p> {
    pub provider: &'p Provider,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

impl Provider {
    /// Makes a provider that is yet to be configured.
    pub fn new(environment: Environment) -> Self {
        Self {
            environment,
            interrupt: CancellationToken::new(),
            settings: OnceLock::new(),
            cluster: OnceCell::new(),
            replies: Replies::default(),
            has_refreshed: AtomicBool::new(false),
            ledger: Mutex::default(),
        }
    }

    /// Takes the `provider` block. Nothing connects until a resource needs it to.
    pub fn configure(&self, config: State) -> Result<(), Failure> {
        let settings = Settings::new(config, self.environment.clone())?;
        self.settings
            .set(settings)
            .map_err(|_| Failure::new("The provider is already configured", ""))
    }

    /// The `provider` block.
    pub fn settings(&self) -> Result<&Settings, Failure> {
        self.settings
            .get()
            .ok_or_else(|| Failure::new("The provider is not configured", ""))
    }

    /// Notes that Terraform refreshes, which it does only while it makes a plan.
    pub fn note_refresh(&self) {
        self.has_refreshed.store(true, Ordering::SeqCst);
    }

    /// Whether the plan being made is yet to be shown, and so this process never writes.
    pub fn is_planning(&self) -> bool {
        self.has_refreshed.load(Ordering::SeqCst)
    }

    /// The cluster, unless the connection is unknown.
    pub async fn cluster(&self) -> Result<Option<&(Client, ClusterId)>, Failure> {
        let Some(connection) = self.settings()?.connection()? else {
            return Ok(None);
        };
        let replies = self.is_planning().then_some(&self.replies);
        let connected = self
            .cluster
            .get_or_init(|| identify_and_share(&connection, &self.interrupt, replies))
            .await;
        Ok(Some(connected.as_ref().map_err(Error::clone)?))
    }
}

impl<'p> Call<'p> {
    /// Begins a call.
    pub fn new(provider: &'p Provider) -> Self {
        Self {
            provider,
            diagnostics: Mutex::default(),
        }
    }

    /// What is known of the run's other resources.
    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.provider.ledger.lock()
    }

    /// Gives a warning, once.
    pub fn warn(&self, summary: impl ToString, detail: impl ToString) {
        let (warning, mut diagnostics) = (
            Diagnostic::warning(summary, detail),
            self.diagnostics.lock(),
        );
        if !diagnostics.contains(&warning) {
            diagnostics.push(warning);
        }
    }

    /// The value of `result`. If it is a failure, that goes to Terraform with the reply.
    pub fn reported<T>(&self, result: Result<T, Failure>) -> Option<T> {
        result
            .map_err(|failure| self.diagnostics.lock().extend(failure.0))
            .ok()
    }

    /// All that the call has to say.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics.lock())
    }
}
