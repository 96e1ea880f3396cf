from datetime import UTC, datetime, timedelta

import pytest

from graph_api.policy.evidence import evidence_level, has_raw_evidence, has_source, is_stale


@pytest.mark.parametrize(
    ("source", "raw", "runners", "level"),
    [(True, False, 0, 0), (False, True, 0, 0), (True, True, 0, 1), (False, False, 1, 2), (True, True, 2, 3)],
)
def test_evidence_level_is_derived(source, raw, runners, level):
    assert evidence_level(source=source, raw_evidence=raw, runners=runners) == level


def test_a_version_is_no_source_and_a_harness_is_no_raw_evidence():
    assert not has_source({"projectRevision": {"version": "1"}})
    assert has_source({"projectRevision": {"repository": "https://example.invalid"}})
    assert not has_raw_evidence({"evidence": {"harness": {}}})
    assert has_raw_evidence({"timing": {"rawSamples": {}}})


def test_a_run_goes_stale_after_180_days():
    observed = datetime(2026, 1, 1, tzinfo=UTC)
    assert not is_stale(observed, observed + timedelta(days=180))
    assert is_stale(observed, observed + timedelta(days=180, seconds=1))
