import pytest

KV = "Azure.ResourceManager.KeyVault"


def project(items="", properties="", more=""):
    head = f"{more}<PropertyGroup>{properties}</PropertyGroup>"
    return f"<Project>{head}\n<ItemGroup>{items}</ItemGroup></Project>"


def reference(rest=""):
    return f'<PackageReference Include="{KV}" {rest}/>'


CENTRAL = project(
    f'<PackageVersion Include="{KV.lower()}" Version="$(Vault)"/>', "<Vault>1.3.2</Vault>"
)
ABOVE = (
    "$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))"
)


@pytest.mark.parametrize(
    ("files", "holder"),
    [
        ({"a/a.csproj": project(reference('Version="1.3.2"'))}, "a/a.csproj"),
        (
            {
                "a/a.fsproj": project(
                    f"<PackageReference Include='{KV}'><Version> 1.3.2 </Version></PackageReference>"
                )
            },
            "a/a.fsproj",
        ),
        (
            {"a/a.csproj": project(reference('Version="[$(v)]"'), "<W>1.3.2</W><V>$(W)</V>")},
            "a/a.csproj",
        ),
        (
            {"a/a.csproj": project(reference()), "Directory.Packages.props": CENTRAL},
            "Directory.Packages.props",
        ),
        (
            {
                "a/a.csproj": project(reference('VersionOverride="1.3.2"')),
                "Directory.Packages.props": CENTRAL.replace("1.3.2", "1.0.0"),
            },
            "a/a.csproj",
        ),
        (
            {
                "a/a.csproj": project(
                    reference('Version="$(V)"'), "<V Condition=\"'$(V)' == ''\">9.0.0</V>"
                ),
                "a/Directory.Build.props": project(more=f'<Import Project="{ABOVE}"/>'),
                "Directory.Build.props": project(
                    more=r'<Import Project="$(MSBuildThisFileDirectory)eng\v.props"/>'
                ),
                "eng/v.props": project(properties="<V>1.3.2</V>"),
            },
            "eng/v.props",
        ),
        (
            {
                "a/a.csproj": project(reference()),
                "Directory.Build.targets": project(
                    f'<PackageReference Update="{KV}" Version="1.3.2"/>'
                ),
            },
            "Directory.Build.targets",
        ),
        (
            {"a/packages.config": f'<packages>\n<package id="{KV}" version="1.3.2"/></packages>'},
            "a/packages.config",
        ),
    ],
)
def test_where_the_version_is_written(packages, origins, files, holder):
    assert packages(files) == [f"{next(iter(files))}:2 {KV} 1.3.2"]
    assert origins(files) == [(holder, "1.3.2", True)]


def test_a_central_version_or_a_comment_is_no_reference(packages):
    assert (
        packages(
            {"Directory.Packages.props": CENTRAL, "a.csproj": project(f"<!-- {reference()} -->")}
        )
        == []
    )


def test_a_shared_reference_counts_once(packages):
    files = {
        "Directory.Build.props": project(reference('Version="$(Unset)"')),
        "a/azure.csproj": project("<!-- Azure -->"),
    }
    assert packages(files) == [f"Directory.Build.props:2 {KV}"]


def test_each_conditional_version_counts(packages):
    properties = '<V>1.4.0</V><V Condition="$(Old)">1.3.2</V>'
    files = {"a.csproj": project(reference('Version="$(V)"'), properties)}
    assert packages(files) == [f"a.csproj:2 {KV} 1.3.2", f"a.csproj:2 {KV} 1.4.0"]


def test_the_lock_decides_a_floating_version(packages):
    files = {"a.csproj": project(reference('Version="1.*"'))}
    assert packages(files) == [f"a.csproj:2 {KV} >=1.0.0,<2.0.0"]
    locked = f'"{KV}": {{"resolved": "1.3.2"}}, "Azure.ResourceManager": {{"resolved": "1.13.0"}}'
    files["packages.lock.json"] = f'{{"dependencies": {{"net8.0": {{{locked}}}}}}}'
    assert packages(files) == [f"a.csproj:2 {KV} 1.3.2"]


def test_properties_and_imports_that_go_round(packages):
    text = project(
        reference('Version="$(A)"'), "<A>$(A)$(A)$(A)</A>", '<Import Project="a.csproj"/>'
    )
    assert packages({"a.csproj": text}) == [f"a.csproj:2 {KV}"]


def test_a_file_as_visual_studio_saves_it(origins):
    text = '<?xml version="1.0" encoding="utf-16"?>\r\n<!-- größe -->' + project(
        reference('Version="1.3.2"')
    )
    assert origins({"a.csproj": text.encode("utf-16")}) == [("a.csproj", "1.3.2", True)]
