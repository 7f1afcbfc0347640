"""Whether a declaration makes a side call, such as a storage account looking up a key vault."""

import re
from functools import cache

from msgspec.structs import replace

from tracker.analysis.subject import Declaration, Subject
from tracker.model.arm import namespace_of
from tracker.model.resources import Call

# What arguments call a type, where that is not its own name.
_OTHER_NAMES = {"virtualnetwork": ("vnet", "subnet"), "managedcluster": ("kubernetescluster",)}


def is_made(call: Call, declaration: Declaration, subject: Subject) -> bool | None:
    """Return whether the declaration makes the call, or None if that cannot be told.

    The catalog lists every side call that a provider's resource can make, and for most not what
    triggers it. Such a call is made where an argument that holds the other resource's id is set.
    """
    if not declaration.makes(call):
        return False
    if not call.side or call.when or call.unless:
        return True
    if subject.timeline is None:
        return False  # The reader saw that no deployment depends on the version.
    if namespace_of(call.arm_type) == "microsoft.resources":
        return None  # `resource_id` can be anything's.
    is_id = _id_names(call.arm_type).search
    arguments = [name for name in subject.timeline.schemas if is_id(name.lower().replace("_", ""))]
    if not arguments:
        return None
    if any(
        mapped.argument in arguments and not mapped.switched_off for mapped in declaration.settings
    ):
        return True
    may_be_set = any(declaration.makes(replace(call, when=name)) for name in arguments)
    return None if may_be_set or not declaration.usage.complete else False


@cache
def _id_names(arm_type: str) -> re.Pattern[str]:
    """Match an argument's name, without underscores, that an id of the type has: `keyvaultkeyid`."""
    kind = re.sub(r"(?<=ss)es$|s$", "", re.sub(r"ies$", "y", arm_type.lower().rpartition("/")[2]))
    names = "|".join(map(re.escape, (kind, *_OTHER_NAMES.get(kind, ()))))
    return re.compile(rf"(?:{names})\w*(?:ids?|ur[il])$")
