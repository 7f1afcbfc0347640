"""Recognising, by its text, a file that deploys to Azure with some tool.

Pulumi is not here: its reader finds programs in every language, and lists those that it cannot read.

The patterns stay strings until a file needs them, since compiling them all would slow start-up.
"""

import re
from typing import NamedTuple

from tracker.readers.file_kinds.code_files import PROGRAM_SUFFIXES, TEMPLATE_SUFFIXES


class _Mark(NamedTuple):
    tool: str
    word: str
    """Every file in which `pattern` is found has this, in some letter case."""
    pattern: str
    suffixes: tuple[str, ...] = ("",)


_YAML = (".yml", ".yaml", *TEMPLATE_SUFFIXES)
_STACKS = (".tfcomponent.hcl", ".tfstack.hcl", "terragrunt.stack.hcl")
_CONFIG_LANGUAGES = {
    "Jsonnet": (".jsonnet", ".libsonnet"),
    "CUE": (".cue",),
    "Pkl": (".pkl",),
    "KCL": (".k",),
    "Dhall": (".dhall",),
    "Nickel": (".ncl",),
    "Nix": (".nix",),
    "Terramate": (".tm", ".tm.hcl", ".tmgen"),
}

_IS = r"""\\?["']?\s*[:=]\s*\\?["']?"""
_PROVIDER = r"az(?:urerm|api)(?![a-z])"
_AZURE_MODULE = r'source\s*=\s*"(?:[\w./-]+/azurerm["/]|[^"\s]*terraform-azurerm-)'
_ANY_RESOURCE = rf"""\b{_PROVIDER}_\w|["']Microsoft\.\w+/\w|{_AZURE_MODULE}"""
_HCL_BLOCK = rf"""^[ \t]*(?:resource|data|action|list)[ \t]+\\?"?{_PROVIDER}_"""
_JSON_BLOCK = rf"""["'](?:resource|data)["']\s*:[\s\[]*\{{\s*["']{_PROVIDER}_"""
_BICEP = r"^[ \t]*(?:resource +\S+ +'\w+\.[\w.]+/|module +\S+ +'(?:br|ts)[:/])"
_ARM_SCHEMA = rf"(?i)\$schema{_IS}https?:[\w./\\-]*deploymentTemplate\.json"
_CDKTF_IMPORT = rf"(?i)(?:providers?[-_./]|imports\.|generated/(?:\w+/)?){_PROVIDER}"
_CROSSPLANE = rf"apiVersion{_IS}\w+\.azure\.(?:m\.)?(?:upbound|crossplane)\.io/"
# A reference to an object has a kind too, but no metadata or spec.
_CAPZ = rf"kind{_IS}Azure(?:ASO)?Managed\w+(?=\W+(?:apiVersion\W+[\w./-]+\W+)?(?:metadata|spec)\b)"
_ANSIBLE = (
    r"^[ \t-]*(?:\w*action: *)?(?:azure\.azcollection\.)?azure_rm_\w+(?::[ \t]*$|:? \w+=|: \{)"
)

# The first that fits names the file.
_MARKS = (
    *(_Mark(name, "", _ANY_RESOURCE, suffixes) for name, suffixes in _CONFIG_LANGUAGES.items()),
    _Mark("Terraform or Terragrunt stack", "", r'^[ \t]*(?:component|unit|stack) +"', _STACKS),
    _Mark("Terraform", "azurerm_", f"{_HCL_BLOCK}|{_JSON_BLOCK}"),
    _Mark("Terraform", "azapi_", f"{_HCL_BLOCK}|{_JSON_BLOCK}"),
    _Mark("Terraform", "azurerm", _AZURE_MODULE, (".tf", *TEMPLATE_SUFFIXES)),
    _Mark("Bicep", "", _BICEP, (".bicep", *TEMPLATE_SUFFIXES)),
    _Mark("ARM template", "deploymenttemplate.json", _ARM_SCHEMA),
    _Mark("CDKTF", "cdkt", _CDKTF_IMPORT, PROGRAM_SUFFIXES),
    _Mark("CDKTF", ".gen/providers/az", _CDKTF_IMPORT, PROGRAM_SUFFIXES),
    _Mark("CDKTF", "imports.az", _CDKTF_IMPORT, PROGRAM_SUFFIXES),
    _Mark("Crossplane", "upbound.io/", _CROSSPLANE),
    _Mark("Crossplane", "crossplane.io/", _CROSSPLANE),
    _Mark("Crossplane", "io.upbound", r"^(?:from|import) [\w.]*io\.upbound(?:\.?m)?\.azure\."),
    _Mark("Cluster API", "infrastructure.cluster.x-k8s.io", _CAPZ),
    _Mark("Ansible", "azure_rm_", _ANSIBLE, _YAML),
    _Mark("Farmer", "", r"^[ \t]*open Farmer\b", (".fs", ".fsx")),
    _Mark("Azure.Provisioning", "azure.provisioning", r"\busing Azure\.Provisioning\b", (".cs",)),
    _Mark("Aspire", "distributedapplication", r"\.Add(?:Azure(?!\w*Client)|Bicep)\w+\(", (".cs",)),
    _Mark("Packer", "azure-", r'(?:^[ \t]*source +|"type"\s*:\s*)"azure-(?:arm|chroot|dtl)"'),
    _Mark("Serverless Framework", "serverless-azure", r"- serverless-azure-functions", _YAML),
)
SUFFIXES = tuple(suffix for mark in _MARKS if not mark.word for suffix in mark.suffixes)
"""A file with one of these may be for a tool, though it never mentions Azure."""


def tool_of(name: str, text: str) -> tuple[int, str] | None:
    """Return the offset of the first sign of a tool in a file, and the tool's name."""
    name, lowered = name.lower(), text.lower()
    for mark in _MARKS:
        fits = name.endswith(mark.suffixes) and mark.word in lowered
        if fits and (found := re.search(mark.pattern, text, re.MULTILINE)):
            return found.end() - 1, mark.tool
    return None
