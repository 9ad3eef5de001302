import pytest


def thorough(*cases):
    """Those of a test's parameters that `make test` leaves out."""
    values = (case if isinstance(case, tuple) else (case,) for case in cases)
    return [pytest.param(*each, marks=pytest.mark.thorough) for each in values]
