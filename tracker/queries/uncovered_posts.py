"""Which retirement posts no notice covers yet, so that a maintainer can see what to curate."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from tracker.catalog.notices import FeatureNotice, Notices
from tracker.model.retirements import Deadline, FeatureRetirement, Post

_UNDATED_STAYS = timedelta(days=180)
# Azure Updates has linked to one post as /slug, /v2/slug, ?id=slug and /?id=slug.
_UPDATE = re.compile(r"https://azure\.microsoft\.com/(?:[\w-]+/)?updates\W*(?:v2/|id=)?([\w-]+)")


def uncovered_posts(
    posts: Iterable[Post],
    notices: Notices,
    features: Iterable[FeatureRetirement],
    today: date,
) -> list[Post]:
    """Retirements still to come, soonest first, each once. `features` are the scraped ones.

    A covered post comes back when it is newer than our last word and gives another month.
    """
    words = _words(notices, features)
    retirements = [post for post in posts if post.kind == "retirement"]
    # Advisor's rows are known only by the names that they share with Azure/EOL's.
    for post in retirements:
        if post.id in words:
            words.setdefault(post.title.lower(), words[post.id])
    found: list[Post] = []
    seen: set[tuple[str, date | None]] = set()
    for post in sorted(retirements, key=lambda post: (post.effective_on or date.max, post.id)):
        marks = {post.id.lower(), post.title.lower()}
        if not post.id.startswith("advisor-"):  # Its link is to a whole month's table.
            marks.add(_subject(post.url))
        said = [word for mark in marks for word in words.get(mark, ())]
        keys = {(mark, _month(post.effective_on)) for mark in marks}
        if _upcoming(post, today) and not any(_agrees(word, post) for word in said):
            if seen.isdisjoint(keys):
                found.append(post)
            seen |= keys
    return found


def _words(
    notices: Notices, features: Iterable[FeatureRetirement]
) -> dict[str, list[Deadline | None]]:
    """Our last word, by each id and link that it answers. None is for what has been disabled."""
    words: dict[str, list[Deadline | None]] = {}
    for feature in notices.standing(features):
        for mark in (feature.id, _subject(feature.url)):
            words.setdefault(mark, []).append(feature.deadlines[-1])
    for notice in notices.entries:
        said = [notice.deadlines[-1]]
        if isinstance(notice, FeatureNotice) and notice.no_new_use_on:
            said.append(Deadline(said[0].known_on, notice.no_new_use_on))
        for mark in (notice.id, *notice.covers, _subject(notice.url)):
            words.setdefault(mark.lower(), []).extend(said)
    return words | {id_: [None] for id_ in notices.replaced - words.keys()}


def _subject(url: str) -> str:
    update = _UPDATE.match(url)
    return (update[1] if update else url.replace("/en-us/", "/").rstrip("/")).lower()


def _month(day: date | None) -> date | None:
    return day and day.replace(day=1)


def _upcoming(post: Post, today: date) -> bool:
    if post.effective_on is None:
        return timedelta(0) <= today - post.posted_on <= _UNDATED_STAYS
    start = today.replace(day=1) if post.precision == "month" else today
    return post.posted_on <= today and post.effective_on >= start


def _agrees(word: Deadline | None, post: Post) -> bool:
    if word is None or post.effective_on is None or post.posted_on <= word.known_on:
        return True
    return _month(word.retires_on) == _month(post.effective_on)
