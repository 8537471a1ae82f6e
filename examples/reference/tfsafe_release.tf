resource "tfsafe_release" "ingress" {
  name             = "ingress"
  namespace        = "ingress"
  create_namespace = true
  repository       = "https://kubernetes.github.io/ingress-nginx"
  chart            = "ingress-nginx"
  version          = "4.13.0"
  values           = [file("${path.module}/ingress.yaml")]
  set              = [{ name = "controller.replicaCount", value = 2 }]
}
