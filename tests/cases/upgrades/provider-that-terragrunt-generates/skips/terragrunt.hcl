locals {
  subscription = get_env("SUBSCRIPTION")
}

terraform {
  source = "../module"
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<EOF
terraform {
  required_providers {
    azurerm = {
      source  = "hashicorp/azurerm"
      version = "4.74.0"
    }
  }
}
provider "azurerm" {
  skip_provider_registration = true
  features {}
}
EOF
}
