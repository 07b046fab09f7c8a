"""Of a long run of like cases, `make test` tries a few and `make test-slow` the rest."""

import pytest


def slow_except(cases, *quick):
    return [pytest.param(case, marks=() if case in quick else pytest.mark.slow) for case in cases]
