"""Usages joined with the catalog: pins, ARM calls, properties and incompatibilities."""
