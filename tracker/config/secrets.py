"""References to secrets: the config names an environment variable or a file, never the value."""

import os
import re
from pathlib import Path

from tracker.errors import TrackerError, UsageError
from tracker.model.base import Value
from tracker.support.text import read_text


class Secret(Value, frozen=True):
    env: str | None = None
    file: str | None = None

    def __post_init__(self) -> None:
        # These two checks keep a secret that was pasted here out of `reveal`'s errors.
        if self.env is not None and not re.fullmatch(r"[A-Za-z_]\w*", self.env):
            raise ValueError("env takes the name of an environment variable, without a $")
        if self.file is not None and "://" in self.file:
            raise ValueError("file takes the path of a file that holds the secret")
        if bool(self.env) == bool(self.file):
            raise ValueError("give either env or file")

    def reveal(self, folder: Path) -> str:
        """Return the secret. It is read only when needed, so a missing one stops only what uses it."""
        if self.env:
            origin, text = f"the environment variable {self.env}", os.environ.get(self.env, "")
        else:
            origin = f"the file {self.file}"
            try:
                text = read_text(folder / os.path.expanduser(self.file or ""), origin)  # noqa: PTH111
            except UsageError as error:
                raise TrackerError(str(error)) from None
        if not text.strip():
            raise TrackerError(f"{origin} is missing or empty")
        return text.strip()


def refuse_literal(key: str, secret: Secret | str | None) -> None:
    if isinstance(secret, str):
        raise ValueError(
            f'{key} is a secret, so it stays out of this file: write {{ env = "NAME" }} '
            'or { file = "path" }'
        )


def reveal(secret: Secret | str, folder: Path) -> str:
    return secret if isinstance(secret, str) else secret.reveal(folder)
