"""Looking at the spans that readers give."""

import re


def without_byte_offsets(result):
    return re.sub(r"(start|end)_byte=\d+", "", repr(result))


def text_at(folder, span, encoding="utf-8"):
    return (folder / span.file).read_bytes()[span.start_byte : span.end_byte].decode(encoding)
