"""Compare the way `fix` lines up HCL with `terraform fmt`.

    python -m benchmarks.alignment FOLDER...

Each `.tf` file is formatted by `terraform fmt`, edited at random (seeded) and realigned as `fix`
does it. `terraform fmt` should then find nothing to change.
"""

import random
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tracker.rewrite.drafts import Draft, Splice
from tracker.rewrite.hcl_layout import adds_faults, realignment

ARGUMENT = re.compile(r'(?m)^( +)(\w+) += ("[^"\n$]*"|[\w.]+)( +#.*)?\n')
HEREDOC = re.compile(r"(?ms)<<-?(\w+)\n.*?^\s*\1$|/\*.*?\*/")


def random_edits(text: str, dice: random.Random) -> list[Splice]:
    verbatim = [found.span() for found in HEREDOC.finditer(text)]
    lines = [m for m in ARGUMENT.finditer(text) if not any(a < m.end() <= b for a, b in verbatim)]
    splices = []
    for number, line in enumerate(dice.sample(lines, min(len(lines), 5))):
        indent, name = line[1], f"{'n' * dice.randint(1, 40)}{number}"
        start = line.start()
        choices = [
            Splice(*line.span(2), name),
            Splice(*line.span(3), f'["{name}"]'),
            Splice(*line.span(), ""),
            Splice(start, start, f"{indent}{name} = 1 # new\n"),
            Splice(
                start,
                start,
                f"{indent}{name} = {{\n{indent}  a = 1\n{indent}  bc = 2\n{indent}}}\n",
            ),
        ]
        splices.append(dice.choice(choices))
    return splices


def format_files(folder: str) -> tuple[list[str], set[str]]:
    """Return the files that `terraform fmt` changes, and those that it cannot parse."""
    done = subprocess.run(
        ["terraform", "fmt", "-no-color"], cwd=folder, capture_output=True, text=True
    )
    return done.stdout.split(), set(re.findall(r"on (\d+\.tf) line", done.stderr))


def main() -> None:
    sources = sorted(file for folder in sys.argv[1:] for file in Path(folder).rglob("*.tf"))
    dice, edited, called_invalid = random.Random(1), 0, 0
    with TemporaryDirectory() as scratch:
        for number, source in enumerate(sources):
            Path(scratch, f"{number}.tf").write_bytes(source.read_bytes())
        _, invalid = format_files(scratch)
        for file in sorted(Path(scratch).iterdir()):
            before = Draft.of(file, file.read_bytes())
            if file.name in invalid:
                file.unlink()
                continue
            called_invalid += adds_faults("", before.text)
            if splices := random_edits(before.text, dice):
                after = before.edited(splices)
                file.write_bytes(after.edited(realignment(before.text, after.text)).content)
                edited += 1
        differing, _ = format_files(scratch)
    for name in differing:
        print("differs:", sources[int(Path(name).stem)])
    print(f"{edited - len(differing)} of {edited} edited files are as terraform fmt leaves them")
    print(f"{called_invalid} of {len(sources) - len(invalid)} valid files are taken for invalid")


if __name__ == "__main__":
    main()
