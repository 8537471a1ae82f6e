//! The vocabulary in which planners tell reporters what differs and what was done about
//! it.

mod action;
mod approval;
mod content;
mod declared;
mod digest;
mod error;
mod field;
mod outcome;
mod progress;
mod record;
mod refusal;
mod subject;
mod takes_along;

pub use action::Action;
pub use approval::Approval;
pub use content::Content;
pub use declared::Declared;
pub use digest::digest;
pub use error::{Advice, Code, Error};
pub use field::{Author, Change, Side};
pub use outcome::{Mode, Outcome, Results, Status, Target};
pub use progress::Progress;
pub use record::Record;
pub use refusal::{Conflict, Immutability, Loss, Refusal, ServerText, Unapproved};
pub use subject::{SourceLocation, Subject};
pub use takes_along::{Lost, TakesAlong};
