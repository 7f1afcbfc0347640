"""The share of remote module calls that are read, and what a warm cache costs.

    AZTRACK_GIT_MIRROR='/srv/git/{owner}+{repo}' python -m benchmarks.remote_modules FOLDER

The calls are those that an offline check with an empty cache lists, each with its chain of callers,
and those that `--fetch-modules` then finds inside them and cannot read. A call whose repository the
mirror lacks is counted apart. As a check on "read", the declarations inside modules are counted too.
"""

import json
import os
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import AZTRACK, measure, verdict
from tracker.model.usage import REMOTE_MODULE

ROUNDS = 7
NOT_IN_MIRROR = "the git mirror has no"


def inventory(folder: Path, database: Path, *options: str) -> dict:
    command = [*AZTRACK, "inventory", "--format=json", f"--db={database}", *options]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)


def unread_calls(document: dict) -> dict[tuple[str, int, str], str]:
    return {
        (place["file"], place["line"], place["address"]): place["reason"]
        for place in document["unresolved"]
        if place["kind"] == REMOTE_MODULE
    }


def share_read(before: dict, after: dict) -> bool:
    called, unread = unread_calls(before), unread_calls(after)
    absent = {call for call, reason in unread.items() if NOT_IN_MIRROR in reason}
    calls = (called.keys() | unread.keys()) - absent
    for reason, number in Counter(unread.values()).most_common():
        print(f"{number:6}  {reason}")
    print(f"Declarations: {len(before['usages'])} without modules, {len(after['usages'])} with")
    print(f"Calls whose repository the mirror lacks: {len(absent)}")
    read = len(calls - unread.keys())
    return verdict(f"{read} of {len(calls)} calls read", 100 * read / len(calls), "%", least=95)


def main() -> int:
    if not os.environ.get("AZTRACK_GIT_MIRROR"):
        sys.exit("Set AZTRACK_GIT_MIRROR, so that the figures do not depend on the network.")
    folder = Path(sys.argv[1])
    with TemporaryDirectory() as scratch:
        empty, warm = Path(scratch, "empty.db"), Path(scratch, "warm.db")

        def seconds(database: Path, *options: str) -> float:
            command = [*AZTRACK, "check", "--fail-on=never", f"--db={database}", *options]
            return measure(command, folder).seconds

        before = inventory(folder, empty)
        inventory(folder, warm)  # This unpacks the catalog, which is no part of fetching.
        verdict("First check --fetch-modules", seconds(warm, "--fetch-modules"), "s")
        met = share_read(before, inventory(folder, warm, "--fetch-modules"))
        # In turns, so that other load on the machine falls on all three alike.
        rounds = [
            (seconds(empty), seconds(warm), seconds(warm, "--fetch-modules")) for _ in range(ROUNDS)
        ]
    *plain, fetching = map(statistics.median, zip(*rounds, strict=True))
    verdict(f"check --fetch-modules with a warm cache, median of {ROUNDS}", fetching, "s")
    for cache, time in zip(("an empty", "a warm"), plain, strict=True):
        what = f"  against a plain check with {cache} cache ({time:.2f} s)"
        met &= verdict(what, fetching / time, "times", most=3)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
