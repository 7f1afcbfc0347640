"""Makefiles."""

import pytest


def make(*lines):
    return {"Makefile": "\n".join(lines).encode()}


def test_recipes_and_shell_functions_are_read_with_makes_variables(calls):
    files = make(
        "K8S ?= 1.$(MINOR) # az group list",
        "MINOR := 27",
        "K8S ?= 1.30",
        "FLAGS = -a 1",
        "FLAGS += \\",
        "  -b 2",
        "export TIER = free",
        "ID := $(shell az a show --query \"[?(a)]\" | sed -E 's/(a),b/c/')",
        "OTHER != az b show",
        "up: deps ## az group list",
        "\t@echo az group list",
        "",
        "\t-@az c create -k ${K8S} \\",
        "\t  $(FLAGS) -t $$TIER -i $(ID) -n $@",
        "\tsize=B1; az d create -s $$size",
        "\taz e create -s $$size",
        "down: ; az f delete",
    )
    assert calls(files) == [
        *((8, "az a show [?(a)]"), (9, "az b show"), (13, "az c create 1.27 1 2 free")),
        *((15, "az d create B1"), (16, "az e create"), (17, "az f delete")),
    ]


@pytest.mark.parametrize(
    "definition",
    [
        "AZ = az",
        "",
        "AZ := $(shell command -v az)",
        "AZ ?= docker run mcr.microsoft.com/azure-cli az",
    ],
)
def test_the_cli_may_be_in_a_variable(calls, definition):
    assert calls(make(definition, "a:", "\t$(AZ) aks list")) == [(3, "az aks list")]


def test_conditions_targets_and_functions_give_each_value(calls):
    files = make(
        "ifeq ($(OLD),true)",
        "\tK8S = 1.27",
        "else",
        "\tK8S = 1.31",
        "endif",
        "define scale",
        "\taz aks scale -c $(1)",
        "endef",
        "a:",
        "\taz aks create -k $(K8S) $(if $(TIER),--tier standard)",
        "b: K8S = 1.29",
        "b:",
        "\taz aks upgrade -k $(K8S)",
        "\t$(foreach n,1 2,$(call scale,$(n));)",
    )
    assert [call for _, call in calls(files)] == [
        "az aks scale 1 2",
        *("az aks create 1.27 standard", "az aks create 1.31", "az aks upgrade 1.29"),
    ]


def test_an_included_file_is_read_once_and_its_value_is_edited_there(read, written_at):
    files = make("include mk/*.none mk/aks.mk", "SIZE = B1")
    files["mk/aks.mk"] = (
        b"K8S = 1.27\r\n.ONESHELL:\r\na:\r\n\tk=$(K8S)\r\n\taz aks create -k $$k -s $(SIZE)"
    )
    [usage], [] = read(files)
    assert (usage.root, usage.location.file, usage.location.line) == (".", "mk/aks.mk", 5)
    assert [written_at(setting.origins[0]) for setting in usage.settings] == [
        [("mk/aks.mk", 1, b"1.27")],
        [("Makefile", 2, b"B1")],
    ]


def test_a_rule_that_make_generates_is_listed_as_not_read(read):
    [], [place] = read(
        make("define rule", "$(1):", "\taz vm list", "endef", "$(eval $(call rule,a))")
    )
    assert (place.location.line, place.reason[:8]) == (3, "not read")


def test_endless_and_huge_expansions_are_bounded(calls):
    doubling = [f"V{n + 1} = $(V{n}) $(V{n})" for n in range(60)]
    files = make("V0 = a", *doubling, "F = $(call F) $(call F)", "a:", "\taz vm list $(F) $(V60)")
    assert [call.split()[:3] for _, call in calls(files)] == [["az", "vm", "list"]]
