# A cluster was rebuilt, or its credentials were renewed. Put the new kubeconfig in edge.kubeconfig and apply again:
# the cloud and its credential are updated in place, and its models stay.

terraform {
  required_version = ">= 1.11"
  required_providers {
    tfsafe = { source = "tfsafe.local/tfsafe/tfsafe", version = ">= 0.3" }
  }
}

resource "tfsafe_juju_cloud" "edge" {
  name          = "edge"
  kubeconfig_wo = file("${path.module}/edge.kubeconfig")
}
