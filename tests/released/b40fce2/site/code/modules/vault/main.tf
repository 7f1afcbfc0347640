variable "resource_group" {
  type = object({ name = string, location = string })
}

data "azurerm_client_config" "current" {}

resource "azurerm_key_vault" "this" {
  name                      = "kv-platform"
  location                  = var.resource_group.location
  resource_group_name       = var.resource_group.name
  tenant_id                 = data.azurerm_client_config.current.tenant_id
  sku_name                  = "standard"
  enable_rbac_authorization = true
}
