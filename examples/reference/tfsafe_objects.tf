data "tfsafe_objects" "gpu_nodes" {
  api_version = "v1"
  kind        = "Node"
  selector    = "pool=gpu"
}

output "gpu_nodes" {
  value = [for node in data.tfsafe_objects.gpu_nodes.objects : node.metadata.name]
}
