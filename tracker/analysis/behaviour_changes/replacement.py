"""The arguments through which an upgrade can come to replace a resource."""

from tracker.analysis.behaviour_changes.change import BehaviourChange
from tracker.analysis.mapped_settings import MappedSetting
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.model.resources import Argument


def newly_replacing(
    timeline: ResourceTimeline, name: str, old: ReleaseSet, new: ReleaseSet
) -> BehaviourChange | None:
    """Return the change if only the new release replaces the resource when this argument changes."""
    was, now = timeline.schema(name, old), timeline.schema(name, new)
    # Without a type, nothing is known about replacement either.
    if not (was and now and was.type and now.forces_replacement) or was.forces_replacement:
        return None
    effect = f"replaces the resource when {name} changes, which it did not before"
    advice = f"Check that the plan shows no change to {name} after the upgrade."
    return BehaviourChange(
        "replacement", name, effect, advice, old_name=name, replaces=True, latent=True
    )


def replacing_value(
    timeline: ResourceTimeline, mapped: MappedSetting, old: ReleaseSet, new: ReleaseSet
) -> BehaviourChange | None:
    """Return the change if the upgrade needs another value for an argument that forces replacement."""
    name = mapped.name
    was, now = timeline.schema(name, old), timeline.schema(name, new)
    if not (was and now and now.forces_replacement):
        return None
    if any(_takes(was, value) and not _takes(now, value) for value in filter(None, mapped.values)):
        effect = f"needs another value for {name}, and a change of it replaces the resource"
        advice = "Check that the plan replaces nothing once the value is changed."
        return BehaviourChange("replacement", name, effect, advice, old_name=name, replaces=True)
    return None


def _takes(argument: Argument, value: str) -> bool:
    if argument.exact_case or not argument.values:
        return not argument.values or value in argument.values
    return value.lower() in map(str.lower, argument.values)
