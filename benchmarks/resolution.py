"""The share of declarations that resolve to an API version: python -m benchmarks.resolution CORPUS

A declaration is a place in a file, however many roots reach it. It is resolved if it has an ARM call
with a version, and no root leaves it unresolved. Remote modules, and declarations that are understood
but have no such call, are counted apart. Those that call ARM through a CLI or an SDK are among the
latter, so a second figure counts them as unresolved.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.measure import AZTRACK, verdict
from tracker.model.usage import REMOTE_MODULE


def show(title: str, counts: Counter[str]) -> None:
    print(f"{title}: {counts.total()}")
    for name, number in counts.most_common():
        print(f"{number:6}  {name}")


def main() -> int:
    resolved, reasons, without_call = 0, Counter[str](), Counter[str]()
    through_clients = 0
    for folder in sorted(path for path in Path(sys.argv[1]).iterdir() if path.is_dir()):
        command = [*AZTRACK, "inventory", "--format=json", *sys.argv[2:]]
        document = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
        gaps = {(gap["file"], gap["line"]): gap["kind"] for gap in document["unresolved"]}
        usages = [u for u in document["usages"] if (u["file"], u["line"]) not in gaps]
        good = {(u["file"], u["line"]) for u in usages if any(c["api_version"] for c in u["calls"])}
        through_clients += len({(u["file"], u["line"]) for u in usages if u["calls"]} - good)
        names = {(u["file"], u["line"]): u["resource"] for u in usages}
        kinds = Counter(gaps.values())
        remote = kinds.pop(REMOTE_MODULE, 0)
        print(f"{folder.name}: {len(good)} resolved, {kinds.total()} not, {remote} remote modules")
        resolved += len(good)
        reasons += kinds
        without_call.update(name for place, name in names.items() if place not in good)
    show("Unresolved", reasons)
    show("With no call at a known version", without_call)
    total = resolved + reasons.total()
    met = verdict(f"{resolved} of {total} resolved", 100 * resolved / total, "%", least=97)
    total += through_clients
    verdict(f"  of {total} with the calls through a CLI or an SDK", 100 * resolved / total, "%")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
