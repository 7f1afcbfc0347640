"""What is known of one command or package, whatever its release."""

from typing import NamedTuple

from tracker.analysis.mapped_settings import MappedSetting
from tracker.model.usage import Usage

ANY_SERVICE = ""
"""The type for a client whose service is not known, and which may therefore call any."""


class MappedUsage(NamedTuple):
    usage: Usage
    """With the command's own name as its `resource`, and its options' own names as their paths."""
    arm_types: tuple[str, ...]
    """The types or namespaces that it calls in ARM, its own first. A data plane's client has none."""
    settings: tuple[MappedSetting, ...] = ()
