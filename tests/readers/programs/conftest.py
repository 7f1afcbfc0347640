from textwrap import dedent

import pytest

VAULTS = "https://management.azure.com/subscriptions/s/providers/Microsoft.KeyVault/vaults"
GROUP = "/subscriptions/s/resourceGroups/g"


class Read:
    """What was found in one file, in which `VAULTS` and `GROUP` stand for the strings above."""

    def __init__(self, read_files, name, code):
        self.text = dedent(code).lstrip("\n").replace("VAULTS", VAULTS).replace("GROUP", GROUP)
        self.usages, places, _ = read_files({name: self.text})
        self.calls = sorted(
            (usage.location.line, f"{usage.arm_type}@{usage.api_version}")
            for usage in self.usages
            if usage.api_version
        )
        self.unresolved = sorted((place.location.line, place.detail) for place in places)

    def written(self, origin):
        """The line and the text of each place that `fix` would edit."""
        return [
            (span.line, self.text.encode()[span.start_byte : span.end_byte].decode())
            for span in origin.spans
        ]


@pytest.fixture
def read(read_files):
    return lambda name, code: Read(read_files, name, code)
