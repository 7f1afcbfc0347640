from tests.helpers.world import found, only

PREVIEW = "2024-01-01-preview"


def test_a_feature_that_became_stable_keeps_its_lifecycle_under_its_findings_id(world):
    world.type({"2022-01-01": [], PREVIEW: ["properties.mesh"], "2025-06-01": ["properties.mesh"]})
    before = world.bicep(PREVIEW, "mesh: 1", background=True)
    after = world.bicep(PREVIEW, "mesh: 1", background=True, as_of="2025-06-01")
    [feature] = after.preview_features
    assert (feature.finding_id, feature.stable) == (only(before, "preview-only").id, True)
    assert [step.stage for step in feature.lifecycle.milestones] == ["preview", "stable"]
    assert found(after, "preview-only") == []
