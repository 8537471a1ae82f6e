//! The cluster and the user that were picked, and the files that they point to.

use std::fs;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{AuthInfo, Cluster};
use secrecy::{ExposeSecret, SecretString};

use super::address::Address;
use super::error::Error;
use super::kuberc::Kuberc;
use super::save::UserFile;
use crate::change::Target;
use crate::environment::Environment;

/// The cluster and the user to connect as.
#[derive(Clone, Default)]
pub struct Selection {
    /// Where it came from, for people.
    pub origin: String,
    pub context: Option<String>,
    pub namespace: Option<String>,
    pub server: Address,
    pub cluster: Cluster,
    pub user: AuthInfo,
    /// Where the user's renewed tokens go, if it came from a file.
    pub user_file: Option<UserFile>,
    pub environment: Environment,
    pub kuberc: Option<Kuberc>,
}

impl Selection {
    /// How a report names this cluster.
    pub fn target(&self) -> Target {
        Target {
            context: self.context.clone(),
            server: self.server.to_string(),
        }
    }

    /// The program to run for the credential plugin `command`, or why none may be run.
    pub fn plugin(&self, command: &str) -> Result<PathBuf, String> {
        match &self.kuberc {
            Some(kuberc) => kuberc.allow(command, &self.environment),
            None => Ok(command.into()),
        }
    }

    /// Whether the server's certificate is accepted unseen.
    pub fn is_insecure(&self) -> bool {
        self.cluster.insecure_skip_tls_verify == Some(true)
    }

    /// The bearer token as it is now. A token file wins over an inline token, as in
    /// kubectl.
    pub fn token(&self) -> Result<Option<SecretString>, Error> {
        let inline = self.user.token.as_ref().map(ExposeSecret::expose_secret);
        let text = match self.user.token_file.as_deref().map(read) {
            Some(Ok(text)) if !text.trim().is_empty() => text,
            Some(Ok(_)) if inline.is_none() => return Err(self.unusable("its tokenFile is empty")),
            Some(Err(error)) if inline.is_none() => return Err(error),
            _ => inline.unwrap_or_default().into(),
        };
        let token = text.trim();
        Ok((!token.is_empty()).then(|| token.into()))
    }

    /// The PEM text of the cluster's certificate authority, if it names one.
    pub fn certificate_authority(&self) -> Result<Option<String>, Error> {
        self.pem(
            "certificate-authority",
            self.cluster.certificate_authority_data.as_deref(),
            self.cluster.certificate_authority.as_deref(),
        )
    }

    /// The PEM text of the user's certificate and of its key, if there is a certificate.
    pub fn client_certificate(&self) -> Result<Option<(String, SecretString)>, Error> {
        let user = &self.user;
        let Some(certificate) = self.pem(
            "client-certificate",
            user.client_certificate_data.as_deref(),
            user.client_certificate.as_deref(),
        )?
        else {
            return Ok(None);
        };
        let key_data = user.client_key_data.as_ref().map(|key| key.expose_secret());
        match self.pem("client-key", key_data, user.client_key.as_deref())? {
            Some(key) => Ok(Some((certificate, key.into()))),
            None => Err(self.unusable("it has a client-certificate but no client-key")),
        }
    }

    /// The PEM text that a `…-data` field or its file twin holds.
    pub fn pem(
        &self,
        field: &str,
        data: Option<&str>,
        file: Option<&str>,
    ) -> Result<Option<String>, Error> {
        let Some(data) = data else {
            return file.map(read).transpose();
        };
        // Go's base64 reads across line breaks, so people wrap these.
        match BASE64_STANDARD.decode(data.replace(char::is_whitespace, "")) {
            Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into())),
            Err(_) => Err(self.unusable(format!("{field}-data is not base64 of PEM text"))),
        }
    }

    /// Makes the error that says why this kubeconfig cannot be used.
    pub fn unusable(&self, cause: impl ToString) -> Error {
        Error::unusable(&self.origin, cause)
    }
}

fn read(path: &str) -> Result<String, Error> {
    let bytes = fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
