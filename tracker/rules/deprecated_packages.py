"""`deprecated` for management packages.

It is info: a package's end of support stops no call. Only the retirement of its API versions does.
"""

from collections.abc import Iterator

from tracker.analysis.clients.deprecations import describe, holds_for
from tracker.analysis.clients.pinned import Client
from tracker.analysis.findings import finding
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.package_deprecations import deprecations
from tracker.model.findings import Finding, Fix
from tracker.model.tools import SDK_TOOLS


def judge_deprecated_packages(subject: Subject, scope: Scope) -> Iterator[Finding]:
    if subject.tool not in SDK_TOOLS or not subject.package:
        return
    for usage, _ in subject.declarations:
        pin = Client.of(subject, usage).pin
        known = deprecations(scope.view, subject.package)
        if deprecation := next((each for each in known if holds_for(each, pin)), None):
            message, remedy = describe(deprecation, scope.view)
            yield finding(
                subject,
                "deprecated",
                "package",
                "info",
                message,
                Fix(remedy),
                [usage.location],
                [deprecation.url],
                feature=deprecation.name,
            )
