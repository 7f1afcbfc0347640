"""Not knowing an input may widen a result, but must never rule out the true one."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.readers.arm.functions import call
from tracker.readers.arm.operations import member
from tracker.readers.values import UNKNOWN, Array, Field, Object, PartialString, either, options


def record(members, is_open=False):
    return Object({key: Field(key, value) for key, value in members.items()}, is_open)


TEXTS = st.sampled_from(["", "a", "b", "ab"])
OBJECTS = st.recursive(
    st.just({}).map(record),
    lambda inner: st.dictionaries(st.sampled_from("abc"), inner | TEXTS, max_size=3).map(record),
    max_leaves=4,
)
ARRAYS = st.lists(TEXTS, max_size=3).map(Array)
ANY = OBJECTS | ARRAYS | TEXTS | st.none()
SIGNATURES = [
    ("union", OBJECTS, OBJECTS, OBJECTS),
    ("concat", ARRAYS, ARRAYS),
    ("concat", TEXTS, TEXTS),
    ("contains", OBJECTS, TEXTS),
    ("contains", ARRAYS, TEXTS),
    ("tryget", OBJECTS, TEXTS),
    ("equals", ANY, ANY),
    ("empty", ANY),
    ("length", ARRAYS),
    ("first", ARRAYS),
    ("items", OBJECTS),
]


def blurs(value, others):
    """The value, as it may look when less is known."""
    ways = [st.just(value), st.just(UNKNOWN), others.map(lambda other: either([other, value]))]
    if isinstance(value, Object):
        ways.append(st.just(Object(dict(list(value.fields.items())[1:]), open=True)))
    if isinstance(value, Array):
        ways.append(st.just(Array([*value.items, "c"], exact=False)))
    return st.one_of(ways)


def allows(blurred, true):
    return any(allows_one(option, true) for option in options(blurred))


def allows_one(blurred, true):
    if blurred is UNKNOWN or (isinstance(blurred, PartialString) and isinstance(true, str)):
        return True
    if isinstance(blurred, Object) and isinstance(true, Object):
        keys = blurred.fields.keys() | true.fields.keys()
        return all(allows(member(blurred, key), member(true, key)) for key in keys)
    if isinstance(blurred, Array) and isinstance(true, Array):
        if blurred.exact:
            same_length = len(blurred.items) == len(true.items)
            return same_length and all(map(allows, blurred.items, true.items))
        return all(allows(either(blurred.items), item) for item in true.items)
    return blurred == true


@settings(max_examples=400)
@given(st.sampled_from(SIGNATURES), st.data())
def test_a_result_from_less_knowledge_allows_the_true_one(signature, data):
    name, *kinds = signature
    known = [data.draw(kind) for kind in kinds]
    blurred = [data.draw(blurs(value, kind)) for value, kind in zip(known, kinds, strict=True)]
    true, widened = call(name, known), call(name, blurred)
    assert true is UNKNOWN or allows(widened, true)
    assert allows(call("empty", [widened]), call("empty", [true])) or true is UNKNOWN
