"""Reading a TOML file that a person wrote into a typed record.

Slips with one meaning are mended: letter case, stray spaces, a quoted number, one item where a
list belongs. Any other is refused with the file and the key. No message quotes a value, since
it may be a secret.
"""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as types

from tracker.errors import UsageError, did_you_mean
from tracker.support.text import read_text

T = TypeVar("T")

_DATE_FORMATS = ("%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LISTS = (types.ListType, types.VarTupleType, types.SetType, types.FrozenSetType)
_SYNTAX_HINTS = (
    ("[“”„‘’]", "It has curly quotes; use straight ones."),  # noqa: RUF001
    (r'=\s*"[^"]*\\', "Put text with a backslash, such as a Windows path, in 'single quotes'."),
    (r"=\s*(?!true|false)(?i:true|false)\s*(#|$)", "Write true and false in lower case."),
    (
        r"=\s*\d+[-/.]\d+[-/.]\d+\s*(#|$)",
        "Write a real date as YYYY-MM-DD, and other text in quotes.",
    ),
    (r"^\s*[\w-]+\s*:", "Write key = value, not key: value."),
    (r"=\s*\[?\s*(?!true|false)[\w$/.~]\S*[a-zA-Z]", "Text needs quotes."),
)


class _Wrong(Exception):
    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{key}: {cause}" if key else cause)


def load_toml(path: Path, kind: type[T]) -> T:
    """Unknown keys are refused at every level. A `ValueError` from `__post_init__` gets its key."""
    return convert(read_toml(path), kind, str(path))


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, f"{path}:")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: not valid TOML: {error}.{_syntax_hint(text, error)}") from None
    except RecursionError:
        raise UsageError(f"{path}: not valid TOML: it is nested too deeply") from None


def convert(table: dict[str, Any], kind: type[T], file: str) -> T:
    """The second half of `load_toml`, for a caller that edits the table first."""
    try:
        return msgspec.convert(_mend(table, types.type_info(kind), ""), kind)
    except _Wrong as error:
        raise UsageError(f"{file}: {error}") from None
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        key = re.sub(r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", place.strip(".`"))
        raise UsageError(f"{file}: {_Wrong(key, cause)}") from None


def parse_day(text: str) -> date | None:
    """A date in any spelling that has one meaning, which 03/04/2026 has not."""
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text.lower())
    words = " ".join(re.split(r"[\s,./-]+", re.sub(r"\bsept\b", "sep", words))).strip()
    for layout in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(words, layout).date()  # noqa: DTZ007
    return None


def _syntax_hint(text: str, error: tomllib.TOMLDecodeError) -> str:
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    return next((f" {hint}" for pattern, hint in _SYNTAX_HINTS if re.search(pattern, line)), "")


def _mend(value: Any, wanted: types.Type, key: str) -> Any:
    if isinstance(wanted, types.Metadata):
        return _mend(value, wanted.type, key)
    if isinstance(wanted, types.UnionType):
        return _either(value, wanted, key)
    if isinstance(wanted, types.StructType):
        return _record(_table(value, key), wanted, key)
    if isinstance(wanted, types.DictType):
        return {
            _mend(name, wanted.key_type, f"{key}.{name}"): _mend(
                item, wanted.value_type, f"{key}.{name}"
            )
            for name, item in _table(value, key).items()
        }
    if isinstance(wanted, _LISTS):
        items = value if isinstance(value, list) else [value]
        return [_mend(item, wanted.item_type, f"{key}[{n}]") for n, item in enumerate(items, 1)]
    if isinstance(wanted, types.LiteralType):
        return _choice(value, wanted, key)
    mend = _SCALARS.get(type(wanted))
    return mend(value, key) if mend else value


def _either(value: Any, wanted: types.UnionType, key: str) -> Any:
    """Tries the member of the value's own shape first, so that its error is the one shown."""

    def unlike(member: types.Type) -> bool:
        if isinstance(value, dict):
            return not isinstance(member, types.StructType | types.DictType)
        return isinstance(value, list) != isinstance(member, _LISTS)

    first, *others = sorted(
        (member for member in wanted.types if not isinstance(member, types.NoneType)), key=unlike
    )
    try:
        return _mend(value, first, key)
    except _Wrong:
        for member in others:
            with suppress(_Wrong):
                return _mend(value, member, key)
        raise


def _table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        hint = ", not a list: use single brackets" if isinstance(value, list) else ""
        raise _Wrong(key, f"expected a table of keys and values{hint}")
    return value


def _record(table: dict[str, Any], wanted: types.StructType, key: str) -> dict[str, Any]:
    fields = {_plain(field.encode_name): field for field in wanted.fields}
    record = {}
    for name, value in table.items():
        place = f"{key}.{name}" if key else name
        field = fields.get(_plain(name))
        if field is None:
            known = [field.encode_name for field in wanted.fields]
            hint = did_you_mean(name, known, 1) or f" The keys here are {', '.join(known)}."
            raise _Wrong(place, f"unknown key.{hint}")
        if field.encode_name in record:
            raise _Wrong(place, f"{field.encode_name} is given twice")
        record[field.encode_name] = _mend(value, field.type, place)
    for field in wanted.fields:
        if field.required and field.encode_name not in record:
            raise _Wrong(key, f"the key {field.encode_name} is missing")
    return record


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "").replace(" ", "")


def _choice(value: Any, wanted: types.LiteralType, key: str) -> Any:
    for choice in wanted.values:
        if _plain(str(choice)) == _plain(str(value)):
            return choice
    raise _Wrong(key, f"expected one of {', '.join(map(str, wanted.values))}")


def _text(value: Any, key: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if type(value) in (bool, int, date):
        return str(value).lower()
    # An unquoted 1.30 has already become 1.3.
    raise _Wrong(key, "expected text in quotes")


def _day(value: Any, key: str) -> date:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if isinstance(value, str) and (day := parse_day(value)):
        return day
    raise _Wrong(key, "expected a real date with the year first, such as 2027-03-31")


def _switch(value: Any, key: str) -> bool:
    switch = _SWITCHES.get(str(value).strip().lower())
    if switch is None:
        raise _Wrong(key, "expected true or false")
    return switch


def _whole_number(value: Any, key: str) -> int:
    if not (digits := re.fullmatch(r"\s*(-?\d{1,18})(\.0)?\s*", str(value))):
        raise _Wrong(key, "expected a whole number")
    return int(digits[1])


def _number(value: Any, key: str) -> float:
    if not re.fullmatch(r"\s*-?\d+(\.\d+)?\s*", str(value)):
        raise _Wrong(key, "expected a number")
    return float(value)


_SCALARS: dict[type[types.Type], Callable[[Any, str], Any]] = {
    types.StrType: _text,
    types.DateType: _day,
    types.BoolType: _switch,
    types.IntType: _whole_number,
    types.FloatType: _number,
}
