"""Requests to Azure Resource Manager that name their own API version."""
