"""Telling the type that a request is about from the action or the listing that ends its URL."""

from msgspec.structs import replace

from tracker.catalog.view import CatalogView
from tracker.model.usage import Usage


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
