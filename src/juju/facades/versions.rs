//! The facades that tfsafe calls, and the versions of each that it speaks.

use crate::juju::rpc::Facade;

/// Clouds and credentials.
pub const CLOUD: Facade = ("Cloud", &[7, 8]);
/// Models and their defaults.
pub const MODEL_MANAGER: Facade = ("ModelManager", &[9, 10, 11]);
/// One model's settings.
pub const MODEL_CONFIG: Facade = ("ModelConfig", &[3, 4]);
/// The controller's local users.
pub const USER_MANAGER: Facade = ("UserManager", &[3]);
