from datetime import date

import pytest

from tracker.analysis.clients.names import tool_of_package
from tracker.catalog.notices import CURATED_FILES, load_notices
from tracker.errors import UsageError

VAULTS = "key-vault-before-2026-02-01"
ENTRY = f'[[client]]\nnotice = "{VAULTS}"\ntool = "az"\nurl = "https://example.com/az"\n'
REPLACED = f"""
[[api]]
id = "{VAULTS}"
scopes = ["Microsoft.KeyVault/vaults"]
before = "%s"
dates = [{{ known_on = 2026-01-19, retires_on = 2027-06-30 }}]
url = "https://example.com/later"
"""


@pytest.fixture
def safe_az(tmp_path):
    def load(text):
        (tmp_path / "own.toml").write_text(text)
        entries = load_notices([tmp_path / "own.toml"]).clients
        return [each.first_safe for each in entries if (each.notice, each.tool) == (VAULTS, "az")]

    return load


@pytest.mark.parametrize(
    ("text", "releases"),
    [
        ("", ["2.90.0"]),
        (ENTRY + 'first_safe = "2.91.0"', ["2.91.0"]),
        (REPLACED % "2026-02-01", ["2.90.0"]),
        (REPLACED % "2026-05-15", []),
        (REPLACED % "2026-05-15" + ENTRY + 'first_safe = "2.95.0"', ["2.95.0"]),
        (f'disable = ["{VAULTS}"]', []),
    ],
)
def test_an_entry_holds_while_its_notice_is_about_the_same_versions(safe_az, text, releases):
    assert safe_az(text) == releases


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (ENTRY, "give first_safe, unknown_from or replacement"),
        (ENTRY + 'first_safe = ">=2.90"', "releases must be single numbers"),
        (ENTRY + 'first_safe = "2"\nfirst_affected = "3"', "must rise in that order"),
        (ENTRY + 'first_safe = "2"\ncalls = { "1" = "new" }', "calls must give an API version"),
        (ENTRY + 'first_safe = "2"\npackage = "core"', "az has no packages"),
        (ENTRY.replace('"az"', '"azure-sdk-for-js"') + 'first_safe = "2"', "needs a package"),
        (ENTRY.replace('"az"', '"bicep"') + 'first_safe = "2"', "tool must be one of az, "),
        (ENTRY.replace("02-01", "02-02") + 'first_safe = "2"', f"no API notice is .*{VAULTS}"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_place(safe_az, text, error):
    with pytest.raises(UsageError, match=rf"own.toml: client\[1\].*{error}"):
        safe_az(text)


def test_every_retirement_that_is_to_come_has_an_entry_for_each_client():
    notices = load_notices()
    coming = [
        n for n in notices.api if (n.deadlines[-1].retires_on or date.min) > date(2026, 12, 31)
    ]
    assert coming
    for notice in coming:
        assert len({each.tool for each in notices.clients if each.notice == notice.id}) == 7


def test_curated_entries_name_real_packages_and_date_their_safe_release():
    for entry in load_notices().clients:
        # `--pin` does not take the last two, of which no release is safe.
        is_unnamed = entry.package in ("", "azure", "AzureRM")
        assert is_unnamed or tool_of_package(entry.package) == entry.tool
        assert bool(entry.first_safe) == bool(entry.released_on)


def test_the_files_of_notices_hold_no_key_that_the_first_release_refuses():
    with_entries = [path.name for path in CURATED_FILES if "[[client]]" in path.read_text()]
    assert with_entries == ["client-releases.toml"]
