"""A line at the bottom of a terminal that says what long work is at.

A timer signal redraws it, since roots are read by forked workers only while there is one thread.
Windows has no such signal, so there the line changes only when the work advances.
"""

import mmap
import os
import signal
import sys
import time
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Self

from tracker.outputs.terminal import safe
from tracker.support.progress import Step

_DELAY = 0.5
_INTERVAL = 0.1
_SECONDS_SHOWN_FROM = 3
_TEXT_BYTES = 512
_MARGIN = len("^C") + 1
"""Ctrl-C is echoed after the text. If that wrapped, the line could not be cleared."""


class _SharedText:
    """A short text that this process and those forked from it all see."""

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _TEXT_BYTES)

    def get(self) -> str:
        return self._memory[:].rstrip(b"\0").decode(errors="ignore")

    def set(self, text: str) -> None:
        self._memory[:] = text.encode(errors="replace")[:_TEXT_BYTES].ljust(_TEXT_BYTES, b"\0")


class ProgressLine:
    def __init__(self, terminal: int, doing: str) -> None:
        """`doing` is shown while no step says more."""
        self._terminal = terminal
        self._doing = doing
        self._steps: list[Step] = []
        self._message = _SharedText()
        self._forked_step = _SharedText()
        """Forked processes do not draw. They name a download, and their latest step, in these."""
        self._process = os.getpid()
        self._started = time.monotonic()
        self._next_drawing = self._started + _DELAY
        self._drawn = ""
        self._paused = False
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        if sys.platform != "win32":
            before = signal.signal(signal.SIGALRM, lambda *_: self._draw())
            self._cleanup.callback(signal.signal, signal.SIGALRM, before)
            self._cleanup.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_REAL, _DELAY, _INTERVAL)
        return self

    def __exit__(self, *_: object) -> None:
        self._paused = True
        self._cleanup.close()
        self._replace("")

    def show(self, step: Step) -> None:
        if os.getpid() != self._process:
            self._forked_step.set(_described(step))
        elif step not in self._steps:
            self._steps.append(step)
        self.tell("")

    def remove(self, step: Step) -> None:
        if os.getpid() != self._process:
            self._forked_step.set("")
        elif step in self._steps:
            self._steps.remove(step)
        self._message.set("")

    def tell(self, message: str) -> None:
        """Add a message, until a step begins, advances or ends."""
        self._message.set(message)
        if os.getpid() == self._process and time.monotonic() >= self._next_drawing:
            self._draw()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        self._paused = True
        self._replace("")
        try:
            yield
        finally:
            self._paused = False

    def _draw(self) -> None:
        if self._paused or self._is_in_background():
            return
        self._paused = True  # The signal can come while this runs.
        try:
            self._next_drawing = time.monotonic() + _INTERVAL
            self._replace(self._text())
        finally:
            self._paused = False

    def _text(self) -> str:
        steps = (*map(_described, self._steps), self._forked_step.get())
        parts = list(filter(None, steps)) or [self._doing]
        if message := self._message.get():
            parts.append(message.removeprefix(f"{self._steps[-1].item}: " if self._steps else ""))
        seconds = int(time.monotonic() - self._started)
        text = safe(" - ".join(parts))
        return f"{text} ({seconds} s)" if seconds >= _SECONDS_SHOWN_FROM else text

    def _replace(self, text: str) -> None:
        """It takes no escape sequences, which older Windows consoles would print."""
        if text != self._drawn:
            with suppress(OSError):  # A terminal that has gone must not stop the work.
                columns = os.get_terminal_size(self._terminal).columns or 80
                blank = "\r" + " " * (columns - 1) + "\r"
                self._drawn = text
                os.write(
                    self._terminal, (blank + _cut(text, columns - _MARGIN)).encode(errors="replace")
                )

    def _is_in_background(self) -> bool:
        """After `&` or `bg`, the line would be drawn over the shell's prompt."""
        if sys.platform != "win32":
            with suppress(OSError):
                return os.tcgetpgrp(self._terminal) != os.getpgrp()
        return False


def _described(step: Step) -> str:
    doing = f"{step.doing} {step.item}".rstrip()
    return f"{doing}: {step.done:,} of {step.total:,} {step.unit}" if step.total > 1 else doing


def _cut(text: str, columns: int) -> str:
    for end, character in enumerate(text):
        columns -= 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if columns < 0:
            return text[: max(end - 3, 0)] + "..."[:end]
    return text
