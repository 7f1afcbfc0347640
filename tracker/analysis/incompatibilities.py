"""What in a subject's code some release of its tool does not accept."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from tracker.analysis.properties import targets_of
from tracker.analysis.subject import Subject, Use, places
from tracker.catalog.timelines import ResourceLine
from tracker.catalog.view import CatalogView
from tracker.model.arm import ancestors
from tracker.model.masks import union
from tracker.model.resources import Argument
from tracker.model.usage import Location


class Successor(NamedTuple):
    name: str
    releases: int
    caution: str = ""
    """How its value differs, to follow its name."""

    def __str__(self) -> str:
        return self.name + self.caution


@dataclass(frozen=True)
class Hazard:
    kind: Literal["resource", "argument", "value", "required"]
    name: str
    locations: list[Location]
    breaks: int
    """The releases on which the code fails as it is written, for this cause and not a parent's."""
    blocks: int = 0
    """The releases on which no edit keeps what the code does."""
    value: str | None = None
    successors: tuple[Successor, ...] = ()
    deletion: str | None = None
    """What can be deleted with nothing lost, as a switch that is off can."""
    parts: tuple["Hazard", ...] = ()
    """For a block, what is in use in it and has a successor of its own."""

    @property
    def label(self) -> str:
        if self.kind != "value":
            return self.name
        return f'{self.name} = "{self.value}"' if self.value else f"the value of {self.name}"

    def successor_in(self, release: int) -> Successor | None:
        return next(
            (successor for successor in self.successors if successor.releases & release), None
        )

    def moves(self, release: int) -> str:
        """Where the parts of a block that is gone went, as a phrase; empty if nowhere."""
        moved = {part.name: heir for part in self.parts if (heir := part.successor_in(release))}
        outermost = (name for name in moved if moved.keys().isdisjoint(ancestors(name)))
        return ", ".join(f"move {name} to {moved[name]}" for name in outermost)

    def edit_for(self, release: int) -> str:
        """What moving to a release that it breaks on asks for, as a phrase."""
        if self.kind == "required":
            return f"set {self.name}, which becomes required"
        if successor := self.successor_in(release):
            return f"replace {self.label} with {successor}"
        if moves := self.moves(release):
            return moves
        if self.deletion:
            return f"delete {self.deletion}, which loses nothing"
        return f"do without {self.label}"


def find_hazards(subject: Subject, releases: int, view: CatalogView) -> list[Hazard]:
    """Those that concern any of these releases."""
    line = subject.line
    if line is None:
        return []
    hazards = []
    if (absent := line.releases.everything & ~line.present) & releases:
        successors = _resource_successors(line, view)
        hazards.append(
            Hazard("resource", line.name, subject.locations, absent, absent, None, successors)
        )

    written: dict[str, list[Use]] = defaultdict(list)
    for use in subject.written():
        # A name that no release knows is the tool's own error to report.
        if use.argument and line.listing(use.argument) & (
            line.releases.known | subject.release_bit
        ):
            written[use.argument].append(use)
    parents = {name.rpartition(".")[0] for name in written}
    for name, uses in written.items():
        if releases & line.present & ~line.having(name):
            hazards.append(_missing(line, name, uses, name in parents, view))
        if name in line.enumerated:
            hazards += _refused(line, name, uses)
    hazards = [
        _with_parts(hazard, hazards) if hazard.name in parents else hazard for hazard in hazards
    ]
    return hazards + list(_required(subject, line, hazards))


def _resource_successors(line: ResourceLine, view: CatalogView) -> tuple[Successor, ...]:
    """The first stands for them all, and its wording names the others."""
    named = (view.resource(line.tool, name) for name in view.resource_successors(line))
    heirs = [heir for heir in named if heir]
    if not heirs:
        return ()
    others = " or ".join(heir.name for heir in heirs[1:])
    return (Successor(heirs[0].name, heirs[0].present, others and f" (or, as fits, {others})"),)


def _with_parts(block: Hazard, hazards: list[Hazard]) -> Hazard:
    parts = (
        hazard for hazard in hazards if hazard.successors and block.name in ancestors(hazard.name)
    )
    return replace(block, parts=tuple(parts))


def _missing(
    line: ResourceLine, name: str, uses: list[Use], has_children: bool, view: CatalogView
) -> Hazard:
    lacking = line.present & ~line.having(name)
    succession = view.succession(line)
    # What a block did can move to a resource of its own.
    named = (other for part in (name, *ancestors(name)) for other in succession.named_for(part))
    heirs = filter(None, (view.resource(line.tool, other) for other in named))
    successors = (
        *(
            Successor(other, line.listing(other), _caution(line, uses[0].form, other))
            for other in succession.of(name)
        ),
        *(
            Successor(heir.name, heir.present, ", a resource of its own")
            for heir in heirs
            if heir.name != line.name
        ),
    )
    parent, _, leaf = name.rpartition(".")
    kept, deletion = union(successor.releases for successor in successors), None
    if all(use.deletable for use in uses):
        # A block left without its `enabled = false` would switch the feature on.
        switch = parent and leaf == "enabled" and uses[0].switched_off
        kept, deletion = lacking, f"the {parent} block" if switch else name
    elif parent and leaf == "enabled":
        # Once a block has no such switch, being there switches it on.
        kept |= line.having(parent) | union(map(line.listing, succession.of(parent)))
        deletion = name if all(use.values == ["true"] for use in uses) else None
    # Whether anything is lost with a block is for its children to say.
    blocks = 0 if has_children else lacking & ~kept
    own_fault = lacking & line.having(parent) if parent else lacking
    return Hazard("argument", name, places(uses), own_fault, blocks, None, successors, deletion)


def _caution(line: ResourceLine, old: Argument | None, successor: str) -> str:
    """Copying a value across is wrong where the sense is reversed or the values are others."""
    new = line.argument(successor, line.releases.known)
    if old is None or new is None:
        return ""
    if new.values and not {value.lower() for value in old.values} & {
        value.lower() for value in new.values
    }:
        return f" (one of {', '.join(new.values[:6])}{', …' * (len(new.values) > 6)})"
    sent = [(a, b) for a in targets_of(old) for b in targets_of(new) if a.path == b.path]
    if any(a.translation or b.translation for a, b in sent):
        opposite = any(a.value_for("true") == b.value_for("false") for a, b in sent)
    else:
        opposite = ("disable" in old.name) != (
            "disable" in new.name
        ) and "enable" in old.name + new.name
    return " (with the opposite value)" if opposite else ""


def _refused(line: ResourceLine, name: str, uses: list[Use]) -> Iterator[Hazard]:
    by_value: dict[str, list[Use]] = defaultdict(list)
    for use in uses:
        for value in use.setting.values:
            if isinstance(value, str) and value:
                by_value[value.lower()].append(use)
    for value, holders in by_value.items():
        refusing = line.refusing(name, value)
        if refusing and line.listing(name) & ~refusing:
            names = {
                new
                for form, _ in line.variants[name]
                for old, new in form.renamed
                if old.lower() == value
            }
            successors = tuple(
                Successor(name, line.listing(name) & ~line.refusing(name, new), f' = "{new}"')
                for new in sorted(names)
            )
            blocks = refusing & ~union(successor.releases for successor in successors)
            yield Hazard(
                "value",
                name,
                places(holders),
                refusing,
                blocks,
                line.spelling(name, value),
                successors,
            )


def _required(subject: Subject, line: ResourceLine, others: list[Hazard]) -> Iterator[Hazard]:
    newly = {name: mask for name, mask in line.required.items() if not mask & subject.release_bit}
    unset: dict[str, list[Location]] = defaultdict(list)
    for usage, uses in subject.declarations if newly else ():
        given = {use.name: use.setting for use in uses}
        for name in newly.keys() - given.keys() if usage.complete else ():
            parent = name.rpartition(".")[0]
            if not parent:
                unset[name].append(usage.location)
            elif parent in given and given[parent].is_whole_block and not given[parent].defaulted:
                unset[name].append(given[parent].location)
    for name, locations in sorted(unset.items()):
        # Where it replaces something in use, that finding already asks for it.
        asked_for = union(
            hazard.breaks for hazard in others if any(s.name == name for s in hazard.successors)
        )
        yield Hazard("required", name, locations, newly[name] & ~asked_for)
