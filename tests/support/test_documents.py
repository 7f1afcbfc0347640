from tracker.support.documents import document_text


def test_a_stray_byte_spoils_nothing_else_and_line_ends_stay():
    assert document_text(b"\xef\xbb\xbfcaf\xc3\xa9 \x96\r\n") == "café \ufffd\r\n"
