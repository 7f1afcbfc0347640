"""The generated files that an edit leaves out of date."""

import shlex
from collections.abc import Iterable, Iterator

from tracker.model.tasks import Replacement
from tracker.readers.tree import Tree


def stale_templates(replacements: Iterable[Replacement], tree: Tree) -> Iterator[str]:
    """Yield a follow-up for the JSON compiled from an edited Bicep file, or from one that uses it."""
    edited = {tree.path(each.file) for each in replacements if each.file.endswith(".bicep")}
    if not edited:
        return
    from tracker.readers.deployments.layout import compiled_in
    from tracker.readers.includes import reachable

    included_by, twins = compiled_in(tree)
    for source in sorted(reachable(edited, included_by)):
        for twin in twins.get(source, ()):
            command = ["bicep", "build", tree.name(source)]
            if twin != source.with_suffix(".json"):
                command += ["--outfile", tree.name(twin)]
            yield f"Regenerate {tree.name(twin)} with `{shlex.join(command)}`."
