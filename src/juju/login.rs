//! Finds a way to prove who we are, and logs in with it (apiserver/admin.go).

use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::controller::Controller;
use super::error::Error;
use super::keyring;
use super::prompts::Prompts;
use super::rpc::{Channel, Route};
use crate::retry::Limits;
use crate::secrets::Redactor;

/// Controllers from before September 2023 turn away clients by this, so it is Juju's
/// version and not ours.
const CLIENT_VERSION: &str = "3.6.0";

/// A Juju user's password.
#[derive(Clone)]
pub struct Password {
    pub secret: SecretString,
    /// Where it came from, for people.
    pub origin: &'static str,
}

/// What a login proves the user's identity with.
pub enum Proof {
    Password(Password),
    Macaroons(Vec<Value>),
}

impl Password {
    /// The password in `JUJU_PASSWORD`, if that is set.
    pub fn from_environment(controller: &Controller) -> Option<Self> {
        controller
            .environment
            .get("JUJU_PASSWORD")
            .map(|secret| Self {
                secret: secret.into(),
                origin: "JUJU_PASSWORD",
            })
    }

    /// Asks for the password, if a person is there.
    pub fn from_prompt(controller: &Controller, prompts: &dyn Prompts) -> Option<Self> {
        let secret = prompts.password(&format!(
            "Password for {} on {}",
            controller.user, controller.name
        ))?;
        Some(Self {
            secret,
            origin: "the prompt",
        })
    }

    fn stored(controller: &Controller) -> Option<Self> {
        let in_file = controller.stored_password.clone().map(|secret| Self {
            secret,
            origin: "accounts.yaml",
        });
        in_file.or_else(|| {
            keyring::password(controller).map(|secret| Self {
                secret,
                origin: "the keyring",
            })
        })
    }
}

/// A logged-in connection to a controller.
pub struct Session {
    pub(super) channel: Channel,
    pub controller: Arc<Controller>,
    pub uuid: String,
    pub version: String,
    pub user: String,
    pub is_superuser: bool,
    /// The name of the cloud's credential, if that is not the cloud's own.
    pub credential_name: Option<String>,
}

impl Session {
    /// Logs in with the first proof that can be found.
    pub async fn start(
        controller: Controller,
        prompts: &dyn Prompts,
        limits: Limits,
        interrupt: &CancellationToken,
    ) -> Result<Self, Error> {
        let controller = Arc::new(controller);
        let log_in = |proof| Self::log_in(controller.clone(), proof, limits, interrupt);
        if let Some(password) =
            Password::from_environment(&controller).or_else(|| Password::stored(&controller))
        {
            return log_in(Proof::Password(password)).await;
        }
        let macaroons = controller.macaroons()?;
        let has_expired = macaroons.has_expired || !macaroons.current.is_empty();
        if !macaroons.current.is_empty() {
            match log_in(Proof::Macaroons(macaroons.current)).await {
                Err(Error::Expired) => {}
                other => return other,
            }
        }
        let password = Password::from_prompt(&controller, prompts).ok_or_else(|| {
            let cause = if has_expired {
                Error::Expired.to_string()
            } else {
                "no password is stored".into()
            };
            let Controller { user, name, .. } = &*controller;
            Error::Setup(format!(
                "{cause} for {user} on {name}; set JUJU_PASSWORD, or run `tfsafe login` or `juju \
                 login`"
            ))
        })?;
        log_in(Proof::Password(password)).await
    }

    /// Logs in with `proof`.
    pub async fn log_in(
        controller: Arc<Controller>,
        proof: Proof,
        limits: Limits,
        interrupt: &CancellationToken,
    ) -> Result<Self, Error> {
        let mut redactor = Redactor::default();
        let tag = format!("user-{}", controller.user);
        let (tag, password, macaroons) = match &proof {
            Proof::Password(Password { secret, .. }) => (tag, secret.expose_secret(), &[][..]),
            // An external user is known by the macaroon alone.
            Proof::Macaroons(macaroons) => (
                if tag.contains('@') {
                    String::new()
                } else {
                    tag
                },
                "",
                &macaroons[..],
            ),
        };
        redactor.learn(password.as_bytes());
        let login = json!({
            "auth-tag": tag, "credentials": password, "nonce": "", "macaroons": macaroons,
            "bakery-version": 3, "client-version": CLIENT_VERSION, "user-data": "",
        });
        let route = Route {
            controller: controller.clone(),
            login,
            limits,
            interrupt: interrupt.clone(),
            redactor: redactor.into(),
        };
        let channel = Channel::new(route.into(), "/api".into());
        let Controller { user, name, .. } = &*controller;
        let welcome = channel.welcome().await.map_err(|error| match &proof {
            _ if error.is_not_supported() => Error::Jaas(name.clone()),
            Proof::Password(Password { origin, .. }) if error.is_unauthorized() => Error::Setup(
                format!("{name} does not accept the user {user} with the password from {origin}"),
            ),
            Proof::Macaroons(_) if error.is_unauthorized() => Error::Expired,
            _ => error,
        })?;
        let [uuid, user] = [
            (&welcome.controller_tag, "controller-"),
            (&welcome.user_info.identity, "user-"),
        ]
        .map(|(tag, kind)| {
            tag.strip_prefix(kind)
                .map(String::from)
                .ok_or(Error::Garbled("Login"))
        });
        let is_superuser = welcome.user_info.controller_access == "superuser";
        Ok(Self {
            channel,
            controller,
            uuid: uuid?,
            credential_name: None,
            version: welcome.server_version,
            user: user?,
            is_superuser,
        })
    }

    /// The token that is cancelled when the run is to stop.
    pub fn interrupt(&self) -> &CancellationToken {
        &self.channel.route.interrupt
    }

    /// Juju 4 has no `workload-storage` or `operator-storage`, and discards the config
    /// of a new cloud.
    pub fn is_before_4(&self) -> bool {
        self.version
            .split('.')
            .next()
            .and_then(|major| major.parse().ok())
            .is_some_and(|major: u32| major < 4)
    }
}
