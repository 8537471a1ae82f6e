//! Who owns which field of a live object, by its `managedFields` and its last-applied
//! annotation.

mod entry;
mod hand_edits;
mod owners;
mod takeover;

pub use entry::was_written_since;
pub use hand_edits::HandAddition;
pub use owners::{Owners, OwnershipState};
pub use takeover::{Takeover, hand_back, migrate_entries, without_update_entry};
