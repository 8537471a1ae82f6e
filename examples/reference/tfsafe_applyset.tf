resource "tfsafe_applyset" "shop" {
  name           = "shop"
  namespace      = "shop"
  kustomizations = ["${path.module}/overlays/prod"]
  show_values    = true
  wait           = true
}
