"""Time `fix` against `check`: python -m benchmarks.fix_speed CHECKOUT [TOOL=RELEASE]

Each `fix` gets a new copy of the checkout. The commands take turns, and each figure is a median.
CPU time counts the forked workers too, and is the steadier figure on a shared machine.
"""

import resource
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measure import AZTRACK, Command, measure, verdict

ROUNDS = 3


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def timed(command: Command, checkout: Path) -> tuple[float, float]:
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(checkout, Path(scratch, checkout.name), symlinks=True)
        before = cpu_seconds()
        seconds = measure([*AZTRACK, *command], copy, exit_codes=(0, 1)).seconds
        return seconds, cpu_seconds() - before


def main(checkout: str, upgrade: str = "azurerm=4.74.0") -> int:
    commands = (["check"], ["fix", "--unsafe", "--upgrade-to", upgrade])
    rounds = [[timed(command, Path(checkout)) for command in commands] for _ in range(ROUNDS)]
    met = []
    for column, clock in enumerate(("elapsed", "CPU")):
        check, fix = (median(each[column] for each in runs) for runs in zip(*rounds, strict=True))
        what = f"{clock}: check {check:.2f} s, fix {fix:.2f} s"
        met.append(verdict(what, fix / check, "times as long", most=3))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
