"""Whether the table of enum values, which is built from the Go SDK, agrees with the other SDKs.

python benchmarks/pulumi_enums.py PACKAGE...

Each PACKAGE is a wheel of pulumi-azure-native or a tarball of @pulumi/azure-native.
"""

import argparse
import re
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tracker.readers.pulumi.enums import member_value
from tracker.readers.pulumi.sdk import NATIVE, SdkName

ENUM = re.compile(r"class (\w+)\(|exports\.(\w+) = \{")
MEMBER = re.compile(r'    (\w+)(?: =|:) "(.*)",?')


def enum_files(package: Path) -> Iterator[tuple[str, bytes]]:
    """Each file's module and content."""
    if package.suffix == ".whl":
        with zipfile.ZipFile(package) as wheel:
            names = (name for name in wheel.namelist() if name.endswith("/_enums.py"))
            yield from ((name.split("/")[1], wheel.read(name)) for name in names)
        return
    with tarfile.open(package) as tarball:
        for entry in tarball:
            found = re.fullmatch(r"package/types/enums/(\w+)/(?:\w+/)?index\.js", entry.name)
            if found and (file := tarball.extractfile(entry)):
                yield found[1], file.read()


def members(package: Path) -> Iterator[tuple[tuple[str, str, str], str]]:
    for module, content in enum_files(package):
        enum = ""
        for line in content.decode().splitlines():
            if opening := ENUM.match(line):
                enum = opening[1] or opening[2]
            elif member := MEMBER.fullmatch(line):
                yield (module, enum, member[1]), member[2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", type=Path, nargs="+")
    any_wrong = False
    for package in parser.parse_args().packages:
        right = unknown = wrong = 0
        for path, value in sorted(set(members(package))):
            found = member_value(SdkName(NATIVE).child(*path))
            if found is None:
                unknown += 1
            elif found.lower() == value.lower():
                right += 1
            else:
                wrong += 1
                print(f"  {'.'.join(path)} is {value}, not {found}")
        print(f"{package.name}: {right} right, {unknown} unknown, {wrong} wrong")
        any_wrong |= wrong > 0
    return int(any_wrong)


if __name__ == "__main__":
    sys.exit(main())
