"""Work must grow in step with the input. It is counted in calls of Python functions, and not timed.

`python -m benchmarks.growth` times these cases and more at full size.
"""

import cProfile
import os
import pstats
import shutil

import pytest

from benchmarks.generated.cases import CASES, write

STEP = 10


@pytest.mark.parametrize(
    "name",
    [
        "variables: files named after roots",
        "variables: files that fit one root",
        "plan: resources",
        "plan: count",
        "root: one variable for all",
        "root: a variable for each",
        "tools: Bicep resources",
        "tools: Pulumi projects",
        "waivers: in the config",
        "teams: check with libraries",
        "teams: run in git",
    ],
)
def test_more_input_costs_no_more_than_the_last_did(
    name, aztrack, bundled_database, tmp_path, monkeypatch
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)  # No workers.
    case = CASES[name]

    def calls(size):
        folder = tmp_path / f"{size:03}"
        write(folder / "code", case.files(size), git=case.git)
        database = shutil.copy(bundled_database, folder)
        with cProfile.Profile(builtins=False) as profile:
            result = aztrack(*case.command, "--db", database, cwd=folder / "code")
        assert result.exit_code in (0, 1), result.output
        return pstats.Stats(profile).total_calls

    calls(2)  # It pays for the imports.
    small, middle, large = (calls(STEP * n) for n in (1, 2, 3))
    assert large - middle < 1.02 * (middle - small)
