//! One try of one request. A task of its own carries it, so that the reply flows in while the
//! planner is busy.

use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{HeaderValue, header};
use http_body_util::BodyExt;
use kube::client::Body;
use tokio::task::JoinHandle;

use super::throttle::Slot;

/// A request that has been sent.
pub(super) struct Exchange(JoinHandle<Option<Result<Answer, kube::Error>>>);

/// A reply of any status.
pub(super) struct Answer {
    pub head: http::response::Parts,
    /// `None` if it was too long.
    pub body: Option<Bytes>,
    pub duration: Duration,
}

impl Exchange {
    /// Sends `request`. A `slot` is given back as soon as the reply is in.
    pub fn start(
        client: &kube::Client,
        request: &http::Request<Bytes>,
        max_bytes: usize,
        timeout: Duration,
        slot: Option<Slot>,
    ) -> Self {
        let (client, mut request) = (client.clone(), request.clone().map(Body::from));
        request
            .headers_mut()
            .entry(header::ACCEPT)
            .or_insert(HeaderValue::from_static("application/json"));
        let (method, uri) = (request.method().clone(), request.uri().clone());
        let started = Instant::now();
        let answer = async move {
            let _slot = slot;
            let (head, body) = client.send(request).await?.into_parts();
            let body = collect(body, max_bytes).await?;
            let duration = started.elapsed();
            tracing::debug!("{method} {uri} {} in {duration:.0?}", head.status.as_u16());
            Ok(Answer {
                head,
                body,
                duration,
            })
        };
        Self(tokio::spawn(async move {
            tokio::time::timeout(timeout, answer).await.ok()
        }))
    }

    /// Waits for the reply, and gives `None` if it did not come in time.
    pub async fn answer(self) -> Option<Result<Answer, kube::Error>> {
        self.0.await.ok()?
    }
}

/// The whole of `body`, unless that is longer than `max_bytes`.
async fn collect(mut body: Body, max_bytes: usize) -> Result<Option<Bytes>, kube::Error> {
    let (mut frames, mut length) = (Vec::new(), 0);
    while let Some(frame) = body.frame().await {
        let data = frame?.into_data().unwrap_or_default();
        length += data.len();
        if length > max_bytes {
            return Ok(None);
        }
        frames.push(data);
    }
    Ok(Some(frames.concat().into()))
}
