# Run `tfsafe install-provider` once, then `terraform init` and `terraform apply`.

terraform {
  required_version = ">= 1.11"
  required_providers {
    tfsafe = {
      source  = "tfsafe.local/tfsafe/tfsafe"
      version = ">= 0.1.0"
    }
  }
}

variable "namespace" {
  type    = string
  default = "shop"
}

variable "password" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "tfsafe_manifest" "namespace" {
  manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = var.namespace } }
}

resource "tfsafe_manifest" "database" {
  manifest       = { apiVersion = "v1", kind = "Secret", metadata = { name = "database", namespace = var.namespace } }
  secret_data_wo = { password = var.password }
  depends_on     = [tfsafe_manifest.namespace]
}

resource "tfsafe_applyset" "shop" {
  name      = "shop"
  namespace = var.namespace
  manifests = [{
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "web" }
    spec       = { selector = { app = "web" }, ports = [{ port = 80 }] }
  }]
  read       = { address = "Service/web:spec.clusterIP" }
  depends_on = [tfsafe_manifest.namespace]
}

output "address" {
  value = tfsafe_applyset.shop.values.address
}
