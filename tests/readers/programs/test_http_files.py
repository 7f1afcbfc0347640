"""`.http` and `.rest` files."""


def test_requests_with_variables(read):
    found = read(
        "calls.http",
        """
        @apiVersion = 2023-07-01
        @vaults = VAULTS
        @token = {{$dotenv TOKEN}}

        # GET VAULTS?api-version=2016-10-01
        GET {{vaults}}/{{name}}?api-version={{apiVersion}} HTTP/1.1
        Authorization: Bearer {{token}}

        ### Without a method, and over several lines
        // @name sites
        https://management.azure.comGROUP/providers/Microsoft.Web/sites
            ?$top=1
            &api-version=2022-03-01

        ###
        GET https://kv.vault.azure.net/secrets?api-version=2016-10-01

        ###
        DELETE {{vaults}}/kv?api-version={{fromEnvironment}}
        """,
    )
    assert found.calls == [
        (6, "Microsoft.KeyVault/vaults@2023-07-01"),
        (11, "Microsoft.Web/sites@2022-03-01"),
    ]
    assert found.unresolved == [(19, "Microsoft.KeyVault/vaults")]
    assert found.written(found.usages[0].version_origin) == [(1, "2023-07-01")]


def test_a_version_in_a_body_stays_unresolved(read):
    found = read(
        "deploy.rest",
        """
        @loop = {{loop}}{{loop}}
        PUT https://management.azure.comGROUP/providers/Microsoft.Resources/deployments/{{loop}}?api-version=2021-04-01

        {"type": "Microsoft.Web/sites", "apiVersion": "2022-03-01"}
        """,
    )
    assert found.calls == [(2, "Microsoft.Resources/deployments@2021-04-01")]
    assert found.unresolved == [(4, "Microsoft.Web/sites@2022-03-01")]
