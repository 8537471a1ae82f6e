//! Passwords in the OS keyring, under the service `tfsafe` and the account `UUID/USER`.
//!
//! A controller that is known only by its addresses tells its UUID after login, so a second entry,
//! `ADDRESSES/USER`, holds that UUID.

use keyring::Entry;
use secrecy::{ExposeSecret, SecretString};

use super::{Controller, Error};

/// `None` also if there is no keyring.
pub(super) fn password(controller: &Controller) -> Option<SecretString> {
    let found = uuid(controller).and_then(|uuid| entry(&uuid, controller)?.get_password());
    found.inspect_err(|error| tracing::debug!("no password from the keyring: {error}")).ok().map(Into::into)
}

pub fn keep(controller: &Controller, uuid: &str, password: &SecretString) -> Result<(), Error> {
    entry(uuid, controller)
        .and_then(|entry| entry.set_password(password.expose_secret()))
        .map_err(unusable)?;
    if controller.entry.uuid.is_empty() {
        entry(&controller.name, controller).and_then(|alias| alias.set_password(uuid)).map_err(unusable)?;
    }
    Ok(())
}

/// Whether there was a password to forget.
pub fn forget(controller: &Controller) -> Result<bool, Error> {
    let forgotten = uuid(controller).and_then(|uuid| entry(&uuid, controller)?.delete_credential());
    if controller.entry.uuid.is_empty() {
        existed(entry(&controller.name, controller).and_then(|alias| alias.delete_credential()))?;
    }
    existed(forgotten)
}

fn uuid(controller: &Controller) -> keyring::Result<String> {
    match controller.entry.uuid.as_str() {
        "" => entry(&controller.name, controller)?.get_password(),
        uuid => Ok(uuid.into()),
    }
}

fn entry(key: &str, controller: &Controller) -> keyring::Result<Entry> {
    Entry::new("tfsafe", &format!("{key}/{}", controller.user))
}

fn existed(deletion: keyring::Result<()>) -> Result<bool, Error> {
    match deletion {
        Err(keyring::Error::NoEntry) => Ok(false),
        other => other.map(|()| true).map_err(unusable),
    }
}

fn unusable(error: keyring::Error) -> Error {
    let cause = Entry::store_status().as_ref().err().unwrap_or(&error);
    Error::Setup(format!("the OS keyring is not available ({cause}); set JUJU_PASSWORD instead"))
}
