//! Names and tags, by <https://github.com/juju/names>.

use std::fmt;
use std::str::FromStr;

/// Valid both for a cloud and for its credential, which Juju checks only once the cloud
/// is added.
#[derive(Clone, Debug, PartialEq)]
pub struct CloudName(String);

impl FromStr for CloudName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-');
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
            return Err(
                "a cloud's name, which is also its credential's, starts with a letter \
                        and has only letters, digits, . _ and -",
            );
        }
        Ok(Self(name.into()))
    }
}

impl fmt::Display for CloudName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl CloudName {
    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The tag of the credential that `user` has under this name.
    pub(super) fn credential_tag(&self, owner: &str) -> String {
        // The server splits at `_`, and then decodes each part as a URL query.
        let [cloud, owner] =
            [self.as_str(), owner].map(|part| part.replace('_', "%5f").replace('+', "%2b"));
        format!("cloudcred-{cloud}_{owner}_{cloud}")
    }
}

/// The tag by which Juju knows a cloud.
pub(super) fn cloud_tag(name: &str) -> String {
    format!("cloud-{name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_suit_the_credential_too() {
        for name in ["36k8s", "", "a/b", "a@b", "é"] {
            assert!(name.parse::<CloudName>().is_err(), "{name}");
        }
    }

    #[test]
    fn a_credential_tag_escapes_its_separator() {
        let name: CloudName = "my_k8s".parse().unwrap();
        assert_eq!(
            name.credential_tag("a+b@external"),
            "cloudcred-my%5fk8s_a%2bb@external_my%5fk8s"
        );
    }
}
