from datetime import date
from typing import Annotated, Literal

import pytest
from msgspec import Meta, Struct

from tracker.errors import UsageError
from tracker.support.toml_files import load_toml


class Team(Struct):
    name: str
    paths: tuple[str, ...] = ()
    fail_on: Literal["error", "warning"] = "error"
    until: date | None = None

    def __post_init__(self):
        if not self.name:
            raise ValueError("name is empty")


class Settings(Struct):
    teams: tuple[Team, ...] = ()
    days: Annotated[int, Meta(ge=0)] = 30
    wait: float = 1
    enabled: bool = True
    owners: dict[str, Team | str] = {}


TIDY = '[[teams]]\nname = "Zoë"\npaths = ["a"]\nfail_on = "warning"\nuntil = 2027-09-03\n'
EXPECTED = Settings((Team("Zoë", ("a",), "warning", date(2027, 9, 3)),))


@pytest.fixture
def load(tmp_path):
    def run(content):
        file = tmp_path / "settings.toml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_toml(file, Settings)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_line_ends(load, encoding):
    assert load(TIDY.replace("\n", "\r\n").encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("tidy", "untidy"),
    [
        ("[[teams]]", "[Teams]"),
        ("fail_on", "Fail-On"),
        ("fail_on", '" failOn "'),
        ('"warning"', '" WARNING "'),
        ('["a"]', '" a "'),
        ("2027-09-03", '"2027/9/3"'),
        ("2027-09-03", '"Sept. 3rd, 2027"'),
        ("2027-09-03", '"3 September 2027"'),
        ("2027-09-03", "2027-09-03T10:00:00Z"),
    ],
)
def test_a_slip_with_one_meaning_is_mended(load, tidy, untidy):
    assert load(TIDY.replace(tidy, untidy)) == EXPECTED


def test_quoted_numbers_and_switches(load):
    assert load('days = "7"\nwait = "0.5"\nenabled = "No"') == Settings((), 7, 0.5, False)


def test_a_union_takes_the_member_of_the_same_shape(load):
    assert load('owners = {a = "x", b = {Name = "y"}}').owners == {"a": "x", "b": Team("y")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TIDY + TIDY + "pahts = []", "teams[2].pahts: unknown key. Did you mean paths?"),
        ("zzz = 1", "zzz: unknown key. The keys here are teams, days, wait, enabled, owners."),
        ("[[teams]]", "teams[1]: the key name is missing"),
        ('[[teams]]\nname = " "', "teams[1]: name is empty"),
        (TIDY + 'Name = "b"', "teams[1].Name: name is given twice"),
        (TIDY.replace("2027-09-03", '"03/09/2027"'), "teams[1].until: expected a real date"),
        (TIDY.replace("warning", "hunter2"), "teams[1].fail_on: expected one of error, warning"),
        (TIDY.replace('"a"', "1.30"), "teams[1].paths[1]: expected text in quotes"),
        ('days = "hunter2"', "days: expected a whole number"),
        ("days = -1", "days: Expected `int` >= 0"),
        ("wait = true", "wait: expected a number"),
        ("enabled = 3", "enabled: expected true or false"),
        ("[[owners]]", "owners: expected a table of keys and values, not a list"),
        ("owners.a.nmae = 1", "owners.a.nmae: unknown key. Did you mean name?"),
        ("days = hunter2", "(at line 1, column 8). Text needs quotes."),
        ("days = “hunter2”", "curly quotes"),
        ('days = "C:\\Users"', "single quotes"),
        ("enabled = True", "lower case"),
        ("days = 03/09/2027", "YYYY-MM-DD"),
        ("days: 3", "key = value"),
        ("days = " + "[" * 5000, "not valid TOML"),
        (b"PK\x03\x04\0\0", "binary"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_refusal_names_the_file_and_the_cause_but_no_value(load, content, message):
    with pytest.raises(UsageError, match=r"settings\.toml: ") as refusal:
        load(content)
    assert message in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.toml: cannot be read"):
        load_toml(tmp_path / "absent.toml", Settings)


@pytest.mark.parametrize("days", ['"007"', '" 7 "', "7.0", '"7.0"'])
def test_other_spellings_of_a_whole_number(load, days):
    assert load(f"days = {days}").days == 7


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("owners.a = {}", "owners.a: the key name is missing"),
        ('owners.a.name = ""', "owners.a: name is empty"),
        ('owners.a = ["hunter2"]', "owners.a: expected a table of keys and values, not a list"),
        (TIDY.replace("2027-09-03", '"null"'), "teams[1].until: expected a real date"),
        (TIDY.replace("2027-09-03", "2027"), "teams[1].until: expected a real date"),
    ],
)
def test_an_error_from_msgspec_is_reworded_with_its_whole_key(load, content, message):
    with pytest.raises(UsageError) as refusal:
        load(content)
    assert message in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
