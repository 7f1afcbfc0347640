"""What `fix --unsafe` makes of templates and programs: python -m benchmarks.template_fixes DAY CHECKOUT…

Each checkout is copied. Upgrades of azurerm are not counted. With `bicep` on PATH, each edited
Bicep file is built and its formatting checked, before and after. No module is restored.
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


def bicep(*command: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["bicep", *command, "--stdout"], capture_output=True, check=False)


def builds(file: Path) -> bool:
    return bicep("build", "--no-restore", file).returncode == 0


def is_formatted(file: Path) -> bool:
    return bicep("format", file).stdout == file.read_bytes()


def still_passes(names: list[Path], checkout: Path, copy: Path) -> bool:
    """Print how many of the files that built before still do, and the same for their formatting."""
    built = [name for name in names if builds(checkout / name)]
    formatted = [name for name in built if is_formatted(checkout / name)]
    broken = [str(name) for name in built if not builds(copy / name)]
    unformatted = [str(name) for name in formatted if not is_formatted(copy / name)]
    print(
        f"  {len(names)} are Bicep: {len(built)} built before, and {broken or 'none'} no longer do; "
        f"{len(formatted)} of those were formatted, and {unformatted or 'none'} no longer are"
    )
    return not broken and not unformatted


def measure(day: str, checkout: Path, copy: Path) -> bool:
    shutil.copytree(checkout, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    original, before = contents(copy), aztrack(copy, day, "check")
    aztrack(copy, day, "fix", "--unsafe")
    fixed, after = contents(copy), aztrack(copy, day, "check")
    aztrack(copy, day, "fix", "--unsafe")
    changed_again = contents(copy) != fixed
    changed = [file.relative_to(copy) for file in original if fixed[file] != original[file]]
    edits = {
        (edit["file"], edit["line"], edit["summary"]): edit["safety"]
        for task in before["tasks"]
        if not (task["tool"] == "azurerm" and task["to"])
        for edit in task["edits"]
    }
    unresolved = len(after["unresolved"]) - len(before["unresolved"])
    print(
        f"{checkout.name}: edits {dict(sorted(Counter(edits.values()).items()))}, "
        f"{len(changed)} files changed, "
        f"{len(urgent(before) - urgent(after))} of {len(urgent(before))} errors and warnings "
        f"gone, {len(urgent(after) - urgent(before))} new, {unresolved} more unresolved, "
        f"a second run changes {'something' if changed_again else 'nothing'}"
    )
    in_bicep = [name for name in changed if name.suffix == ".bicep" and shutil.which("bicep")]
    compiles = not in_bicep or still_passes(in_bicep, checkout, copy)
    return compiles and unresolved <= 0 and not changed_again


def main(day: str, *checkouts: str) -> int:
    is_sound = True
    for checkout in map(Path, checkouts):
        with TemporaryDirectory() as scratch:
            is_sound &= measure(day, checkout, Path(scratch, checkout.name))
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
