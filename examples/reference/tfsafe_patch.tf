# Turns on prefix delegation in the network plugin that EKS installed.
resource "tfsafe_patch" "prefixes" {
  force_conflicts = true
  manifest = {
    apiVersion = "apps/v1"
    kind       = "DaemonSet"
    metadata   = { name = "aws-node", namespace = "kube-system" }
    spec = { template = { spec = { containers = [{
      name = "aws-node"
      env  = [{ name = "ENABLE_PREFIX_DELEGATION", value = "true" }]
    }] } } }
  }
}
