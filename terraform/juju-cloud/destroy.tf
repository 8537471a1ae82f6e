# Terraform prints a terraform_data's old input in plans, sensitive or not. So the kubeconfig lies there sealed,
# and the key in a trigger, which Terraform does hide.
resource "terraform_data" "key" {
  triggers_replace = sensitive(uuid())

  lifecycle {
    ignore_changes = [triggers_replace]
  }
}

data "external" "sealed" {
  program = [var.program, "terraform", "seal"]
  query = {
    key     = sensitive(terraform_data.key.triggers_replace)
    request = sensitive(jsonencode(merge(local.connection, { cloud = local.identity })))
  }
}

data "external" "controller" {
  program    = [var.program, "terraform", "locate"]
  query      = { request = jsonencode({ cloud = local.identity }) }
  depends_on = [terraform_data.key]
}

resource "terraform_data" "controller_name" {
  triggers_replace = [var.controller]
}

# The UUID is taken anew only when the input changes, so that neither `juju switch` nor a data source that has to
# wait can remove the cloud.
resource "terraform_data" "controller_uuid" {
  input = data.external.controller.result.uuid

  lifecycle {
    ignore_changes       = [input]
    replace_triggered_by = [terraform_data.controller_name]
  }
}

# Only a new name, or a controller with another UUID, can run the destroy. The controller's name stays among the
# triggers because states of version 0.1 have it there.
resource "terraform_data" "cloud" {
  triggers_replace = merge(local.identity, { key = sensitive(terraform_data.key.triggers_replace) })
  input            = { program = var.program, request = data.external.sealed.result.request, instance = terraform_data.key.id }

  lifecycle {
    ignore_changes       = [triggers_replace.controller]
    replace_triggered_by = [terraform_data.controller_uuid.input]
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = [self.input.program, "terraform"]
    command     = "destroy"
    environment = merge({ TFSAFE_INSTANCE = try(self.input.instance, ""), TFSAFE_REQUEST_KEY = nonsensitive(sensitive(self.triggers_replace.key)) }, {
      for index, piece in chunklist(regexall(".{1,1000}", self.input.request), 30) :
      "TFSAFE_REQUEST_${index}" => join("", piece)
    })
  }
}
