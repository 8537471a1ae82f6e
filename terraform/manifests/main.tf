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
    wait_for        = var.wait_for
    run_once        = var.run_once
  })

  # Stored on the set's parent, so that the set is found again under an old name, and no other instance takes it.
  # Version 0.1 drew no value of its own.
  holder = terraform_data.key.input != null ? terraform_data.key.input : terraform_data.key.id

  plan = data.external.plan.result

  inputs        = jsonencode(merge(local.connection, { set = local.set }))
  claim_request = jsonencode(merge(local.connection, { set = merge(local.identity, { holder = local.holder }) }))
  plan_request  = jsonencode(merge(local.connection, { set = merge(local.set, { holder = local.holder }) }))
  apply_request = jsonencode(merge(local.connection, {
    cluster = local.plan.cluster
    set     = merge(local.set, { holder = local.holder, token = local.plan.token })
  }))

  # A whole environment holds 2 MiB on Linux and 1 MiB on macOS.
  max_environment = fileexists("/proc/version") ? 2000000 : 1000000
}

# A data source with a condition is read only once every resource behind its inputs is applied. So a file or a CRD
# that one of those brings is there when the set is planned.
data "external" "inputs_ready" {
  program = [var.program, "terraform", "random"]

  lifecycle {
    precondition {
      condition     = length(base64encode(local.inputs)) <= 0.9 * local.max_environment
      error_message = "The inline manifests are too large for this system to pass to a program. Write them to files, and give those as paths."
    }
  }
}

# This does not wait, since a second holder must be refused before the first one is destroyed.
data "external" "claim" {
  program = [var.program, "terraform", "claim"]
  query   = { request = sensitive(local.claim_request) }
}

data "external" "plan" {
  program = [var.program, "terraform", "review"]
  query   = { request = sensitive(local.plan_request), after = data.external.inputs_ready.result.id }
}

# The token is the one on the set's parent if all is in sync, and otherwise a new one, which the apply stores there.
resource "terraform_data" "apply" {
  triggers_replace = [terraform_data.set.id, local.plan.token]

  # Only so that the plan says what is done.
  input = local.plan.outline

  lifecycle {
    ignore_changes = [input]

    precondition {
      condition     = length(base64encode(local.inputs)) + length(local.plan.approval) <= local.max_environment
      error_message = "The plan is too large for this system to pass to a program. Apply the change in parts, or use the tfsafe provider."
    }
  }

  # The request and the plan go in pieces, since one variable holds little. Were they sensitive, Terraform would
  # hide tfsafe's report, which has no values.
  provisioner "local-exec" {
    interpreter = [var.program, "terraform"]
    command     = "apply"
    environment = merge(
      {
        for index, piece in chunklist(regexall(".{1,1000}", base64encode(nonsensitive(sensitive(local.apply_request)))), 30) :
        "TFSAFE_REQUEST_${index}" => join("", piece)
      },
      {
        for index, piece in chunklist(regexall(".{1,1000}", local.plan.approval), 30) :
        "TFSAFE_PLAN_${index}" => join("", piece)
      },
    )
  }
}
