data "tfsafe_object" "gateway" {
  api_version = "v1"
  kind        = "Service"
  name        = "gateway"
  namespace   = "ingress"
  wait_for    = ["status.loadBalancer.ingress[0].ip"]
}

output "address" {
  value = data.tfsafe_object.gateway.object.status.loadBalancer.ingress[0].ip
}
