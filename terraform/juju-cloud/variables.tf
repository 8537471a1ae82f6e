variable "name" {
  description = "The name of the cloud, and of its credential. Changing it removes the cloud and adds another."
  type        = string
  nullable    = false
}

variable "controller" {
  description = "A controller in Juju's client store. By default JUJU_CONTROLLER_ADDRESSES, then Juju's current one."
  type        = string
  default     = null
}

variable "kubeconfig" {
  description = "The cluster's kubeconfig, plain or base64. It is stored in the state."
  type        = string
  nullable    = false
  sensitive   = true
}

variable "context" {
  description = "The kubeconfig's context. By default its current one."
  type        = string
  default     = null
}

variable "storage" {
  description = "The storage class for models. By default the cloud's present one, then the one that juju add-k8s picks."
  type        = string
  default     = null
}

variable "skip_storage" {
  description = "Neither set nor check storage classes."
  type        = bool
  default     = false
  nullable    = false
}

variable "inherit" {
  description = "Model defaults to copy from the controller's own cloud."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "config" {
  description = "Model defaults to set. A key that leaves this, or inherit, is unset."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "repair_models" {
  description = "Give the storage class to existing models that have none."
  type        = bool
  default     = false
  nullable    = false
}

variable "skip_service_account" {
  description = "Upload the kubeconfig's own credential, and create no service account."
  type        = bool
  default     = false
  nullable    = false
}

variable "program" {
  description = "The tfsafe to run."
  type        = string
  default     = "tfsafe"
  nullable    = false
}
