# The server stores 1000m as 1, which is no difference. If someone gives the metric another type with `kubectl edit`,
# the plan names the field, and the apply puts the declared metric back.

terraform {
  required_version = ">= 1.11"
  required_providers {
    tfsafe = { source = "tfsafe.local/tfsafe/tfsafe", version = ">= 0.3" }
  }
}

resource "tfsafe_manifest" "autoscaler" {
  force_conflicts = true
  show_values     = true
  manifest = {
    apiVersion = "autoscaling/v2"
    kind       = "HorizontalPodAutoscaler"
    metadata   = { name = "web" }
    spec = {
      maxReplicas    = 5
      scaleTargetRef = { apiVersion = "apps/v1", kind = "Deployment", name = "web" }
      metrics = [{
        type     = "Resource"
        resource = { name = "cpu", target = { type = "AverageValue", averageValue = "1000m" } }
      }]
    }
  }
}
