"""Reading a saved message: an email, a web page or plain text."""

import email
import email.policy
import re
from email.message import EmailMessage
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from tracker.support.text import BinaryFile, decode

# Text that was copied from a mail program has From and Subject lines too, but none of these.
_MAIL_HEADER = re.compile(
    rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t]+\S.*\n)*)*?"
    rb"(?:mime-version:|content-(?:type|transfer-encoding):|message-id:|received:|subject:.*=\?)",
    re.IGNORECASE,
)
_COPY = "Copy the notice's text into a file, or pipe it to `aztrack affected -`."
_BINARY_FORMATS = {
    b"\xd0\xcf\x11\xe0": f"it is an Outlook .msg or other Office file. Save it as .eml. Or: {_COPY}",
    b"%PDF-": f"it is a PDF. {_COPY}",
    b"{\\rtf": f"it is an RTF document. {_COPY}",
    b"PK\x03\x04": f"it is a ZIP archive or an Office document. {_COPY}",
}


class Unreadable(ValueError):
    """A file holds no text. The message says what to do."""


class Message(NamedTuple):
    parts: tuple[str, ...]
    """A file's text, or an email's subject, bodies and attachments. Each may be HTML or JSON."""
    unread: tuple[str, ...] = ()
    """The attachments that are neither text nor pictures."""


def read_message(content: bytes) -> Message:
    """Tell the format by the content. Raises Unreadable."""
    for signature, advice in _BINARY_FORMATS.items():
        if content.startswith(signature):
            raise Unreadable(advice)
    if not _MAIL_HEADER.match(content):
        try:
            text = decode(content)
        except BinaryFile as error:
            raise Unreadable(f"{error}. {_COPY}") from None
        # An editor or a shell may have saved the email again, with a byte order mark.
        if not _MAIL_HEADER.match(content := text.lstrip().encode()):
            return Message((text,))
    # Some gateways pad lines, and `email` does not know "base64 " or a soft line break with spaces.
    content = b"\n".join(line.rstrip(b" \t\r") for line in content.split(b"\n"))
    return _mail(email.message_from_bytes(content, policy=email.policy.default))


def _mail(mail: EmailMessage) -> Message:
    texts: list[str] = []
    unread: list[str] = []
    for part in mail.walk():
        if subject := part["Subject"]:
            texts.append(str(subject))
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes) or part.get_content_maintype() == "image":
            continue
        if charset := part.get_content_charset():
            content = (UnicodeDammit(content, [charset]).unicode_markup or "").encode()
        try:
            inner = read_message(content)
        except Unreadable:
            if "signature" not in part.get_content_subtype():
                unread.append(part.get_filename() or part.get_content_type())
        else:
            texts += inner.parts
            unread += inner.unread
    return Message(tuple(texts), tuple(unread))
