from datetime import date

import pytest

from tracker.model.releases import Release
from tracker.model.resources import Change
from tracker.sources.changelogs.entries import Project, release_changes
from tracker.sources.changelogs.guides import guide_changes
from tracker.sources.parsers.markdown import blocks

DEMO = Project("demo", "owner/name")
GUIDE = "website/docs/guides/4.0-upgrade-guide.html.markdown"


def brief(changes):
    return "; ".join(
        " ".join(filter(None, [c.resource, c.kind, c.argument, c.successor and f"> {c.successor}"]))
        for c in changes
    )


def entries(notes):
    return release_changes(DEMO, "1.0.0", blocks(notes), "page")


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("**New Resource:** `demo_a`", "demo_a added"),
        ("**New Data Source**: `demo_a`", "data.demo_a added"),
        ("**New List Resource**: `demo_a`", "demo_a changed"),
        ("`demo_a`, `demo_b` - support for `size`", "demo_a added size; demo_b added size"),
        ("Data Source: `demo_a` - export the `size` attribute", "data.demo_a added size"),
        (
            "`demo_a` resource, `demo_b` data source: Support `size` field",
            "demo_a added size; data.demo_b added size",
        ),
        (
            "`demo_a` - add support for the `x` and `y` properties in the `disk` block",
            "demo_a added disk.x; demo_a added disk.y",
        ),
        ("`demo_a` - support for `gold` in the `tier` property", "demo_a changed tier"),
        ("`demo_a` - support for updating `disk.0.size`", "demo_a changed disk.size"),
        ("`demo_a` - deprecate `x` in favor of `y`", "demo_a deprecated x > y"),
        (
            "`demo_a` - the `x` block has been superseded by `demo_b`",
            "demo_a deprecated x > demo_b",
        ),
        ("`demo_a` - the `x` field will be removed in 5.0", "demo_a deprecated x"),
        ("`demo_a` - removing the deprecated `x` field", "demo_a removed x"),
        ("`demo_a` - remove `ForceNew` from the `x` property", "demo_a changed x"),
        ("`demo_a` - fix the value of deprecated `old_x` property", "demo_a fixed old_x"),
        (
            "`demo_a` - renaming `x` to `y`, and `p` to `q`",
            "demo_a renamed x > y; demo_a renamed p > q",
        ),
        ("`demo_a` - has been deprecated in favour of `demo_b`", "demo_a deprecated > demo_b"),
        ("dependencies: `containers` - update to API version `2025-05-01`", "api-version"),
        ("`demo_a` - switching to `2020-03-01-preview`", "demo_a api-version"),
        ("dependencies: `go` - update to `1.26.6`", "changed"),
    ],
)
def test_changelog_wordings(entry, expected):
    assert brief(entries(f"ENHANCEMENTS:\n\n* {entry}\n")) == expected


def test_labels_links_and_nested_items():
    fix, inner, unlinked = entries(
        "BUG FIXES:\n\n"
        "* `demo_a` - no **crash** after the `x` block is removed "
        "([#12](https://github.com/owner/name/issues/12), [#13](https://example.com))\n"
        "    * `old_y` renamed to `y`\n"
        "* `demo_b` - see [the notes](https://example.com/7)\n"
    )
    assert brief([fix, inner]) == "demo_a fixed x; demo_a renamed old_y > y"
    assert fix.text == "`demo_a` - no crash after the `x` block is removed"
    assert fix.url == inner.url == "https://github.com/owner/name/pull/12"
    assert unlinked.url == "page"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The deprecated `x` property has been removed in favour of `y`.", "removed x > y"),
        ("Deprecated `x` block has been removed. Omit the `y` block.", "removed x"),
        ("The field `x` will be removed since `y` implies it.", "removed x"),
        ("The `a.x` property has been renamed to `a.y` and defaults to `z`.", "renamed a.x > a.y"),
        ("The `a` block's `x` property has been renamed to `y`.", "renamed a.x > a.y"),
        ("The `x` field within the `a` block will be renamed `y`.", "renamed a.x > a.y"),
        (
            "The properties `x` and `y` have been removed in favour of the `z` property.",
            "removed x > z; demo_a removed y > z",
        ),
        (
            "The `x` block is unsupported and has been removed and replaced with the `y` block.",
            "removed x > y",
        ),
        (
            "The `x` block has been removed in favour of the `demo_b` resource.",
            "removed x > demo_b",
        ),
        ("The deprecated `basic` value for the `sku` property has been removed.", "changed sku"),
        ("The `x` property has had its default value `y` removed.", "changed x"),
        ("The `x` property no longer accepts `y_z`.", "changed x"),
        ("This resource has been superseded by `demo_b` and has been removed.", "removed > demo_b"),
        ("It is retired, so this deprecated resource has been removed.", "removed"),
        (
            "The `demo_a` resource has been superseded by `demo_b`. "
            "It will be removed in a future major release.",
            "deprecated > demo_b",
        ),
        ("This resource is deprecated and will be removed in v5.0.", "deprecated"),
    ],
)
def test_guide_wordings(sentence, expected):
    changes = guide_changes(DEMO, 4, f"## Resources\n\n### `demo_a`\n\n* {sentence}\n", "page")
    assert brief(changes) == f"demo_a {expected}"
    assert (changes[0].release, changes[0].url) == ("4.0.0", "page#demo_a")


def test_a_guide_names_resources_in_chapters_headings_and_sentences():
    guide = (
        "## Previews\n\n"
        "* The `x` property has been removed from the `demo_a` resource and data source.\n\n"
        "## Removed Data Sources\n\n"
        "```\n### `demo_example`\n\nThis data source has been removed.\n```\n\n"
        "### `demo_b`\n\nThis data source has been superseded by `demo_c` and has been removed.\n\n"
        "## Fields, Data Sources and Resources\n\n"
        "### Resource: `demo_d`\n\nThe field `y` will be removed.\n"
    )
    assert brief(guide_changes(DEMO, 4, guide, "page")) == (
        "demo_a removed x; data.demo_a removed x; data.demo_b removed > data.demo_c; demo_d removed y"
    )


def guide(*arguments):
    items = (f"* The `{name}` property has been removed.\n" for name in arguments)
    return "## Resources\n\n### `azurerm_lb`\n\n" + "".join(items)


@pytest.fixture
def provider(github):
    upstream = github("hashicorp/terraform-provider-azurerm")
    upstream.commit(
        {
            "CHANGELOG-v1.md": "## 1.0.0 (May 1, 2018)\n\n* **New Resource:** `azurerm_old`\n",
            "CHANGELOG-v3.md": "## 3.1.0 (May 8, 2024)\n\n* `azurerm_lb_*` - deprecate `x`\n\n"
            "## 3.0.0 (May 1, 2024)\n\n* **New Resource:** `azurerm_lb_rule`\n",
            "CHANGELOG.md": "## 4.1.0 (Unreleased)\n\n* **New Resource:** `azurerm_soon`\n\n"
            "## 4.0.0 (August 22, 2024)\n\n* **New Resource:** `azurerm_lb_probe`\n",
            GUIDE.replace("guides/", ""): guide("a"),
        },
        "2024-08-01",
    )
    upstream.commit({GUIDE.replace("guides/", ""): None, GUIDE: guide("a", "b")}, "2024-08-13")
    upstream.commit({GUIDE: guide("a", "b", "c")}, "2024-09-01")
    return upstream


def known(store):
    return [change.known_on for change in store.find(Change, "azurerm:azurerm_lb")]


def test_azurerm_released_entries_from_2_0_on(provider, sync_source, store):
    assert sync_source("azurerm-changelog").error is None
    assert brief(store.all(Change)[:3]) == (
        "azurerm_lb_rule added; azurerm_lb_rule deprecated x; azurerm_lb_probe added"
    )
    assert known(store) == [None, None, None]


def test_guide_dates_come_from_local_history_and_outlast_it(provider, sync_source, store):
    sync_source("azurerm-changelog", str(provider.path))
    days = [date(2024, 8, 1), date(2024, 8, 13), None]
    assert known(store) == days

    provider.commit({GUIDE.replace("4.0", "5.0"): guide("d")}, "2024-10-01")
    sync_source("azurerm-changelog")
    assert known(store) == [*days, date(2024, 10, 1)]


def test_a_reshaped_changelog_keeps_the_last_facts(provider, sync_source):
    before = sync_source("azurerm-changelog")
    provider.commit({"CHANGELOG.md": "See the releases page.\n"})
    after = sync_source("azurerm-changelog")
    assert (after.error, after.facts) == ("CHANGELOG.md has no release headings", before.facts)


def test_azapi_notes_count_once_their_release_is_tagged(github, sync_source, store):
    upstream = github("Azure/terraform-provider-azapi")
    first = "## v1.0.0\n\nBUG FIXES:\n- Fix `azapi_resource` on import (GH-7).\n"
    upstream.commit({"CHANGELOG.md": first}, "2024-01-05", tag="v1.0.0")
    upstream.commit({"CHANGELOG.md": f"## v2.0.0-beta\n\n- Faster.\n\n{first}"}, "2024-02-06")
    sync_source("azapi")
    [fix] = store.all(Change)
    assert (fix.resource, fix.kind, fix.url[-7:]) == ("azapi_resource", "fixed", "/pull/7")

    upstream.git("tag", "v2.0.0-beta")
    assert sync_source("azapi").facts == 4
    assert [(release.version, str(release.released_on)) for release in store.all(Release)] == [
        ("1.0.0", "2024-01-05"),
        ("2.0.0-beta", "2024-02-06"),
    ]
