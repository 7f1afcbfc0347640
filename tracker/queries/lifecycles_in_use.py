"""What a report shows beside its findings: the life of each preview feature in use, and the news."""

from collections.abc import Collection, Iterator
from datetime import timedelta

from tracker.analysis.scope import Scope, finding_id
from tracker.catalog.versions import TypeVersions
from tracker.catalog.view import CatalogView
from tracker.model.arm import version_order, within
from tracker.model.masks import union
from tracker.model.report import PreviewFeature
from tracker.model.retirements import Post
from tracker.queries.explain import argument_story, property_story, type_story
from tracker.rules.preview_only import find_causes, stable_today

_NEWS_AGE = timedelta(days=90)


def preview_features(scope: Scope) -> Iterator[PreviewFeature]:
    view = scope.view
    for subject in scope.subjects:
        today = find_causes(subject, scope, stable_today)
        for cause, uses in (find_causes(subject, scope, _stable_back_then) | today).items():
            if not cause.path:
                story = type_story(cause.versions, view)
            elif subject.line and uses[0].argument and not cause.value:
                story = argument_story(subject.line, uses[0].argument, view)
            else:
                story = property_story(cause.versions, cause.path, view, (), cause.value)
            stable = bool(cause.having & cause.versions.stable)
            yield PreviewFeature(finding_id(subject, "preview-only", cause.key), story, stable)


def _stable_back_then(versions: TypeVersions, in_use: str) -> int:
    order = version_order(in_use)
    return union(
        versions.bit(v.name)
        for v in versions.among(versions.stable)
        if version_order(v.name) <= order
    )


def news_for(arm_types: Collection[str], view: CatalogView) -> list[Post]:
    """Recent posts about these types, and older retirement posts whose date is still to come."""
    posts = [
        post
        for post in view.posts
        if post.posted_on >= view.as_of - _NEWS_AGE
        or (
            post.kind == "retirement"
            and post.effective_on
            and post.effective_on >= view.as_of.replace(day=1)
        )
        if any(within(arm_type, scope) for scope in post.scopes for arm_type in arm_types)
    ]
    return sorted(posts, key=lambda post: (post.posted_on, post.id), reverse=True)
