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
  connection = {
    kubeconfig      = var.kubeconfig
    kubeconfig_path = var.kubeconfig_path
    context         = var.context
    timeout         = var.timeout
  }
  identity = { name = var.name, namespace = var.namespace }
  set = merge(local.identity, {
    manifests       = var.manifests
    paths           = var.paths
    force_conflicts = var.force_conflicts
    ignore          = var.ignore
    recreate        = var.recreate
    allow_data_loss = var.allow_data_loss
    wait            = var.wait
  })

  plan_request  = jsonencode(merge(local.connection, { set = local.set }))
  apply_request = jsonencode(merge(local.connection, { set = merge(local.set, { token = local.token, holder = local.holder }) }))

  # The one in the set's record if all is in sync, and otherwise a new one, which the apply then stores there.
  token = data.external.plan.result.token

  # Stored in the set's record, so that the set is found again under an old name, and no other is destroyed.
  holder = terraform_data.key.id

  # A whole environment holds 2 MiB on Linux and 1 MiB on macOS.
  max_request = fileexists("/proc/version") ? 1800000 : 900000
}

data "external" "plan" {
  program = [var.program, "terraform", "plan"]
  query   = { request = sensitive(local.plan_request) }

  lifecycle {
    precondition {
      condition     = length(base64encode(local.plan_request)) <= local.max_request
      error_message = "The inline manifests are too large for this system to pass to a program. Write them to files, and give those as paths."
    }
  }
}

resource "terraform_data" "apply" {
  triggers_replace = [terraform_data.set.id, local.token]

  # Only so that the plan says what differs.
  input = data.external.plan.result.drifted

  lifecycle {
    ignore_changes = [input]
  }

  # The request goes in pieces, since one variable holds little. Were it sensitive, Terraform would hide
  # tfsafe's report, which has no secrets.
  provisioner "local-exec" {
    interpreter = [var.program, "terraform"]
    command     = "apply"
    environment = {
      for index, piece in chunklist(regexall(".{1,1000}", base64encode(nonsensitive(sensitive(local.apply_request)))), 30) :
      "TFSAFE_REQUEST_${index}" => join("", piece)
    }
  }
}
