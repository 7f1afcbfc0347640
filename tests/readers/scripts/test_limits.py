def test_a_variable_can_be_appended_to_many_times(read_files):
    appends = "".join(f'ARGS="$ARGS --o{number} v"\n' for number in range(600))
    [usage], unresolved, _ = read_files({"a.sh": f"ARGS=\n{appends}az vm create $ARGS\n"})
    assert (usage.settings[0].path, usage.complete, unresolved) == ("--o0", False, [])


def test_a_huge_script_is_listed_and_fails_nothing(read_files):
    usages, [place], _ = read_files({"a.sh": "az vm list\n" + "PAYLOAD\n" * 2**20})
    assert (usages, place.broken) == ([], False)
    assert place.reason.startswith("not read")
