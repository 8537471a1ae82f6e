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

# No input but the identity is a trigger, so that no other change can run the destroy.
resource "terraform_data" "cloud" {
  triggers_replace = merge(local.identity, { key = sensitive(terraform_data.key.triggers_replace) })
  input            = { program = var.program, request = data.external.sealed.result.request }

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
