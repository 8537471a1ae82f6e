//! Reads many objects of one kind and namespace with as little work for the server as
//! possible.

use std::collections::BTreeSet;

use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt, stream};
use kube::core::params::{GetParams, ListParams};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::client::{Cluster, Request};
use super::error::Error;
use super::object::checked;
use super::replies::Listed;
use super::resource::Resource;
use crate::normalize::facts::CRD;
use crate::parallel;

/// Up to this many objects are fetched one by one.
const FEW: usize = 3;
/// kubectl's page size. It bounds what is in memory at once.
const PAGE: usize = 500;
/// A longer page holds large objects, which may well be others'. It is given up for
/// shorter pages or for GETs.
const MAX_PAGE_BYTES: usize = 8 << 20;
/// About how many listed objects cost the server as much as one GET.
const ITEMS_PER_GET: usize = 8;

/// The objects of one kind, in one namespace or in all.
#[derive(Clone, Copy)]
pub struct Collection<'c> {
    pub(super) cluster: &'c Cluster,
    pub(super) resource: &'c Resource,
    pub(super) namespace: Option<&'c str>,
}

/// Which objects a list asks for.
#[derive(Clone, Copy)]
pub enum Selector<'s> {
    All,
    Labels(&'s str),
    Fields(&'s str),
    /// All objects, with nothing but their `metadata`, for a search through many kinds.
    Metadata,
}

/// Names that were asked for, each with its object if there is one. A role may allow some names
/// and not others, so each can be forbidden by itself.
pub type Batch<'n> = Vec<(&'n str, Result<Option<Stored>, Error>)>;

/// A live object as the server sent it: a tenth the size of its parsed form.
pub struct Stored(Bytes);

impl Stored {
    /// Parses the object.
    pub fn parse(&self, resource: &Resource) -> Result<Value, Error> {
        let mut object: serde_json::Map<_, _> =
            serde_json::from_slice(&self.0).map_err(Error::from_json)?;
        // The items of a built-in list have neither.
        object
            .entry("apiVersion")
            .or_insert_with(|| resource.api_version().into());
        object
            .entry("kind")
            .or_insert_with(|| resource.kind.as_str().into());
        checked(object.into())
    }

    fn name(&self) -> Result<Name, Error> {
        let named: Named = serde_json::from_slice(&self.0).map_err(Error::from_json)?;
        Ok(named.metadata)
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

/// Where a page of a list ended.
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

/// What an object is called.
#[derive(Deserialize)]
pub struct Name {
    pub name: String,
    pub namespace: Option<String>,
}

impl Cluster {
    /// Addresses the objects of a kind. With no namespace, those of all namespaces.
    pub fn collection<'c>(
        &'c self,
        resource: &'c Resource,
        namespace: Option<&'c str>,
    ) -> Collection<'c> {
        Collection {
            cluster: self,
            resource,
            namespace,
        }
    }
}

impl Collection<'_> {
    /// Hands `each` every one of `names`, with its object if there is one, as the
    /// replies come in.
    pub async fn read(
        &self,
        names: BTreeSet<&str>,
        mut each: impl FnMut(&str, Option<Stored>),
    ) -> Result<(), Error> {
        let each_batch = |batch: Batch<'_>| {
            for (name, stored) in batch {
                each(name, stored?);
            }
            Ok(())
        };
        self.read_batches(names, each_batch).await
    }

    /// The same as `read`, but `each` gets a whole reply at a time, to work on in parallel.
    /// The read goes on past a forbidden object, unless `each` fails.
    pub async fn read_batches<'n>(
        &self,
        mut names: BTreeSet<&'n str>,
        mut each: impl FnMut(Batch<'n>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.is_worth_a_list(&names) {
            match self.read_by_list(&mut names, &mut each).await {
                Err(error)
                    if error.is_forbidden()
                        || error.is_expired()
                        || error.is_unsupported()
                        || error.is_not_found() => {}
                Err(Error::TooLarge) => {}
                other => other?,
            }
        }
        let mut replies = self.get_all(names);
        while let Some((name, reply)) = replies.next().await {
            match reply {
                Err(error) if !error.is_forbidden() => return Err(error),
                reply => each(vec![(name, reply)])?,
            }
        }
        Ok(())
    }

    /// Sends the first requests that `read` would for `names`, so that the server works meanwhile.
    pub fn read_ahead(&self, names: &BTreeSet<&str>) {
        let requests = if self.is_worth_a_list(names) {
            vec![self.page_request(PAGE, names, &Cursor::default())]
        } else {
            let first = names.iter().take(self.cluster.concurrency());
            Vec::from_iter(first.map(|name| self.get_request(name)))
        };
        for request in requests.iter().flatten() {
            self.cluster.read_ahead(request);
        }
    }

    fn is_worth_a_list(&self, names: &BTreeSet<&str>) -> bool {
        // CRDs are large, and the server encodes a list on one core but GETs on many.
        names.len() > FEW && self.resource.group_kind() != CRD
    }

    fn get_request(&self, name: &str) -> Result<Request<'static>, Error> {
        let requests = self.resource.requests(self.namespace);
        Ok(requests.get(name, &GetParams::default())?.into())
    }

    /// Asks for a page that is no longer than `names` are worth.
    fn page_request(
        &self,
        page_size: usize,
        names: &BTreeSet<&str>,
        after: &Cursor,
    ) -> Result<Request<'static>, Error> {
        let limit = page_size.min(names.len() * ITEMS_PER_GET);
        Ok(Request {
            max_bytes: MAX_PAGE_BYTES,
            ..self.list_request(Selector::All, limit, after)?
        })
    }

    fn get_all<'s, 'n: 's>(
        &'s self,
        names: BTreeSet<&'n str>,
    ) -> BoxStream<'s, (&'n str, Result<Option<Stored>, Error>)> {
        let gets = stream::iter(names).map(|name| self.get(name).map(move |reply| (name, reply)));
        gets.buffer_unordered(self.cluster.concurrency()).boxed()
    }

    async fn get(&self, name: &str) -> Result<Option<Stored>, Error> {
        match self.read_or_share(name, self.get_request(name)?).await {
            Ok(body) => Ok(Some(Stored(body))),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Runs that share their replies read one object each, so they share a list too.
    async fn read_or_share(&self, name: &str, get: Request<'_>) -> Result<Bytes, Error> {
        let shared = self
            .cluster
            .replies
            .as_ref()
            .filter(|_| self.resource.group_kind() != CRD);
        let Some(replies) = shared else {
            return self.cluster.read(get).await;
        };
        // An item of a list lacks its kind, so it must not pass for the reply to a GET.
        let key = format!("{} listed", get.http.uri());
        let read = async {
            let collection = self.resource.requests(self.namespace).url_path;
            match replies
                .take_listed(&collection, name, self.first_page())
                .await
            {
                Some(body) => Ok(body),
                None => self.cluster.read(get).await,
            }
        };
        replies.bodies.get(&key, Box::pin(read)).await
    }

    async fn first_page(&self) -> Result<Listed, Error> {
        let request = Request {
            max_bytes: MAX_PAGE_BYTES,
            ..self.list_request(Selector::All, PAGE, &Cursor::default())?
        };
        let (_, items) = self.fetch_page(request).await?;
        items
            .into_iter()
            .map(|stored| Ok((stored.name()?.name, stored.0)))
            .collect()
    }

    /// Lists for as long as that is cheaper than GETs, and leaves in `names` what it
    /// has not settled.
    async fn read_by_list<'n>(
        &self,
        names: &mut BTreeSet<&'n str>,
        each: &mut impl FnMut(Batch<'n>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut cursor = Cursor::default();
        let mut page_size = PAGE;
        loop {
            let request = self.page_request(page_size, names, &cursor)?;
            let items;
            (cursor, items) = match self.fetch_page(request).await {
                // We have enough objects to fill a page, so the large ones may be ours.
                Err(Error::TooLarge) if names.len() >= page_size && page_size > ITEMS_PER_GET => {
                    page_size /= ITEMS_PER_GET;
                    continue;
                }
                page => page?,
            };
            let named = parallel::map(items, |stored| Ok((stored.name()?.name, stored)));
            let named: Vec<_> = named.into_iter().collect::<Result<_, Error>>()?;
            let mut batch =
                Batch::from_iter(named.into_iter().filter_map(|(name, stored)| {
                    Some((names.take(name.as_str())?, Ok(Some(stored))))
                }));
            if cursor.r#continue.is_empty() {
                batch.extend(
                    std::mem::take(names)
                        .into_iter()
                        .map(|name| (name, Ok(None))),
                );
            }
            let left = cursor.remaining_item_count.unwrap_or_default();
            if names.len() <= FEW || left > names.len() * ITEMS_PER_GET {
                return each(batch);
            }
            self.cluster
                .read_ahead(&self.page_request(page_size, names, &cursor)?);
            each(batch)?;
        }
    }

    /// Every object that matches `selector` and whose name passes `keep`.
    pub async fn list(
        &self,
        selector: Selector<'_>,
        keep: impl Fn(&Name) -> bool,
    ) -> Result<Vec<Value>, Error> {
        self.list_as(selector, keep, |object| object).await
    }

    /// The same as `list`, but only what `summary` makes of each object stays in memory.
    pub async fn list_as<T>(
        &self,
        selector: Selector<'_>,
        keep: impl Fn(&Name) -> bool,
        summary: impl Fn(Value) -> T,
    ) -> Result<Vec<T>, Error> {
        let mut cursor = Cursor::default();
        let mut objects = Vec::new();
        let mut page_size = PAGE;
        loop {
            let items;
            (cursor, items) = match self.page(selector, page_size, &cursor).await {
                // Start again, without pages that could expire again.
                Err(error) if error.is_expired() && page_size != 0 => {
                    cursor = Cursor::default();
                    objects.clear();
                    page_size = 0;
                    continue;
                }
                Err(error) if error.is_not_found() => return Ok(Vec::new()),
                other => other?,
            };
            for stored in items {
                if keep(&stored.name()?) {
                    objects.push(summary(stored.parse(self.resource)?));
                }
            }
            if cursor.r#continue.is_empty() {
                return Ok(objects);
            }
        }
    }

    /// The first `count` objects.
    pub async fn sample(&self, count: usize) -> Result<Vec<Value>, Error> {
        self.page(Selector::All, count, &Cursor::default())
            .await?
            .1
            .iter()
            .map(|stored| stored.parse(self.resource))
            .collect()
    }

    /// Up to `limit` objects after `cursor`, or all of them if `limit` is 0.
    pub(super) async fn page(
        &self,
        selector: Selector<'_>,
        limit: usize,
        after: &Cursor,
    ) -> Result<(Cursor, Vec<Stored>), Error> {
        self.fetch_page(self.list_request(selector, limit, after)?)
            .await
    }

    fn list_request(
        &self,
        selector: Selector<'_>,
        limit: usize,
        after: &Cursor,
    ) -> Result<Request<'static>, Error> {
        let requests = self.resource.requests(self.namespace);
        let params = ListParams::default()
            .limit(limit as u32)
            .continue_token(&after.r#continue);
        let request = match selector {
            Selector::All => requests.list(&params),
            Selector::Labels(labels) => requests.list(&params.labels(labels)),
            Selector::Fields(fields) => requests.list(&params.fields(fields)),
            Selector::Metadata => requests.list_metadata(&params),
        };
        Ok(Request {
            reports_warnings: !matches!(selector, Selector::Metadata),
            ..request?.into()
        })
    }

    async fn fetch_page(&self, request: Request<'_>) -> Result<(Cursor, Vec<Stored>), Error> {
        let body = self.cluster.read(request).await?;
        let listing: Listing<'_> = serde_json::from_slice(&body).map_err(Error::from_json)?;
        let items = listing
            .items
            .into_iter()
            .flatten()
            .map(|item| Stored(body.slice_ref(item.get().as_bytes())));
        Ok((listing.metadata, items.collect()))
    }
}
