"""A digest as an Adaptive Card, for a Microsoft Teams workflow."""

import msgspec

from tracker.digests.compose import fit, footer, sections
from tracker.model.digests import Digest, Entry

_MESSAGE_LIMIT = 20_000


def teams_message(digest: Digest) -> bytes:
    return fit(digest, _render, _MESSAGE_LIMIT - 1)


def _render(digest: Digest) -> bytes:
    body = [
        _paragraph(_text_run(digest.subject, size="Large", weight="Bolder")),
        _paragraph(_text_run(digest.intro, isSubtle=True)),
    ]
    for heading, entries in sections(digest).items():
        body.append(_paragraph(_text_run(heading, size="Medium", weight="Bolder"), spacing="Large"))
        body += (paragraph for entry in entries for paragraph in _entry(entry))
    body.append(_paragraph(_link(footer(digest), digest.report_url), separator=True))
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "msteams": {"width": "Full"},
        "body": body,
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return msgspec.json.encode({"type": "message", "attachments": [attachment]})


def _entry(entry: Entry) -> list[dict[str, object]]:
    link = [_link("Details", entry.url)] if entry.url else []
    label = _text_run(f"{entry.label}: ", weight="Bolder")
    details = {"What to do": entry.action, "Where": entry.where}
    return [
        _paragraph(label, _text_run(f"{entry.text} "), *link, separator=True),
        *(
            _paragraph(_text_run(f"{name}: {text}"), spacing="Small")
            for name, text in details.items()
            if text
        ),
    ]


def _paragraph(*runs: object, **style: object) -> dict[str, object]:
    return {"type": "RichTextBlock", "inlines": runs, **style}


def _link(words: str, url: str | None) -> dict[str, object]:
    return (
        _text_run(words, selectAction={"type": "Action.OpenUrl", "url": url})
        if url
        else _text_run(words)
    )


def _text_run(text: str, **style: object) -> dict[str, object]:
    # Unlike a TextBlock, a TextRun is not read as Markdown. It does expand {{DATE(…)}}.
    return {"type": "TextRun", "text": text.replace("{{", "{\u200b{"), **style}
