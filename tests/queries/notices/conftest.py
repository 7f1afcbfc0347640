from datetime import date

import pytest

from tracker.catalog.notices import load_notices
from tracker.catalog.view import CatalogView
from tracker.queries.notice_text import read_notice
from tracker.support.messages import read_message


@pytest.fixture(scope="module")
def read_pasted(bundled):
    """Reads a notice, given as text or as a file's bytes, against the bundled catalog."""
    view = CatalogView(bundled, date(2026, 12, 25), load_notices())

    def run(notice, *types):
        content = notice.encode() if isinstance(notice, str) else notice
        return read_notice(read_message(content), types, view)

    return run
