//! What tells one cluster from another. Credentials are no part of it.

use std::fmt;

use tokio_util::sync::CancellationToken;

use crate::change::{Error, digest};
use crate::command::{Client, Connection, Replies};
use crate::kubeconfig::Selection;
use crate::normalize::pem;

/// A cluster's identity, which a state holds as `URL ca=DIGEST uid=UID`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterId {
    pub server: String,
    pub ca: String,
    /// The UID of `kube-system`, if that may be read.
    pub uid: Option<String>,
}

/// Connects, and finds out which cluster that is. Terraform does not say which values
/// are sensitive, so the connection masks them all in what the server says.
pub async fn identify(
    connection: &Connection,
    interrupt: &CancellationToken,
) -> Result<(Client, ClusterId), Error> {
    identify_and_share(connection, interrupt, None).await
}

/// The same, and in the same round trip `replies` get what a plan reads first.
pub async fn identify_and_share(
    connection: &Connection,
    interrupt: &CancellationToken,
    replies: Option<&Replies>,
) -> Result<(Client, ClusterId), Error> {
    let selection = connection.select()?;
    let id = ClusterId::of_kubeconfig(&selection)?;
    let client = Client::of_selection(selection, connection.limits, interrupt).await?;
    if let Some(replies) = replies {
        client.share_discovery(replies);
    }
    let uid = client.cluster_uid().await?;
    Ok((client.hiding_every_value(), ClusterId { uid, ..id }))
}

impl ClusterId {
    /// What can be told without asking the cluster.
    pub fn of_kubeconfig(selection: &Selection) -> Result<Self, Error> {
        let ca = selection.certificate_authority()?.unwrap_or_default();
        Ok(Self {
            server: selection.server.to_string().trim_end_matches('/').into(),
            ca: digest(pem::fingerprints(&ca).concat()),
            uid: None,
        })
    }

    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Self {
        let field = |prefix| {
            text.split(' ')
                .find_map(|word| word.strip_prefix(prefix))
                .map(String::from)
        };
        Self {
            server: text.split(' ').next().unwrap_or_default().into(),
            ca: field("ca=").unwrap_or_default(),
            uid: field("uid="),
        }
    }

    /// Whether both are one cluster. Gaining or losing the right to read `kube-system`
    /// does not make it another.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.uid, &other.uid) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.server == other.server && self.ca == other.ca,
        }
    }
}

impl fmt::Display for ClusterId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ca={}", self.server, self.ca)?;
        self.uid.iter().try_for_each(|uid| write!(f, " uid={uid}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_uid_decides_whenever_both_sides_have_one() {
        let known = ClusterId::parse("https://a ca=1 uid=x");
        for (other, is_same) in [
            ("https://b ca=2 uid=x", true),
            ("https://a ca=1 uid=y", false),
            ("https://a ca=1", true),
            ("https://a ca=2", false),
        ] {
            assert_eq!(known.is_same(&ClusterId::parse(other)), is_same, "{other}");
            assert_eq!(ClusterId::parse(other).to_string(), other);
        }
    }
}
