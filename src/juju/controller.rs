//! Which controller is meant, where it is, and who we are to it.

use secrecy::{ExposeSecret, SecretString};

use super::error::Error;
use super::prompts::Prompts;
use super::store::{Controllers, Entry, Macaroons, Store};
use crate::environment::Environment;

/// What the command line says.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub controller: Option<String>,
    /// `[CONTROLLER:]MODEL`
    pub model: Option<String>,
    pub user: Option<String>,
}

/// A controller's addresses and CA, and the user to log in as.
pub struct Controller {
    /// Its name in the client store, or else its addresses.
    pub name: String,
    pub user: String,
    pub(super) entry: Entry,
    /// Where `entry.ca_cert` came from, for people.
    pub(super) ca_origin: String,
    pub(super) stored_password: Option<SecretString>,
    store: Option<Store>,
    pub(super) environment: Environment,
}

impl Controller {
    /// Finds the controller that the flags, the environment or the client store name.
    pub fn find(
        choice: &Choice,
        environment: &Environment,
        prompts: &dyn Prompts,
    ) -> Result<Self, Error> {
        let user = choice
            .user
            .clone()
            .or_else(|| environment.get("JUJU_USERNAME"))
            .map(|user| local(&user));
        let named = choice
            .controller
            .clone()
            .or_else(|| controller_of(choice.model.as_deref()?));
        match (&named, environment.get("JUJU_CONTROLLER_ADDRESSES")) {
            (None, Some(addresses)) => Self::at(&addresses, user, environment),
            _ => Self::from_store(named, user, environment, prompts),
        }
    }

    /// For completion, where a broken store is no error.
    pub fn known_names(environment: &Environment) -> Vec<String> {
        Store::locate(environment)
            .controllers()
            .unwrap_or_default()
            .controllers
            .into_keys()
            .collect()
    }

    /// By the variables of Terraform's Juju provider.
    fn at(addresses: &str, user: Option<String>, environment: &Environment) -> Result<Self, Error> {
        let api_endpoints: Vec<String> = addresses
            .split(',')
            .map(str::trim)
            .filter(|address| !address.is_empty())
            .map(Into::into)
            .collect();
        let name = api_endpoints.join(",");
        let user = user.ok_or_else(|| match environment.get("JUJU_CLIENT_ID") {
            Some(_) => Error::Jaas(name.clone()),
            None => {
                Error::Setup("JUJU_CONTROLLER_ADDRESSES is set, so set JUJU_USERNAME too".into())
            }
        })?;
        let entry = Entry {
            api_endpoints,
            ca_cert: environment.get("JUJU_CA_CERT").unwrap_or_default(),
            ..Entry::default()
        };
        Ok(Self {
            name,
            user,
            entry,
            ca_origin: "JUJU_CA_CERT".into(),
            stored_password: None,
            store: None,
            environment: environment.clone(),
        })
    }

    fn from_store(
        named: Option<String>,
        user: Option<String>,
        environment: &Environment,
        prompts: &dyn Prompts,
    ) -> Result<Self, Error> {
        let store = Store::locate(environment);
        let known = store.controllers()?;
        let file = store.folder.join("controllers.yaml").display().to_string();
        let names: Vec<&str> = known.controllers.keys().map(String::as_str).collect();
        if names.is_empty() {
            return Err(Error::Setup(format!(
                "no Juju controller is in {file}; run `juju register`, or set \
                 JUJU_CONTROLLER_ADDRESSES"
            )));
        }
        let unclear = |cause: &str| {
            Error::Setup(format!(
                "{cause}; choose one of {} with -c or JUJU_CONTROLLER",
                names.join(", ")
            ))
        };
        let asked = || match names.as_slice() {
            [only] => Some(only.to_string()),
            _ => names
                .get(prompts.choose("Which controller?", &names)?)
                .map(ToString::to_string),
        };
        let name = named.map_or_else(|| implied(&known, environment), |name| Ok(Some(name)))?;
        let name = name
            .or_else(asked)
            .ok_or_else(|| unclear("no controller is the current one"))?;
        let entry = known
            .controllers
            .get(&name)
            .ok_or_else(|| unclear(&format!("{file} has no controller {name:?}")))?
            .clone();
        if entry.oidc_login {
            return Err(Error::Jaas(name));
        }
        let account = store.account(&name)?;
        let user = user
            .or(Some(local(&account.user)))
            .filter(|user| !user.is_empty());
        let user = user.ok_or_else(|| {
            Error::Setup(format!(
                "no user is logged in to {name}; set JUJU_USERNAME and JUJU_PASSWORD"
            ))
        })?;
        let stored_password = Some(account.password).filter(|password| {
            !password.expose_secret().is_empty() && local(&account.user) == user
        });
        Ok(Self {
            name,
            user,
            entry,
            ca_origin: format!("ca-cert in {file}"),
            stored_password,
            store: Some(store),
            environment: environment.clone(),
        })
    }

    /// The controller's own cloud and region, as far as the client store knows them.
    pub fn own_cloud(&self) -> (&str, &str) {
        (&self.entry.cloud, &self.entry.region)
    }

    /// The logins that `juju` has stored for this controller.
    pub(super) fn macaroons(&self) -> Result<Macaroons, Error> {
        self.store.as_ref().map_or_else(
            || Ok(Macaroons::default()),
            |store| store.macaroons(&self.name, &self.entry),
        )
    }
}

/// Juju's own order: cmd/modelcmd/controller.go
fn implied(known: &Controllers, environment: &Environment) -> Result<Option<String>, Error> {
    match (
        environment
            .get("JUJU_MODEL")
            .as_deref()
            .and_then(controller_of),
        environment.get("JUJU_CONTROLLER"),
    ) {
        (Some(a), Some(b)) if a != b => Err(Error::Setup(format!(
            "JUJU_MODEL names the controller {a}, but JUJU_CONTROLLER {b}; unset one"
        ))),
        (a, b) => Ok(a
            .or(b)
            .or(Some(known.current_controller.clone()))
            .filter(|name| !name.is_empty())),
    }
}

fn controller_of(model: &str) -> Option<String> {
    model
        .split_once(':')
        .map(|(controller, _)| controller.into())
        .filter(|name: &String| !name.is_empty())
}

fn local(user: &str) -> String {
    user.strip_suffix("@local").unwrap_or(user).into()
}
