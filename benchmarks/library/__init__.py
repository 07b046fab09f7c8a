"""The library beside SciPy and scikit-learn. For a subset: `python -m benchmarks.library REGEX`."""

import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.library import distributions, models
from benchmarks.race import Clock, results
from benchmarks.timing import Row


def measure(pattern: str, clock: Clock) -> Iterator[Row]:
    small: list[float] = []
    large: list[float] = []
    for ratios, races in [
        (small, chain(distributions.small(), models.small())),
        (large, chain(distributions.large(), models.large())),
    ]:
        for result in results(races, pattern, clock):
            ratios.append(result.ratio)
            yield result.row(goal=0.5)
    for which, ratios, goal in [("library rows", small + large, 3), ("large rows alone", large, 2)]:
        if ratios:
            mean = geometric_mean(ratios)
            yield Row(
                f"Geometric mean of the {len(ratios)} {which}",
                f"{mean:.2f}x (median {median(ratios):.2f}x)",
                f"{goal}x",
                mean >= goal,
            )


def rows(scratch: Path) -> Iterator[Row]:
    return measure("", time.perf_counter)
