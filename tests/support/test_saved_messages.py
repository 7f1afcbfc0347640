import pytest

from tests.helpers.notices import mail
from tracker.support.html_text import without_markup
from tracker.support.messages import Unreadable, read_message


@pytest.mark.parametrize("encoding", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize(
    ("charset", "text"), [("koi8-r", "версия"), ("shift_jis", "廃止"), ("cp1252", "é \u2013")]
)
def test_a_body_is_read_in_its_charset(charset, text, encoding):
    message = read_message(bytes(mail(text, "Rückbau", charset=charset, cte=encoding)))
    assert message.parts == ("Rückbau", f"{text}\n")


def test_an_unknown_charset_is_no_error():
    content = b"Content-Type: text/plain; charset=x-unheard-of\n\ncaf\xc3\xa9"
    assert read_message(content).parts == ("café",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_mail_that_was_saved_again_is_still_mail(encoding):
    source = str(mail("Hello", cte="base64")).replace("\n", "\r\n")
    assert read_message(source.encode(encoding)).parts == ("Action required", "Hello\n")


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
def test_lines_that_were_padded_with_spaces_are_decoded(encoding):
    source = bytes(mail("a" * 100, cte=encoding)).replace(b"\n", b" \r\n")
    assert read_message(source).parts[1].strip() == "a" * 100


def test_attachments_are_read_by_their_content_or_named():
    message = mail("See these.")
    binary = {"maintype": "application", "subtype": "octet-stream"}
    message.add_attachment(bytes(mail("Inner", "Old", cte="base64")), filename="a.eml", **binary)
    message.add_attachment(b"%PDF-1.7", filename="list.pdf", **binary)
    assert read_message(bytes(message)) == (
        ("Action required", "See these.\n", "Old", "Inner\n"),
        ("list.pdf",),
    )


def test_text_that_starts_like_a_header_is_not_mail():
    text = "Storage: 2021-04-01 retires\nFrom: Azure\nSubject: Notice\n\nHello"
    assert read_message(text.encode()).parts == (text,)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Outlook .msg .* Save it as .eml"),
        (b"%PDF-1.7\n", "PDF. Copy the notice's text"),
        (b"PK\x03\x04", "Office document. Copy"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary file. Copy"),
    ],
)
def test_a_binary_file_is_refused_with_what_to_do(content, advice):
    with pytest.raises(Unreadable, match=advice):
        read_message(content)


def test_html_keeps_rows_items_and_links_and_loses_what_is_not_shown():
    text = without_markup(
        "<style>a{}</style><!-- 2020-01-01\n--><p>One\n<a href='https://example.com/a'>t<b>wo</b></a>"
        "</p><ul><li><p>Item</p></li></ul><table><tr><td>a<br>b</td><td>c</td></tr></table>"
    )
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    assert lines == ["One two <https://example.com/a>", "-", "Item", "| a b | c |"]


def test_text_with_angle_brackets_is_not_html():
    text = "Azure <a@example.com> says: version <2023-01-01 or <your version>"
    assert without_markup(text) == text
