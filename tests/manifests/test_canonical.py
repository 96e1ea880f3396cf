import json

import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

from graph_api.errors import ExpectedError
from graph_api.manifests.canonical import canonical, digest_of

finite_floats = st.floats(allow_nan=False, allow_infinity=False)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | finite_floats | st.text(),
    lambda values: st.lists(values) | st.dictionaries(st.text() | st.text("ab_A0\n"), values),
    max_leaves=12,
)


@settings(max_examples=300)
@given(json_values)
@example({"\U0001f600": 1, "\ufb33": 2.0})
@example("".join(map(chr, range(0x100))) + "\u2028")
def test_the_fast_form_equals_the_reference_implementation(value):
    assert canonical(value) == rfc8785.dumps(value)


@settings(max_examples=500)
@given(finite_floats)
@example(-0.0)
@example(1e-4)
@example(9.999999e-5)
@example(2.0**53)
@example(1.2345678901234568e20)
@example(1e21)
def test_a_number_keeps_its_form_when_read_back(number):
    assert canonical(json.loads(canonical(number))) == rfc8785.dumps(number)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 2**53 + 1, "\ud800", {"\ud800": 1}, {1: 2}, b"", {1}])
def test_what_json_cannot_hold_is_refused(value):
    with pytest.raises(ExpectedError, match="canonical JSON"):
        canonical({"value": [value]})


def test_a_digest_is_the_sha256_of_the_canonical_form():
    assert digest_of({}) == "sha256:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"
