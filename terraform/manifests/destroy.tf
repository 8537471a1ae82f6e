# Unlike a resource's id, this is known at plan time.
data "external" "holder" {
  program = [var.program, "terraform", "random"]
}

# Terraform prints a terraform_data's old input in plans, sensitive or not. So the kubeconfig lies there sealed,
# and the key in a trigger, which Terraform does hide.
resource "terraform_data" "key" {
  triggers_replace = sensitive(uuid())
  input            = data.external.holder.result.id

  lifecycle {
    ignore_changes = [triggers_replace, input]
  }
}

data "external" "sealed" {
  program = [var.program, "terraform", "seal"]
  query = {
    key = sensitive(terraform_data.key.triggers_replace)
    request = sensitive(jsonencode(merge(local.connection, {
      cluster = local.plan.cluster
      set = {
        name            = var.name
        namespace       = local.plan.namespace
        holder          = local.holder
        allow_data_loss = var.allow_data_loss
      }
    })))
  }
}

# No input is a trigger, so that no change can run the destroy.
resource "terraform_data" "set" {
  triggers_replace = { key = sensitive(terraform_data.key.triggers_replace) }
  input            = { program = var.program, request = data.external.sealed.result.request }

  # A data source that failed would also stop a destroy, and a precondition does not.
  lifecycle {
    precondition {
      condition     = data.external.claim.result.failure == ""
      error_message = data.external.claim.result.failure
    }

    precondition {
      condition     = local.plan.failure == "" || data.external.claim.result.failure != ""
      error_message = local.plan.failure
    }
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = [self.input.program, "terraform"]
    command     = "destroy"
    environment = merge({ TFSAFE_REQUEST_KEY = nonsensitive(sensitive(self.triggers_replace.key)) }, {
      for index, piece in chunklist(regexall(".{1,1000}", self.input.request), 30) :
      "TFSAFE_REQUEST_${index}" => join("", piece)
    })
  }
}
