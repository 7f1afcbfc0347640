"""Which az commands a shell script runs, and with which values."""

import re

import pytest

from tracker.readers.scripts.az import UNKNOWN_COMMAND
from tracker.readers.scripts.usages import UNPARSED


@pytest.fixture
def read(read_files):
    def run(script):
        usages, unresolved, _ = read_files({"run.sh": script})
        return [usage for usage in usages if usage.tool == "az"], unresolved

    return run


def given(usage, option):
    """The values of an option, with `...` if it may have others."""
    settings = [setting for setting in usage.settings if setting.path == option]
    values = {value for setting in settings for value in setting.values}
    return values | ({...} if any(setting.unknown for setting in settings) else set())


@pytest.mark.parametrize(
    "script",
    [
        "@",
        "x=$(@)",
        "x=`@`",
        'echo "a $(@) b"',
        "echo ${x:-$(@)}",
        "echo $((1 + $(@)))",
        "a | @ | b",
        "a && b || @",
        "! @",
        "( @ ) &",
        "if @; then a; fi",
        "if a; then b; elif c; then d; else @; fi",
        "case $1 in a) @ ;; esac",
        "until @; do sleep 1; done",
        "for ((i = 0; i < 3; i++)); do @; done",
        "while read a; do b; done < <(@)",
        'while read a; do b; done <<< "$(@)"',
        'if read a; then b; fi <<<"$(@ | c)" >out',
        "[[ $(@) == a ]]",
        "never_called() { @; }",
        "f() { @; }\nf() { b; }\nf",
        "f() { f; @; }\nf",
        "trap '@' EXIT",
        "A=1 sudo -u me env B=2 timeout -s KILL 5 nohup time command @",
        "a | xargs -r -I % @",
        "watch -n 5 '@'",
        "eval '@'",
        'line="@"\neval "$line"',
        'line="@"\n$line',
        'line=(@)\n"${line[@]}"',
        "bash -ec '@'",
        "pwsh -NoProfile -Command '@'",
        "bash <<EOF\n@\nEOF",
        "cat <<'EOF' | sudo bash -s\n@\nEOF",
        "echo '@' | sh",
        "ssh host <<EOF\n@\nEOF",
        "cat > later.sh <<EOF\n@\nEOF",
        "read -r -d '' LATER <<EOF\n#!/bin/bash\n@\nEOF",
        "cat <<EOF\n  $(@)\nEOF",
        'retry() { local n=$1; shift; for i in $(seq $n); do "$@" && return; done; }\nretry 3 @',
        'again() { "${@:2}"; }\nagain 3 @',
        'quietly() { az "$@"; }\nquietly vm show --size B1',
        'az() { command az "$@"; }\n@',
        "from_another_file 3 @",
        'run_step "@"',
        "AZ=az\n$AZ vm show --size B1",
        '"${AZ_BIN}" vm show --size B1',
        "CLI=$(command -v az)\n$CLI vm show --size B1",
        "/usr/bin/@",
        "az.cmd vm show --size B1",
        "az --only-show-errors vm show --size B1",
        "az vm show > out --size B1 2>&1",
        "az vm show `# why` \\\n  --size=B\\\n1",
        "a=$b-$c/d; @",
        "docker exec -it tools @",
    ],
)
def test_a_command_is_found_wherever_it_can_run(read, script):
    [usage], unresolved = read(re.sub(r"(?<![${])@(?!])", "az vm show --size B1", script))
    assert (usage.resource, given(usage, "--size"), unresolved) == ("az vm show", {"B1"}, [])


@pytest.mark.parametrize(
    "script",
    [
        "# az vm list --all",
        "true # az vm list --all",
        "echo az vm list --all",
        "printf '%s' 'az vm list --all'",
        'log_info "az vm list --all"',
        "log_warn az vm list --all",
        'say() { echo "$@"; }\nsay az vm list --all',
        'HINT="az vm list --all"\necho "$HINT"',
        "cat <<EOF\nUsage:\n  az vm list --all\nEOF",
        "cat <<'EOF'\n$(az vm list)\nEOF",
        "echo '$(az vm list)' \"\\$(az vm list)\"",
        "az vm create --help",
        "az --version",
        "command -v az; which az jq; require az jq curl",
        "grep az notes -r",
    ],
)
def test_text_about_a_command_is_no_call(read, script):
    assert read(script) == ([], [])


@pytest.mark.parametrize(
    ("before", "word", "values"),
    [
        ("V=1; V=2", "$V", {"2"}),
        ("", "$V", {...}),
        ("", "${V:-18}", {"18", ...}),
        ("V=22", '"${V:-18}"', {"22"}),
        ("V=", "${V:-18}", {"18"}),
        (': "${V:=18}"', "$V", {"18", ...}),
        ("A=1; export V=$A.2; readonly V", "v${V}", {"v1.2"}),
        ("declare -r V='a b'", '"$V"', {"a b"}),
        ("V=1; V+=8", "$V", {"18"}),
        ("V=1; if a; then V=2; fi", "$V", {"1", "2"}),
        ("V=1; if a; then V=2; else V=3; fi", "$V", {"2", "3"}),
        ("V=1; a || V=2", "$V", {"1", "2"}),
        ('V=22; if [ -z "$V" ]; then V=18; fi', "$V", {"22"}),
        ('V=22; [[ -z "$V" ]] && V=18', "$V", {"22"}),
        ('K=a; if [ "$K" = a ]; then V=1; else V=2; fi', "$V", {"1"}),
        ("case $1 in a) V=1;; b) V=2;; *) exit 1;; esac", "$V", {"1", "2"}),
        ("K=prod; case $K in dev) V=1;; p*) V=2;; *) V=3;; esac", "$V", {"2"}),
        ('V=""; while getopts v: o; do V=$OPTARG; done', "$V", {...}),
        ("V=1; read -r V", "$V", {...}),
        ("V=1; V=$(date)", "$V", {...}),
        ("V=1; printf -v V 1.%s 28", "$V", {"1.28"}),
        ("", "$(printf '%s.%s\\n' 1 28)", {"1.28"}),
        ("", "$(printf %02d 1)", {...}),
        ("V=1; (V=2); a | V=3; V=4 a", "$V", {"1"}),
        ("V=1; f() { local V=2; }; f", "$V", {"1"}),
        ("V=1; f() { V=2; }; f", "$V", {"2"}),
        ("f() { echo 7; }", "$(f)", {"7"}),
        ("f() { echo 7 | rev; }", "$(f)", {...}),
        ("V=1.28.5", "${V%.*}", {"1.28"}),
        ("V=v1.28", "${V#v}", {"1.28"}),
        ("V=NODE-18", "${V/-/:}", {"NODE:18"}),
        ("V=(a b)", "${V[1]}", {"b"}),
        ("declare -A V=([dev]=a [prod]=b)", "${V[$1]}", {"a", "b"}),
        ("", "<your version>", {...}),
        ("", "{{ version }}", {...}),
        ("", "a\\ b'c'$'d'", {"a bcd"}),
    ],
)
def test_a_value_follows_the_variables(read, before, word, values):
    [usage], _ = read(f"{before}\naz aks create -k {word} --yes\n")
    assert given(usage, "-k") == values
    assert given(usage, "--yes") == {True}


def test_a_loop_gives_each_of_its_items(read):
    [usage], _ = read('MORE="c d"\nfor v in a b $MORE *.txt; do az aks create -k $v; done')
    assert given(usage, "-k") == {"a", "b", "c", "d", ...}


@pytest.mark.parametrize(
    "script",
    [
        'O="--size A"\nif a; then O="$O --zone 1"; fi\naz vm create $O',
        'O=(--size A)\na && O+=(--zone 1)\naz vm create "${O[@]}"',
        "az vm create --size A ${ZONAL:+--zone 1}",
    ],
)
def test_options_are_spread_from_strings_and_arrays(read, script):
    [usage], _ = read(script)
    assert (given(usage, "--size"), given(usage, "--zone")) == ({"A"}, {"1"})
    assert usage.complete


def test_many_optional_options_are_all_kept(read):
    appends = "".join(f"if a; then O+=(--o{number} x); fi\n" for number in range(40))
    [usage], _ = read(f'O=()\n{appends}az vm create "${{O[@]}}"')
    assert {setting.path for setting in usage.settings} == {f"--o{n}" for n in range(40)}


@pytest.mark.parametrize(
    ("rest", "complete"), [("-n $N", True), ('-n a "$@"', False), ("-n a $MORE", False)]
)
def test_unknown_words_may_be_further_options(read, rest, complete):
    [usage], _ = read(f"az vm create {rest}")
    assert usage.complete is complete


def test_a_short_option_is_parted_from_its_value(read):
    [usage], _ = read("az login -phunter2")
    assert [setting.path for setting in usage.settings] == ["-p"]


def test_a_function_that_is_called_twice_has_one_usage(read):
    [usage], _ = read('make() {\n  az vm create --size "$1"\n}\nmake A\nmake B\n')
    assert (usage.location.line, given(usage, "--size")) == (2, {"A", "B"})


def test_a_wrapped_command_is_shown_at_its_call(read):
    usages, _ = read('run() { "$@"; }\nrun az vm list\nrun az disk list\n')
    assert [(u.resource, u.location.line) for u in usages] == [
        ("az vm list", 2),
        ("az disk list", 3),
    ]


def test_a_container_pins_its_own_command_only(read):
    usages, _ = read("docker run --rm mcr.microsoft.com/azure-cli:2.61.0 az vm list\naz disk list")
    assert [usage.pin and usage.pin.exact for usage in usages] == ["2.61.0", None]


def test_a_command_with_an_unknown_group_is_unresolved(read):
    usages, [place] = read('az "$GROUP" list --password hunter2')
    assert (usages, place.reason, place.detail) == ([], UNKNOWN_COMMAND, "")


def test_a_command_with_an_unknown_verb_is_not_complete(read):
    [usage], _ = read("az keyvault $VERB --name a")
    assert (usage.resource, usage.complete) == ("az keyvault", False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_value_is_found_where_it_is_written(read, encoding):
    content = "# é😀\r\nV='1.28'\r\nbash -c \"az aks create \\\r\n\t-k $V\"".encode(encoding)
    [usage], _ = read(content)
    [span] = usage.settings[0].origins[0].spans
    assert (usage.location.line, span.line, span.column, span.end_column) == (3, 2, 4, 8)


@pytest.mark.parametrize("odd", ["x=$(a ((", "{% if x %}", "echo 'open", "if a; then", "done )"])
def test_an_odd_line_hides_no_other(read, odd):
    usages, unresolved = read(f"az vm list\n{odd}\ncat <<E\naz no call\nE\naz disk list\n")
    assert ([usage.resource for usage in usages], unresolved) == (
        ["az vm list", "az disk list"],
        [],
    )


@pytest.mark.parametrize(
    "script",
    ['az vm create --size "open\n', "cat <<EOF\naz vm list\n", 'a "{ "b\n}"\naz vm list -n "c'],
)
def test_an_unparsed_part_that_mentions_azure_is_unresolved(read, script):
    _, [place] = read(script)
    assert (place.reason, place.broken) == (UNPARSED, False)


@pytest.mark.parametrize(
    "start",
    [
        "$(" * 2000 + ")" * 2000,
        "a && " * 3000 + "a",
        "V=ab\n" + "V=$V$V\n" * 100,
        "V=(a b)\n" + 'V=("${V[@]}" "${V[@]}")\n' * 100,
        "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; f{n + 1}; f{n + 1}; }}\n" for n in range(30))
        + "f0",
        "V='eval $V'; eval $V",
    ],
    ids=["nesting", "list", "string", "array", "calls", "eval"],
)
def test_huge_expansions_are_bounded(read, start):
    usages, _ = read(f"{start}\naz vm list --x $V\n")
    assert [usage.resource for usage in usages] == ["az vm list"]


@pytest.mark.parametrize(
    "script",
    [
        "if a; then R=java V=$A; else R=node V=$B; fi\n"
        "az functionapp create --runtime $R --runtime-version $V",
        "make() { az functionapp create --runtime $1 --runtime-version $2; }\n"
        "make java $A\nmake node $B",
    ],
    ids=["branches", "calls"],
)
@pytest.mark.parametrize(("java", "node", "retired"), [(18, 22, False), (21, 18, True)])
def test_values_that_are_set_together_stay_together(aztrack, tmp_path, script, java, node, retired):
    (tmp_path / "run.sh").write_text(f"A={java} B={node}\n{script}\n")
    result = aztrack("check", tmp_path / "run.sh", "--as-of", "2025-05-06", "--format", "json")
    assert ('"rule": "feature-retired"' in result.stdout) is retired
