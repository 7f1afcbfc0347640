"""Requests that cmdlets make at an API version of the script's choice."""

import pytest

from tracker.readers.rest.requests import UNKNOWN_TYPE, UNKNOWN_VERSION

ID = "/subscriptions/$sub/resourceGroups/rg/providers/Microsoft.Sql/servers/quay"
URL = f"https://management.azure.com{ID}?api-version=2014-04-01"
SERVERS = "Microsoft.Sql/servers@2014-04-01"


@pytest.mark.parametrize(
    "line",
    [
        f'Invoke-RestMethod -Headers $h -Uri "{URL}"',
        f'irm -UseBasicParsing "{URL}"',
        f'(Invoke-WebRequest "{URL}").Content',
        f"curl -Uri {URL}",
        f'curl.exe -s "{URL}"',
        f'az rest --url "{URL}"',
        f"irm https://management.azure.com{ID} -Body @{{ 'api-version' = '2014-04-01' }}",
        f'Invoke-AzRestMethod -Path "{ID}?api-version=2014-04-01"',
        f'Invoke-AzRest "{URL}"',
        "Invoke-AzRestMethod -ResourceProviderName Microsoft.Sql -ResourceType servers -Name quay"
        " -ApiVersion 2014-04-01",
        f"Get-AzResource -ResourceId {ID} -ApiVersion 2014-04-01",
        "Get-AzureRmResource -ResourceType Microsoft.Sql/servers -Name q -ApiVersion 2014-04-01",
        f"Invoke-AzResourceAction -Id {ID} -Action import -Api 2014-04-01",
        f'$unsent = "{URL}"',
        f'Send-Elsewhere -Address "{URL}"',
        f'$client.GetAsync("{URL}")',
        f'$p = @{{ Uri = "{URL}" }}; Invoke-RestMethod @p',
        f"""$batch = "{{'requests': [{{'relativeUrl': '{ID}?api-version=2014-04-01'}}]}}" """,
    ],
)
def test_a_request(calls, line):
    assert calls(line) == [(1, SERVERS)]


@pytest.mark.parametrize(
    ("line", "call"),
    [
        (
            "Invoke-AzRest -ResourceProviderName Microsoft.Sql -ResourceType servers,databases",
            "Microsoft.Sql/servers/databases",
        ),
        ("Invoke-AzRest -ResourceGroupName rg", "Microsoft.Resources/resourceGroups"),
        ("Set-AzResource -ResourceType Microsoft.Web/sites/config", "Microsoft.Web/sites/config"),
        (
            f"New-AzResource -ResourceId {ID} -ExtensionResourceType Microsoft.Insights/logs",
            "Microsoft.Insights/logs",
        ),
        ("New-AzResourceLock -ResourceType Microsoft.Sql/servers", "Microsoft.Authorization/locks"),
        ("Get-AzResource -ResourceType Microsoft.Sql/servers", "Microsoft.Resources/resources"),
    ],
)
def test_the_type_that_a_version_is_for(calls, line, call):
    assert calls(f"{line} -ApiVersion 2020-04-01") == [(1, f"{call}@2020-04-01")]


@pytest.mark.parametrize(
    "line",
    [
        f'Write-Host "{URL}"',
        f'throw "could not call {URL}"',
        f'function Write-Log($m) {{ $m }}; Write-Log "{URL}"',
        f"# Invoke-RestMethod {URL}",
        "New-AzApiManagementApi -ApiVersion 2014-04-01 -ResourceId $id",
        "Invoke-RestMethod 'https://quay.vault.azure.net/secrets/a?api-version=2016-10-01'",
        "Invoke-AzRestMethod -Uri https://graph.microsoft.com/v1.0/me",
        f"Get-AzResource -ResourceId {ID}",
    ],
)
def test_no_request_to_arm(calls, line):
    assert calls(line) == []


def test_a_request_is_where_its_url_is_first_whole(calls):
    assert calls(f"""
        $url = "https://management.azure.com{ID}"
        $url += '?api-version=2014-04-01'
        $paged = "$url&`$top=5"
        Write-Verbose $paged
        Invoke-RestMethod $paged
        """) == [(2, SERVERS)]


def test_a_template_counts_once(calls):
    assert calls("""
        $form = '/subscriptions/{0}/providers/Microsoft.Sql/servers?api-version={1}'
        Invoke-AzRestMethod -Path ($form -f $sub, '2014-04-01')
        """) == [(2, SERVERS)]


def test_a_url_that_is_passed_to_a_function_counts_once(calls):
    assert calls(f"""
        function Invoke-Arm($Uri) {{ Invoke-RestMethod -Uri $Uri }}
        Invoke-Arm "{URL}"
        """) == [(2, SERVERS)]


@pytest.mark.parametrize(
    "around",
    [
        "function f($t, $v) { CALL }\nf servers 2014-04-01\nf instancePools 2021-11-01",
        "foreach ($r in @{t='servers';v='2014-04-01'}, @{t='instancePools';v='2021-11-01'})"
        " { $t = $r.t; $v = $r.v; CALL }",
        "if ($x) { $t = 'servers'; $v = '2014-04-01' }"
        " else { $t = 'instancePools'; $v = '2021-11-01' }; CALL",
    ],
)
@pytest.mark.parametrize(
    "call",
    [
        'Invoke-AzRest -Path "/providers/Microsoft.Sql/$t/a?api-version=$v"',
        "Remove-AzResource -ResourceType Microsoft.Sql/$t -ApiVersion $v",
    ],
)
def test_each_type_keeps_its_own_version(calls, around, call):
    assert calls(around.replace("CALL", call)) == [
        (1, "Microsoft.Sql/instancePools@2021-11-01"),
        (1, SERVERS),
    ]


def test_an_empty_first_value_is_no_part_of_a_url(script):
    usages, (place,) = script("""
        $id = ''
        foreach ($site in $sites) { $id = $site.Id }
        Invoke-RestMethod "https://management.azure.com$id/export?api-version=2020-01-01"
        """)
    assert (usages, place.reason) == ([], UNKNOWN_TYPE)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (f'irm "https://management.azure.com{ID}?api-version=$v"', UNKNOWN_VERSION),
        (f"Get-AzResource -ResourceId {ID} -ApiVersion $v", UNKNOWN_VERSION),
        ("Invoke-AzRestMethod -Path $path", UNKNOWN_VERSION),
        ("Get-AzResource -ResourceId $id -ApiVersion 2014-04-01", UNKNOWN_TYPE),
        ("$found | Set-AzResource -ApiVersion 2014-04-01", UNKNOWN_TYPE),
    ],
)
def test_what_is_unknown_is_unresolved(script, line, reason):
    usages, unresolved = script(line)
    assert [place.reason for place in unresolved] == [reason]
    assert not any(usage.tool == "rest" for usage in usages)


@pytest.mark.parametrize(
    "code",
    [
        f"$b = @{{ properties = @{{ minimalTlsVersion = '1.0' }} }} | ConvertTo-Json -Depth 5\n"
        f'irm -Method Put "{URL}" -Body $b',
        f"$b = @{{ properties = @{{}} }}; $b.properties.minimalTlsVersion = '1.0'\n"
        f'Invoke-AzRest "{URL}" -Method PATCH -Payload (ConvertTo-Json -Compress $b)',
        f"$tls = '1.0'; $b = @\"\n"
        f'{{"properties": {{"minimalTlsVersion": "$tls", "n": $n}}}}\n"@\n'
        f'irm -Method Put "{URL}" -Body $b',
        f"Set-AzResource -Id {ID} -Properties @{{ minimalTlsVersion = '1.0' }} -Api 2014-04-01",
    ],
)
def test_a_body_gives_settings(script, code):
    (usage,) = [usage for usage in script(code)[0] if usage.tool == "rest"]
    (tls,) = [each for each in usage.settings if each.path == "properties.minimalTlsVersion"]
    (span,) = tls.origins[0].spans
    assert (tls.values, code[span.start_byte : span.end_byte]) == (("1.0",), "1.0")


def test_the_origin_of_a_version_is_its_own_text(script):
    code = f"$Api = @{{ sql = '2014-04-01' }}\nInvoke-AzRest ('{ID}?api-version={{0}}' -f $api.SQL)"
    (usage,) = [usage for usage in script(code)[0] if usage.tool == "rest"]
    (span,) = usage.version_origin.spans
    assert (span.line, code[span.start_byte : span.end_byte]) == (1, "2014-04-01")


def test_a_branch_gets_only_the_versions_that_lead_to_it(script):
    usages, (place,) = script("""
        function Get-Thing($Kind, $Version) {
            switch ($Kind) {
                sql { Invoke-AzRest -Path "/providers/Microsoft.Sql/servers?api-version=$Version" }
                web { Invoke-AzRest -Path "/providers/Microsoft.Web/sites?api-version=$Version" }
                cdn { Invoke-AzRest -Path "/providers/Microsoft.Cdn/profiles?api-version=$Version" }
            }
        }
        Get-Thing sql 2014-04-01
        Get-Thing web 2024-04-01
        """)
    assert [f"{u.arm_type}@{u.api_version}" for u in usages if u.tool == "rest"] == [
        SERVERS,
        "Microsoft.Web/sites@2024-04-01",
    ]
    assert (place.location.line, place.reason) == (5, UNKNOWN_VERSION)


def test_a_classs_properties_are_followed(script):
    usages, unresolved = script("""
        class Vaults {
            static [string] $Path = '/providers/Microsoft.KeyVault/vaults'
            [string] $Own = '2022-07-01'
            [object] All() { return Invoke-AzRestMethod "$([Vaults]::Path)?api-version=$([Vaults]::V)" }
            [object] Mine() { return Invoke-AzRestMethod "$([Vaults]::Path)?api-version=$($this.Own)" }
            hidden static [string] $V = '2023-07-01'
        }
        """)

    calls = [(each.location.line, each.api_version) for each in usages if each.tool == "rest"]
    assert calls == [(4, "2023-07-01"), (5, "2022-07-01")]
    assert [each.location.line for each in unresolved] == [5]


def test_a_function_from_another_file_with_a_path_and_a_version(calls):
    text = """
        $v = '2019-09-01'
        Invoke-Arm -Path "/subscriptions/$s/providers/Microsoft.KeyVault/vaults" -ApiVersion $v
        Invoke-Devops -Path "/_apis/projects" -ApiVersion $v
        """
    assert calls(text) == [(2, "Microsoft.KeyVault/vaults@2019-09-01")]


def test_a_returned_if_gives_its_value(calls):
    text = """
        function Get-Version { return if ((Get-AzContext).Name) { '2019-09-01' } else { '2023-07-01' } }
        Invoke-AzRestMethod "/subscriptions/s/providers/Microsoft.KeyVault/vaults?api-version=$(Get-Version)"
        """
    assert calls(text) == [
        (2, f"Microsoft.KeyVault/vaults@{v}") for v in ("2019-09-01", "2023-07-01")
    ]
