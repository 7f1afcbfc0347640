"""Pieces of a config, and short views of a JSON report."""

import json


def team(name, *paths, more=""):
    listed = f"paths = {json.dumps(paths)}\n" if paths else ""
    return f'[[teams]]\nname = "{name}"\n{listed}{more}\n'


def waiver(terms='rule = "api-retiring"', expires="2025-12-31"):
    """For the team above it."""
    return f'[[teams.waivers]]\n{terms}\nreason = "Planned"\nowner = "me"\nexpires = {expires}\n'


def open_files(report):
    return sorted(at["file"] for found in report["findings"] for at in found["locations"])


def waived_files(report):
    findings = (item["finding"] for item in report["waived"] if item["finding"])
    return sorted(at["file"] for found in findings for at in found["locations"])
