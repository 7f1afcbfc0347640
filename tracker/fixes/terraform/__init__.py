"""Edits to Terraform and OpenTofu code."""
