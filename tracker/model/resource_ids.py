"""Reading ARM resource ids."""

ARM_HOST = r"management\.(?:azure\.com|usgovcloudapi\.net|chinacloudapi\.cn|microsoftazure\.de)"
"""A pattern for the host of each cloud."""
AZURERM_NAMESPACE = "Terraform.azurerm"
"""In the id of an azurerm resource, it stands before that resource's name in place of its ARM type,
which only the catalog knows.
"""


def type_in_id(resource_id: str) -> str | None:
    """The resource type in an id, or in a relative one such as `Microsoft.Web/sites/shop`.

    After the last `providers` come a namespace, and then types and names by turns. The result is
    only a namespace where no type follows, and None where there is no namespace.
    """
    parts = ["providers", *resource_id.strip("/").split("/")]
    for start in range(len(parts) - 1, 0, -1):
        if parts[start - 1].lower() == "providers" and "." in parts[start]:
            return "/".join([parts[start], *parts[start + 1 :: 2]])
    return None
