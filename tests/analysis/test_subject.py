from tests.helpers.world import press
from tracker.analysis.subject import Subject


def test_the_timeline_keeps_its_released_name(world):
    world.azurerm({"3.0.0": press("2023-06-01")})
    timeline = world.view().resource("azurerm", "azurerm_press")
    fields = (".", "azurerm", "azurerm_press", "", None, ())
    for subject in (Subject(*fields, timeline), Subject(*fields, line=timeline)):
        assert subject.timeline is subject.line is timeline
        assert subject.declarations == []
