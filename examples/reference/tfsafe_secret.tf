# Copies the password that a database's operator has made.
ephemeral "tfsafe_secret" "database" {
  name      = "orders-app"
  namespace = "databases"
  wait_for  = ["data.password"]
}

resource "tfsafe_manifest" "password" {
  manifest       = { apiVersion = "v1", kind = "Secret", metadata = { name = "orders", namespace = "shop" } }
  secret_data_wo = { password = ephemeral.tfsafe_secret.database.data.password }
}
