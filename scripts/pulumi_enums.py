"""Rebuild the table of azure-native's enum values from every release of its Go SDK.

python scripts/pulumi_enums.py CLONE

CLONE is a clone of pulumi/pulumi-azure-native-sdk. A member whose value differs between releases or
API versions, other than in letter case, is left out.
"""

import argparse
import json
import lzma
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tracker.model.releases import release_order
from tracker.readers.pulumi.enums import TABLE, key

CONSTANT = re.compile(r'^\t(\w+) += (\w+)\((".*")\)$', re.MULTILINE)
ENUM_FILE = re.compile(r" (\w{40})\t(\w+)/(?:\w+/)?pulumiEnums\.go$", re.MULTILINE)


def git(clone: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", clone, *arguments], text=True)


def enum_files(clone: Path) -> Iterator[tuple[str, str]]:
    """Each distinct file's module and text, from the newest release back."""
    releases = re.findall(r"^v(\d+\.\d+\.\d+)$", git(clone, "tag"), re.MULTILINE)
    blobs = {
        found: None
        for release in sorted(releases, key=release_order, reverse=True)
        for found in ENUM_FILE.findall(git(clone, "ls-tree", "-r", f"v{release}"))
    }
    command = ["git", "-C", str(clone), "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as batch:
        assert batch.stdin
        assert batch.stdout
        for blob, module in blobs:
            batch.stdin.write(f"{blob}\n".encode())
            batch.stdin.flush()
            size = batch.stdout.readline().split()[-1]
            if not size.isdigit():
                raise SystemExit(f"the clone lacks {blob}, a file of {module}")
            yield module, batch.stdout.read(int(size) + 1).decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    seen: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for module, text in enum_files(parser.parse_args().clone):
        for constant, enum, quoted in CONSTANT.findall(text):
            value = json.loads(quoted)
            member = key(constant.removeprefix(enum))
            seen[key(module), key(enum), member].setdefault(value.lower(), value)
    table: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for (module, enum, member), values in seen.items():
        members = table[module][enum]
        if len(values) == 1:
            [members[member]] = values.values()
    TABLE.write_bytes(lzma.compress(json.dumps(table, sort_keys=True).encode()))
    ambiguous = sum(len(values) > 1 for values in seen.values())
    print(f"{len(seen) - ambiguous} members written, {ambiguous} left out")


if __name__ == "__main__":
    main()
