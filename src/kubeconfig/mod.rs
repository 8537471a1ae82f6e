//! Finds, merges and decodes kubeconfigs, and picks one cluster and user, all by
//! kubectl's rules.

mod address;
mod document;
mod entry;
mod error;
mod kuberc;
mod load;
mod overrides;
mod pod;
mod recognize;
mod save;
mod select;
mod selection;

pub use address::Address;
pub use document::Section;
pub use entry::EXEC_EXTENSION;
pub use error::Error;
pub use kuberc::Kuberc;
pub use load::Source;
pub use overrides::Overrides;
pub use recognize::looks_like_one;
pub use save::Tokens;
pub use select::select;
pub use selection::Selection;
