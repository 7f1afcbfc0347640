"""The task that moves a root to a release of its tool, or makes its code valid for the pinned one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet
from tracker.fixes.edits import release_edits
from tracker.fixes.tasks.blockers import at_own_line, blockers_and_edits, unread_edits
from tracker.fixes.tasks.merging import manual_edits, new_task
from tracker.fixes.tasks.root import Item, PinnedTool, release_of
from tracker.fixes.tasks.targets import Choice
from tracker.fixes.terraform.constraint_text import next_major
from tracker.fixes.terraform.constraints import ConstraintPlan, Range, constraint_edits
from tracker.fixes.terraform.new_constraint import new_constraint
from tracker.model.findings import Finding
from tracker.model.releases import release_order
from tracker.model.requirements import Requirements
from tracker.model.tasks import Edit, LockUpdate, Task
from tracker.model.usage import Location
from tracker.readers.tree import Tree

_WITH_PIN_EDITS = ("avm", "pulumi-azure-native", "pulumi-azure")


def release_task(tool: PinnedTool, choice: Choice, tree: Tree) -> Task:
    target, items = choice
    edits = [
        edit
        for scope in tool.scopes
        if tool.assumed or release_order(release_of(scope) or "0") <= release_order(target)
        for edit in release_edits(scope, target, tree)
    ]
    edits += _without_an_edit(items, tool.releases.only(target), edits)
    blockers, edits = blockers_and_edits(tool, target, edits)

    follow_ups: list[str | None] = []
    lock_update = _lock_update(tool, target)
    lock_step = lock_update.follow_up if lock_update else None
    title, general_title = _title(tool, target), _title(tool, target, general=True)
    if required := tool.requirements:
        constraints, missing = _terraform_edits(tool, required, target, edits, tree)
        edits = constraints + edits
        advice = _constraint_advice(tool, missing) if missing else None
        # An unedited library works as it is, and its callers choose the release.
        stays = required.library and not (edits or blockers or any(item.urgent for item in items))
        if missing and (tool.locked or tool.assumed) and not stays:
            edits, advice = [_new_constraint(tool, required, missing, tree), *edits], None
        lock = required.lock(tool.tool)
        if lock and lock_update and not (blockers or advice) and all(e.unread for e in edits):
            title = general_title = f"Update the lock file to {tool.name} {target}"
            summary = (
                f"Only the lock file is left to change: run `{lock_update.command}` and commit it."
            )
            edits = [Edit(lock.location, "manual", summary), *edits]
        elif edits or blockers or (advice and stays):
            follow_ups = [advice, lock_step]
        elif advice:
            edits = [Edit(_first_declaration(tool), "manual", advice)]
            follow_ups = [lock_step]
        else:
            urgent = (item.part for item in items if item.urgent)
            edits = [at_own_line(edit) for part in urgent for edit in manual_edits(part)]
    else:
        edits += _pin_edits(tool, target, edits)
    follow_ups += dict.fromkeys(
        f"{item.part.message} {item.part.fix.summary}"
        for item in items
        if item.urgent and _is_to_check(item)
    )
    return new_task(
        tool.root,
        f"release {tool.tool} {tool.package}",
        title,
        tool.tool,
        [item.finding for item in items],
        edits,
        package=tool.package,
        from_version=tool.pinned,
        to_version=target,
        lock_update=lock_update,
        general_title=general_title,
        requested=bool(tool.asked),
        blockers=tuple(blockers),
        follow_ups=tuple(filter(None, follow_ups)),
    )


def after_a_sync(task: Task) -> Task:
    """Without the arguments' types, an edit could be wrong and a break be missed."""
    summary = (
        "Run `aztrack sync`, and then `fix` again. An older aztrack synced the catalog, which does "
        f"not hold all that {task.tool} {task.to_version} refuses."
    )
    first = [Edit(edit.location, "manual", summary) for edit in task.edits[:1]]
    return replace(task, edits=tuple(first), follow_ups=(), lock_update=None)


def _title(tool: PinnedTool, target: str, *, general: bool = False) -> str:
    if tool.pinned and release_order(tool.pinned) >= release_order(target):
        return f"Make the code valid for {tool.name} {target}"
    start = f" from {tool.pinned}" if tool.pinned and not general else ""
    return f"Upgrade {tool.name}{start} to {target}"


def _without_an_edit(
    items: Sequence[Item], release: ReleaseSet, edits: Sequence[Edit]
) -> list[Edit]:
    """Return manual edits for the refusals and the changes in behaviour that got no edit."""
    planned: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        planned[edit.location.file].append(edit)
        planned[edit.location.address].append(edit)
    planned.pop("", None)

    def is_planned(part: Finding, at: Location) -> bool:
        """A refusal that is left shows when the result is judged again. A default would not."""
        nearby = (*planned[at.file], *planned[at.address])
        if part.behaviour == "default" and part.tool == "azurerm":
            return any(part.argument in edit.arguments for edit in nearby)
        return bool(nearby) and part.behaviour != "switch"

    return [
        edit
        for item in items
        if _needs_an_edit(item, release) and not _is_to_check(item)
        for edit in manual_edits(item.part)
        if not is_planned(item.part, edit.location)
    ]


def _is_to_check(item: Item) -> bool:
    """Of the changes in behaviour, only those that are sure to happen ask for an edit."""
    return item.part.behaviour not in (None, "default", "value", "switch")


def _needs_an_edit(item: Item, release: ReleaseSet) -> bool:
    """What only the pinned release refuses is ended by the move itself."""
    if item.part.rule != "argument-unavailable":
        return item.rule.about_release
    name = item.part.argument or item.part.resource
    refused = item.scope.incompatibilities(item.subject)
    return any(each.name == name and each.fails_on.overlaps(release) for each in refused)


def _terraform_edits(
    tool: PinnedTool, required: Requirements, target: str, code: Sequence[Edit], tree: Tree
) -> ConstraintPlan:
    """Return the edits to constraints, and those for all that is not known to work on `target`."""
    constraints = [*required.own(tool.tool), *required.remote(tool.tool)]
    allowed = all(each.allows(target) for each in constraints)
    if tool.locked == target and allowed:
        return ConstraintPlan([], None)
    moves = target != (tool.locked or tool.pinned) or not allowed
    edited = {each.file for edit in code for each in edit.replacements}
    ceiling = _ceiling(tool, target, library=required.library)
    wanted = Range(target, moves or bool(edited), ceiling)
    edits, missing = constraint_edits(required, tool.tool, wanted, edited, tree)
    if moves:
        edits += unread_edits(tool, target)
        edits += _unchecked_code(tool, required, target)
    return ConstraintPlan(edits, missing)


def _new_constraint(tool: PinnedTool, required: Requirements, text: str, tree: Tree) -> Edit:
    """Without one, `init -upgrade` installs the newest release and not the target."""
    written = None if required.terragrunt else new_constraint(tool.root, tool.tool, text, tree)
    return written or Edit(_first_declaration(tool), "manual", _constraint_advice(tool, text))


def _constraint_advice(tool: PinnedTool, text: str) -> str:
    return (
        f'The root has no version constraint for {tool.tool}. Give it `version = "{text}"` in '
        "required_providers, so that it cannot install a release that refuses the code."
    )


def _ceiling(tool: PinnedTool, target: str, *, library: bool) -> str | None:
    """Return the first later release that refuses the edited code, or that is another major.

    A library is left open to every release that accepts it, since its callers choose.
    """
    release, later = tool.releases.only(target), tool.releases.newer_than(target)
    refusing = NO_RELEASES
    for _, each in tool.incompatibilities():
        if not each.fails_on.overlaps(release):
            refusing |= each.fails_on & later
        elif successor := each.successor_in(release):
            refusing |= later - successor.releases
    major, newest = next_major(target), later.last
    is_out = newest is not None and release_order(newest.version) >= release_order(major)
    limits = [refusing.first_version, major if is_out and not library else None]
    return min(filter(None, limits), key=release_order, default=None)


def _unchecked_code(tool: PinnedTool, required: Requirements, target: str) -> Iterator[Edit]:
    """Yield a manual edit where the catalog cannot say what the release refuses."""
    own, lock = required.own(tool.tool), required.lock(tool.tool)
    at = own[0].location if own else lock.location if lock else _first_declaration(tool)
    if tool.tool == "azapi":
        if tool.pinned is None or next_major(tool.pinned) != next_major(target):
            summary = (
                f"Follow {tool.name}'s upgrade guide for {target}. The catalog does not hold its "
                "arguments, so the code was not checked against that release."
            )
            yield Edit(at, "manual", summary)
    elif tool.pinned is None:
        summary = (
            f"Check the code again once the constraints allow {tool.name} {target}. No release is "
            "known to be in use, so nothing was checked against that one."
        )
        yield Edit(at, "manual", summary)


def _lock_update(tool: PinnedTool, target: str) -> LockUpdate | None:
    required = tool.requirements
    lock = required.lock(tool.tool) if required else None
    if required is None or lock is None or lock.release == target:
        return None
    command = f"{'terragrunt' if required.terragrunt else 'terraform'} init -upgrade"
    file = lock.location.file
    follow_up = f"Run `{command}` and commit {file}, which names {tool.name} {lock.release}."
    return LockUpdate(command, follow_up)


def _pin_edits(tool: PinnedTool, target: str, planned: Sequence[Edit]) -> list[Edit]:
    """Return a manual edit for the pin, unless `release_edits` has seen to it."""
    if tool.pinned == target or (planned and tool.tool in _WITH_PIN_EDITS):
        return []
    usages = (usage for scope in tool.scopes for usage, _ in scope.subjects[0].declarations)
    origins = [origin for usage in usages if usage.pin for origin in usage.pin.origins]
    spans = (span for each in sorted(origins, key=lambda o: not o.editable) for span in each.spans)
    span = next(spans, None)
    at = Location(span.file, span.line, span.column) if span else _first_declaration(tool)
    return [Edit(at, "manual", f"Install {tool.name} {target}.")]


def _first_declaration(tool: PinnedTool) -> Location:
    places = (at for scope in tool.scopes for each in scope.subjects for at in each.locations)
    first = min(places, default=Location(tool.root))
    return first.own
