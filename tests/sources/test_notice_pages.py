import pytest

from tests.helpers.upstreams import Reply
from tracker.catalog import notices
from tracker.sources.notice_pages import NoticePage

NOTICE = """[[feature]]
id = "{id}"
name = "pears"
where = ["Microsoft.Orchard/trees"]
no_new_use_on = 2026-10-01
dates = [{{ known_on = 2025-01-01, retires_on = 2027-03-31 }}]
remedy = "Pick them before 2028-01-01."
url = "https://example.com/{id}"
page = "{page}"
"""
PAGE = "No new pears from October 01, 2026; none after **31 March** 2027. Use API 2029-01-01."
LARGE = "MicrosoftDocs/azure-docs/pears.md"


@pytest.fixture
def watch(tmp_path, monkeypatch):
    def run(**pages):
        file = tmp_path / "notices.toml"
        file.write_text("".join(NOTICE.format(id=id_, page=page) for id_, page in pages.items()))
        monkeypatch.setattr(notices, "CURATED_FILES", (file,))

    return run


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        (f"{PAGE} Announced on May 1, 2024. Stumps go on January 1, 2028.", []),
        (PAGE.replace("2027", "2026"), ["no longer says 2027-03-31"]),
        (PAGE.replace("October", "July"), ["no longer says 2026-10-01"]),
        (f"{PAGE} This is put off to June 30, 2027.", ["now also says 2027-06-30"]),
    ],
)
def test_a_change_of_date_is_a_problem(github, watch, sync_source, text, problems):
    watch(pears="docs/orchard/a/pears.md")
    repository = github("docs/orchard")
    repository.commit({"a/pears.md": PAGE})
    assert sync_source("notice-pages").problems == ()
    repository.commit({"a/pears.md": text})
    expected = tuple(f"pears: the page {what} (https://example.com/pears)" for what in problems)
    assert sync_source("notice-pages").problems == expected
    assert sync_source("notice-pages").problems == expected


def test_an_unreachable_page_does_not_stop_the_others(github, watch, store, sync_source):
    watch(
        absent="docs/absent/a.md",
        gone="docs/orchard/gone.md",
        large=LARGE,
        pears="docs/orchard/a.md",
    )
    github("docs/orchard").commit({"a.md": PAGE})
    state = sync_source("notice-pages")
    assert [problem.partition(":")[0] for problem in state.problems] == ["absent", "gone"]
    assert [fact.page for fact in store.all(NoticePage)] == ["docs/orchard/a.md"]


def test_no_page_at_all_is_an_error(watch, sync_source):
    watch(absent="docs/absent/a.md")
    assert "no page could be read" in sync_source("notice-pages").error


def test_a_page_of_a_large_repository_is_read_singly_from_the_configured_host(
    web, watch, sync_source
):
    def answer(request):
        known = request.headers.get("If-None-Match") == "one"
        return Reply(status=304) if known else Reply("Pears stay.", headers={"ETag": "one"})

    watch(pears=LARGE)
    web.routes["/MicrosoftDocs/azure-docs/raw/main/pears.md"] = answer
    assert len(sync_source("notice-pages", web.url).problems) == 2
    assert len(sync_source("notice-pages", web.url).problems) == 2
    assert ["If-None-Match" in request.headers for request in web.requests] == [False, True]
