import pytest

from tests.helpers.edits import Fixed


@pytest.fixture
def fixed(aztrack, tmp_path):
    return lambda files, *options, **more: Fixed(
        aztrack, tmp_path / "code", files, *options, **more
    )
