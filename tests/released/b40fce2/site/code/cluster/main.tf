terraform {
  required_providers {
    azurerm = {
      source  = "hashicorp/azurerm"
      version = "~> 3.97"
    }
  }
}

provider "azurerm" {
  features {}
}

variable "api_server_subnet_id" {
  type = string
}

resource "azurerm_resource_group" "platform" {
  name     = "rg-platform"
  location = "northeurope"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = "aks-platform"
  location            = azurerm_resource_group.platform.location
  resource_group_name = azurerm_resource_group.platform.name
  dns_prefix          = "platform"

  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 3
  }

  identity {
    type = "SystemAssigned"
  }

  network_profile {
    network_plugin = "kubenet"
  }

  api_server_access_profile {
    vnet_integration_enabled = true
    subnet_id                = var.api_server_subnet_id
  }
}

module "vault" {
  source         = "../modules/vault"
  resource_group = azurerm_resource_group.platform
}
