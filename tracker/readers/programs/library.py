"""What the languages' operators and libraries do to strings, lists and dictionaries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tracker.readers.programs import formats
from tracker.readers.programs.texts import (
    Entries,
    Folded,
    Imported,
    Items,
    Option,
    Text,
    Thing,
    combined,
    concatenated,
    constant,
    given,
    texts_in,
    the_text,
    unknown,
    version_in,
    with_version,
)
from tracker.readers.source import Place
from tracker.readers.values import HOLE

VERSION_KEY = re.compile(r"(?i)api_?version")
# Of a URL, a request or an enum's member, these give the string itself.
_OWN_TEXT = ("absoluteuri", "href", "requesturi", "searchparams", "uri", "url", "value")
_QUERY = ("query", "rawquery", "search")
# Names are in lower case. These give what they are called on, if it is a string, or else are given.
_UNCHANGED = re.compile(
    r"to(?:string|uri|lower\w*)|lower|str(?:ing)?|strip|trim(?:space)?|(?:url)?encode(?:uri\w*)?"
    r"|(?:query|path)escape|escape(?:data|uri)string|quote|stringify|dumps|urlsearchparams|freeze"
    r"|ptr|stringptr|uri|url|(?:uri|string)builder|parse|resourcetype|resourceidentifier"
    r"|copy|list|tuple|dedent|which"
)
_BUILDS = re.compile(
    r"format|sprintf|\w*join\w*|concat|replace\w*|append\w*|writestring|dict|push"
    r"|split|items|entries|extend|combine|[lr]strip|trim\w*|getenv"
)
_APPENDS = ("append", "appendpath", "push", "add", "write", "writestring")
_MOST_ITEMS = 500


class Arguments(NamedTuple):
    listed: Items
    named: Mapping[str, Folded]

    @property
    def api_version(self) -> Folded:
        return next((v for key, v in self.named.items() if VERSION_KEY.fullmatch(key)), ())

    def at(self, position: int) -> Folded:
        items = self.listed.items
        return items[position] if position < len(items) else ()


def passes_on(name: str) -> bool:
    """Whether a function only makes a string or a collection from what it is given."""
    return bool(_UNCHANGED.fullmatch(name.lower()) or _BUILDS.fullmatch(name.lower()))


def result(name: str, on: Folded | None, arguments: Arguments, place: Place) -> Folded | None:
    """What a function or method of a library returns, or leaves in what it changes, if that is known."""
    name, items = name.lower(), arguments.listed.items
    is_method = bool(on) and any(_is_known(thing) for thing, _ in on or ())
    operands = [on, *items] if on and is_method else list(items)
    if pair := version_pair(items):
        if pair[0] and _has(items[0], "/"):  # `AddQueryString(url, "api-version", version)`
            return with_version(items[0], pair[1], place)
        return with_member(on or (), "api-version", pair[1], place)
    if name == "require" and (module := the_text(arguments.at(0))):
        return [Option(Imported(module))]
    if name == "dict" or (name == "update" and on):
        merged = (each.entries for value in operands for each, _ in value if type(each) is Entries)
        return [Option(Entries({k: v for m in (*merged, arguments.named) for k, v in m.items()}))]
    if name in ("get", "getenv", "getvalueordefault", "getvalue") and _is_key(arguments.at(0)):
        key, default = the_text(items[0]), arguments.at(1) or arguments.named.get("default", ())
        found = [each for thing, _ in on or unknown(place) for each in member(thing, key, place)]
        return or_default(found, default)
    if on is not None and (changed := _changed(name, on, arguments, place)) is not None:
        return changed
    if name in ("uri", "url", "urljoin") and len(items) == 2:
        return formats.resolved(items[::-1] if name == "url" else items, place)
    if name.startswith("newrequest") or name == "httprequestmessage":
        return next((each for each in items if _has(each, "/")), None)
    if not operands:
        return [Option(Text(()))] if name.endswith("builder") else None
    return _of_operands(name, operands, arguments.named, place)


def _of_operands(
    name: str, operands: Sequence[Folded], named: Mapping[str, Folded], place: Place
) -> Folded | None:
    first, *rest = operands
    if name == "format" and rest and not _has(first, "{") and _has(rest[0], "{0"):
        first, *rest = rest  # .NET takes a culture first.
    match name:
        case "format" | "sprintf":
            is_percent = name == "sprintf" or not _has(first, "{")
            return formats.formatted(
                first, formats.PERCENT if is_percent else formats.BRACES, rest, named, place
            )
        case "join" | "joinpath" | "joinpaths" | "combine":
            return formats.joined(operands, place)
        case "concat":
            return added(operands, place)
        case "append":
            return added([first, [Option(Items(tuple(rest)))]], place)
        case "replace" | "replaceall" if len(rest) > 1 and (old := the_text(rest[0])):
            return formats.substituted(first, re.escape(old), lambda _: rest[1], place)
        case "rstrip" | "trimend" | "trimsuffix" | "trimright" | "lstrip" | "trimstart":
            return first  # What they take off a URL is a slash, and a second one changes nothing.
        case "split" if not rest:
            return [Option(formats.words(each)) for each in texts_in(first)]
        case "items" | "entries":
            return [Option(_pairs(each, place)) for each, _ in first if type(each) is Entries]
    return first if _UNCHANGED.fullmatch(name) else None


def _changed(name: str, on: Folded, arguments: Arguments, place: Place) -> Folded | None:
    """The methods that add to a list or a builder. Any other change leaves what is known."""
    is_list = any(isinstance(thing, Items) for thing, _ in on)
    if is_list and name in _APPENDS:
        return added([on, [Option(arguments.listed)]], place)
    if is_list and name in ("extend", "addrange"):
        return added([on, arguments.at(0)], place)
    if name == "reset":
        return arguments.at(0)
    if name in _APPENDS and name != "add" and not any(type(t) is Entries for t, _ in on):
        is_pair = name == "append" and len(arguments.listed.items) == 2  # A query's parameter
        return on if is_pair else concatenated([on or [Option(Text(()))], arguments.at(0)], place)
    if name == "appendformat":
        rest = arguments.listed.items[1:]
        return concatenated(
            [on, formats.formatted(arguments.at(0), formats.BRACES, rest, {}, place)], place
        )
    return on if re.match("append|add|set", name) and any(_is_known(t) for t, _ in on) else None


def version_pair(items: Sequence[Folded]) -> tuple[int, Folded] | None:
    """The position of `"api-version"` among a call's arguments, and the argument after it."""
    keys = (n for n, each in enumerate(items[:-1]) if the_text(each) == "api-version")
    return next(((n, items[n + 1]) for n in keys), None)


def added(operands: Sequence[Folded], place: Place) -> Folded:
    if not any(isinstance(thing, Items) for value in operands for thing, _ in value):
        return concatenated(operands, place)

    def lists(*things: Thing) -> Items:
        each = [t if isinstance(t, Items) else Items((unknown(place),), False) for t in things]
        items = tuple(item for one in each for item in one.items)
        return Items(
            items[:_MOST_ITEMS], len(items) <= _MOST_ITEMS and all(one.exact for one in each)
        )

    return combined(operands, place, lists)


def or_default(value: Folded, default: Folded) -> Folded:
    kept = [each for each in value if the_text([each]) != ""]
    is_certain = kept and len(kept) == len(value) and all(_is_known(thing) for thing, _ in kept)
    return kept if is_certain else [*kept, *default]


def member(thing: Thing, key: int | str | None, place: Place) -> Folded:
    match thing:
        case Entries(entries) if isinstance(key, str) and key in entries:
            return entries[key]
        case Items(items, True) if isinstance(key, int) and key < len(items):
            return items[key]
        case Imported(path) if isinstance(key, str):
            return [Option(Imported(f"{path}.{key}"))]
        case Text() | Entries() if str(key).lower() in _OWN_TEXT:
            return [Option(thing)]
    return unknown(place)


def with_member(before: Folded, key: str, value: Folded, place: Place) -> Folded:
    """An object, a URL or a request, once one of its members or query parameters has been set."""
    found: list[Option] = []
    for option in before or unknown(place):
        thing, lowered = option.thing, key.lower()
        version = value if lowered == "api-version" else ()
        if lowered in _QUERY:
            version = [each for query, own in value for each in given(version_in(query), own)]
        if isinstance(thing, Entries) and version and "Path" in thing.entries:  # Go's `url.URL`
            found += with_version(given(thing.entries["Path"], option.choices), version, place)
        elif isinstance(thing, Entries):
            found.append(Option(Entries({**thing.entries, key: value}), option.choices))
        elif version:
            found += with_version([option], version, place)
        elif lowered == "path" and isinstance(thing, Text):
            found += concatenated([[option], [Option(constant("/", place))], value], place)
        else:
            found.append(option)
    return found


def each_item(listed: Folded, loop: object, place: Place) -> Iterator[Option]:
    for thing, choices in listed or unknown(place):
        if isinstance(thing, Entries):
            thing = Items(tuple([Option(constant(key, place))] for key in thing.entries))
        items = thing.items if isinstance(thing, Items) and thing.items else [unknown(place)]
        for number, item in enumerate(items):
            yield from given(item, {**choices, loop: number})


def _is_known(thing: Thing) -> bool:
    return thing.text != HOLE if isinstance(thing, Text) else isinstance(thing, Items | Entries)


def _has(value: Folded, part: str) -> bool:
    return any(part in each.text for each in texts_in(value))


def _is_key(value: Folded) -> bool:
    return bool(value) and not _has(value, "/")


def _pairs(mapping: Entries, place: Place) -> Items:
    pairs = (Items(([Option(constant(k, place))], v)) for k, v in mapping.entries.items())
    return Items(tuple([Option(pair)] for pair in pairs))
