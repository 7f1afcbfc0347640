"""Small files that use and pin the az CLI, Az PowerShell and the management SDKs."""

FLOW = ".github/workflows/lock.yml"
LOCK = "az keyvault update --name kv-pier --public-network-access Disabled"
VAULTS_RETIRE = "Key Vault API versions before 2026-02-01"
GO_MODULES = "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager"


def workflow(release, *commands):
    steps = (
        "      - uses: azure/cli@v2\n        with:\n"
        f"          azcliversion: {release}\n          inlineScript: {command}\n"
        for command in commands or (LOCK,)
    )
    return f"on: push\njobs:\n  one:\n    runs-on: ubuntu-latest\n    steps:\n{''.join(steps)}"


def dev_container(release):
    feature = f'"ghcr.io/devcontainers/features/azure-cli:1": {{"version": "{release}"}}'
    return {".devcontainer/devcontainer.json": f'{{"features": {{{feature}}}}}\n', ".git/HEAD": ""}


def requirement(specifier, package="azure-mgmt-keyvault"):
    return {"requirements.txt": f"{package}{specifier}\n"}


def package_json(constraint, package="@azure/arm-keyvault"):
    return {"package.json": f'{{"dependencies": {{"{package}": "{constraint}"}}}}\n'}


def csproj(release, package="Azure.ResourceManager.KeyVault"):
    item = f'<PackageReference Include="{package}" Version="{release}" />'
    return {"app.csproj": f"<Project><ItemGroup>{item}</ItemGroup></Project>\n"}


def go_mod(release, major=""):
    module = f"{GO_MODULES}/keyvault/armkeyvault{major}"
    return {"go.mod": f"module pier\n\nrequire {module} {release}\n"}


def pom(version, *services, properties=""):
    items = "".join(
        "<dependency><groupId>com.azure.resourcemanager</groupId>"
        f"<artifactId>azure-resourcemanager-{service}</artifactId>"
        f"<version>{version}</version></dependency>\n"
        for service in services or ("keyvault",)
    )
    body = f"<properties>{properties}</properties>\n<dependencies>\n{items}</dependencies>"
    return {"pom.xml": f"<project>{body}</project>\n"}
