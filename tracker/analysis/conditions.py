"""Deciding the conditions of notices for one declaration."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from tracker.analysis.images import IMAGE_PROPERTY, images
from tracker.analysis.mapped_settings import ArmProperty, MappedSetting
from tracker.analysis.relatives import Relatives
from tracker.analysis.runtimes import runtimes
from tracker.analysis.sent_values import Sent, SentValues
from tracker.model.resource_ids import type_in_id
from tracker.model.retirements import RUNTIME_PROPERTIES, Condition
from tracker.model.usage import Element, Setting, go_together, outside_lists, without_choices

_OTHER_RESOURCE = ("parent", "plan")


class Conditions:
    def __init__(self, sent: SentValues, relatives: Relatives) -> None:
        self._sent = sent
        self._relatives = relatives
        self._values: dict[tuple[str, str | None], list[Sent]] = {}

    def hits(self, condition: Condition) -> list[Sent]:
        """Return the values that meet a condition.

        Each holds only as much of its value as the condition names, since the rest may be a secret.
        """
        if condition.on in _OTHER_RESOURCE:
            return [hit for other in self._others(condition) for hit in other._own_hits(condition)]
        return self._own_hits(condition)

    def all_hold(self, conditions: Iterable[Condition], element: Element = ()) -> bool:
        """`element` is that of the value which met the notice's first condition."""
        return all(
            self._holds(each, element) or (each.or_unknown and self.undecided(each, element))
            for each in conditions
        )

    def any_may_hold(self, conditions: Iterable[Condition], element: Element = ()) -> bool:
        return any(
            self._holds(each, element) or self.undecided(each, element) for each in conditions
        )

    def undecided(self, condition: Condition, element: Element = ()) -> bool:
        """Return whether the property may hold a value that could not be read from the code."""
        if condition.on in _OTHER_RESOURCE:
            others = self._others(condition)
            return not others or any(other._hidden_in(condition) for other in others)
        if parts := self._parts_deciding(condition):
            return any(part.undecided(condition) for part in parts)
        within = _within(condition, element)
        return any(go_together(within, hidden) for hidden in self._hidden_in(condition))

    def _others(self, condition: Condition) -> "list[Conditions]":
        return self._plans if condition.on == "plan" else self._parents

    @cached_property
    def _plans(self) -> "list[Conditions]":
        return [Conditions(each, self._relatives) for each in self._relatives.plans(self._sent)]

    @cached_property
    def _parents(self) -> "list[Conditions]":
        return [Conditions(each, self._relatives) for each in self._relatives.parents(self._sent)]

    @cached_property
    def _other_parts(self) -> "list[Conditions]":
        parts = self._relatives.other_parts(self._sent)
        return [Conditions(each, self._relatives) for each in parts]

    def _parts_deciding(self, condition: Condition) -> "list[Conditions]":
        return self._other_parts if self._other_parts and not self.values_of(condition) else []

    def _holds(self, condition: Condition, element: Element) -> bool:
        if parts := self._parts_deciding(condition):
            return any(part._holds(condition, ()) for part in parts)
        within = _within(condition, element)
        return any(go_together(within, hit.element) for hit in self.hits(condition))

    def _hidden_in(self, condition: Condition) -> list[Element]:
        if condition.property.lower() in (IMAGE_PROPERTY, *RUNTIME_PROPERTIES):
            return [] if self.values_of(condition) else [()]
        if condition.test == "refers-to":
            values = self.values_of(condition)
            if values and all(any(self._types_referred_to(sent)) for sent in values):
                return []
        return self._sent.may_hide(condition.property, condition.key)

    def values_of(self, condition: Condition) -> list[Sent]:
        key = (path := condition.property.lower()), condition.key
        if key not in self._values:
            if path in RUNTIME_PROPERTIES:
                self._values[key] = runtimes(self._sent, self._relatives, path)
            elif path == IMAGE_PROPERTY:
                self._values[key] = images(self._sent)
            else:
                self._values[key] = self._sent.of(condition.property, condition.key)
        return self._values[key]

    def _own_hits(self, condition: Condition) -> list[Sent]:
        values = self.values_of(condition)
        if condition.test == "set":
            return self._switching_on(condition, values)
        if condition.test == "absent":
            return list(self._absences(condition, values))
        if condition.test == "refers-to":
            return [
                sent._replace(value=wanted)
                for sent in values
                for wanted in condition.values
                if wanted.lower() in self._types_referred_to(sent)
            ]
        return [
            sent._replace(value=part)
            for sent in values
            if sent.value is not None and (part := condition.matching_part(sent.value))
        ]

    def _types_referred_to(self, sent: Sent) -> list[str]:
        types = (
            [type_in_id(sent.value)]
            if sent.value
            else map(self._relatives.type_of, sent.mapped.setting.refers_to)
        )
        return [arm_type.lower() for arm_type in types if arm_type]

    def _switching_on(self, condition: Condition, values: list[Sent]) -> list[Sent]:
        """Return the settings that give a property, or something inside it, a value other than false."""
        if values or condition.key:
            # What is unknown may be false or null, unless it is the id of a resource.
            values = [sent for sent in values if not sent.unknown or sent.mapped.setting.refers_to]
        else:
            inside = self._sent.inside(condition.property)
            values = [sent for sent in inside if not sent.mapped.setting.defaulted]
        return [sent._replace(value=None) for sent in values if sent.value not in ("false", "")]

    def _absences(self, condition: Condition, values: list[Sent]) -> Iterator[Sent]:
        """Yield a value that stands for each object that is wholly known and lacks the property."""
        sent, path = self._sent, condition.property
        if not sent.can_set(path):
            return
        given = [each.element for each in (*values, *(() if condition.key else sent.inside(path)))]
        given += sent.may_hide(path, condition.key)
        locations = {each.element: each.mapped.setting.location for each in sent.beside(path)[::-1]}
        name = ".".join(filter(None, (path, condition.key)))
        for element in [each for each in locations if each] or [()]:
            if not any(go_together(element, other) for other in given):
                in_list = without_choices(element)
                location = locations[element] if in_list else sent.declaration.usage.location
                mapped = MappedSetting(
                    Setting(name, location), None, (ArmProperty(sent.arm_type, name),)
                )
                yield Sent(mapped, path, None, element)


def _within(condition: Condition, element: Element) -> Element:
    """Return as much of the first condition's element as a further condition must share."""
    if condition.on == "element":
        return element
    return () if condition.on in _OTHER_RESOURCE else outside_lists(element)
