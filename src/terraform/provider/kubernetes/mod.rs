//! What the resources and data sources that are about Kubernetes objects share.

pub mod arguments;
pub mod files;
pub mod input;
pub mod object_id;
pub mod preview;
pub mod run;
pub mod set;
pub mod single;
pub mod target;
pub mod values;
