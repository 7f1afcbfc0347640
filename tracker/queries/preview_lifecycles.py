"""The lifecycle of each preview feature in use, which a report shows beside its findings."""

from collections.abc import Iterator

from tracker.analysis.findings import finding_id
from tracker.analysis.preview_features import find_preview_only, stable_up_to_version_in_use
from tracker.analysis.scope import Scope
from tracker.model.report import PreviewFeature
from tracker.queries.explain import argument_lifecycle, property_lifecycle, type_lifecycle


def preview_features(scope: Scope) -> Iterator[PreviewFeature]:
    """Yield what is preview-only today, and what was when the API version in use came out."""
    view = scope.view
    for subject in scope.in_use:
        back_then = find_preview_only(subject, view, stable_up_to_version_in_use)
        for preview, settings in (back_then | find_preview_only(subject, view)).items():
            versions = preview.versions
            if not preview.path:
                lifecycle = type_lifecycle(versions, view)
            elif subject.timeline and settings[0].argument and not preview.value:
                lifecycle = argument_lifecycle(subject.timeline, settings[0].argument, view)
            else:
                lifecycle = property_lifecycle(versions, preview.path, view, (), preview.value)
            stable = preview.having.overlaps(versions.stable)
            yield PreviewFeature(
                finding_id(subject, "preview-only", preview.cause), lifecycle, stable
            )
