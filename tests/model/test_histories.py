from hypothesis import given
from hypothesis import strategies as st

from tracker.model.masks import runs
from tracker.model.releases import release_order
from tracker.model.resources import Argument, HistoryBuilder, Shape

RELEASES = ["2.9.0", "2.10.0", "3.0.0-rc1", "3.0.0", "3.117.1", "4.0.0"]
SHAPES = st.builds(
    lambda names: Shape(arguments=tuple(map(Argument, sorted(names)))),
    st.sets(st.sampled_from("abc")),
)


def test_releases_are_ordered_by_number():
    assert sorted(set(RELEASES), key=release_order) == RELEASES


@given(st.dictionaries(st.sampled_from(RELEASES), SHAPES, min_size=1), st.sampled_from(RELEASES))
def test_adding_a_release_anywhere_gives_what_a_full_build_gives(shapes, late):
    def build(releases, earlier=(), kept=()):
        builder = HistoryBuilder("tool", [*releases, *kept])
        builder.keep(earlier, kept)
        for release in shapes.keys() & set(releases):
            builder.add(release, {"thing": shapes[release]})
        return list(builder.histories("url"))

    others = [release for release in RELEASES if release != late]
    [whole] = build(RELEASES)
    assert build([late], build(others), others) == [whole]
    assert [whole.at(release) for release in RELEASES] == [
        shapes.get(release) for release in RELEASES
    ]


@given(st.integers(0, 2**70 - 1))
def test_runs_cover_exactly_the_members(mask):
    covered = [n for first, last in runs(mask, range(70)) for n in range(first, last + 1)]
    assert covered == [n for n in range(70) if mask >> n & 1]
