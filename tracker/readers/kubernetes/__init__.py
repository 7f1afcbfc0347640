"""Kubernetes manifests: Cluster API Provider Azure and Azure Service Operator."""

ENDINGS = (
    *(".yaml", ".yml", ".json", ".jsonc", "kustomization"),
    *(".tpl", ".gotmpl", ".tmpl", ".j2", ".jinja", ".jinja2"),
)
"""Those of manifests, and of templates that are rendered to manifests."""
