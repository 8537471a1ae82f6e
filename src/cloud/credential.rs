//! Which credential the controller is to hold: a service account's token, or the
//! kubeconfig's own.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Namespace;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::account::{Account, Part};
use super::options::Context;
use super::records::{compare, subject, unknown};
use crate::change::{Action, Error, Record, Refusal};
use crate::cluster::{self, Cluster, Resource};
use crate::juju::{Credential, Rejection};
use crate::kubeconfig::Selection;
use crate::normalize::{Path, pem};

const TOKEN: &str = "Token";
const RBAC_ID: &str = "rbac-id";

/// The plan for the credential, and for the service account behind it.
pub struct Access {
    pub record: Record,
    /// With a blank token if that is yet to come from `secret`.
    pub wanted: Credential,
    pub account: Option<Account>,
    pub parts: Vec<Part>,
    pub secret: Option<Part>,
    /// Tokens to revoke once the controller holds the new one.
    pub stale: Vec<Part>,
}

impl Credential {
    fn of(auth_type: &str, attrs: &[(&str, &str)]) -> Self {
        let attrs = attrs
            .iter()
            .map(|&(key, value)| (key.into(), value.into()))
            .collect();
        Self {
            auth_type: auth_type.into(),
            attrs,
            valid: None,
        }
    }

    /// The credential that holds a token of `account`.
    pub fn for_account(account: &Account, token: &str) -> Self {
        Self::of("oauth2", &[(TOKEN, token), (RBAC_ID, &account.id)])
    }

    /// caas/kubernetes/cloud/credential.go
    fn in_kubeconfig(kubeconfig: &Selection) -> Result<Self, Error> {
        let user = &kubeconfig.user;
        Ok(
            match (
                kubeconfig.client_certificate()?,
                kubeconfig.token()?,
                &user.username,
            ) {
                (Some((certificate, key)), ..) => Self::of(
                    "clientcertificate",
                    &[
                        ("ClientCertificateData", &certificate),
                        ("ClientKeyData", key.expose_secret()),
                    ],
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
                    let cause = "it has no certificate, token or password that Juju could hold";
                    return Err(kubeconfig
                        .unusable(format!("{cause}; drop --skip-service-account"))
                        .into());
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

    fn outline(&self) -> Value {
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

impl Access {
    /// `is_same_cluster`: whether the stored credential is for this endpoint. It is
    /// shown to no other.
    pub async fn plan(
        context: Context<'_>,
        stored: Option<&Credential>,
        is_same_cluster: bool,
    ) -> Result<Self, Error> {
        let (Some(cluster), false) = (context.cluster, context.options.skip_service_account) else {
            let mut access = Self::new(
                context,
                Credential::in_kubeconfig(context.kubeconfig)?,
                stored,
            );
            if let Some(cluster) = context.cluster {
                access.confirm(cluster).await;
            }
            return Ok(access);
        };
        Ok(Self::by_account(context, cluster, stored, is_same_cluster)
            .await
            .unwrap_or_else(|error| {
                Self::unknown(
                    context,
                    Refusal::Unreadable(format!("cannot read its service account: {error}")),
                )
            }))
    }

    /// The plan for a credential that cannot be read.
    pub fn unknown(context: Context<'_>, cause: Refusal) -> Self {
        let blank = Self::new(context, Credential::of("oauth2", &[]), None);
        Self {
            record: unknown(blank.record.subject.clone(), cause),
            ..blank
        }
    }

    fn new(context: Context<'_>, wanted: Credential, stored: Option<&Credential>) -> Self {
        let is_secret = |path: &Path| {
            let mut attributes = stored
                .into_iter()
                .chain([&wanted])
                .flat_map(|credential| credential.attrs.keys());
            attributes.any(|key| path.ends_with_field(key) && Credential::is_secret(key))
        };
        let record = compare(
            subject("Credential", &context.options.name),
            &wanted.outline(),
            stored.map(Credential::outline).as_ref(),
            is_secret,
        );
        Self {
            record,
            account: wanted.account(),
            wanted,
            parts: Vec::new(),
            secret: None,
            stale: Vec::new(),
        }
    }

    /// The controller tries a credential only for models that exist, so we try it too.
    async fn confirm(&mut self, cluster: &Cluster) {
        match try_out(cluster).await {
            Ok(()) => {}
            Err(error) if error.is_unauthorized() || error.is_forbidden() => {
                self.fail(format!("it does not work: {error}"))
            }
            Err(_) if self.record.action.writes() => {}
            Err(error) => {
                self.record = unknown(
                    self.record.subject.clone(),
                    Refusal::Unreadable(error.to_string()),
                )
            }
        }
    }

    /// Marks the credential as wrong in a way that no write of ours would mend.
    pub fn fail(&mut self, cause: String) {
        if self.record.action == Action::InSync {
            self.record.action = Action::Update;
        }
        self.record.refusal = Some(Refusal::CredentialRejected(cause));
    }

    async fn by_account(
        context: Context<'_>,
        cluster: &Cluster,
        stored: Option<&Credential>,
        is_same_cluster: bool,
    ) -> Result<Self, cluster::Error> {
        let derived = Account::derived(context.session, &context.options.name);
        let (named, token) = (
            stored.and_then(Credential::account),
            stored.and_then(Credential::token),
        );
        let mut account = named.clone().unwrap_or(derived.clone());
        let mut parts = account.parts(cluster).await?;
        let mut secrets = account.secrets(cluster, token).await?;
        let is_for_here = named.is_some()
            && (is_same_cluster || secrets.iter().any(|secret| secret.holds(token)));
        let trial = match token {
            Some(token) if is_for_here => Some(try_out(&cluster.with_token(token).await?).await),
            _ => None,
        };
        let is_recognized = match &trial {
            Some(Err(error)) if !error.is_unauthorized() && !error.is_forbidden() => {
                return Err(error.clone());
            }
            Some(Err(error)) => error.is_forbidden(),
            trial => trial.is_some(),
        };
        let keeps = |account: &Account| {
            Self::new(
                context,
                Credential::for_account(account, token.unwrap_or_default()),
                stored,
            )
        };
        if account != derived && matches!(trial, Some(Ok(()))) && !context.options.rotate {
            // Juju made this one, and it works. Only a token that a cut-off rotation
            // left is ours to touch.
            let is_settled = secrets.iter().any(|secret| secret.holds(token));
            let stale = secrets
                .into_iter()
                .filter(|secret| is_settled && !secret.holds(token))
                .map(Part::into_deletion)
                .collect();
            return Ok(Self {
                stale,
                ..keeps(&account)
            });
        }
        let exists = |parts: &[Part]| {
            parts
                .iter()
                .any(|part| part.record.subject.kind == "ServiceAccount" && part.live.is_some())
        };
        if account != derived && !exists(&parts) {
            account = derived;
            (parts, secrets) = (
                account.parts(cluster).await?,
                account.secrets(cluster, token).await?,
            );
        }
        if is_recognized
            && !context.options.rotate
            && secrets.iter().any(|secret| secret.holds(token))
        {
            let stale = secrets
                .into_iter()
                .filter(|secret| !secret.holds(token))
                .map(Part::into_deletion)
                .collect();
            return Ok(Self {
                parts,
                stale,
                ..keeps(&account)
            });
        }
        // A Secret that the controller does not know is one that a cut-off run made,
        // unless this is a rotation.
        let made = secrets
            .iter()
            .position(|secret| !secret.holds(token) && !context.options.rotate);
        let secret = match made {
            Some(position) => secrets.swap_remove(position),
            None => account.new_secret(
                !secrets.is_empty() || (exists(&parts) && token.is_some()),
                context.secret_suffix,
            ),
        };
        let mut access = Self::new(context, Credential::for_account(&account, ""), stored);
        access.record.notes.extend(
            trial
                .and_then(Result::err)
                .map(|_| "the stored token no longer works".into()),
        );
        Ok(Self {
            parts,
            secret: Some(secret),
            stale: secrets.into_iter().map(Part::into_deletion).collect(),
            ..access
        })
    }
}

/// Says which models the controller found a credential not to work for, if there are any.
pub fn rejected(rejections: &[Rejection]) -> Option<String> {
    let causes: Vec<_> = rejections
        .iter()
        .map(|Rejection { model, cause }| format!("{model} ({cause})"))
        .collect();
    (!causes.is_empty()).then(|| {
        format!(
            "the controller finds that it does not work for the model {}",
            causes.join(", ")
        )
    })
}

/// What the controller itself does to check a credential.
pub async fn try_out(cluster: &Cluster) -> Result<(), cluster::Error> {
    cluster
        .collection(&Resource::of::<Namespace>(), None)
        .sample(1)
        .await
        .map(drop)
}
