resource "tfsafe_manifest" "ingress" {
  manifest = file("${path.module}/ingress.yaml")
  wait_for = ["status.loadBalancer.ingress[0].hostname"]
  read     = { hostname = "status.loadBalancer.ingress[0].hostname" }
}

output "hostname" {
  value = tfsafe_manifest.ingress.values.hostname
}
