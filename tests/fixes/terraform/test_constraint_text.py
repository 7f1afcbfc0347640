import random

import pytest

from tracker.fixes.terraform.constraint_text import allowing, ending_before, starting_at
from tracker.readers.terraform.pins import bounds_of


def allows(text, release):
    return all(bound.allows(release) for bound in bounds_of(text))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("3.94.0", "4.74.0"),
        ("=3.94.0", "=4.74.0"),
        ("~> 3.30", "~> 4.74"),
        ("~>3", "~>4.74"),
        ("~> 3.30.1", "~> 4.74.0"),
        ("<= 3.94.0", "<= 4.74.0"),
        (">= 3.0, < 4.0", ">= 3.0, < 5.0"),
        (">=3.0.0,<3.100.0", ">=3.0.0,<4.75.0"),
        ("~> 3.30, <= 3.94.0", "~> 4.74, <= 4.74.0"),
        (">= 3.0, != 4.74.0", ">= 3.0"),
        ("!= 4.74.0", ">= 4.74.0"),
    ],
)
def test_only_what_refuses_the_target_changes(before, after):
    assert allowing(before, "4.74.0") == after


@pytest.mark.parametrize(
    ("before", "after"), [("~> 3.30", ">= 3.30, < 5.0"), ("~> 3.30.0", ">= 3.30.0, < 4.75.0")]
)
def test_a_pessimistic_constraint_can_keep_its_floor(before, after):
    assert allowing(before, "4.74.0", keep_floor=True) == after


@pytest.mark.parametrize(
    ("before", "target", "after"),
    [
        (">= 3.0", "4.74.0", ">= 4.74"),
        (">= 3.0", "3.117.1", ">= 3.117.1"),
        ("> 3.0.0, < 5", "4.74.0", ">= 4.74.0, < 5"),
        ("~> 4.0", "4.74.0", "~> 4.74"),
        ("< 5.0", "4.74.0", ">= 4.74, < 5.0"),
        ("", "4.74.0", ">= 4.74.0"),
    ],
)
def test_the_floor_is_raised(before, target, after):
    assert starting_at(before, target) == after


def test_any_constraint_ends_up_allowing_just_the_range():
    rng = random.Random(13)

    def part():
        numbers = [rng.randint(2, 5), rng.choice((0, 30, 74, 80)), rng.randint(0, 1)]
        operator = rng.choice(("", "=", "!=", "<", "<=", ">", ">=", "~>"))
        return operator + rng.choice(("", " ")) + ".".join(map(str, numbers[: rng.randint(1, 3)]))

    for _ in range(2000):
        before = rng.choice((",", ", ", " , ")).join(part() for _ in range(rng.randint(1, 3)))
        allowed = allowing(before, "4.74.0", keep_floor=rng.random() < 0.5)
        after = ending_before(starting_at(allowed, "4.74.0"), "5.0.0")
        assert allows(after, "4.74.0"), (before, after)
        assert not allows(after, "4.73.9"), (before, after)
        assert not allows(after, "5.0.0"), (before, after)
        assert allowing(after, "4.74.0") == after
