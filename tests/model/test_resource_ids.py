import pytest

from tracker.model.resource_ids import type_in_id

GROUP = "/subscriptions/0/resourceGroups/shop.eu"


@pytest.mark.parametrize(
    ("resource_id", "arm_type"),
    [
        (
            f"{GROUP}/providers/Microsoft.Sql/servers/a/databases/b/",
            "Microsoft.Sql/servers/databases",
        ),
        (f"{GROUP}/PROVIDERS/Microsoft.Web/sites", "Microsoft.Web/sites"),
        (f"{GROUP}/providers/Microsoft.Web/sites/providers/slots/b", "Microsoft.Web/sites/slots"),
        (
            f"{GROUP}/providers/Microsoft.Web/sites/a/providers/Microsoft.Authorization/locks/b",
            "Microsoft.Authorization/locks",
        ),
        ("/subscriptions/0/providers/Microsoft.Web", "Microsoft.Web"),
        ("Microsoft.Web/sites/shop", "Microsoft.Web/sites"),
        (GROUP, None),
        ("", None),
    ],
)
def test_the_type_in_an_id(resource_id, arm_type):
    assert type_in_id(resource_id) == arm_type
