"""Turning a document that was fetched from upstream into text."""


def document_text(content: bytes) -> str:
    """Return the content read as UTF-8, without a byte order mark and with its own line ends.

    Upstreams publish UTF-8, so a stray byte becomes U+FFFD and leaves the rest readable. A user's
    files can be in any encoding, and are read by `tracker.support.text`.
    """
    return content.decode("utf-8-sig", errors="replace")
