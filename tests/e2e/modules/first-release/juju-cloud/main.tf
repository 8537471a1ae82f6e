terraform {
  required_version = ">= 1.5"

  required_providers {
    external = {
      source  = "hashicorp/external"
      version = ">= 2.3"
    }
  }
}

locals {
  connection = { kubeconfig = var.kubeconfig, context = var.context }
  identity   = { name = var.name, controller = var.controller }
  request = jsonencode(merge(local.connection, {
    cloud = merge(local.identity, {
      storage              = var.storage
      skip_storage         = var.skip_storage
      inherit              = var.inherit
      config               = var.config
      repair_models        = var.repair_models
      skip_service_account = var.skip_service_account
    })
  }))
}

resource "terraform_data" "registration" {
  triggers_replace = [terraform_data.cloud.id, data.external.sealed.result.controller, sha256(local.request)]

  # The request goes in pieces, since one variable holds little. Were it sensitive, Terraform would hide
  # tfsafe's report, which has no secrets.
  provisioner "local-exec" {
    interpreter = [var.program, "terraform"]
    command     = "apply"
    environment = {
      for index, piece in chunklist(regexall(".{1,1000}", base64encode(nonsensitive(local.request))), 30) :
      "TFSAFE_REQUEST_${index}" => join("", piece)
    }
  }
}

# Not inside the check, where it would be a change in every plan.
data "external" "verify" {
  program    = [var.program, "terraform", "plan"]
  query      = { request = local.request }
  depends_on = [terraform_data.registration]
}

check "in_sync" {
  assert {
    condition     = data.external.verify.result.in_sync == "true"
    error_message = "The Juju cloud ${var.name} is not in sync: ${data.external.verify.result.summary} (${data.external.verify.result.drifted}). To mend it, apply with -replace on this module's terraform_data.registration."
  }
}
