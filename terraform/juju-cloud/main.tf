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

data "external" "plan" {
  program    = [var.program, "terraform", "review"]
  query      = { request = local.request }
  depends_on = [terraform_data.key]
}

locals {
  # On drift this is unknown until the apply, and so replaces the registration. Then it is empty again, so that the
  # next plan is.
  drift = data.external.plan.result.outline == "" ? "" : substr(timestamp(), 0, 0)
}

# When the keys change, the old ones are noted for the registration, which unsets those that have left.
resource "terraform_data" "defaults" {
  triggers_replace = nonsensitive(sensitive(sort(setunion(keys(var.config), var.inherit))))
  input            = { program = var.program, instance = terraform_data.key.id }
  depends_on       = [terraform_data.cloud]

  provisioner "local-exec" {
    when        = destroy
    interpreter = [self.input.program, "terraform"]
    command     = "retire"
    environment = { TFSAFE_INSTANCE = self.input.instance, TFSAFE_KEYS = jsonencode(self.triggers_replace) }
  }
}

resource "terraform_data" "registration" {
  triggers_replace = [terraform_data.cloud.id, "${data.external.sealed.result.controller}${local.drift}", sha256(local.request)]
  depends_on       = [terraform_data.defaults]

  # Only so that the plan says what is done.
  input = data.external.plan.result.outline

  lifecycle {
    ignore_changes = [input]
  }

  # The request goes in pieces, since one variable holds little. Were it sensitive, Terraform would hide
  # tfsafe's report, which has no secrets.
  provisioner "local-exec" {
    interpreter = [var.program, "terraform"]
    command     = "apply"
    environment = merge({ TFSAFE_INSTANCE = terraform_data.key.id }, {
      for index, piece in chunklist(regexall(".{1,1000}", base64encode(nonsensitive(local.request))), 30) :
      "TFSAFE_REQUEST_${index}" => join("", piece)
    })
  }
}

check "in_sync" {
  assert {
    condition     = data.external.plan.result.warning == ""
    error_message = "An apply cannot check or mend all of the Juju cloud ${var.name}:\n${data.external.plan.result.warning}"
  }
}
