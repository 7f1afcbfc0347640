"""Feed mutated files to the Bicep or ARM reader, parser and evaluator both, and report what breaks it.

    python benchmarks/fuzz.py bicep --seconds 600 [--corpus FOLDER]
    python benchmarks/fuzz.py json --seconds 600 [--corpus FOLDER]

A failure is a crash, a hang, a result that cannot be written out, or JSON read otherwise than the
standard library reads it. Each kind's first input is saved, and the exit code is then 1.
"""

import argparse
import json
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import msgspec

from tracker.model.usage import Unresolved
from tracker.readers import jsonc
from tracker.readers.deployments.arm_reader import ArmReader
from tracker.readers.deployments.bicep_reader import BicepReader
from tracker.readers.tree import ScanOptions, Tree

FIXTURES = Path(__file__).parent.parent / "tests" / "readers" / "fixtures"
FORMATS = {"bicep": (".bicep", BicepReader), "json": (".json", ArmReader)}
HANG_SECONDS = 10
LARGEST_SEED = 30_000
PIECES = [
    *"{}[]()<>'\"\\$:?.,=@!-*/#|^\n \t0é😀",
    *("'''", "$'''", "${", "/*", "*/", "//", "...", "=>", "::", "??", "[[", "\\u{d800}", "\\ud800"),
    *("null", "true", "[]", "{}", "''", '""', "9" * 30, "-1", "1e999", "for x in ", "if (", "copy"),
]
ATOM = re.compile(r"""'[^'\n]*'|"[^"\[\n]*"|\w+""")
GROUP = re.compile(r"\w+\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]|true|false|\b\d+\b")


class Hang(BaseException):
    pass


def mutate(text, donor, rng):
    """Swapping like for like keeps most files parseable, so that the evaluator is reached."""
    if rng.random() < 0.7:
        pattern = rng.choice((ATOM, GROUP))
        old = pattern.search(text, rng.randint(0, len(text)))
        new = pattern.search(donor, rng.randint(0, len(donor)))
        if old and new:
            return text[: old.start()] + new[0] + text[old.end() :]
    start = rng.randint(0, len(text))
    end = start + rng.choice((0, 1, 5, 40))
    piece = rng.choice([rng.choice(PIECES), text[start:end], donor[start : end + 20]])
    return text[:start] + piece * rng.choice((0, 1, 1, 1, 2, 200, 3000)) + text[end:]


def compare_with_json(text):
    try:
        expected = json.loads(text, parse_constant=int)
        ours = jsonc.parse(text).value if text.count("[") + text.count("{") < 150 else expected
    except (ValueError, RecursionError):
        return
    assert ours == expected or re.search(r"\\u[dD]|\d{400}", text)


def parses(file, text, reader_type):
    file.write_bytes(text.encode())
    reader = reader_type(Tree([file], ScanOptions(file.parent)))
    reader.roots()
    try:
        found = list(reader.read(file))
    except RecursionError:  # `scan` refuses such a root.
        return False
    msgspec.json.encode(found)
    if file.suffix == ".json":
        compare_with_json(text)
    return not any(isinstance(one, Unresolved) and one.broken for one in found)


def interrupt(*_):
    raise Hang


def fuzz(name, seeds, seconds, rng, folder):
    suffix, reader_type = FORMATS[name]
    signal.signal(signal.SIGVTALRM, interrupt)
    failures, survivors, runs, parsed = set(), list(seeds), 0, 0
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        text = rng.choice(survivors)
        for _ in range(rng.randint(1, 3)):
            text = mutate(text, rng.choice((text, rng.choice(seeds))), rng)
        runs += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            if parses(folder / f"input{suffix}", text, reader_type):
                parsed += 1
                if len(text) < LARGEST_SEED and rng.random() < 0.3:
                    survivors[rng.randrange(len(survivors))] = rng.choice(
                        (text, text, text, rng.choice(seeds))
                    )
        except (Exception, Hang) as error:  # noqa: BLE001 - any of them is a finding
            frame = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
            if kind not in failures:
                failures.add(kind)
                saved = folder / f"failure-{len(failures)}{suffix}"
                saved.write_bytes(text.encode())
                print(f"{kind}: {saved}", flush=True)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(
        f"{name}: {runs} inputs in {seconds:g} s, {parsed} parsed, {len(failures)} kinds of failure"
    )
    return len(failures)


def seeds_in(folder, suffix):
    files = sorted(
        file for file in folder.rglob(f"*{suffix}") if file.stat().st_size < LARGEST_SEED
    )
    return [file.read_text(encoding="utf-8-sig", errors="replace") for file in files]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("format", choices=FORMATS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--corpus", type=Path, help="a folder with more files to start from")
    options = parser.parse_args()
    suffix = FORMATS[options.format][0]
    more = seeds_in(options.corpus, suffix) if options.corpus else []
    # The fixtures are dense with syntax, so they stay half of all seeds.
    seeds = seeds_in(FIXTURES, suffix) * max(len(more), 20) + more
    folder = Path(tempfile.mkdtemp(prefix="aztrack-fuzz-"))
    return (
        1
        if fuzz(options.format, seeds, options.seconds, random.Random(options.seed), folder)
        else 0
    )


if __name__ == "__main__":
    sys.exit(main())
