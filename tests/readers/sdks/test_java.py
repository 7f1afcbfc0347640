import pytest

GROUP, ARTIFACT = "com.azure.resourcemanager", "azure-resourcemanager-keyvault"
KV = f"{GROUP}:{ARTIFACT}"


def dependency(version="", more="", artifact=ARTIFACT):
    version = version and f"<version>{version}</version>"
    names = f"<groupId>{GROUP}</groupId><artifactId>{artifact}</artifactId>"
    return f"<dependencies><dependency>{names}{version}{more}</dependency></dependencies>"


def managed(*arguments, **options):
    return f"<dependencyManagement>{dependency(*arguments, **options)}</dependencyManagement>"


def pom(name, body, parent=""):
    parent = parent and f"<parent><artifactId>{parent}</artifactId></parent>"
    return f'<project xmlns="urn:pom"><artifactId>{name}</artifactId>{parent}\n{body}</project>'


PROPERTY = "<properties><kv.version><!-- c -->2.50.0</kv.version></properties>"
BOM = managed("1", "<scope>import</scope>", artifact="bom")


@pytest.mark.parametrize(
    ("files", "holder"),
    [
        ({"a/pom.xml": pom("a", dependency("2.50.0"))}, "a/pom.xml"),
        (
            {
                "a/pom.xml": pom("a", dependency("${kv.version}"), "top"),
                "pom.xml": pom("top", PROPERTY),
            },
            "pom.xml",
        ),
        (
            {
                "a/pom.xml": pom("a", dependency() + PROPERTY, "top"),
                "top/pom.xml": pom("top", managed("${kv.version}") + PROPERTY.replace("50", "1")),
            },
            "a/pom.xml",
        ),
        (
            {
                "a/pom.xml": pom("a", dependency() + BOM),
                "bom/pom.xml": pom("bom", managed("2.50.0") + BOM),
            },
            "bom/pom.xml",
        ),
        (
            {
                "a/pom.xml": pom(
                    "a", f"<profiles><profile>{dependency('2.50.0')}</profile></profiles>", "a"
                )
            },
            "a/pom.xml",
        ),
        ({"build.gradle": f"// '{KV}:1.0'\nimplementation '{KV}:2.50.0'"}, "build.gradle"),
        (
            {"build.gradle": f"\napi group: '{GROUP}', name: '{ARTIFACT}', version: '2.50.0'"},
            "build.gradle",
        ),
        (
            {"build.gradle.kts": f'val kv: String = "2.50.0"\napi("{GROUP}", "{ARTIFACT}", kv)'},
            "build.gradle.kts",
        ),
        (
            {"build.gradle.kts": f'\napi("{KV}") {{ version {{ strictly("2.50.0") }} }}'},
            "build.gradle.kts",
        ),
        (
            {
                "a/build.gradle": f'\napi "{KV}:${{versions.kv}}"',
                "build.gradle": "ext.versions = [kv: '2.50.0']",
            },
            "build.gradle",
        ),
        (
            {"a/build.gradle": f"\napi '{KV}:' + kv", "gradle.properties": "kv = 2.50.0"},
            "gradle.properties",
        ),
        (
            {
                "build.gradle.kts": f'\napi("{KV}:${{property("kv.v")}}")',
                "gradle.properties": "kv.v=2.50.0",
            },
            "gradle.properties",
        ),
        (
            {
                "a/build.gradle": f"\napi '{KV}'",
                "build.gradle": f"constraints {{ api '{KV}:2.50.0' }}",
            },
            "build.gradle",
        ),
    ],
)
def test_where_the_version_is_written(packages, origins, files, holder):
    assert packages(files) == [f"{next(iter(files))}:2 {KV} 2.50.0"]
    assert origins(files) == [(holder, "2.50.0", True)]


@pytest.mark.parametrize(
    "use", ["libs.arm.vault", "libs.bundles.cloud", 'c.findLibrary("arm-vault").get()']
)
@pytest.mark.parametrize(
    "library",
    [
        f'"{KV}:2.50.0"',
        f'{{ module = "{KV}", version.ref = "arm" }}',
        f'{{ group = "{GROUP}", name = "{ARTIFACT}", version = "2.50.0" }}',
    ],
)
def test_a_version_catalog(packages, origins, use, library):
    catalog = f'[versions]\narm = "2.50.0"\n[libraries]\narm-vault = {library}\n'
    catalog += (
        f'unused = "{GROUP}:azure-resourcemanager-sql:2.1.0"\n[bundles]\ncloud = ["arm-vault"]'
    )
    files = {"app/build.gradle.kts": f"implementation({use})", "gradle/libs.versions.toml": catalog}
    assert packages(files) == [f"app/build.gradle.kts:1 {KV} 2.50.0"]
    assert origins(files) == [("gradle/libs.versions.toml", "2.50.0", True)]


@pytest.mark.parametrize(
    ("version", "pin"),
    [
        ("2.+", ">=2.0.0,<3.0.0"),
        ("[2.1,3.0[", ">=2.1.0,<3.0.0"),
        ("[2.5]", "2.5.0"),
        ("latest.release", "any"),
        ("2.5.0!!", "2.5.0"),
        ("$unset", ""),
    ],
)
def test_ranges(packages, version, pin):
    assert packages({"build.gradle": f'api "{KV}:{version}"'}) == [
        f"build.gradle:1 {KV} {pin}".strip()
    ]


def test_gradles_lock_gives_the_release(packages):
    lock = (
        f"{KV}:2.51.0=runtimeClasspath\n{GROUP}:azure-resourcemanager-msi:2.51.0=runtimeClasspath"
    )
    assert packages({"build.gradle": f"api '{KV}'", "gradle.lockfile": lock}) == [
        f"build.gradle:1 {KV} 2.51.0"
    ]


def test_a_bom_from_elsewhere_leaves_the_release_unknown(packages):
    assert packages({"pom.xml": pom("a", dependency() + BOM)}) == [f"pom.xml:2 {KV}"]


def test_what_is_only_managed_or_excluded_is_no_dependency(packages):
    script = (
        f"exclude group: '{GROUP}', module: '{ARTIFACT}'\nresolutionStrategy.force '{KV}:2.1.0'"
    )
    assert packages({"pom.xml": pom("a", managed("2.50.0")), "build.gradle": script}) == []
