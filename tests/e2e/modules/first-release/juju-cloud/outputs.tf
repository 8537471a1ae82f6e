output "cloud" {
  description = "The cloud's name, for a juju_model's cloud block."
  value       = var.name
  depends_on  = [terraform_data.registration]
}

output "credential" {
  description = "The credential's name, for a juju_model's credential."
  value       = var.name
  depends_on  = [terraform_data.registration]
}
