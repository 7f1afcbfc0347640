"""Each form of a notice gets the right answer for code that it affects and code that it does not."""

import textwrap
import tomllib
from pathlib import Path

import pytest

from tests.helpers.notices import FORMATS, answer, bicep

FORMS = {
    name: form
    for path in sorted(Path(__file__).parent.glob("*.toml"))
    for name, form in tomllib.loads(path.read_text("utf-8")).items()
}
ONE_LINE = [
    name for name, form in FORMS.items() if "\n" not in form["text"] and "</" not in form["text"]
]
RIGHT = {"retired": "yes", "kept": "no"}
EXIT_CODES = {"no": 0, "yes": 1, "cannot tell": 3}


def expected(form):
    return {use: "cannot tell" if use in form.get("unsure", ()) else RIGHT[use] for use in RIGHT}


def answers(retiring, form):
    return {use: answer(retiring, form[use]) for use in RIGHT}


@pytest.mark.parametrize("name", FORMS)
def test_the_command_answers_each_form(aztrack, tmp_path, name):
    form = FORMS[name]
    notice = FORMATS[form.get("saved_as", "text")](form["text"])
    for use, right in expected(form).items():
        (tmp_path / "main.bicep").write_text(bicep(form[use]))
        options = (tmp_path / "main.bicep", "--as-of", "2026-12-25")
        result = aztrack("affected", "-", *options, stdin=notice)
        assert result.exit_code == EXIT_CODES[right], result.output


@pytest.mark.parametrize("saved_as", FORMATS)
def test_the_format_does_not_change_the_answer(read_pasted, saved_as):
    for name in ONE_LINE[2::3]:
        form = FORMS[name]
        retiring = read_pasted(FORMATS[saved_as](form["text"]))
        assert answers(retiring, form) == expected(form), name


@pytest.mark.parametrize("quote", ["", "> "])
@pytest.mark.parametrize("width", [24, 33, 41, 50, 58, 65, 72])
def test_wrapping_and_quoting_do_not_change_the_answer(read_pasted, width, quote):
    for name in ONE_LINE:
        form = FORMS[name]
        # Mail programs keep a link whole.
        options = {"break_long_words": False, "break_on_hyphens": "://" not in form["text"]}
        wrapped = textwrap.indent(textwrap.fill(form["text"], width, **options), quote)
        assert answers(read_pasted(wrapped), form) == expected(form), wrapped
