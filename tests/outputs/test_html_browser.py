import shutil

import msgspec
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers.sample_report import team
from tracker.model.teams import TeamReport
from tracker.outputs.html import write_report

HOSTILE = "javascript:alert(1)//\"'></script><img src=x onerror=alert(1)>`<b id=owned>`{{ 7*7 }}"
NOT_FREE_TEXT = {
    *("severity", "basis", "precision", "kind", "stage"),
    *("as_of", "retires_on", "updated", "on", "posted_on", "effective_on", "expires"),
}


def poisoned(value):
    if isinstance(value, dict):
        return {k: v if k in NOT_FREE_TEXT else poisoned(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [poisoned(item) for item in value]
    return HOSTILE + value if isinstance(value, str) else value


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-gpu", "--disable-quic", "--disable-background-networking"],
        )
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    hostile = msgspec.convert(poisoned(msgspec.to_builtins(team("x"))), TeamReport)
    write_report(folder, [team("platform", 36), hostile])
    return folder


@pytest.fixture
def visit(browser, site):
    """Opens a page from disk, and fails the test on any error, dialog or other request."""
    contexts, trouble = [], []

    def open_page(name, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.is_navigation_request() or trouble.append(r.url))
        page.goto(f"{site.as_uri()}/{name}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not trouble


def test_filters_and_search_by_keyboard(visit):
    page = visit("team-platform.html")
    shown = page.locator(".finding:visible")
    expect(shown).to_have_count(10)
    page.get_by_label("Severity").select_option("info")
    expect(shown).to_have_count(12)
    page.get_by_label("Search findings").focus()
    page.keyboard.type("MAIN.tf:33\n")
    expect(shown).to_have_count(1)
    expect(page.locator("#findings output")).to_have_text("1 of 36 shown")
    page.locator("#findings").get_by_role("button", name="Clear").press("Enter")
    page.get_by_label("Owner").select_option("@net")
    expect(shown).to_have_count(12)
    page.get_by_label("Search inventory").fill("kind_39")
    expect(page.locator("#inventory tbody tr:visible")).to_have_count(1)


def test_a_deadline_leads_to_its_findings(visit):
    page = visit("index.html")
    page.locator("#teams").get_by_role("link", name="platform").click()
    page.locator("#next").get_by_role("link", name="12 findings").last.click()
    expect(page.locator(".finding:visible")).to_have_count(12)
    expect(page.locator("#f-000000000002")).to_be_visible()


def test_a_link_from_a_digest_opens_a_folded_finding(visit):
    page = visit("team-platform.html#f-000000000002")
    expect(page.locator("#f-000000000002 .fix")).to_be_in_viewport()


def test_it_reads_without_javascript(visit):
    page = visit("team-platform.html", java_script_enabled=False)
    expect(page.get_by_role("search")).to_have_count(0)
    page.get_by_text("12 more warnings").click()
    page.locator("#f-000000000001 summary").click()
    expect(page.locator("#f-000000000001 .fix")).to_be_visible()
    expect(page.locator("#timeline .track .mark.estimated").first).to_be_visible()


def test_dark_follows_the_system_until_it_is_switched(visit):
    page = visit("index.html", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 24)")
    page.get_by_role("button", name="Dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")


def test_an_old_report_says_so(visit):
    page = visit("index.html")
    for today, old in (("2026-03-11", False), ("2026-04-09", True)):
        page.clock.set_fixed_time(f"{today}T12:00:00Z")
        page.reload()
        expect(page.get_by_text("This report is 30 days old")).to_be_visible(visible=old)


def test_hostile_text_stays_text_and_nothing_overflows_a_phone(visit, site):
    for file in site.glob("*.html"):
        page = visit(file.name, viewport={"width": 360, "height": 740})
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("img, #owned, a[href^='javascript']").count() == 0
        assert page.locator("script").count() == 1
        assert file.name == "team-platform.html" or HOSTILE in page.inner_text("main")


def test_each_total_has_a_one_line_label_on_a_phone(visit):
    page = visit("team-platform.html", viewport={"width": 360, "height": 740})
    heights = page.locator(".totals a").evaluate_all("all => all.map(a => a.offsetHeight)")
    assert len(set(heights)) == 1
