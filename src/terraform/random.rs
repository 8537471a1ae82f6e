//! Values that set one module instance, or one plan, apart from every other.

/// A value that no other run has drawn.
pub fn random_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}
