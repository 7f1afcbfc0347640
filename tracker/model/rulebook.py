"""Every rule's name, meaning and kind. The code that applies them is in `tracker.rules`."""

from typing import Literal, NamedTuple

from tracker.model.retirements import Effect


class Rule(NamedTuple):
    title: str
    reason: str
    remedy: str
    family: str | None = None
    """Rules of one family share finding ids, so that an id survives a passing deadline."""
    about_api_version: bool = False
    stage: Literal["retiring", "retired"] | None = None
    """For the rules that report an announced retirement, whether its date has passed."""
    effect: Effect = "stops"
    """That of its findings, unless a notice gives another."""
    about_release: bool = False
    """Its findings are ended by the edits for a release of the tool, whichever release that is."""
    refusal: bool = False
    """Its findings say that a release does not accept the code."""


RULEBOOK = {
    "api-retired": Rule(
        "An API version in use has passed its announced retirement date.",
        "Azure may refuse the version at any time, which stops deployments and even plans.",
        "Move to the release or API version that the fix names.",
        family="api",
        about_api_version=True,
        stage="retired",
    ),
    "api-retiring": Rule(
        "An API version in use has an announced retirement.",
        "From the announced date, calls with this version fail. The date may still be to come.",
        "Move to the release or API version that the fix names before that date.",
        family="api",
        about_api_version=True,
        stage="retiring",
    ),
    "api-aging": Rule(
        "A preview API version is near or past the lifespan that its service publishes.",
        "Nothing is announced, so the date is an estimate; the service may retire it at short notice.",
        "Plan the move that the fix names.",
        family="api",
        about_api_version=True,
    ),
    "api-unlisted": Rule(
        "Azure Resource Manager listed an API version in use, and has stopped.",
        "Nothing is announced, but such a version has usually been withdrawn, and calls with it fail.",
        "Move to the release or API version that the fix names.",
        family="api",
        about_api_version=True,
    ),
    "api-preview": Rule(
        "A preview API version is in use.",
        "Previews carry no promise of a long life.",
        "Move to a stable version when one has all that you use.",
        family="api",
        about_api_version=True,
        effect="unsupported",
    ),
    "api-unknown": Rule(
        "The resource type was never published at this API version.",
        "It is a slip, or a version that Azure serves without documenting it for this type.",
        "Use a published version.",
        family="api",
        about_api_version=True,
    ),
    "preview-only": Rule(
        "A type, property or value in use is in no stable API version.",
        "It can change or vanish, and a tool that moves to a stable API drops it.",
        "Do without it, or accept the risk and watch for it to become stable.",
        effect="unsupported",
    ),
    "feature-retired": Rule(
        "A service, feature or value in use has passed its announced end.",
        "It is unsupported, and may be refused or switched off.",
        "Migrate as the fix and the linked notice describe.",
        family="feature",
        stage="retired",
    ),
    "feature-retiring": Rule(
        "A service, feature or value in use has an announced end.",
        "From the announced date it is unsupported. New use may be refused sooner.",
        "Migrate as the fix and the linked notice describe, before that date.",
        family="feature",
        stage="retiring",
    ),
    "deprecated": Rule(
        "Its publisher has deprecated something in use, with no date on which it stops.",
        "It keeps working, but is no longer maintained, and may already do nothing.",
        "Move to the successor that the fix names, or remove it.",
        effect="unsupported",
    ),
    "argument-unavailable": Rule(
        "The pinned release refuses something in use, or requires something that is not set.",
        "The tool refuses the code as it stands.",
        "Make the edit, or move to the release, that the fix names.",
        about_release=True,
        refusal=True,
    ),
    "upgrade-breaks": Rule(
        "A newer release refuses something in use, or requires something that is not set.",
        "The upgrade, often forced by a retirement, fails until the code is changed.",
        "Make the edit that the fix names, before or with the upgrade.",
        about_release=True,
        refusal=True,
    ),
    "upgrade-changes": Rule(
        "The release of --upgrade-to accepts the code, and does something else with it.",
        "A changed default passes validation, and then changes or replaces the resource.",
        "Write the old default out, and check that the plan replaces nothing.",
        effect="upgraded",
        about_release=True,
    ),
    "stranded": Rule(
        "The API version is ending, and every way off it drops something in use.",
        "Staying risks the retirement, and moving loses a feature.",
        "Give up the feature, wait for it, or call a version that has it through azapi.",
        about_api_version=True,
    ),
}


def rule_named(name: str) -> Rule:
    """Return a rule's entry, or a blank one for a rule that a program has added to `RULES`."""
    return RULEBOOK.get(name) or Rule(name, "", "")
