"""The share of `check` that planning takes: python -m benchmarks.planning CHECKOUT [RELEASE]

It runs one check in this process, offline, and counts processor time. Planning includes the imports
that it causes. With RELEASE, the check has `--upgrade-to azurerm=RELEASE`.
"""

import os
import sys
import time
from typing import Any
from unittest.mock import patch

import tracker
from tracker.model.tasks import Task
from tracker.pipeline.planning import plan_roots


def main(checkout: str, release: str | None = None) -> None:
    os.chdir(checkout)
    spent = []

    def timed(*arguments: Any) -> list[Task]:
        start = time.process_time()
        tasks = list(plan_roots(*arguments))
        spent.append(time.process_time() - start)
        return tasks

    with patch("tracker.pipeline.report.plan_roots", timed):
        report = tracker.check(upgrade_to={"azurerm": release} if release else None)
    total, edits = time.process_time(), sum(len(task.edits) for task in report.tasks)
    print(f"{len(report.tasks)} tasks with {edits} edits")
    print(f"planning took {sum(spent):.2f} s of {total:.2f} s ({sum(spent) / total:.0%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
