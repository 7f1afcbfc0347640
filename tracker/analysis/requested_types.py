"""Telling the type that a request is about from the action or the listing that ends its URL."""

from msgspec.structs import replace

from tracker.catalog.view import CatalogView
from tracker.model.named_calls import UNKNOWN_TYPE
from tracker.model.resource_ids import AZURERM_NAMESPACE
from tracker.model.usage import Unresolved, Usage


def with_type_of_resource(usage: Usage, view: CatalogView) -> Usage | Unresolved:
    """Give a request whose URL holds an azurerm resource's id the ARM type of that resource."""
    namespace, _, rest = (usage.arm_type or "").partition("/")
    if namespace != AZURERM_NAMESPACE:
        return usage
    resource, slash, child = rest.partition("/")
    timeline = view.resource("azurerm", resource) or view.resource("azurerm", f"data.{resource}")
    if not (timeline and timeline.own_type):
        return Unresolved(usage.location, UNKNOWN_TYPE, usage.api_version or "", only_version=True)
    arm_type = timeline.own_type + slash + child
    return replace(usage, resource=arm_type, arm_type=arm_type)


def with_requested_type(usage: Usage, view: CatalogView) -> Usage:
    """A URL does not show that `storageAccounts/listKeys` is no type. The catalog does.

    The call then counts as one on the nearest type above it that has its version. It stays as it is
    written if a notice names it, or if it sends a resource, whose type may just be new.
    """
    written, version = usage.arm_type or "", usage.api_version or ""
    if view.arm_type(written) or view.features(written) or usage.settings:
        return usage
    parent = written
    while "/" in (parent := parent.rpartition("/")[0]):
        if view.arm_type(parent):
            is_same = view.notices_about(parent, version) == view.notices_about(written, version)
            if is_same and not view.never_published(parent, version):
                return replace(
                    usage, resource=parent, arm_type=parent, reference=True, deletes=False
                )
            break
    return usage
