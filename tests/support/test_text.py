import subprocess
import sys

import pytest

from tracker.support.text import BinaryFile, decode

CODE = 'resource "azurerm_subnet" "a" {}\n'


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("text", ["a", "ab é", "#" * 600 + " Zoë €"])
def test_text_is_read_as_people_save_it(text, encoding):
    assert decode(f"{text}\r\nb\rc".encode(encoding)) == f"{text}\nb\nc"


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk", "euc_kr"])
def test_a_comment_in_another_encoding_leaves_the_code_readable(encoding):
    first, rest = decode(f"# 日本、。\n{CODE}".encode(encoding)).split("\n", 1)
    assert (first[:2], first.replace("\xa0", "").isprintable(), rest) == ("# ", True, CODE)


def test_an_empty_file_is_empty_text_and_prints_nothing():
    code = r"from tracker.support.text import decode; print([decode(b''), decode(b'\xef\xbb\xbf')])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("['', '']\n", "")


@pytest.mark.parametrize("content", [b"PK\x03\x04\0\0", b"\0\0\0\1", b"\xff\xfea\0b"])
def test_a_binary_file_is_refused(content):
    with pytest.raises(BinaryFile):
        decode(content)
