//! Passwords in the OS keyring, under the service `tfsafe` and the account `UUID/USER`.
//!
//! A controller that is known only by its addresses tells its UUID after login, so a
//! second entry, `ADDRESSES/USER`, holds that UUID.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use keyring::Entry;
use secrecy::{ExposeSecret, SecretString};

use super::controller::Controller;
use super::error::Error;

/// Time enough for a person to unlock it. A keyring may also never answer.
const PATIENCE: Duration = Duration::from_secs(20);

/// `None` also if there is no keyring.
pub(super) fn password(controller: &Controller) -> Option<SecretString> {
    let found =
        uuid(controller).and_then(|uuid| with_entry(&uuid, controller, Entry::get_password));
    found
        .inspect_err(|error| tracing::debug!("no password from the keyring: {error}"))
        .ok()
        .map(Into::into)
}

/// Stores the password of the controller's user.
pub fn keep(controller: &Controller, uuid: &str, password: &SecretString) -> Result<(), Error> {
    let store = |key, secret: SecretString| {
        with_entry(key, controller, move |entry| {
            entry.set_password(secret.expose_secret())
        })
        .map_err(unusable)
    };
    store(uuid, password.clone())?;
    if controller.entry.uuid.is_empty() {
        store(&controller.name, uuid.into())
    } else {
        Ok(())
    }
}

/// Whether there was a password to forget.
pub fn forget(controller: &Controller) -> Result<bool, Error> {
    let delete = |key: &str| with_entry(key, controller, Entry::delete_credential);
    let was_kept = existed(uuid(controller).and_then(|uuid| delete(&uuid)))?;
    if controller.entry.uuid.is_empty() {
        existed(delete(&controller.name))?;
    }
    Ok(was_kept)
}

fn uuid(controller: &Controller) -> keyring::Result<String> {
    match controller.entry.uuid.as_str() {
        "" => with_entry(&controller.name, controller, Entry::get_password),
        uuid => Ok(uuid.into()),
    }
}

fn with_entry<T: Send + 'static>(
    key: &str,
    controller: &Controller,
    act: impl FnOnce(&Entry) -> keyring::Result<T> + Send + 'static,
) -> keyring::Result<T> {
    let account = format!("{key}/{}", controller.user);
    let (sender, result) = mpsc::channel();
    thread::spawn(move || {
        let absent = |error| {
            Entry::store_status()
                .as_ref()
                .err()
                .map_or(error, |cause| failure(cause.to_string()))
        };
        sender.send(
            Entry::new("tfsafe", &account)
                .map_err(absent)
                .and_then(|entry| act(&entry)),
        )
    });
    result
        .recv_timeout(PATIENCE)
        .unwrap_or_else(|_| Err(failure("it does not answer".into())))
}

fn failure(cause: String) -> keyring::Error {
    keyring::Error::NoStorageAccess(cause.into())
}

fn existed(deletion: keyring::Result<()>) -> Result<bool, Error> {
    match deletion {
        Err(keyring::Error::NoEntry) => Ok(false),
        other => other.map(|()| true).map_err(unusable),
    }
}

fn unusable(error: keyring::Error) -> Error {
    Error::Setup(format!(
        "the OS keyring is not available ({error}); set JUJU_PASSWORD instead"
    ))
}
