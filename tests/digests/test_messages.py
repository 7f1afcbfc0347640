import email
import email.policy
import json
import re
from datetime import date

import pytest

from tests.helpers.history import finding
from tests.helpers.mail import plain_text
from tracker.digests.compose import Composer
from tracker.digests.mail import mail_message
from tracker.digests.ms_teams import teams_message
from tracker.digests.slack import slack_message
from tracker.history.finding_events import finding_event, unchecked_event
from tracker.model.findings import Fix
from tracker.model.teams import Event, Unchecked

TODAY = date(2025, 1, 1)
COMPOSER = Composer("Platform", TODAY, 0, "https://reports.example.com/az/")
MARKUP = "<!channel> <b>x</b> [a](https://example.com) {{DATE(1)}} &\r\nBcc: x@example.com"


def event(text, kind="new", **fields):
    return finding_event(finding(**{"id": text} | fields), kind, TODAY, text)


def mail(digest):
    content = mail_message(digest, "a@example.com", ["b@example.com"])
    return email.message_from_bytes(content, policy=email.policy.default)


def texts(digest):
    return [entry.text for entry in digest.entries]


def test_the_most_urgent_comes_first_and_news_stands_apart():
    digest = COMPOSER.changes(
        [
            Event("news", TODAY, "info", "post"),
            event("info"),
            event("later", retires="2025-09-01"),
            event("sooner", retires="2025-06-01"),
            event("error", severity="error"),
        ]
    )
    assert texts(digest) == ["error", "sooner", "later", "info", "post"]
    assert digest.entries[-1].section == "May affect you"
    assert digest.entries[0].action == "The remedy."
    assert digest.entries[0].url == "https://reports.example.com/az/team-platform.html#f-error"
    assert (
        digest.subject == "aztrack, Platform: 4 changes, 1 to act on now, 1 news post (2025-01-01)"
    )


def test_news_that_is_switched_off_sends_nothing():
    assert Composer("A", TODAY, 0, news=False).changes([Event("news", TODAY, "info", "x")]) is None


def test_one_cause_in_many_roots_is_one_entry():
    [entry] = COMPOSER.changes([event("same", id=f"{n}", file=f"{n}.tf") for n in range(5)]).entries
    assert entry.where == "0.tf:1, 1.tf:1, 2.tf:1 and 2 more"


@pytest.mark.parametrize(
    ("kinds", "kept"),
    [
        (["new", "countdown", "resolved"], ["2"]),
        (["countdown", "countdown"], ["1"]),
        (["resolved", "new", "fix-shipped"], ["1", "2"]),
        (["countdown", "retired"], ["1"]),
        (["date-announced", "countdown", "retired", "date-moved"], ["3"]),
        (["date-moved", "countdown"], ["0", "1"]),
    ],
)
def test_overtaken_events_are_left_out(kinds, kept):
    events = [event(str(number), kind, id="a") for number, kind in enumerate(kinds)]
    assert texts(COMPOSER.changes(events)) == kept


def test_a_summary_counts_info_and_admits_what_it_could_not_see():
    blind = Event("repository-failing", TODAY, "error", "unread")
    digest = COMPOSER.summary([event("info"), event("dated", retires="2026-01-01"), blind])
    assert texts(digest) == ["unread", "dated"]
    assert "0 errors, 1 warning, 1 info open, not all checked" in digest.subject


@pytest.mark.parametrize("filler", ["", "word " * 40, "<&é" * 2000])
def test_a_long_digest_keeps_within_each_limit_and_counts_the_rest(filler):
    severities = ("error", "warning", "info")
    digest = COMPOSER.changes(
        [
            event(f"item{n} {filler}", id=str(n), fix=Fix(filler), severity=severities[n // 10 % 3])
            for n in range(300)
        ]
    )
    slack, card = slack_message(digest), teams_message(digest)
    blocks = json.loads(slack)["blocks"]
    assert len(slack) < 12_000
    assert len(blocks) <= 50
    assert max(len(block["text"]["text"]) for block in blocks[:-1]) <= 3000
    assert len(card) < 20_000
    assert len(mail(digest).as_bytes()) < 102_000
    for text in (slack.decode(), card.decode(), plain_text(mail(digest))):
        shown = len(re.findall(r"item\d+", text))
        assert shown > 0
        assert f"and {300 - shown} more" in text
        assert "team-platform.html" in text[text.rindex(" more") - 99 :]


def test_text_stays_text():
    digest = Composer(MARKUP, TODAY, 0).changes(
        [event(MARKUP, file=MARKUP, fix=Fix(MARKUP), evidence=("javascript:alert(1)",))]
    )
    assert digest.entries[0].url is None

    message = mail(digest)
    html = message.get_body(["html"]).get_content()
    assert "Bcc" not in message
    assert "<b>x" not in html
    assert "&lt;b&gt;x" in html
    assert "<b>x</b>" in plain_text(message)

    slack = json.loads(slack_message(digest))
    marked_up = [block["text"] for block in slack["blocks"] if block["type"] == "section"]
    assert all(text["verbatim"] and "<" not in text["text"] for text in marked_up)
    assert "<" not in slack["text"]

    card = teams_message(digest).decode()
    [attachment] = json.loads(card)["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert {block["type"] for block in attachment["content"]["body"]} == {"RichTextBlock"}
    assert "{{DATE" not in card


def test_one_notice_with_one_remedy_is_one_entry():
    notices = {"vault": "a", "secret": "a", "key": "a", "cluster": "b"}
    events = [
        event(name, retires="2027-02-27", evidence=(f"https://example.com/{notice}",))
        for name, notice in notices.items()
    ]
    merged = "vault The same notice and remedy apply to 2 more findings."
    assert texts(COMPOSER.changes(events)) == [merged, "cluster"]


def test_a_waiver_that_ends_with_a_retirement_is_one_entry():
    events = [event(kind, kind, id="a") for kind in ("waiver-expired", "retired")]
    digest = COMPOSER.changes([*events, event("another", "retired")])
    assert texts(digest) == ["waiver-expired", "another"]


def unchecked(file):
    why = Unchecked(f"{file} is excluded in the config", TODAY, TODAY, deliberate=True)
    return unchecked_event(finding("2025-06-01", id=file, file=file), why, TODAY)


def test_what_is_no_longer_checked_for_one_reason_is_one_entry_in_every_channel():
    digest = COMPOSER.changes([unchecked(f"old/{number}.tf") for number in range(60)])
    [entry] = digest.entries
    assert entry.text.endswith("The same goes for 59 more findings.")
    for message in (plain_text(mail(digest)), slack_message(digest), teams_message(digest)):
        assert "No longer checked" in str(message)
        assert "old/0.tf is excluded in the config" in str(message)


@pytest.mark.parametrize("later", ["checked-again", "resolved", "no-longer-reported"])
def test_no_longer_checked_is_left_out_once_it_is_overtaken(later):
    assert texts(COMPOSER.changes([unchecked("a.tf"), event("a.tf", later)])) == ["a.tf"]


def test_a_summary_says_that_not_all_is_checked():
    assert "0 warnings, 0 info open, not all checked" in COMPOSER.summary([unchecked("a")]).subject
