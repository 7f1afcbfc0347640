"""Finding the strings of a program that hold an API version, or get one from a call."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from tracker.model.arm import API_VERSION
from tracker.model.resource_ids import ARM_HOST
from tracker.readers.programs import forms, library
from tracker.readers.programs.call_sites import at_call_sites
from tracker.readers.programs.evaluator import Evaluator
from tracker.readers.programs.frames import Frame
from tracker.readers.programs.library import Arguments
from tracker.readers.programs.purposes import http_method
from tracker.readers.programs.reach import reached_by
from tracker.readers.programs.texts import (
    Entries,
    Folded,
    Text,
    given,
    texts_in,
    unknown,
    version_in,
    with_version,
)
from tracker.readers.rest.urls import parse_url
from tracker.readers.values import HOLE

_SIGN = rf"""(?i)api-version|{ARM_HOST}|providers/|["']20\d\d-\d\d-\d\d[a-z-]*["']"""
_URL_KEY = re.compile(r"(?i)(?:request_?)?ur[il]|path(?:template)?|resource_?id|endpoint")
_QUERY_KEY = re.compile(r"(?i)qs|(?:raw)?query|(?:query|search)?_?param(?:eter)?s")
_TAKES_VERSION = re.compile(r"(?i)request|ur[il]|(?<![a-z])(?:arm|rest)|(?-i:Arm|Rest)")


class Url(NamedTuple):
    text: Text
    node: Node
    """The expression that builds it."""
    at: Node
    counts: bool


def urls_in(evaluator: Evaluator) -> Iterator[Url]:
    code = evaluator.code
    for node in reached_by(code, _SIGN):
        only_refers = isinstance(code.form(node), forms.Name | forms.Member | forms.Same)
        if only_refers or _is_operand(evaluator, node):
            continue
        for text, at, counts in at_call_sites(
            evaluator, node, partial(_read, evaluator, node), _is_open
        ):
            yield Url(text, node, at, counts)


def _is_operand(evaluator: Evaluator, node: Node) -> bool:
    outer = evaluator.code.form(next(evaluator.code.ancestors(node), None))
    return isinstance(outer, forms.Operation) and outer.operator == "+"


def _is_open(text: Text) -> bool:
    url = parse_url(text.text)
    is_whole = url and "/" in (url.arm_type or "") and url.version and HOLE not in url.version
    return HOLE in text.text and not is_whole


def _read(evaluator: Evaluator, node: Node, frame: Frame) -> list[Text]:
    code = evaluator.code
    found: Folded = ()
    match form := code.form(node):
        case forms.String() | forms.Operation("+" | "%", _, _):
            found = evaluator.value(node, frame)
        case forms.Assignment([(target, _)]) if variable := code.holder(target):
            changes = (b for b in variable.bindings if b.how in ("+=", "member") and b.node == node)
            found = [each for b in changes for each in evaluator.bound(variable, b, frame)]
        case forms.Call():
            is_built = node not in code.called and any(
                map(_has_version, _texts(evaluator, node, frame))
            )
            found = (
                evaluator.value(node, frame) if is_built else _sent(evaluator, node, form, frame)
            )
        case forms.Collection(entries, True):
            arguments = evaluator.arguments(entries, frame)
            url = _url_in(arguments)
            found = _with_query(evaluator, node, url, _query_version(arguments)) if url else ()
    return [text for text in texts_in(found) if _has_version(text)]


def _texts(evaluator: Evaluator, node: Node, frame: Frame) -> Iterator[Text]:
    return texts_in(evaluator.value(node, frame))


def _has_version(text: Text) -> bool:
    return "api-version=" in text.text.lower()


def _sent(evaluator: Evaluator, node: Node, call: forms.Call, frame: Frame) -> Folded:
    """The URL among a call's arguments, with a version from another."""
    receiver, name = evaluator.code.method(call)
    arguments, place = evaluator.arguments(call.arguments, frame), evaluator.code.place(node)
    url, sends = _url_in(arguments), http_method(name) is not None
    queries = [*arguments.listed.items, evaluator.value(receiver, frame) if sends else ()]
    if version := _query_version(arguments) or [v for q in queries for v in _version_of(q)]:
        return _with_query(evaluator, node, url or (unknown(place) if sends else ()), version)
    parsed = [each for text in texts_in(url) if (each := parse_url(text.text))]
    if node in evaluator.code.called or not parsed:
        return ()
    if version := arguments.api_version or _only_date(arguments, name):
        return _with_query(evaluator, node, url, version)
    # ARM refuses a request without a version, so something that is not seen adds one.
    has_provider = all("/providers/microsoft." in text.text.lower() for text in texts_in(url))
    is_arm = sends and all(u.arm_type and (has_provider or u.is_arm == "by host") for u in parsed)
    only_prepares = evaluator.value(node, frame) == url  # Its query can still be set.
    return _with_query(evaluator, node, url, unknown(place)) if is_arm and not only_prepares else ()


def _with_query(evaluator: Evaluator, node: Node, url: Folded, version: Folded) -> Folded:
    bare = [each for each in url if isinstance(each.thing, Text) and not _has_version(each.thing)]
    return with_version(bare, version, evaluator.code.place(node)) if bare and version else ()


def _url_in(arguments: Arguments) -> Folded:
    named = [value for key, value in arguments.named.items() if _URL_KEY.fullmatch(key)]
    paths = (
        v for v in (*named, *arguments.listed.items) if any("/" in t.text for t in texts_in(v))
    )
    return next(paths, named[0] if named else ())


def _version_of(query: Folded) -> Folded:
    """From query parameters, or from options that hold some and no URL of their own."""
    found = [each for thing, own in query for each in given(version_in(thing), own)]
    for thing, own in query:
        if isinstance(thing, Entries) and not any(map(_URL_KEY.fullmatch, thing.entries)):
            inner = (value for key, value in thing.entries.items() if _QUERY_KEY.fullmatch(key))
            found += (each for value in inner for each in given(_version_of(value), own))
    return found


def _query_version(arguments: Arguments) -> Folded:
    queries = (value for key, value in arguments.named.items() if _QUERY_KEY.fullmatch(key))
    return [each for query in queries for each in _version_of(query)]


def _only_date(arguments: Arguments, function: str) -> Folded:
    """As in `getRequestUri(path, parameters, "2021-04-01")`. Other functions take other dates."""
    dates: Sequence[Folded] = [
        value
        for value in arguments.listed.items
        if any(API_VERSION.fullmatch(each.text) for each in texts_in(value))
    ]
    takes_version = _TAKES_VERSION.search(function) and not library.passes_on(function)
    return dates[0] if len(dates) == 1 and takes_version else ()
