//! The cloud that a cluster runs on, as `juju add-k8s` tells it
//! (internal/provider/kubernetes/{init,metadata}.go).

use k8s_openapi::api::core::v1::Node;
use serde_json::Value;

use crate::cluster::{Cluster, Resource};

const NODES_ASKED: usize = 5;
const REGION_LABEL: &str = "failure-domain.beta.kubernetes.io/region";

/// The type of cloud and the region that a cluster runs in, as far as they are known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Host {
    pub cloud: Option<String>,
    pub region: Option<String>,
}

impl Host {
    /// From `--cloud` and `--region`, which may be `CLOUD/REGION`.
    pub fn from_flags(
        cloud: Option<&str>,
        region: Option<&str>,
    ) -> Result<Option<Self>, &'static str> {
        let (cloud, region) = match (
            cloud,
            region,
            region.and_then(|region| region.split_once('/')),
        ) {
            (None, None, _) => return Ok(None),
            (None, _, Some((cloud, region))) => (cloud, Some(region)),
            (None, _, None) => {
                return Err("a region needs the type of its cloud too, or the form CLOUD/REGION");
            }
            (Some(cloud), region, None) if !cloud.contains('/') => (cloud, region),
            (Some(_), ..) => {
                return Err("give the type of the cloud only once: by itself, or as CLOUD/REGION");
            }
        };
        Ok(Some(Self {
            cloud: Some(cloud.into()),
            region: region.filter(|name| !name.is_empty()).map(Into::into),
        }))
    }

    /// A cluster whose nodes may not be read is taken for one on no known cloud.
    pub async fn detect(cluster: &Cluster) -> Self {
        let nodes = Resource::of::<Node>();
        Self::of(
            &cluster
                .collection(&nodes, None)
                .sample(NODES_ASKED)
                .await
                .unwrap_or_default(),
        )
    }

    fn of(nodes: &[Value]) -> Self {
        let labels = nodes.iter().map(|node| &node["metadata"]["labels"]);
        let known: Vec<_> = labels
            .filter_map(|labels| Some((cloud_of(labels)?, labels[REGION_LABEL].as_str())))
            .collect();
        let cloud = known.last().map(|(cloud, _)| *cloud);
        let region = known
            .iter()
            .filter_map(|(_, region)| *region)
            .min()
            .or((cloud == Some("microk8s")).then_some("localhost"));
        Self {
            cloud: cloud.map(Into::into),
            region: region.map(Into::into),
        }
    }

    /// The two as Juju's `host-cloud-region` writes them.
    pub fn cloud_region(&self) -> String {
        let cloud = self.cloud.as_deref().unwrap_or("other");
        self.region
            .as_ref()
            .map_or_else(|| cloud.into(), |region| format!("{cloud}/{region}"))
    }
}

fn cloud_of(labels: &Value) -> Option<&'static str> {
    let has = |label: &str| labels.get(label).is_some();
    let signs = [
        ("microk8s", has("microk8s.io/cluster")),
        (
            "gce",
            has("cloud.google.com/gke-nodepool") && has("cloud.google.com/gke-os-distribution"),
        ),
        (
            "ec2",
            labels["manufacturer"] == "amazon_ec2" || has("eks.amazonaws.com/nodegroup"),
        ),
        ("azure", has("kubernetes.azure.com/cluster")),
    ];
    let is_named = |cloud: &str| cloud != "microk8s" && labels["juju.is/cloud"] == cloud;
    signs
        .into_iter()
        .find(|(cloud, is_shown)| *is_shown || is_named(cloud))
        .map(|(cloud, _)| cloud)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn detected(labels: &[Value]) -> String {
        Host::of(
            &labels
                .iter()
                .map(|labels| json!({"metadata": {"labels": labels}}))
                .collect::<Vec<_>>(),
        )
        .cloud_region()
    }

    #[test]
    fn node_labels_tell_the_cloud_and_region() {
        assert_eq!(detected(&[json!({REGION_LABEL: "a"})]), "other");
        assert_eq!(
            detected(&[json!({"microk8s.io/cluster": "true"})]),
            "microk8s/localhost"
        );
        assert_eq!(
            detected(&[json!({"cloud.google.com/gke-nodepool": "a"})]),
            "other"
        );
        let eks = |region| json!({"eks.amazonaws.com/nodegroup": "a", REGION_LABEL: region});
        assert_eq!(
            detected(&[eks("us-east-2"), eks("us-east-1"), json!({})]),
            "ec2/us-east-1"
        );
    }

    #[test]
    fn the_flags_mean_what_they_do_to_add_k8s() {
        let given = |cloud, region| {
            Host::from_flags(cloud, region).map(|host| host.unwrap().cloud_region())
        };
        assert_eq!(given(Some("ec2"), Some("a")), Ok("ec2/a".into()));
        assert_eq!(given(None, Some("ec2/a")), Ok("ec2/a".into()));
        assert!(given(None, Some("a")).is_err() && given(Some("ec2"), Some("ec2/a")).is_err());
    }
}
