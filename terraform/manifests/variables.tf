variable "name" {
  description = "The name of the set, and of the ConfigMap that records it."
  type        = string
  nullable    = false
}

variable "namespace" {
  description = "The namespace of the record, and of objects that name none. By default the context's."
  type        = string
  default     = null
}

variable "manifests" {
  description = "YAML or JSON texts, each with any number of objects. They are stored in the state."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "paths" {
  description = "Files and folders of manifests, read with their subfolders. Only the paths are stored in the state."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "force_conflicts" {
  description = "Restore declared values that someone else changed."
  type        = bool
  default     = false
  nullable    = false
}

variable "ignore" {
  description = "Fields to set at creation and leave alone afterwards, as [KIND[/NAME]:]PATH."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "recreate" {
  description = "Delete and create an object whose immutable field differs."
  type        = bool
  default     = false
  nullable    = false
}

variable "allow_data_loss" {
  description = "Let recreating, pruning and destroying delete data, and others' objects in a namespace or of a CRD."
  type        = bool
  default     = false
  nullable    = false
}

variable "wait" {
  description = "Wait until every object is ready."
  type        = bool
  default     = false
  nullable    = false
}

variable "run_once" {
  description = "Do not create a Job again that its TTL has removed, until its manifest changes."
  type        = bool
  default     = false
  nullable    = false
}

variable "wait_for" {
  description = "Rules to wait for, as for --wait-for, such as \"Ingress/web:status.loadBalancer.ingress[0].hostname\"."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "timeout" {
  description = "How long to wait for an object, and to go on retrying one request."
  type        = string
  default     = "5m"
  nullable    = false
}

variable "kubeconfig" {
  description = "A kubeconfig's content, plain or base64. It is stored in the state."
  type        = string
  default     = null
  sensitive   = true
}

variable "kubeconfig_path" {
  description = "A kubeconfig's path. By default KUBE_CONFIG_PATH, then KUBECONFIG, then ~/.kube/config."
  type        = string
  default     = null
}

variable "context" {
  description = "The kubeconfig's context. By default KUBE_CTX, then the current one."
  type        = string
  default     = null
}

variable "program" {
  description = "The tfsafe to run."
  type        = string
  default     = "tfsafe"
  nullable    = false
}
