from datetime import date

import pytest

from tracker.model.az_reference import AzGroup, Mark

FOLDER = "docs-ref-autogen/Latest-version/latest"
PREVIEW = "isPreview: true"


def option(name, *marks):
    return f"  - name: {name}\n    summary: |-\n      One.\n\n      isPreview: true\n" + "".join(
        f"    {mark}\n" for mark in marks
    )


def command(name, *options, marks=()):
    return (
        f"- uid: x\n  name: az {name}\n  summary: |-\n    Press fruit.\n"
        + "".join(f"  {mark}\n" for mark in marks)
        + "  examples:\n  - summary: An example\n    syntax: az press\n"
        + ("  optionalParameters:\n" + "".join(options) if options else "")
        + "  globalParameters:\n  - name: --debug\n"
    )


def page(*commands):
    return "### YamlMime:AzureCLIGroup\nname: az press\ndirectCommands:\n" + "".join(commands)


def deprecated(text):
    return "isDeprecated: true", f"deprecateInfo: {text}"


@pytest.fixture
def docs(github):
    return github("MicrosoftDocs/azure-docs-cli")


@pytest.fixture
def synced(sync_source, store):
    def run():
        assert sync_source("az-reference").error is None
        return {each.name: each for group in store.all(AzGroup) for each in group.commands}

    return run


def test_commands_options_and_marks(docs, synced):
    create = command(
        "press create",
        option("--name -n"),
        option("<FRUIT>"),
        option("--cold -c", PREVIEW),
        option("--weight --load", *deprecated("Option '--load' is old. Use '--weight' instead.")),
        option("--rope", *deprecated("Argument 'rope' is old.")),
    )
    crush = command("press crush", marks=deprecated("It is old. Use 'press create' instead."))
    trial = command("press try", marks=["isExperimental: true"])
    files = {f"{FOLDER}/press.yml": page(create, crush, trial), f"{FOLDER}/TOC.yml": "- name: x"}
    docs.commit(files, "2025-03-01")
    found, day = synced(), date(2025, 3, 1)
    assert found["az press create"].options == (
        "--name -n",
        "--cold -c",
        "--weight --load",
        "--rope",
    )
    assert found["az press create"].marks == (
        Mark("preview", day, ("--cold", "-c")),
        Mark("deprecated", day, ("--load",), "--weight"),
        Mark("deprecated", day, ("--rope",)),
    )
    assert found["az press crush"].marks == (Mark("deprecated", day, (), "press create"),)
    assert found["az press try"].marks == (Mark("experimental", day),)


def test_a_mark_that_only_carries_a_warning_is_no_deprecation(docs, synced):
    marks = deprecated("Warning! The fruit cannot be put together again.")
    docs.commit({f"{FOLDER}/press.yml": page(command("press crush", marks=marks))})
    assert synced()["az press crush"].marks == ()


def test_an_extension_adds_options_and_overrules_nothing(docs, synced):
    replacing = command(
        "press create",
        option("--cold", PREVIEW),
        option("--warm", PREVIEW),
        marks=["extensionSuffix: press-preview", PREVIEW],
    )
    docs.commit({f"{FOLDER}/press.yml": page(replacing, command("press create", option("--cold")))})
    [found] = synced().values()
    assert found.options == ("--cold", "--warm")
    assert [mark.options for mark in found.marks] == [("--warm",)]


def test_marks_are_dated_from_history_and_keep_their_dates(docs, synced):
    def marked(*names):
        return page(*(command(f"press {n}", marks=[PREVIEW] * (n in names)) for n in "abcd"))

    earlier = "latest/docs-ref-autogen/press.yml"
    docs.commit({earlier: marked("a", "b")}, "2023-05-01")
    docs.commit({earlier: None, f"{FOLDER}/press.yml": marked("a")}, "2024-05-01")
    docs.commit({f"{FOLDER}/press.yml": marked("a", "b", "c")}, "2025-03-01")
    synced()
    docs.commit({f"{FOLDER}/press.yml": marked("a", "b", "d")}, "2025-04-01")
    assert {name[-1]: [str(m.since) for m in c.marks] for name, c in synced().items()} == {
        "a": ["2023-05-01"],
        "b": ["2025-03-01"],
        "c": [],
        "d": ["2025-04-01"],
    }


@pytest.mark.parametrize(
    "content", ["directCommands: [", "- a list", "directCommands: [1]", "a: b"]
)
def test_another_shape_is_refused(docs, sync_source, content):
    docs.commit({f"{FOLDER}/press.yml": content})
    assert "changed shape" in sync_source("az-reference").error
