//! How Juju gets into the cluster: a service account, its tokens, and the credential that
//! holds one.

pub mod access;
pub mod credential;
pub mod objects;
pub mod other_credentials;
pub mod tokens;
pub mod trial;
