//! The users of a controller.

use serde::Deserialize;
use serde_json::json;

use super::replies::{Results, Wrapped};
use super::versions::USER_MANAGER;
use crate::juju::{Error, Session};

#[derive(Deserialize)]
struct User {
    username: String,
}

impl Session {
    /// The names of the local users, as far as this user may and this Juju can list them.
    pub async fn users(&self) -> Result<Vec<String>, Error> {
        let params = json!({"entities": [], "include-disabled": true});
        let reply = self
            .channel
            .call::<Results<Wrapped<User>>>(USER_MANAGER, "UserInfo", params);
        match reply.await {
            Err(error) if error.is_not_implemented() => Ok(Vec::new()),
            reply => Ok(reply?
                .all()?
                .into_iter()
                .map(|user| user.username)
                .collect()),
        }
    }
}
