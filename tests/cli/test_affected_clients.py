import pytest

from tests.helpers.clients import FLOW, LOCK, VAULTS_RETIRE, dev_container, requirement, workflow

SQL = "Microsoft.Sql 2014-04-01"
VAULTS = "Microsoft.KeyVault/vaults "


@pytest.mark.parametrize(
    ("files", "notice", "answer"),
    [
        ({FLOW: workflow("2.81.0")}, VAULTS_RETIRE, "yes"),
        ({FLOW: workflow("2.60.0")}, VAULTS_RETIRE, "yes"),
        ({FLOW: workflow("2.90.0")}, VAULTS_RETIRE, "no"),
        ({FLOW: workflow("latest")}, VAULTS_RETIRE, "cannot tell"),
        ({"lock.sh": LOCK} | dev_container("2.81.0"), VAULTS_RETIRE, "cannot tell"),
        ({"lock.sh": LOCK} | dev_container("2.90.0"), VAULTS_RETIRE, "cannot tell"),
        ({"read.sh": "az keyvault secret list --vault-name kv-pier"}, VAULTS_RETIRE, "no"),
        ({"read.sh": "az sql db list\naz vm list"}, VAULTS_RETIRE, "no"),
        (requirement("==13.0.0"), VAULTS + "2025-05-01", "yes"),
        (requirement("==13.0.0"), VAULTS + "2023-07-01", "no"),
        (requirement("==10.3.0"), VAULTS + "2023-07-01", "cannot tell"),
        (requirement("==10.3.0"), VAULTS + "before 2026-05-15", "yes"),
        (requirement("==14.0.0"), VAULTS + "2023-07-01", "no"),
        (requirement("==14.0.0"), VAULTS + "before 2026-05-15", "cannot tell"),
        (requirement("==14.0.0"), VAULTS + "only 2026-02-01", "cannot tell"),
        (requirement(">=12"), VAULTS_RETIRE, "cannot tell"),
        ({"lock.ps1": "Get-AzureRmKeyVault"}, VAULTS_RETIRE, "yes"),
        (requirement("==3.0.1", "azure-mgmt-sql"), SQL, "cannot tell"),
        (requirement("==3.0.1", "azure-mgmt-sql"), "Microsoft.Sql 2021-11-01", "cannot tell"),
        (requirement("==4.0.0", "azure-mgmt-sql"), SQL, "no"),
        (
            requirement("==21.0.0", "azure-mgmt-storage"),
            "Microsoft.Storage 2022-09-01",
            "cannot tell",
        ),
        (
            requirement("==30.0.0", "azure-mgmt-containerservice"),
            "Microsoft.ContainerService/managedClusters/agentPools 2024-02-01",
            "cannot tell",
        ),
        (
            requirement("==14.0.0", "azure-mgmt-redis"),
            "Microsoft.Cache/redisEnterprise 2023-07-01",
            "no",
        ),
        (requirement("==1.0.0", "azure-mgmt-pierworks"), VAULTS_RETIRE, "cannot tell"),
    ],
)
def test_a_client_gets_yes_or_no_only_where_its_release_is_known(
    project, ask, files, notice, answer
):
    project(files)
    impact, code = ask("affected", notice, ".")
    assert (impact["answer"], code) == (answer, {"no": 0, "yes": 1, "cannot tell": 3}[answer])


def test_the_commands_of_a_root_are_one_hit_with_the_safe_release(project, ask, aztrack):
    project({FLOW: workflow("2.60.0", LOCK, "az keyvault list")})
    [hit] = ask("affected", VAULTS_RETIRE, ".")[0]["hits"]
    assert (hit["release"], hit["api_version"], hit["fix"]["release"]) == ("2.60.0", "", "2.90.0")
    assert len(hit["locations"]) == 2
    assert "vaults  az 2.60.0" in aztrack("affected", VAULTS_RETIRE, ".").stdout


def test_a_release_is_not_offered_for_a_wider_notice_than_it_is_safe_from(project, ask):
    project(requirement("==13.0.0"))
    [hit] = ask("affected", VAULTS + "before 2026-05-15", ".")[0]["hits"]
    assert hit["fix"]["release"] is None


def test_the_coverage_line_counts_a_client_that_cannot_be_told(project, aztrack):
    project({"lock.sh": LOCK})
    text = aztrack("affected", VAULTS_RETIRE, ".", "--as-of", "2026-12-25").stdout
    assert "2.90.0 and later are safe" in text
    assert "1 place with an unknown type or version" in text
