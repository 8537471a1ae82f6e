//! What a Kubernetes credential holds: a service account's token, or whatever the
//! kubeconfig signs in with.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use k8s_openapi::jiff::Timestamp;
use kube::config::AuthInfo;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::objects::Account;
use crate::change::{Advice, Error};
use crate::juju::Credential;
use crate::kubeconfig::Selection;
use crate::normalize::pem;

const TOKEN: &str = "Token";
const RBAC_ID: &str = "rbac-id";
const CERTIFICATE: &str = "ClientCertificateData";
const KEY: &str = "ClientKeyData";

impl Credential {
    fn of(auth_type: &str, attrs: &[(&str, &str)]) -> Self {
        let attrs = attrs
            .iter()
            .map(|&(key, value)| (key.into(), value.into()))
            .collect();
        Self {
            auth_type: auth_type.into(),
            attrs,
            ..Self::default()
        }
    }

    /// The credential that holds a token of `account`.
    pub fn for_account(account: &Account, token: &str) -> Self {
        Self::of("oauth2", &[(TOKEN, token), (RBAC_ID, &account.id)])
    }

    /// The kubeconfig's own credential (caas/kubernetes/cloud/credential.go).
    pub fn in_kubeconfig(kubeconfig: &Selection) -> Result<Self, Error> {
        let user = &kubeconfig.user;
        Ok(
            match (
                kubeconfig.client_certificate()?,
                kubeconfig.token()?,
                &user.username,
            ) {
                (Some((certificate, key)), ..) => Self::of(
                    "clientcertificate",
                    &[(CERTIFICATE, &certificate), (KEY, key.expose_secret())],
                ),
                (_, Some(token), _) => Self::of("oauth2", &[(TOKEN, token.expose_secret())]),
                (.., Some(name)) => {
                    let password = user
                        .password
                        .as_ref()
                        .map_or("", ExposeSecret::expose_secret);
                    Self::of("userpass", &[("username", name), ("password", password)])
                }
                _ => {
                    let cause = "it has no certificate, token or password that Juju could hold; \
                                 let tfsafe make a service account, or use a kubeconfig with a \
                                 token";
                    return Err(Error::from(kubeconfig.unusable(cause))
                        .with_advice(Advice::UseServiceAccount));
                }
            },
        )
    }

    /// The service account that the credential belongs to, if it names one.
    pub fn account(&self) -> Option<Account> {
        self.attrs
            .get(RBAC_ID)
            .filter(|id| !id.is_empty())
            .map(|id| Account { id: id.clone() })
    }

    /// The bearer token, if the credential is one.
    pub fn token(&self) -> Option<&str> {
        self.attrs.get(TOKEN).map(String::as_str)
    }

    /// Whether the credential is of a type that has a bearer token.
    pub fn has_a_token(&self) -> bool {
        matches!(
            self.auth_type.as_str(),
            "oauth2" | "oauth2withcert" | "certificate"
        )
    }

    /// When the token expires, if it is a JWT that says so.
    pub fn expiry(&self) -> Option<Timestamp> {
        let payload = self.token()?.split('.').nth(1)?;
        let payload = BASE64_URL_SAFE_NO_PAD
            .decode(payload.trim_end_matches('='))
            .ok()?;
        let claims: Value = serde_json::from_slice(&payload).ok()?;
        Timestamp::from_second(claims["exp"].as_f64()? as i64).ok()
    }

    /// Who the controller is to the cluster when it uses this credential.
    pub fn as_user(&self) -> AuthInfo {
        let attribute = |name| self.attrs.get(name).cloned();
        let encoded = |name| attribute(name).map(|pem| BASE64_STANDARD.encode(pem));
        AuthInfo {
            token: attribute(TOKEN).map(Into::into),
            username: attribute("username"),
            password: attribute("password").map(Into::into),
            client_certificate_data: encoded(CERTIFICATE),
            client_key_data: encoded(KEY).map(Into::into),
            ..AuthInfo::default()
        }
    }

    /// The fields to compare, each in one spelling.
    pub fn outline(&self) -> Value {
        let meaning = |value: &String| {
            Some(pem::fingerprints(value))
                .filter(|blocks| !blocks.is_empty())
                .map_or_else(|| value.clone(), |blocks| blocks.concat())
        };
        let mut fields: BTreeMap<_, Value> = self
            .attrs
            .iter()
            .map(|(key, value)| (key.as_str(), meaning(value).into()))
            .collect();
        fields.extend([
            ("auth-type", self.auth_type.as_str().into()),
            ("valid", (self.valid != Some(false)).into()),
        ]);
        fields.into_iter().collect()
    }
}
