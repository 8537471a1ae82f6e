//! Names and tags, by <https://github.com/juju/names>.

use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;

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
                "a cloud's name, which is also its credential's, starts with a letter and has \
                 only letters, digits, . _ and -",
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

    /// Whether `juju add-k8s` refuses this name wherever it runs, since the client has
    /// a cloud of that name built in.
    pub fn is_built_into_the_client(&self) -> bool {
        const BUILT_IN: [&str; 10] = [
            "aws",
            "aws-china",
            "aws-gov",
            "azure",
            "azure-china",
            "equinix",
            "google",
            "localhost",
            "microk8s",
            "oracle",
        ];
        BUILT_IN.contains(&self.as_str())
    }
}

/// What tells one credential from all others on a controller.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CredentialId {
    pub cloud: String,
    pub owner: String,
    pub name: String,
}

impl CredentialId {
    /// Reads a tag from a reply.
    pub(super) fn from_tag(tag: &str) -> Option<Self> {
        let parts = tag.strip_prefix("cloudcred-")?.split('_');
        let parts: Vec<String> = parts
            .map(|part| percent_decode_str(part).decode_utf8_lossy().into())
            .collect();
        let [cloud, owner, name] = parts.try_into().ok()?;
        Some(Self { cloud, owner, name })
    }

    /// The tag for a request. The server splits it at `_`, and then decodes each part
    /// as a URL query.
    pub(super) fn tag(&self) -> String {
        let parts = [&self.cloud, &self.owner, &self.name]
            .map(|part| part.replace('_', "%5f").replace('+', "%2b"));
        format!("cloudcred-{}", parts.join("_"))
    }
}

impl fmt::Display for CredentialId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.cloud, self.owner, self.name)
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
        let id = CredentialId::from_tag("cloudcred-my%5fk8s_a+b@external_key").unwrap();
        assert_eq!(id.to_string(), "my_k8s/a+b@external/key");
        assert_eq!(id.tag(), "cloudcred-my%5fk8s_a%2bb@external_key");
    }
}
