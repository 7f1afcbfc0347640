"""Every style of YAML scalar leads back to the characters in the file."""

import pytest

from tracker.readers.scripts.hosts.yaml_text import scalar_text
from tracker.readers.source import Source
from tracker.readers.yaml_nodes import documents
from tracker.support.text import DecodedText

STYLES = [
    "az é --version 1.27 x",
    "az é\n  --version\n\n  1.27 x",
    "'az ''é'' --version\n  1.27 x'",
    '"az \\"é\\" \\u00e9\\t--version \\\n  \\ 1.27\\n x"',
    "|\n  az é \\\n    --version 1.27\n\n  x\n",
    "|+ # 1.27\n  az é\n\t\n  --version 1.27\n\n".replace("\t", "  \t"),
    "|2-\n     az é\n  --version 1.27",
    ">-\n  az é\n  --version\n\n    1.27\n  x\n",
    "&name !!str >\n  az é --version\n  1.27\n",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("scalar", STYLES)
def test_a_word_leads_back_to_its_bytes(scalar, line_end):
    content = f"first: ü\nrun: {scalar}".replace("\n", line_end).encode()
    source = Source(DecodedText(content), "a.yml")
    node = next(documents(source.text)).get("run")
    text = scalar_text(source, node)
    assert text.text == node.text
    [span] = text.find("1.27").origin().spans
    assert (span.start_byte, span.end_byte) == (
        content.rindex(b"1.27"),
        content.rindex(b"1.27") + 4,
    )
    assert text.find("az").location().line == content[: content.index(b"az")].count(b"\n") + 1
