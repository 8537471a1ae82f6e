//! Follows objects until the caller has seen what it waits for.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::{AsyncBufReadExt, StreamExt};
use serde::Deserialize;
use serde_json::Value;

use super::client::{Request, build_request};
use super::discovery::escape;
use super::read::Cursor;
use super::{Collection, Error};

/// Between a watch that ended, or was not allowed, and the next read.
const PAUSE: Duration = Duration::from_millis(500);
/// A connection can die without a word, so no watch is trusted for longer.
const LONGEST_WATCH: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Event {
    r#type: String,
    object: Value,
}

impl Collection<'_> {
    /// Shows `is_settled` each state of each of `names` (`None` once gone), until it has said yes to all.
    /// Never ends otherwise: the caller sets the deadline.
    pub async fn follow(
        &self,
        mut names: BTreeSet<&str>,
        mut is_settled: impl FnMut(&str, Option<&Value>) -> bool,
    ) -> Result<(), Error> {
        // Most waits are over before they start, so the first round only reads.
        let mut since = None;
        let mut is_first_round = true;
        loop {
            let mut garbled = Ok(());
            self.read(names.clone(), |name, stored| {
                match stored.map(|it| it.parse(self.resource)).transpose() {
                    Ok(live) if is_settled(name, live.as_ref()) => drop(names.remove(name)),
                    Ok(_) => {}
                    Err(error) => garbled = Err(error),
                }
            })
            .await?;
            garbled?;
            if let Some(version) = since.filter(|_| !names.is_empty()) {
                let _ = tokio::time::timeout(LONGEST_WATCH, self.watch(version, &mut names, &mut is_settled))
                    .await;
            }
            if names.is_empty() {
                return Ok(());
            }
            if !std::mem::take(&mut is_first_round) {
                tokio::time::sleep(PAUSE).await;
            }
            // Taken before the read, so that no change falls between the read and the watch.
            since = self
                .page(&selector(&names), 1, &Cursor::default())
                .await
                .ok()
                .map(|(cursor, _)| cursor.resource_version);
        }
    }

    /// However this ends, the caller reads again, so a failure needs no report.
    async fn watch(
        &self,
        since: String,
        names: &mut BTreeSet<&str>,
        is_settled: &mut impl FnMut(&str, Option<&Value>) -> bool,
    ) -> Option<()> {
        let _slot = self.cluster.watches.try_acquire().ok()?;
        let url = format!(
            "{}?watch=true&resourceVersion={}{}",
            self.resource.url(self.namespace),
            escape(&since),
            selector(names)
        );
        let request = build_request(&Request::get(url)).ok()?.map(|_| Vec::new());
        let mut lines = std::pin::pin!(self.cluster.client().request_stream(request).await.ok()?.lines());
        while !names.is_empty() {
            let event: Event = serde_json::from_str(&lines.next().await?.ok()?).ok()?;
            let name = event.object["metadata"]["name"].as_str()?;
            if names.contains(name)
                && is_settled(name, Some(&event.object).filter(|_| event.r#type != "DELETED"))
            {
                names.remove(name);
            }
        }
        Some(())
    }
}

/// A field selector can name one object, not several.
fn selector(names: &BTreeSet<&str>) -> String {
    match names.first().filter(|name| names.len() == 1 && !name.contains([',', '=', '\\'])) {
        Some(name) => format!("&fieldSelector=metadata.name%3D{}", escape(name)),
        None => String::new(),
    }
}
