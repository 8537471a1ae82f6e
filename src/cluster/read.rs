//! Reads many objects of one kind and namespace with as little work for the server as possible.

use std::collections::BTreeSet;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::discovery::escape;
use super::object::checked;
use super::{Cluster, Error, Resource};

/// Up to this many objects are fetched one by one.
pub(super) const FEW: usize = 3;
/// kubectl's page size. It bounds what is in memory at once.
const PAGE: usize = 500;
/// About how many listed objects cost the server as much as one GET.
const ITEMS_PER_GET: usize = 8;

#[derive(Clone, Copy)]
pub struct Collection<'c> {
    pub(super) cluster: &'c Cluster,
    pub(super) resource: &'c Resource,
    pub(super) namespace: Option<&'c str>,
}

#[derive(Clone, Copy)]
pub enum Selector<'s> {
    All,
    Labels(&'s str),
    Fields(&'s str),
}

/// A live object as the server sent it: a tenth the size of its parsed form.
pub struct Stored(Bytes);

impl Stored {
    pub fn parse(&self, resource: &Resource) -> Result<Value, Error> {
        let mut object: serde_json::Map<_, _> = serde_json::from_slice(&self.0).map_err(Error::from_json)?;
        // The items of a built-in list have neither.
        object.entry("apiVersion").or_insert_with(|| resource.api_version().into());
        object.entry("kind").or_insert_with(|| resource.kind.as_str().into());
        checked(object.into())
    }

    /// A copy that does not keep the rest of its page in memory.
    pub fn detach(&self) -> Self {
        Self(Bytes::copy_from_slice(&self.0))
    }
}

#[derive(Deserialize)]
struct Listing<'b> {
    metadata: Cursor,
    #[serde(borrow)]
    items: Option<Vec<&'b RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Cursor {
    pub resource_version: String,
    r#continue: String,
    remaining_item_count: Option<usize>,
}

#[derive(Deserialize)]
struct Named {
    metadata: Name,
}

#[derive(Deserialize)]
struct Name {
    name: String,
}

impl Cluster {
    pub fn collection<'c>(&'c self, resource: &'c Resource, namespace: Option<&'c str>) -> Collection<'c> {
        Collection { cluster: self, resource, namespace }
    }
}

impl Collection<'_> {
    /// Hands `each` every one of `names`, with its object if there is one, as the replies come in.
    pub async fn read(
        &self,
        mut names: BTreeSet<&str>,
        mut each: impl FnMut(&str, Option<Stored>),
    ) -> Result<(), Error> {
        if names.len() > FEW {
            match self.read_by_list(&mut names, &mut each).await {
                Err(error)
                    if error.is_forbidden()
                        || error.is_expired()
                        || error.is_unsupported()
                        || error.is_not_found() => {}
                other => other?,
            }
        }
        let get = |name| async move {
            match self
                .cluster
                .get_bytes(format!("{}/{}", self.resource.url(self.namespace), escape(name)))
                .await
            {
                Err(error) if error.is_not_found() => Ok((name, None)),
                other => other.map(|body| (name, Some(Stored(body)))),
            }
        };
        let mut replies = stream::iter(names).map(get).buffer_unordered(self.cluster.limits.concurrency);
        while let Some((name, stored)) = replies.try_next().await? {
            each(name, stored);
        }
        Ok(())
    }

    /// Lists for as long as that is cheaper than GETs, and leaves in `names` what it has not settled.
    async fn read_by_list(
        &self,
        names: &mut BTreeSet<&str>,
        each: &mut impl FnMut(&str, Option<Stored>),
    ) -> Result<(), Error> {
        let mut cursor = Cursor::default();
        loop {
            let items;
            (cursor, items) = self.page("", PAGE.min(names.len() * ITEMS_PER_GET), &cursor).await?;
            for stored in items {
                let name =
                    serde_json::from_slice::<Named>(&stored.0).map_err(Error::from_json)?.metadata.name;
                if names.remove(name.as_str()) {
                    each(&name, Some(stored));
                }
            }
            if cursor.r#continue.is_empty() {
                std::mem::take(names).into_iter().for_each(|name| each(name, None));
            }
            if names.len() <= FEW
                || cursor.remaining_item_count.is_some_and(|left| left > names.len() * ITEMS_PER_GET)
            {
                return Ok(());
            }
        }
    }

    /// Every object that matches `selector` and whose name passes `keep`.
    pub async fn list(
        &self,
        selector: Selector<'_>,
        keep: impl Fn(&str) -> bool,
    ) -> Result<Vec<Value>, Error> {
        let query = match selector {
            Selector::All => String::new(),
            Selector::Labels(labels) => format!("&labelSelector={}", escape(labels)),
            Selector::Fields(fields) => format!("&fieldSelector={}", escape(fields)),
        };
        let (mut cursor, mut objects, mut page_size) = (Cursor::default(), Vec::new(), PAGE);
        loop {
            let items;
            (cursor, items) = match self.page(&query, page_size, &cursor).await {
                // Start again, without pages that could expire again.
                Err(error) if error.is_expired() && page_size != 0 => {
                    (cursor, objects, page_size) = (Cursor::default(), Vec::new(), 0);
                    continue;
                }
                Err(error) if error.is_not_found() => return Ok(Vec::new()),
                other => other?,
            };
            for stored in items {
                if keep(&serde_json::from_slice::<Named>(&stored.0).map_err(Error::from_json)?.metadata.name)
                {
                    objects.push(stored.parse(self.resource)?);
                }
            }
            if cursor.r#continue.is_empty() {
                return Ok(objects);
            }
        }
    }

    /// The first `count` objects.
    pub async fn sample(&self, count: usize) -> Result<Vec<Value>, Error> {
        self.page("", count, &Cursor::default())
            .await?
            .1
            .iter()
            .map(|stored| stored.parse(self.resource))
            .collect()
    }

    pub(super) async fn page(
        &self,
        query: &str,
        limit: usize,
        after: &Cursor,
    ) -> Result<(Cursor, Vec<Stored>), Error> {
        let token = if after.r#continue.is_empty() {
            String::new()
        } else {
            format!("&continue={}", escape(&after.r#continue))
        };
        let body = self
            .cluster
            .get_bytes(format!("{}?limit={limit}{query}{token}", self.resource.url(self.namespace)))
            .await?;
        let listing: Listing<'_> = serde_json::from_slice(&body).map_err(Error::from_json)?;
        let items =
            listing.items.into_iter().flatten().map(|item| Stored(body.slice_ref(item.get().as_bytes())));
        Ok((listing.metadata, items.collect()))
    }
}
