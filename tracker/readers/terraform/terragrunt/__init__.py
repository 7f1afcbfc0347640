"""Terragrunt units and stacks."""
