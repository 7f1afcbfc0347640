from datetime import date

import pytest

from tracker.model.package_deprecations import PackageDeprecation

HEADER = "Package,VersionGA,VersionPreview,Support,EOLDate,Replace"
LIVE = "azure-mgmt-press,9.0.0,,active,,"


def lists(**rows):
    return {
        f"_data/releases/latest/{language}-packages.csv": "\n".join(
            [("GroupId," if language == "java" else "") + HEADER, *rows.get(language, ())]
        )
        for language in ("python", "dotnet", "js", "java", "go")
    }


@pytest.fixture
def synced(github, sync_source, store):
    repository = github("Azure/azure-sdk")

    def run(revisions):
        for day, files in revisions.items():
            repository.commit(files, day=day)
        return sync_source("sdk-packages"), store.all(PackageDeprecation)

    return run


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["azure-mgmt-press,2.0.0,,deprecated,3/31/2023,NA"], [(None, None)]),
        (["azure-mgmt-press,2.0.0,,deprecated,,azure-mgmt-mill"], [(None, "azure-mgmt-mill")]),
        ([LIVE, "azure-mgmt-press,2.0.0,8.0.0b1,deprecated,,NA"], [("2.0.0", None)]),
        (["azure-mgmt-press,,0.4.0,deprecated,,azure-mgmt-press"], [("0.4.0", None)]),
        (
            ["azure-mgmt-press,9.0.0,,deprecated,,NA", "azure-mgmt-press,2.0.0,,deprecated,,NA"],
            [(None, None), ("2.0.0", None)],
        ),
        ([LIVE, "azure-press,1.0.0,,deprecated,,NA"], []),
    ],
)
def test_a_whole_package_or_only_its_old_releases(synced, rows, expected):
    _, facts = synced({"2023-01-01": lists(python=rows)})
    assert {(fact.up_to, fact.replacement) for fact in facts} == set(expected)


def test_javas_names_have_their_group_and_a_bad_date_is_a_problem(synced):
    row = "com.microsoft.azure,azure-mgmt-press,1.0.0,,deprecated,true,com.azure.resourcemanager/press"
    state, [fact] = synced({"2023-01-01": lists(java=[row])})
    assert fact.name == "com.microsoft.azure:azure-mgmt-press"
    assert (fact.replacement, fact.support_ends) == ("com.azure.resourcemanager:press", None)
    assert state.problems == (f"{fact.name}: the end of support is not a date",)


def test_each_statement_is_dated_by_the_lists_history(synced):
    def ended(end, release="2.0.0"):
        return lists(python=[f"azure-mgmt-press,{release},,deprecated,{end},NA"])

    _, [fact] = synced(
        {
            "2021-01-01": lists() | {"_data/releases/latest/python-packages.csv": "Name\nx"},
            "2022-01-01": lists(python=[LIVE]),
            "2022-06-01": ended(""),
            "2022-09-01": ended("3/31/2023"),
            "2022-10-01": ended("3/31/2023", "2.0.1"),
        }
    )
    assert (fact.known_on, fact.end_known_on) == (date(2022, 6, 1), date(2022, 9, 1))

    _, [fact] = synced({"2023-02-01": ended("9/30/2023")})
    assert (fact.known_on, fact.end_known_on) == (date(2022, 6, 1), date(2023, 2, 1))
    assert fact.support_ends == date(2023, 9, 30)


def test_a_reshaped_list_is_an_error(synced):
    state, _ = synced(
        {"2023-01-01": lists() | {"_data/releases/latest/js-packages.csv": "Name\nx"}}
    )
    assert "js-packages.csv is missing or has other columns" in state.error
