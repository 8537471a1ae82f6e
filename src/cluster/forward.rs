//! A stream to a port of a Service, through the API server, as `kubectl port-forward`
//! makes one.

use k8s_openapi::api::core::v1::{Pod, Service};
use serde_json::Value;
use tokio::io::DuplexStream;

use super::client::Cluster;
use super::connect::transport_error;
use super::error::Error;
use super::read::Selector;
use super::resource::Resource;

impl Cluster {
    /// Opens a stream to `port` of a ready Pod of the Service.
    pub async fn forward(
        &self,
        namespace: &str,
        service: &str,
        port: u16,
    ) -> Result<DuplexStream, Error> {
        let found = self
            .object(&Resource::of::<Service>(), Some(namespace), service)
            .get()
            .await?
            .unwrap_or_default();
        let Some(labels) = found["spec"]["selector"].as_object() else {
            return Err(Error::Misconfigured {
                server: self.server(),
                cause: format!("no Service {namespace}/{service} selects any Pod"),
            });
        };
        let labels: Vec<_> = labels
            .iter()
            .map(|(key, value)| format!("{key}={}", value.as_str().unwrap_or_default()))
            .collect();
        let pods = self
            .collection(&Resource::of::<Pod>(), Some(namespace))
            .list(Selector::Labels(&labels.join(",")), |_| true)
            .await?;
        let unreachable = |cause| Error::Unreachable {
            server: self.server(),
            cause,
        };
        let pod = pods
            .iter()
            .find(|pod| is_ready(pod))
            .and_then(|pod| pod["metadata"]["name"].as_str());
        let pod = pod.ok_or_else(|| {
            unreachable(format!(
                "no Pod of the Service {namespace}/{service} is ready"
            ))
        })?;
        let api = kube::Api::<Pod>::namespaced(self.client().await?, namespace);
        let mut forwarder = api
            .portforward(pod, &[port])
            .await
            .map_err(|error| transport_error(self.server(), &error))?;
        forwarder
            .take_stream(port)
            .ok_or_else(|| unreachable(format!("port {port} is not forwarded")))
    }
}

fn is_ready(pod: &Value) -> bool {
    pod["status"]["conditions"]
        .as_array()
        .into_iter()
        .flatten()
        .any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
}
