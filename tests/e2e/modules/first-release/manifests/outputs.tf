output "name" {
  description = "The name of the set. What refers to it waits until the objects are applied."
  value       = var.name
  depends_on  = [terraform_data.apply]
}
