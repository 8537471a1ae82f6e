//! A cloud's model defaults, with the storage classes among them.

pub mod plan;
pub mod remove;
pub mod storage;
mod types;
