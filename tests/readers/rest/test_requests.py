"""Which ARM call a URL makes."""

import pytest

from tracker.model.named_calls import UNKNOWN_TYPE
from tracker.model.usage import Usage
from tracker.readers.rest.requests import UNKNOWN_VERSION, request_usages, typed_usages
from tracker.readers.source import Place, Source
from tracker.readers.strings import from_text
from tracker.readers.values import HOLE

ARM = "https://management.azure.com"
GROUP = "/subscriptions/s/resourceGroups/g"
VAULT = f"{GROUP}/providers/Microsoft.KeyVault/vaults/kv"
VAULTS = "Microsoft.KeyVault/vaults"
QUERY = "?api-version=2023-07-01"
PLACE = Place(Source("url"), 0, 3)


def shown(observations):
    return [
        (each.arm_type, each.api_version) if isinstance(each, Usage) else (each.reason, each.detail)
        for each in observations
    ]


def calls(url, **options):
    """`§` stands for an unknown part."""
    return shown(request_usages(from_text(url.replace("§", HOLE)), PLACE, ".", **options))


@pytest.mark.parametrize(
    ("url", "arm_type"),
    [
        (ARM + VAULT, VAULTS),
        (f"{ARM}:443/{VAULT}/", VAULTS),
        (f"https://management.usgovcloudapi.net{VAULT}", VAULTS),
        (f"https://management.chinacloudapi.cn{VAULT}", VAULTS),
        (f"https://westus2.management.azure.com{VAULT}", VAULTS),
        (f"https://§{VAULT}", VAULTS),
        (f"§{VAULT}", VAULTS),
        (f"§{VAULT[1:]}", VAULTS),
        (f"{ARM}§/providers/{VAULTS}/§", VAULTS),
        (VAULT, VAULTS),
        (VAULT[1:], VAULTS),
        (VAULT.replace("/s/", "/{subscriptionId}/").replace("/kv", "/{{name}}"), VAULTS),
        (VAULT.replace("/kv", "/%s"), VAULTS),
        (ARM + VAULT.replace("/", "%2F").replace("%2F", "/", 1), VAULTS),
        (f"/subscriptions//resourceGroups//providers/{VAULTS}//keys/k", f"{VAULTS}/keys"),
        (f"{VAULT}/keys/a%2Fb", f"{VAULTS}/keys"),
        (f"{VAULT}/providers/Microsoft.Authorization/locks/l", "Microsoft.Authorization/locks"),
        ("§/providers/Microsoft.Insights/metrics", "Microsoft.Insights/metrics"),
        ("/providers/Microsoft.ResourceGraph/resources", "Microsoft.ResourceGraph/resources"),
        (f"{ARM}/subscriptions", "Microsoft.Resources/subscriptions"),
        (f"{ARM}/subscriptions/§", "Microsoft.Resources/subscriptions"),
        (f"{ARM}/subscriptions/§/resourcegroups", "Microsoft.Resources/resourceGroups"),
        (f"§{GROUP}", "Microsoft.Resources/resourceGroups"),
        (f"{GROUP}/resources", "Microsoft.Resources/resources"),
        ("/subscriptions/s/locations", "Microsoft.Resources/subscriptions/locations"),
        (f"{ARM}/tenants", "Microsoft.Resources/tenants"),
        # The version of these is not the namespace's.
        ("/subscriptions/s/providers/Microsoft.KeyVault", "Microsoft.Resources/providers"),
        ("/subscriptions/s/providers/§/register", "Microsoft.Resources/providers"),
    ],
)
def test_the_type_of_a_url(url, arm_type):
    assert calls(url + QUERY) == [(arm_type, "2023-07-01")]


@pytest.mark.parametrize(
    "query",
    [
        "?$top=1&API-Version=2023-07-01&a=§",
        "\\?api-version=2023-07-01",
        "?api%2Dversion=2023-07-01#a",
    ],
)
def test_the_version_in_a_query(query):
    assert calls(VAULT + query) == [(VAULTS, "2023-07-01")]


@pytest.mark.parametrize(
    "url",
    [
        f"https://kv.vault.azure.net/secrets/a{QUERY}",
        f"https://§.search.windows.net/indexes{QUERY}",
        f"https://dev.azure.com/o/_apis/a{QUERY}&scope={VAULT}",
        f"http://169.254.169.254/metadata/identity/oauth2/token{QUERY}&mi_res_id={VAULT}",
        f"§{QUERY}&resource={ARM}/",
        f"https://graph.microsoft.com/v1.0/subscriptions{QUERY}",
        f"§/openai/deployments/§/chat/completions{QUERY}",
        f"https://portal.azure.com/#@t/resource{VAULT}{QUERY}",
        f"https://§.api.azureml.ms{VAULT}{QUERY}",
        f"§/history/v1.0{VAULT}{QUERY}",
        f"https://a.management.azure-api.net{VAULT}{QUERY}",
        f"https://management.azure.com.example.org{VAULT}{QUERY}",
        "§/secrets/a?api-version=7.4",
        f"Calling {ARM}{VAULT}{QUERY}",
        f"{ARM}/metadata/endpoints{QUERY}",
        f"{ARM}/.default",
        f"{ARM}/",
    ],
)
def test_other_services_and_messages_are_not_arm(url):
    assert calls(url, method="GET", to_arm=True) == []


@pytest.mark.parametrize(
    "url",
    [f"{ARM}§", f"{ARM}/§/listKeys", f"{GROUP}/§", f"{GROUP}/providers/§", "§/subscriptions/§"],
)
def test_an_unknown_type_is_unresolved(url):
    assert calls(url + QUERY) == [(UNKNOWN_TYPE, "2023-07-01")]


def test_an_unknown_type_in_a_known_namespace_is_also_a_call_to_that():
    expected = [(UNKNOWN_TYPE, "2023-07-01"), ("Microsoft.KeyVault", "2023-07-01")]
    assert calls(f"{VAULT}/§{QUERY}") == expected
    assert shown(typed_usages(f"{VAULTS}/{HOLE}", "2023-07-01", PLACE, ".")) == expected


def test_an_unknown_host_and_id_count_only_where_arm_is_likely():
    assert calls(f"§{QUERY}") == []
    assert calls(f"§{QUERY}", to_arm=True) == [(UNKNOWN_TYPE, "2023-07-01")]


@pytest.mark.parametrize(
    "query", ["?api-version=§", "?api-version={0}", "?§", "?api-version=s3cret"]
)
def test_an_unknown_version_is_unresolved_and_not_shown(query):
    assert calls(VAULT + query) == [(UNKNOWN_VERSION, VAULTS)]


def test_a_url_without_a_version_counts_only_if_it_is_sent():
    assert calls(ARM + VAULT) == []
    assert calls(ARM + VAULT, method="GET") == [(UNKNOWN_VERSION, VAULTS)]
    assert calls(ARM + VAULT, version="2023-07-01") == [(VAULTS, "2023-07-01")]
