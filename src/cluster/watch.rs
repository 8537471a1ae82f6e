//! Follows objects until the caller has seen what it waits for.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{AsyncBufReadExt, StreamExt, future};
use kube::core::WatchEvent;
use kube::core::params::WatchParams;
use serde_json::Value;

use super::connect::Unshared;
use super::error::Error;
use super::read::{Collection, Cursor, Selector};
use crate::normalize::metadata;

/// Between a watch that ended, or was not allowed, and the next read.
const PAUSE: Duration = Duration::from_millis(500);
/// A connection can die without a word, so no watch is trusted for longer.
const LONGEST_WATCH: Duration = Duration::from_secs(60);

/// The server replays at once the events that it still has.
const LONGEST_REPLAY: Duration = Duration::from_secs(10);

impl Collection<'_> {
    /// Shows `is_settled` each state of each of `names` (`None` once gone), until it
    /// has said yes to all. Never ends otherwise: the caller sets the deadline.
    pub async fn follow(
        &self,
        mut names: BTreeSet<&str>,
        mut is_settled: impl FnMut(&str, Option<&Value>) -> bool,
    ) -> Result<(), Error> {
        // Most waits are over before they start, so the first round only reads.
        let mut since: Option<String> = None;
        let mut is_first_round = true;
        loop {
            let mut garbled = Ok(());
            self.read(names.clone(), |name, stored| {
                match stored.map(|stored| stored.parse(self.resource)).transpose() {
                    Ok(live) if is_settled(name, live.as_ref()) => drop(names.remove(name)),
                    Ok(_) => {}
                    Err(error) => garbled = Err(error),
                }
            })
            .await?;
            garbled?;
            if let Some(version) = &since
                && !names.is_empty()
            {
                let _ = tokio::time::timeout(
                    LONGEST_WATCH,
                    self.watch(version, &mut names, &mut is_settled),
                )
                .await;
            }
            if names.is_empty() {
                return Ok(());
            }
            if !std::mem::take(&mut is_first_round) {
                tokio::time::sleep(PAUSE).await;
            }
            // Taken before the read, so that no change falls between the read and the
            // watch.
            let field = name_selector(&names);
            let selector = field.as_deref().map_or(Selector::All, Selector::Fields);
            let page = self.page(selector, 1, &Cursor::default()).await;
            since = page.ok().map(|(cursor, _)| cursor.resource_version);
        }
    }

    /// The state in which an object was deleted, if the server still has its events
    /// after the version `since`.
    pub async fn last_state(&self, name: &str, since: &str) -> Option<Value> {
        let replay = async {
            let mut events = self
                .events(since, name_selector(&BTreeSet::from([name])))
                .await?;
            loop {
                match events.next().await? {
                    WatchEvent::Deleted(object) if metadata::name(&object) == name => {
                        return Some(object);
                    }
                    WatchEvent::Error(_) => return None,
                    _ => {}
                }
            }
        };
        tokio::time::timeout(LONGEST_REPLAY, replay).await.ok()?
    }

    /// However this ends, the caller reads again, so a failure needs no report.
    async fn watch(
        &self,
        since: &str,
        names: &mut BTreeSet<&str>,
        is_settled: &mut impl FnMut(&str, Option<&Value>) -> bool,
    ) -> Option<()> {
        let _slot = self.cluster.watches.try_acquire().ok()?;
        let mut events = self.events(since, name_selector(names)).await?;
        while !names.is_empty() {
            let event = events.next().await?;
            let (name, live) = match &event {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                    (metadata::name(object), Some(object))
                }
                WatchEvent::Deleted(object) => (metadata::name(object), None),
                WatchEvent::Bookmark(_) => continue,
                WatchEvent::Error(_) => return None,
            };
            if names.contains(name) && is_settled(name, live) {
                names.remove(name);
            }
        }
        Some(())
    }

    /// The events after the version `since`, until the stream breaks.
    async fn events(
        &self,
        since: &str,
        field_selector: Option<String>,
    ) -> Option<BoxStream<'static, WatchEvent<Value>>> {
        let params = WatchParams {
            field_selector,
            ..WatchParams::default()
        };
        let mut request = self
            .resource
            .requests(self.namespace)
            .watch(&params, since)
            .ok()?;
        // Watches would use up the streams of an HTTP/2 connection.
        request.extensions_mut().insert(Unshared);
        let client = self.cluster.client().await.ok()?;
        let lines = client.request_stream(request).await.ok()?.lines();
        let parse = |_: &mut (), line: std::io::Result<String>| {
            future::ready(line.ok().and_then(|line| serde_json::from_str(&line).ok()))
        };
        Some(lines.scan((), parse).boxed())
    }
}

/// A field selector can name one object, not several.
fn name_selector(names: &BTreeSet<&str>) -> Option<String> {
    let name = names.first()?;
    (names.len() == 1 && !name.contains([',', '=', '\\'])).then(|| format!("metadata.name={name}"))
}
