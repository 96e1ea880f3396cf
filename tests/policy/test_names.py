import pytest

from graph_api.policy.names import implementation_name, unit_as_written

COMMIT = "b81d40e0" * 5


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ("gb_s", "GB/s"),
        ("gib_s", "GiB/s"),
        ("tflops", "TFLOPS"),
        ("tflop_s", "TFLOP/s"),
        ("items_per_s", "items/s"),
        ("us", "µs"),
        ("s", "s"),
        ("odd_s", "odd_s"),
    ],
)
def test_a_unit_is_shown_as_people_write_it(stored, written):
    assert unit_as_written(stored) == written


@pytest.mark.parametrize(
    ("metadata", "symbol", "revision", "name"),
    [
        ({"title": "rms_norm · liger"}, "liger", {"version": "0.8.0"}, "liger"),
        ({"title": "My Kernel"}, "my_kernel", {"commit": COMMIT}, "My Kernel"),
        ({"title": "fused @ b81d40e"}, "run", {"commit": COMMIT}, "fused"),
        ({"title": "fused (v1.2) 1.25"}, "run", {"version": "1.2"}, "fused 1.25"),
        ({"title": "decade fp16"}, "run", {"version": "16"}, "decade fp16"),
        ({"title": "sort · submission 7"}, "", {"version": "submission-7"}, "sort"),
        ({"title": "anything", "labels": {"kernel": "tiled"}}, "run", {}, "tiled"),
        ({}, "run", {}, "short-name"),
    ],
)
def test_an_implementations_name_leaves_out_its_revision(metadata, symbol, revision, name):
    spec = {"callable": {"symbol": symbol}, "projectRevision": revision}
    assert implementation_name({"metadata": {"name": "short-name", **metadata}, "spec": spec}) == name
