"""Time the HTML report for 50 teams with 5,000 findings: python -m benchmarks.render"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.helpers.sample_report import team
from tracker.outputs.html import write_report

TEAMS = 50
FINDINGS = 5000
BUDGET_SECONDS = 5


def main() -> int:
    teams = [team(f"team {n}", FINDINGS // TEAMS) for n in range(TEAMS)]
    with TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        write_report(Path(folder), teams)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
    print(
        f"{TEAMS} teams, {FINDINGS} findings: {wall:.2f} s ({cpu:.2f} s of CPU), "
        f"{size / 1e6:.1f} MB; the budget is {BUDGET_SECONDS} s"
    )
    return int(wall > BUDGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
