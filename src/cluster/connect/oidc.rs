//! The `oidc` auth provider, as in client-go. `kube` drops the new refresh token, and
//! since an issuer may accept each one only once, that signs the user out of kubectl too.

use std::collections::HashMap;
use std::fs::{self, File};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::credentials::{Credentials, bearer};
use super::error::Error;
use super::issuer::Issuer;
use crate::environment::Environment;
use crate::kubeconfig::{Selection, Tokens};
use crate::retry::Limits;

/// A token counts as expired this many seconds early, in case the clocks differ.
const MARGIN: i64 = 10;

/// The ID token, refreshed and saved if it has expired.
pub async fn credentials(
    config: &HashMap<String, String>,
    selection: &Selection,
) -> Result<Credentials, Error> {
    let as_loaded = Tokens {
        id: config.get("id-token").cloned(),
        refresh: config.get("refresh-token").cloned(),
    };
    if let Some(token) = usable_id_token(&as_loaded) {
        return of_id_token(token);
    }
    let _lock = lock(&selection.environment).await;
    // This run, or another one, may have refreshed them since the file was loaded.
    let file = selection.user_file.as_ref();
    let current = file.and_then(|file| file.tokens()).unwrap_or(as_loaded);
    if let Some(token) = usable_id_token(&current) {
        return of_id_token(token);
    }
    let expired = |cause: String| Error::new(format!("the OIDC id-token has expired, and {cause}"));
    let Some(refresh_token) = &current.refresh else {
        return Err(expired("there is no refresh-token; sign in again".into()));
    };
    let unsavable = "was not refreshed, since the new refresh-token would be lost";
    let file = file.ok_or_else(|| expired(format!("{unsavable}: the kubeconfig is not a file")))?;
    file.check_writable()
        .map_err(|error| expired(format!("{unsavable}: {error}")))?;

    let issuer = Issuer::new(config, selection)?;
    let refreshing = issuer.refresh(refresh_token);
    let renewed = tokio::time::timeout(Limits::default().request_timeout, refreshing)
        .await
        .unwrap_or_else(|_| Err(Error::new("no answer in time")))
        .map_err(|error| expired(format!("its issuer did not refresh it: {error}")))?;
    file.save(&renewed)?;
    match &renewed.id {
        Some(token) => of_id_token(token),
        None => Err(expired("its issuer's reply has no id_token".into())),
    }
}

fn usable_id_token(tokens: &Tokens) -> Option<&str> {
    let token = tokens.id.as_deref()?;
    let is_usable = match expiry(token) {
        Some(expiry) => Timestamp::now() < expiry,
        // With no way to get another, let the server judge it.
        None => tokens.refresh.is_none(),
    };
    is_usable.then_some(token)
}

fn of_id_token(token: &str) -> Result<Credentials, Error> {
    Ok(Credentials {
        authorization: Some(bearer(token)?),
        identity: None,
        expiry: expiry(token),
    })
}

fn expiry(jwt: &str) -> Option<Timestamp> {
    let payload = jwt.split('.').nth(1)?.trim_end_matches('=');
    let claims: Value =
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()?;
    let seconds = claims["exp"].as_f64()? as i64;
    Timestamp::from_second(seconds.saturating_sub(MARGIN)).ok()
}

/// Keeps two runs from spending the same refresh token. Terraform starts many at once.
async fn lock(environment: &Environment) -> Option<File> {
    let folder = environment.locks.as_ref()?.join("tfsafe");
    let locking = tokio::task::spawn_blocking(move || {
        fs::create_dir_all(&folder).ok()?;
        let file = File::create(folder.join("oidc.lock")).ok()?;
        file.lock().ok()?;
        Some(file)
    });
    locking.await.ok()?
}
