import tomllib
from textwrap import dedent

import pytest

from tracker.model.arm import namespace_of
from tracker.model.releases import Pin
from tracker.support.paths import DATA

CLUSTER = """\
apiVersion: containerservice.azure.com/v1api20240402preview
kind: ManagedCluster
metadata:
  name: orchard
spec:
  owner: {name: rg}
  kubernetesVersion: 1.30
  dnsPrefix: ${PREFIX:=a: b}
  linuxProfile: null
  agentPoolProfiles:
    - osSKU: Ubuntu
      podSubnetReference: {armId: /subscriptions/0}
    - osSKU: AzureLinux
"""


def capz(kind, name="orchard", spec="{}", version="v1beta1"):
    return (
        f"apiVersion: infrastructure.cluster.x-k8s.io/{version}\nkind: {kind}\n"
        f"metadata: {{name: {name}}}\nspec: {spec}\n---\n"
    )


def settings(usage):
    return [(s.path, s.values, s.unknown) for s in usage.settings]


def test_an_aso_object_spells_out_its_call(read_files):
    [usage], unresolved, _ = read_files({"aks/cluster.yaml": CLUSTER})
    assert (usage.tool, usage.root, usage.complete, unresolved) == ("aso", "aks", True, [])
    assert usage.arm_type == "Microsoft.ContainerService/managedClusters"
    assert usage.api_version == "2024-04-02-preview"
    assert usage.location.address == "ManagedCluster/orchard"
    assert settings(usage) == [
        ("kubernetesVersion", ("1.30",), False),
        ("dnsPrefix", (), True),
        ("agentPoolProfiles", (), False),
        ("agentPoolProfiles.osSKU", ("Ubuntu",), False),
        ("agentPoolProfiles.podSubnetId", (), False),
        ("agentPoolProfiles.osSKU", ("AzureLinux",), False),
    ]


@pytest.mark.parametrize("prefix", ["v1alpha1api", "v1beta", "v1api", "v"])
def test_every_spelling_of_an_aso_version(read_files, prefix):
    text = f"apiVersion: keyvault.azure.com/{prefix}20210401preview\nkind: Vault\n"
    [usage], _, _ = read_files({"a.yml": text})
    assert (usage.arm_type, usage.api_version) == (
        "Microsoft.KeyVault/vaults",
        "2021-04-01-preview",
    )


def test_an_unlisted_kind_is_given_no_type(read_files):
    [usage], _, _ = read_files({"a.yaml": "apiVersion: cdn.azure.com/v20300101\nkind: Novelty\n"})
    assert (usage.resource, usage.arm_type) == ("cdn.azure.com/Novelty", None)


def test_objects_embedded_in_capz_are_read_and_references_are_not(read_files):
    spec = """
      identityRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterIdentity}
      resources:
        - apiVersion: resources.azure.com/v1api20200601
          kind: ResourceGroup
          metadata: {name: rg}
          spec: {location: northeurope}"""
    (group, holder), _, _ = read_files({"a.yaml": capz("AzureASOManagedCluster", spec=spec)})
    assert (group.resource, group.location.line) == ("resources.azure.com/ResourceGroup", 7)
    assert [s.path for s in holder.settings if "resources" in s.path] == ["spec.resources"]


def test_an_object_inside_a_patch_string_keeps_its_position(read_files):
    text = """\
        apiVersion: cluster.x-k8s.io/v1beta1
        kind: ClusterClass
        spec:
          template: |
            resources:
            - kind: ManagedCluster
              apiVersion: "containerservice.azure.com/v1api20240901"
              spec:
                dnsPrefix: {{ .builtin.cluster.name }}
            - apiVersion: containerservice.azure.com/v1api20240901
              kind: ManagedClustersAgentPool
              spec: {mode: User}
          selector: |
            apiVersion: containerservice.azure.com/v1api20240901
            kind: ManagedCluster
            name: other
        """
    (cluster, pool), _, _ = read_files({"a.yaml": dedent(text)})
    assert settings(cluster) == [("dnsPrefix", (), True)]
    assert settings(pool) == [("mode", ("User",), False)]
    place = cluster.settings[0].location
    assert (cluster.location.line, place.line, place.column, cluster.complete) == (7, 9, 9, False)


def test_both_branches_of_a_helm_template_count(read_files):
    text = """\
        {{- /* apiVersion: cache.azure.com/v1api20190101
        */ -}}
        {{- if .Values.new }}
        apiVersion: cache.azure.com/v1api20230801
        {{- else }}
        apiVersion: cache.azure.com/v1api20201201
        {{- end }}
        kind: Redis
        spec:
          {{- if .Values.old }}
          minimumTlsVersion: "1.0"
          {{- else }}
          minimumTlsVersion: "1.2"
          {{- end }}
        """
    usages, unresolved, _ = read_files({"a.yaml": dedent(text)})
    assert [usage.api_version for usage in usages] == ["2023-08-01", "2020-12-01"]
    assert settings(usages[0]) == [("minimumTlsVersion", ("1.0", "1.2"), False)]
    assert not unresolved


def test_a_template_that_does_not_parse_still_shows_its_objects(read_files):
    broken = CLUSTER.replace("  name: orchard", "  labels: {{ include }}\n    team: a")
    usages, unresolved, _ = read_files({"a.yaml": f"{broken}---\n{CLUSTER}"})
    assert [(bool(usage.settings), usage.complete) for usage in usages] == [
        (False, False),
        (True, False),
    ]
    [place] = unresolved
    assert (place.location.line, place.broken) == (1, False)
    assert "only the object's version was read" in place.reason


def test_a_malformed_manifest_is_broken(read_files):
    _, [place], _ = read_files({"a.yaml": CLUSTER + "  password: hunter2: x\n"})
    assert (place.broken, place.location.line) == (True, 14)
    assert "hunter2" not in place.detail


@pytest.mark.parametrize(
    "text",
    [
        "apiVersion: containerservice.azure.com/${VERSION}\nkind: ManagedCluster\n",
        "apiVersion: containerservice.azure.com/v1api20240901\nkind: {{ .kind }}\n",
        "apiVersion: {{ .version }}\nkind: Vault\nspec: {azureName: a}\n",
        "apiVersion: ${VERSION}\nkind: AzureManagedControlPlane\n",
        "apiVersion: azure.microsoft.com/v1alpha1\nkind: KeyVault\n",
    ],
)
def test_an_unknown_version_or_kind_is_unresolved(read_files, text):
    usages, [place], _ = read_files({"a.yaml": text})
    assert (usages, place.broken, place.location.line) == ([], False, 1)


def test_other_yaml_is_passed_over(read_files):
    files = {
        "pipeline.yml": "url: https://dev.azure.com/a\nbad: [",
        "karpenter.yaml": "apiVersion: karpenter.azure.com/v1beta1\nkind: AKSNodeClass\n",
        "old.yaml": "".join(f"# {line}\n" for line in CLUSTER.splitlines()),
    }
    assert read_files(files) == ([], [], [])


def test_capz_fields_and_crd_versions(read_files):
    text = capz("AzureManagedControlPlane", spec="{version: v1.29.2}", version="v1alpha4")
    [usage], _, _ = read_files({"a.yaml": text})
    assert (usage.resource, usage.pin) == ("AzureManagedControlPlane.v1alpha4", None)
    assert settings(usage) == [("spec", (), False), ("spec.version", ("1.29.2",), False)]


def test_a_kustomize_patch_is_incomplete(read_files):
    files = {
        "base/cluster.yaml": CLUSTER,
        "patches/cluster.yaml": CLUSTER,
        "prod/kustomization.yaml": "patches:\n- path: ../patches/cluster.yaml\n",
    }
    usages, _, _ = read_files(files)
    assert {usage.root: usage.complete for usage in usages} == {"base": True, "patches": False}


def test_a_pool_follows_its_own_control_plane(read_files):
    links = """\
        apiVersion: cluster.x-k8s.io/v1beta1
        kind: Cluster
        metadata: {name: NAME}
        spec: {controlPlaneRef: {kind: AzureManagedControlPlane, name: NAME}}
        ---
        apiVersion: cluster.x-k8s.io/v1beta1
        kind: MachinePool
        spec: {clusterName: NAME, template: {spec: {infrastructureRef: {name: NAME}}}}
        ---
        """
    text = capz("AzureManagedControlPlane", "a", "{enablePreviewFeatures: true}")
    text += capz("AzureManagedControlPlane", "b")
    text += "".join(dedent(links).replace("NAME", name) for name in "ab")
    text += "".join(capz("AzureManagedMachinePool", name) for name in "abc")
    usages, _, _ = read_files({"a.yaml": text})
    assert [settings(pool)[1:] for pool in usages[2:]] == [
        [("spec.enablePreviewFeatures", (True,), False)],
        [],
        [("spec.enablePreviewFeatures", (True,), True)],
    ]


@pytest.mark.parametrize(
    "text",
    [
        'infrastructure: "azure:v1.17.2" # was azure:v1.16.0',
        "values: |\n  infrastructure: docker:v1.7.0;capz-system:azure:v1.17.2",
        "infrastructure:\n  azure: {version: v1.17.2}",
        "kind: InfrastructureProvider\nmetadata: {name: azure}\nspec: {version: v1.17.2}",
        "image: example.com/cluster-api-azure-controller:v1.17.2",
        "images:\n- {name: example.com/cluster-api-azure-controller, newTag: v1.17.2}",
    ],
)
def test_where_the_pin_comes_from(read_files, text):
    [usage], _, _ = read_files({"install/values.yaml": text, "aks/a.yaml": capz("AzureCluster")})
    assert usage.pin == Pin("1.17.2")


def test_the_nearest_pin_wins_and_a_tie_gives_none(read_files):
    files = {f"{folder}/aks/a.yaml": capz("AzureManagedCluster") for folder in ("a", "b", "c")}
    files["a/values.yaml"] = "infrastructure: azure:v1.17.2"
    files["b/values.yaml"] = "infrastructure: azure:v1.20.0"
    usages, _, [note] = read_files(files)
    assert [usage.pin for usage in usages] == [Pin("1.17.2"), Pin("1.20.0"), None]
    assert "1.17.2, 1.20.0" in note


def test_every_aso_kind_is_in_its_own_groups_namespace():
    groups = tomllib.loads((DATA / "aso_kinds.toml").read_text())
    for group, kinds in groups.items():
        assert {namespace_of(t) for t in kinds.values()} == {f"microsoft.{group.split('.')[0]}"}
        assert len(set(kinds.values())) == len(kinds)
