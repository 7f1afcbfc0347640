"""Keeps public Python names importable from the modules in which a release offered them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "tracker.checking": {
        "Policy": "tracker.pipeline.report",
        "check": "tracker.pipeline.report",
        "source_freshness": "tracker.pipeline.workspace",
    },
    "tracker.notices": {
        "Notices": "tracker.catalog.notices",
        "load_notices": "tracker.catalog.notices",
    },
    "tracker.rules.judge": {"RULES": "tracker.rules.runner"},
    "tracker.rules.scope": {
        "Scope": "tracker.analysis.scope",
        "finding": "tracker.analysis.findings",
    },
    "tracker.rules.subject": {"Subject": "tracker.analysis.subject"},
}
"""Each module that is gone, with its public names and the module that holds each one now."""


class _Importer:
    """Builds the modules in `MOVED`. It is last on `sys.meta_path`, so real modules come first."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for name, home in MOVED[module.__name__].items():
            setattr(module, name, getattr(import_module(home), name))


def install() -> None:
    sys.meta_path.append(_Importer())
