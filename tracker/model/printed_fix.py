"""The JSON that `fix` prints. See `printed` for the rules that it keeps."""

from datetime import date

from msgspec import Struct, field

from tracker.model import printed


class Edit(Struct, frozen=True):
    file: str
    line: int
    column: int
    address: str
    safety: str
    summary: str
    snippet: str | None


class Blocker(Struct, frozen=True):
    file: str
    line: int
    module: str
    summary: str
    constraint: str | None
    unblocked_by: str | None


class Verification(Struct, frozen=True):
    result: str
    detail: str


class Task(Struct, frozen=True):
    id: str
    title: str
    root: str
    tool: str
    from_version: str | None = field(name="from")
    to_version: str | None = field(name="to")
    due: date | None
    severity: str
    owners: list[str]
    findings: list[str]
    status: str
    reasons: list[str]
    made: list[Edit]
    left: list[Edit]
    blockers: list[Blocker]
    follow_ups: list[str]
    verification: Verification | None


class FixResult(Struct, frozen=True):
    format: int
    as_of: date
    done: bool
    written: bool
    files: list[str]
    tasks: list[Task]
    unresolved: list[printed.Unresolved]
    notes: list[str]
    coverage: printed.Coverage
