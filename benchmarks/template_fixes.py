"""What `fix --unsafe` makes of templates and programs: python -m benchmarks.template_fixes DAY CHECKOUT…

Each checkout is copied. Upgrades of azurerm are not counted.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.measure import AZTRACK


def aztrack(folder: Path, day: str, *command: str) -> Any:
    arguments = [*AZTRACK, *command, "--as-of", day, "--format", "json"]
    return json.loads(
        subprocess.run(arguments, cwd=folder, capture_output=True, check=False).stdout
    )


def contents(folder: Path) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def urgent(report: Any) -> set[str]:
    return {each["id"] for each in report["findings"] if each["severity"] != "info"}


def main(day: str, *checkouts: str) -> int:
    is_sound = True
    for checkout in map(Path, checkouts):
        with TemporaryDirectory() as scratch:
            copy = Path(scratch, checkout.name)
            shutil.copytree(checkout, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            original, before = contents(copy), aztrack(copy, day, "check")
            aztrack(copy, day, "fix", "--unsafe")
            fixed, after = contents(copy), aztrack(copy, day, "check")
            aztrack(copy, day, "fix", "--unsafe")
            changed_again = contents(copy) != fixed
        edits = {
            (edit["file"], edit["line"], edit["summary"]): edit["safety"]
            for task in before["tasks"]
            if not (task["tool"] == "azurerm" and task["to"])
            for edit in task["edits"]
        }
        unresolved = len(after["unresolved"]) - len(before["unresolved"])
        print(
            f"{checkout.name}: edits {dict(sorted(Counter(edits.values()).items()))}, "
            f"{sum(fixed[file] != original[file] for file in original)} files changed, "
            f"{len(urgent(before) - urgent(after))} of {len(urgent(before))} errors and warnings "
            f"gone, {len(urgent(after) - urgent(before))} new, {unresolved} more unresolved, "
            f"a second run changes {'something' if changed_again else 'nothing'}"
        )
        is_sound &= unresolved <= 0 and not changed_again
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
