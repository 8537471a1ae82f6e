# A module passes on an empty list, which the server drops. The apply succeeds, and the next plan is empty.

terraform {
  required_version = ">= 1.11"
  required_providers {
    tfsafe = { source = "tfsafe.local/tfsafe/tfsafe", version = ">= 0.3" }
  }
}

variable "pull_secrets" {
  description = "The names of the Secrets with which the account pulls images."
  type        = list(string)
  default     = []
}

resource "tfsafe_manifest" "account" {
  manifest = {
    apiVersion       = "v1"
    kind             = "ServiceAccount"
    metadata         = { name = "web" }
    imagePullSecrets = [for name in var.pull_secrets : { name = name }]
  }
}
