"""SARIF 2.1.0, within the limits of GitHub code scanning."""

import msgspec

from tracker.model.report import Report, Waived
from tracker.model.rulebook import Rule
from tracker.outputs.check.sarif_results import RULES, message, sarif_results
from tracker.outputs.json import Document, printed_coverage
from tracker.support.version import __version__

MAX_RESULTS = 25_000


def sarif_document(report: Report) -> Document:
    results = sarif_results(report)
    coverage = printed_coverage(report.coverage)
    is_broken = any(place.broken for place in report.unresolved)
    left_out = max(len(results) - MAX_RESULTS, 0)
    notices = [("error", f"Incomplete: {report.incomplete}.")] if report.incomplete else []
    if left_out:
        notices.append(("warning", f"The {left_out} least severe results were left out."))
    if report.waived:
        waived = f"Left out because they are waived: {len(report.waived)}."
        notices.append(("note", f"{waived} The run's properties list them."))
    notices += (("note", text) for text in (*report.notes, coverage.summary))
    invocation = {
        # GitHub refuses a log that says False. That is right only if nothing was read, when an
        # empty log would close every alert. A broken file is an error among the results.
        "executionSuccessful": is_broken or not report.incomplete,
        "toolExecutionNotifications": [
            {"level": level, "message": message(text)} for level, text in notices
        ],
    }
    driver = {
        "name": "aztrack",
        "semanticVersion": __version__,
        "rules": [_rule(*rule) for rule in RULES.items()],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": results[:MAX_RESULTS],
        "columnKind": "unicodeCodePoints",
        "properties": {
            "coverage": msgspec.to_builtins(coverage),
            "complete": not (is_broken or report.incomplete or left_out),
            # GitHub ignores `suppressions`, and would open an alert for a waived result.
            "waived": list(map(_waived, report.waived[:MAX_RESULTS])),
        },
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _rule(name: str, text: Rule) -> Document:
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": text.title},
        "fullDescription": {"text": f"{text.title} {text.reason}"},
        "help": {"text": f"{text.reason} {text.remedy}"},
        "properties": {"tags": ["azure", "maintainability"]},
    }


def _waived(item: Waived) -> Document:
    found, waiver = item.finding, item.waiver
    places = found.locations if found else [p.location for p in [item.unresolved] if p]
    return {
        "ruleId": found.rule if found else "unresolved",
        "findingId": found and found.id,
        "files": list(dict.fromkeys(at.own.file for at in places)),
        "reason": waiver.reason,
        "owner": waiver.owner,
        "expires": waiver.expires.isoformat(),
    }
