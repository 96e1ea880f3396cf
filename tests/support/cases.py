"""Which of a test's cases the default suite runs."""

import pytest


def long_after(count, cases):
    """The first `count` run by default, and the others with `-m long`."""
    return [pytest.param(case, marks=[pytest.mark.long] * (number >= count)) for number, case in enumerate(cases)]
