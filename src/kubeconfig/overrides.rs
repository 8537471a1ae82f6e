//! kubectl's connection flags, and how they are laid over a kubeconfig's entries.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{AuthInfo, Cluster, ExecConfig};
use secrecy::{ExposeSecret, SecretString};

use super::kuberc::Kuberc;

/// kubectl's connection flags.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub context: Option<String>,
    /// Which credential plugins may run. Terraform reads no preferences of kubectl's.
    pub kuberc: Option<Kuberc>,
    /// Chooses the context by its cluster, as `juju add-k8s --cluster-name` does.
    pub context_of_cluster: Option<String>,
    pub cluster: Option<String>,
    pub user: Option<String>,
    pub server: Option<String>,
    pub certificate_authority: Option<String>,
    pub insecure: Option<bool>,
    pub tls_server_name: Option<String>,
    pub disable_compression: bool,
    pub token: Option<SecretString>,
    pub client_certificate: Option<String>,
    pub client_key: Option<String>,
    pub impersonate: Option<String>,
    pub impersonate_uid: Option<String>,
    pub impersonate_groups: Vec<String>,
    pub impersonate_extra: Vec<(String, String)>,
    pub proxy: Option<String>,
    /// The rest has no flag, and is for Terraform. The first three are PEM.
    pub certificate_authority_data: Option<String>,
    pub client_certificate_data: Option<String>,
    pub client_key_data: Option<SecretString>,
    pub exec: Option<ExecConfig>,
    /// The proxy of a cluster that names none.
    pub default_proxy: Option<String>,
}

impl Overrides {
    /// Whether a flag names an entry, which only a kubeconfig can supply.
    pub fn names_an_entry(&self) -> bool {
        self.context.is_some()
            || self.context_of_cluster.is_some()
            || self.cluster.is_some()
            || self.user.is_some()
    }

    /// Whether the flags say who the user is.
    pub fn has_credential(&self) -> bool {
        self.token.is_some()
            || self.client_certificate.is_some()
            || self.client_certificate_data.is_some()
            || self.exec.is_some()
    }

    /// Replaces what the flags say of the cluster.
    pub(super) fn lay_over_cluster(&self, cluster: &mut Cluster) {
        if self.certificate_authority.is_some()
            || self.certificate_authority_data.is_some()
            || self.insecure == Some(true)
        {
            cluster.certificate_authority = self.certificate_authority.clone();
            cluster.certificate_authority_data = self
                .certificate_authority_data
                .as_ref()
                .map(|pem| BASE64_STANDARD.encode(pem));
            cluster.insecure_skip_tls_verify = None;
        }
        replace_if_given(&mut cluster.insecure_skip_tls_verify, &self.insecure);
        // The kubeconfig's name is that of its own server, not of the flag's.
        if self.tls_server_name.is_some() || self.server.is_some() {
            cluster.tls_server_name = self.tls_server_name.clone();
        }
        replace_if_given(&mut cluster.server, &self.server);
        cluster.proxy_url = self
            .proxy
            .clone()
            .or(cluster.proxy_url.take())
            .or(self.default_proxy.clone());
        if self.disable_compression {
            cluster.disable_compression = Some(true);
        }
    }

    /// Replaces what the flags say of the user.
    pub(super) fn lay_over_user(&self, user: &mut AuthInfo) {
        if self.token.is_some() {
            user.token = self.token.clone();
            user.token_file = None;
        }
        if self.client_certificate.is_some() || self.client_certificate_data.is_some() {
            user.client_certificate = self.client_certificate.clone();
            user.client_certificate_data = self
                .client_certificate_data
                .as_ref()
                .map(|pem| BASE64_STANDARD.encode(pem));
        }
        if self.client_key.is_some() || self.client_key_data.is_some() {
            user.client_key = self.client_key.clone();
            user.client_key_data = self
                .client_key_data
                .as_ref()
                .map(|pem| BASE64_STANDARD.encode(pem.expose_secret()).into());
        }
        replace_if_given(&mut user.exec, &self.exec);
        replace_if_given(&mut user.impersonate, &self.impersonate);
        replace_if_given(&mut user.impersonate_uid, &self.impersonate_uid);
        if !self.impersonate_extra.is_empty() {
            let extra = user.impersonate_user_extra.insert(HashMap::new());
            for (key, value) in self.impersonate_extra.clone() {
                extra.entry(key).or_default().push(value);
            }
        }
        if !self.impersonate_groups.is_empty() {
            user.impersonate_groups = Some(self.impersonate_groups.clone());
        }
    }
}

fn replace_if_given<T: Clone>(field: &mut Option<T>, flag: &Option<T>) {
    if flag.is_some() {
        field.clone_from(flag);
    }
}
