//! The questions that logging in may put to a person.

use secrecy::SecretString;

/// Questions for a person. Each answer is `None` where there is no one to ask.
pub trait Prompts: Sync {
    /// Lets the person pick one of `choices`.
    fn choose(&self, question: &str, choices: &[&str]) -> Option<usize>;

    /// Asks for a password, which is not echoed.
    fn password(&self, question: &str) -> Option<SecretString>;
}
