import pytest

SDK = "github.com/pulumi/pulumi-azure-native-sdk"


def python(value, imports=""):
    head = "import pulumi_azure_native as n\nfrom pulumi_azure_native import storage\n"
    return {"__main__.py": f"{head}{imports}\nn.web.X('x', a={value})"}


def script(value, imports=""):
    head = 'import * as n from "@pulumi/azure-native";\n'
    return {"index.ts": f"{head}{imports}\nnew n.web.X('x', {{a: {value}}})"}


def csharp(value, imports=""):
    head = "using N = Pulumi.AzureNative;\n"
    return {"Program.cs": f'{head}{imports}\nnew N.Web.X("x", new() {{ A = {value} }});'}


def go(value, imports=f'"{SDK}/storage/v3"'):
    head = f'package main\nimport ("{SDK}/web/v3"; {imports})\n'
    return {"main.go": f'{head}func main() {{ web.NewX(ctx, "x", &web.XArgs{{A: {value}}}) }}'}


@pytest.mark.parametrize(
    ("files", "value"),
    [
        (python("n.dbforpostgresql.ServerVersion.SERVER_VERSION_14"), "14"),
        (python("n.dbformysql.ServerVersion.SERVER_VERSION_5_7"), "5.7"),
        (python("storage.SkuName.STANDARD_LRS"), "Standard_LRS"),
        (python("storage.Kind.STORAGE_V2.value"), "StorageV2"),
        (python("storage.Kind['STORAGE_V2']"), "StorageV2"),
        (python("storage.v20230101.MinimumTlsVersion.TLS1_0"), "TLS1_0"),
        (python("n.apimanagement.SoapApiType.SOAP_TO_REST"), "http"),
        (python("n.network.VirtualNetworkGatewayType.EXPRESS_ROUTE"), "ExpressRoute"),
        (python("K.STORAGE", "from pulumi_azure_native.storage import Kind as K"), "Storage"),
        (python("Kind.STORAGE", "from pulumi_azure_native.storage._enums import Kind"), "Storage"),
        (python("Kind.STORAGE", "from pulumi_azure_native.storage import *"), "Storage"),
        (python("Own.OLD.value", "class Own(Enum):\n  OLD = '11'"), "11"),
        (script("n.dbforpostgresql.ServerVersion.ServerVersion_14"), "14"),
        (script("n.types.enums.storage.SkuName.Standard_LRS"), "Standard_LRS"),
        (
            script("S.Premium_LRS", 'import {SkuName as S} from "@pulumi/azure-native/storage"'),
            "Premium_LRS",
        ),
        (
            script(
                "e.storage.Kind.Storage", 'import * as e from "@pulumi/azure-native/types/enums"'
            ),
            "Storage",
        ),
        (script("Standard_LRS", "const {Standard_LRS} = n.storage.SkuName"), "Standard_LRS"),
        (script("Own.Old", "enum Own { Old = '11' }"), "11"),
        (csharp("N.DBforPostgreSQL.ServerVersion.ServerVersion_14"), "14"),
        (csharp("SkuName.Standard_LRS", "using Pulumi.AzureNative.Storage;"), "Standard_LRS"),
        (csharp("(string)K.Storage", "using K = Pulumi.AzureNative.Storage.Kind;"), "Storage"),
        (csharp("N.Storage.Kind.StorageV2.ToString()"), "StorageV2"),
        (csharp("StorageV2", "using static Pulumi.AzureNative.Storage.Kind;"), "StorageV2"),
        (go("pg.ServerVersion_14", f'pg "{SDK}/dbforpostgresql/v2"'), "14"),
        (go("pulumi.String(storage.SkuName_Standard_LRS)"), "Standard_LRS"),
        (go("pulumi.String(string(storage.KindStorageV2))"), "StorageV2"),
        (go("storage.KindStorage.ToKindPtrOutput()"), "Storage"),
        (go('storage.Kind("Storage")'), "Storage"),
        (go("KindStorageV2", f'. "{SDK}/storage/v3"'), "StorageV2"),
    ],
)
def test_a_member_gives_its_value(arguments, files, value):
    assert arguments(files) == ({"a": [value]}, True)


@pytest.mark.parametrize(
    "files",
    [
        python("storage.Kind.NOT_YET_RELEASED"),
        python("storage.Kind.STORAGE_V2.name"),
        python("n.monitor.ConditionOperator.GREATER_THAN"),  # `gt` in some API versions.
        script("n.storage.Novelty.Basic"),
        csharp("Kind.Storage", "using Mine;"),
        csharp("Kind.Storage", "using Pulumi.AzureNative.Storage; enum Kind { Storage }"),
        go("storage.KindNovelty"),
    ],
)
def test_a_member_whose_value_is_not_certain_is_unknown(arguments, files):
    assert arguments(files) == ({"a": [...]}, True)
