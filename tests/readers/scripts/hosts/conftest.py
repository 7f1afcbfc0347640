from textwrap import dedent

import pytest


@pytest.fixture
def read(read_files):
    """Like `read_files`, for indented text, and without the notes."""

    def run(files, *paths):
        texts = {n: dedent(t).lstrip("\n") if isinstance(t, str) else t for n, t in files.items()}
        return read_files(texts, *paths)[:2]

    return run


@pytest.fixture
def calls(read):
    """Each call as its line, its name and its options' known values. Nothing may be unresolved."""

    def run(files, *paths):
        usages, unresolved = read(files, *paths)
        assert unresolved == []
        return sorted(
            (
                usage.location.line,
                " ".join([usage.resource, *(str(v) for s in usage.settings for v in s.values)]),
            )
            for usage in usages
        )

    return run


@pytest.fixture
def written_at(tmp_path):
    """The file, the line and the bytes of each span of an origin."""

    def run(origin):
        assert origin.editable
        return [
            (
                s.file,
                s.line,
                (tmp_path / "project" / s.file).read_bytes()[s.start_byte : s.end_byte],
            )
            for s in origin.spans
        ]

    return run
