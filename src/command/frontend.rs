//! What a command needs from whoever runs it.

use tokio_util::sync::CancellationToken;

use crate::change::{Error, Progress};
use crate::juju::Prompts;
use crate::workflow::Approver;

/// The command line, or another program that embeds the engine.
pub trait Frontend: Prompts {
    /// Where progress goes.
    fn progress(&self) -> &dyn Progress;

    /// Gives a warning that cannot wait for the report.
    fn warn(&self, warning: &str);

    /// The token that is cancelled when the run is to stop.
    fn interrupt(&self) -> &CancellationToken;

    /// Called once no more secrets will be typed or piped in. From then on an interrupt
    /// must cancel the token, and not end the process.
    fn catch_interrupts(&self) -> Result<(), Error>;

    /// Whether a person is there to answer questions.
    fn is_attended(&self) -> bool;

    /// Who approves a plan that was not reviewed beforehand.
    fn approver(&self) -> Approver<'_>;
}
