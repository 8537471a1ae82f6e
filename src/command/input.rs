//! Gets the manifests that a command names, wherever they are.

use super::connection::Connection;
use crate::change::{Code, Error};
use crate::cluster::download;
use crate::manifest::{self, Input, MAX_BYTES, Manifest};

/// Fetches the URLs, and parses all. Only the environment and the time limit of
/// `connection` are used.
pub async fn read(
    mut input: Input,
    connection: &Connection,
    prunes: bool,
) -> Result<Vec<Manifest>, Vec<Error>> {
    let mut room = MAX_BYTES;
    for path in &input.paths {
        let Some(url) = manifest::url(path) else {
            continue;
        };
        let fetching = download(url, room, &connection.environment);
        let body = match tokio::time::timeout(connection.limits.request_timeout, fetching).await {
            Ok(fetched) => fetched.map_err(|error| error.to_string()),
            Err(_) => Err("no answer in time; see --request-timeout".into()),
        };
        let body = body.map_err(|cause| Error::input(cause).context(manifest::name(path)))?;
        room -= body.len();
        input.downloads.insert(path.clone(), body);
    }
    let reading = tokio::task::spawn_blocking(move || {
        let manifests = manifest::read(&input)?;
        if prunes {
            manifest::require_objects_from_each_path(&input, &manifests)?;
        }
        Ok(manifests)
    });
    reading.await.map_err(|error| Error::new(Code::Io, error))?
}
