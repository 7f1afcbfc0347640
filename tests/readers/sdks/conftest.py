import pytest


@pytest.fixture
def packages(read_files):
    """Each package as `file:line name pin`, where nothing is unresolved."""

    def run(files, *paths):
        usages, unresolved, _ = read_files(files, *paths)
        assert unresolved == []
        return sorted(
            f"{each.location.file}:{each.location.line} {each.package} {_shown(each.pin)}".strip()
            for each in usages
        )

    return run


@pytest.fixture
def origins(read_files, tmp_path):
    """The one package's origins, each as its file, the bytes there, and whether it can be edited."""

    def run(files):
        [usage], _, _ = read_files(files)
        return [
            (span.file, _bytes_at(tmp_path / "project" / span.file, span), origin.editable)
            for origin in usage.pin.origins
            for span in origin.spans
        ]

    return run


def _shown(pin):
    if pin is None:
        return ""
    return pin.exact or ",".join(each.comparison + each.release for each in pin.bounds) or "any"


def _bytes_at(file, span):
    return file.read_bytes()[span.start_byte : span.end_byte].replace(b"\0", b"").decode()
