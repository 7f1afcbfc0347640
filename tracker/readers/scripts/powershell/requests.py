"""The requests that cmdlets make at an API version of the script's choice."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import product

from tracker.model.usage import go_together
from tracker.readers.choices import cases_of
from tracker.readers.scripts.az_modules import module_of
from tracker.readers.scripts.bodies import json_in
from tracker.readers.scripts.commands import Command, Word
from tracker.readers.scripts.powershell.operations import applied, items_of, member
from tracker.readers.scripts.powershell.parameters import Parameters
from tracker.readers.scripts.requests import Request
from tracker.readers.strings import joined, text_of
from tracker.readers.values import HOLE, UNKNOWN, Field, Object, Value, options

_ARM = "https://management.azure.com"
_WEB = ("invoke-restmethod", "invoke-webrequest", "irm", "iwr")
_SWITCHES = ("usebasicparsing", "skiphttperrorcheck", "skipcertificatecheck", "verbose", "asjob")
_CMDLET = re.compile(r"([a-z]+)-az(?:urerm)?(\w+)")
_WRITES = ("new", "set", "update")
# For these nouns `-ApiVersion` is that of their own type, and any `-ResourceType` is only a scope.
_OWN_TYPES = {
    "resourcelock": "Microsoft.Authorization/locks",
    "policyassignment": "Microsoft.Authorization/policyAssignments",
    "policydefinition": "Microsoft.Authorization/policyDefinitions",
    "policyexemption": "Microsoft.Authorization/policyExemptions",
    "policysetdefinition": "Microsoft.Authorization/policySetDefinitions",
}
_BODY = {
    "properties": ("Prop|erties", "Prop|ertyObject"),
    "sku": ("Sku|Object",),
    "plan": ("Plan|Object",),
    "kind": ("Kind",),
    "location": ("Loc|ation",),
}


def cmdlet_requests(command: Command) -> Iterator[Request]:
    name = command.name.lower()
    if not (name in (*_WEB, "curl", "wget") or "-az" in name or name.startswith("invoke-")):
        return
    given = Parameters(command.arguments, _SWITCHES)
    # In Windows PowerShell `curl` and `wget` are names of Invoke-WebRequest.
    if name in _WEB or (name in ("curl", "wget") and given.word("Uri")):
        yield from _web_request(command, given)
    elif name in ("invoke-azrestmethod", "invoke-azrest"):
        yield from _rest_method(command, given)
    elif not module_of(name) and (url := _arm_path(given)) and given.word("ApiVersion"):
        yield Request(url, _method(command, given), given.value("ApiVersion"))
    elif (cmdlet := _CMDLET.fullmatch(name)) and (version := given.word("Api|Version")):
        yield from _at_version(cmdlet[1], cmdlet[2], version.value, command, given)


def _arm_path(given: Parameters) -> Word | None:
    """What a team's function from another file is given beside an API version."""
    words = (*given.positional, *(each.word for each in given.named))
    return next((w for w in words if "/providers/microsoft." in text_of(w.value).lower()), None)


def _method(command: Command, given: Parameters) -> Value:
    return given.value("Me|thod", "CustomMethod") or ("get" if command.complete else UNKNOWN)


def _web_request(command: Command, given: Parameters) -> Iterator[Request]:
    if url := given.word("Ur|i", position=0):
        body = given.word("B|ody")
        # A GET sends a hashtable as its query.
        query = body.value if body and isinstance(body.value, Object) else Object({})
        version = member(query, "api-version") if "api-version" in query.fields else None
        yield Request(url, _method(command, given), version, body and json_in(body))


def _rest_method(command: Command, given: Parameters) -> Iterator[Request]:
    method, payload = _method(command, given), given.word("Pay|load")
    body = payload and json_in(payload)
    if version := given.word("Api|Version"):
        in_group = given.word("ResourceG|roupName")
        scope: Value = (
            "/subscriptions/name/resourceGroups/name" if in_group else "/subscriptions/name"
        )
        namespace = given.value("ResourceP|roviderName")
        if namespace is not None or not command.complete:
            types = given.value("ResourceT|ype")
            scope = applied(_child_id, UNKNOWN if namespace is None else namespace, types)
        yield from _requests(scope, version.value, command, method, body)
        return
    url = given.word("Pat|h", "U|ri", position=0) or Word(UNKNOWN, command.place)
    # `-ResourceId` names the audience of another service's token.
    to_arm = not given.word("ResourceI|d")
    for each in options(url.value):
        hidden = UNKNOWN if text_of(each).endswith(HOLE) else None
        whole = joined([_ARM, each]) if to_arm and text_of(each).startswith("/") else each
        yield Request(Word(whole, url.place), method, hidden, body, to_arm)


def _at_version(
    verb: str, noun: str, version: Value, command: Command, given: Parameters
) -> Iterator[Request]:
    named = given.value("ExtensionResourceT|ype") or given.value("ResourceT|ype")
    resource_id = given.value("ResourceI|d", "Id")
    is_generic = noun in ("resource", "resourceaction")
    if noun in _OWN_TYPES:
        target = _id_of(_OWN_TYPES[noun])
    elif noun.startswith("apimanagement") or not (is_generic or named or resource_id):
        return
    elif verb == "move" or (verb in ("get", "find") and is_generic and _lists(command, given)):
        target = "/subscriptions/name/resources"
    elif resource_id is not None and not given.word("ExtensionResourceT|ype"):
        target = resource_id
    else:
        target = applied(partial(_id_of, parent=given.value("ParentResource")), named or UNKNOWN)
    writes = verb in _WRITES and is_generic
    yield from _requests(target, version, command, "put" if writes else "get", _body(given))


def _lists(command: Command, given: Parameters) -> bool:
    """Without a name the type is only a filter, on a list that Microsoft.Resources gives."""
    names_one = given.word("N|ame", "ResourceN|ame", "ResourceI|d", "Id", "IsCollection")
    is_filtered = given.word("ResourceT|ype", "ResourceG|roupName")
    return command.complete and bool(is_filtered) and not names_one


def _requests(
    target: Value, version: Value, command: Command, method: Value, body: Value
) -> Iterator[Request]:
    """A branch that sets both the type and the version gives only that pair."""
    for (one, chosen), (its_version, also) in product(cases_of(target), cases_of(version)):
        if go_together(chosen, also):
            yield Request(Word(one, command.place), method, its_version or UNKNOWN, body, True)


def _id_of(arm_type: Value, parent: Value = None) -> Value:
    namespace, *types = text_of(arm_type).split("/")
    if parent is not None:
        return joined(["/providers/", namespace, "/", parent, "/", "".join(types[-1:]), "/name"])
    return _child_id(namespace, "/".join(types))


def _child_id(namespace: Value, types: Value) -> Value:
    names = [name for each in items_of(types) for name in text_of(each).split("/") if name]
    return joined(["/providers/", namespace, *(f"/{name}/name" for name in names)])


def _body(given: Parameters) -> Value:
    words = {name: given.word(*spellings) for name, spellings in _BODY.items()}
    if given.word("IsFull|Object"):
        return given.value(*_BODY["properties"])
    return Object({name: Field(name, w.value, w.place) for name, w in words.items() if w})
