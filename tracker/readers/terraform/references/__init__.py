"""Finding where the attributes of azurerm resources are read."""
