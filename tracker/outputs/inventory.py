"""The inventory as text and as CSV."""

import csv
import io
from collections.abc import Iterator
from itertools import groupby

from tracker.model.phrases import count
from tracker.model.report import Report
from tracker.outputs.terminal import bold, dim, safe, where
from tracker.outputs.text import notes_text, unresolved_text

_COLUMNS = "root tool release resource file line address arm_type api_version side unresolved"


def inventory_text(report: Report) -> Iterator[str]:
    for root, items in groupby(report.inventory, lambda item: item.root):
        yield bold(root)
        for item in items:
            place = item.location
            tool = f"{item.tool} {item.release or ''}".strip()
            yield f"  {where(place)}  {safe(place.address or item.resource)}  {dim(tool)}"
            for call in item.calls:
                side = dim("  side call") if call.side else ""
                yield f"      {safe(call.arm_type)}@{safe(call.api_version)}{side}"
        yield ""
    yield from unresolved_text(report.unresolved, everything=True)
    yield from notes_text(report.notes, 0)
    yield bold(f"{count(len(report.inventory), 'usage')}, {len(report.unresolved)} unresolved")


def inventory_csv(report: Report) -> str:
    """Return CSV with a row for each ARM call and for each unresolved place."""
    out = io.StringIO()
    writer = csv.DictWriter(out, _COLUMNS.split(), lineterminator="\n")
    writer.writeheader()
    rows: list[dict[str, object]] = []
    for item in report.inventory:
        place = item.location
        usage: dict[str, object] = {
            "root": item.root,
            "tool": item.tool,
            "release": item.release or "",
        }
        usage |= {
            "resource": item.resource,
            "file": place.file,
            "line": place.line,
            "address": place.address,
        }
        rows += [
            usage
            | {
                "arm_type": call.arm_type,
                "api_version": call.api_version,
                "side": str(call.side).lower(),
            }
            for call in item.calls
        ] or [usage]
    for unresolved in report.unresolved:
        place = unresolved.location
        rows.append(
            {
                "file": place.file,
                "line": place.line,
                "address": place.address,
                "unresolved": unresolved.explanation,
            }
        )
    writer.writerows({column: _as_text(str(cell)) for column, cell in row.items()} for row in rows)
    return out.getvalue()


def _as_text(cell: str) -> str:
    """Put `'` before a cell that starts like a formula, so that a spreadsheet does not run it."""
    cell = safe(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
