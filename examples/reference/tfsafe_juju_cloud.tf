resource "tfsafe_juju_cloud" "edge" {
  name          = "edge"
  kubeconfig_wo = file("edge.kubeconfig")
  storage       = "fast"
  config        = { "update-status-hook-interval" = "2m" }
}
