# An operator annotates an object that declares no annotations. Try `kubectl annotate configmap/rules validated=true`:
# the next plan is empty, and an update leaves the annotation where it is.

terraform {
  required_version = ">= 1.11"
  required_providers {
    tfsafe = { source = "tfsafe.local/tfsafe/tfsafe", version = ">= 0.3" }
  }
}

variable "expression" {
  description = "The rule's query."
  type        = string
  default     = "sum(up)"
}

resource "tfsafe_manifest" "rules" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "rules" }
    data       = { expression = var.expression }
  }
}
