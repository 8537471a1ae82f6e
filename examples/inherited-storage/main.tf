# Models on a new cloud need workload-storage. The cloud gets the cluster's default storage class as a model default,
# so each new model inherits it. Models that were made without one are repaired.

terraform {
  required_version = ">= 1.11"
  required_providers {
    tfsafe = { source = "tfsafe.local/tfsafe/tfsafe", version = ">= 0.3" }
  }
}

resource "tfsafe_juju_cloud" "edge" {
  name          = "edge"
  repair_models = true
}

output "storage_class" {
  value = tfsafe_juju_cloud.edge.storage_class
}
