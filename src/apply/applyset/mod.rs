//! Sets of objects, recorded by the Kubernetes ApplySet convention so that what leaves
//! the input can be found.
//!
//! Reference:
//! <https://github.com/kubernetes/enhancements/tree/master/keps/sig-cli/3659-kubectl-apply-prune>

pub mod label;
mod members;
mod parent;
mod scope;
mod spelling;
mod survey;

pub use members::{Member, Membership};
pub use parent::{PARENT_NOTE, Parent, Runs};
pub use scope::Scope;
pub use spelling::kind_taken_for_namespace;
pub use survey::Survey;
