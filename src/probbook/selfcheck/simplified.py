"""Recognise an answer that is right for simpler inputs than it was given.

When an assignment is released, its solution is run on each example with one input
simplified: a matrix made diagonal, say, or weights made equal. A checksum of each
output is kept, which is short and tells a student nothing.
"""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from probbook.selfcheck.clock import OutOfTime, Stopwatch, time_limit
from probbook.selfcheck.diagnosis import listed, numbers_of
from probbook.selfcheck.examples import Raised, Trial
from probbook.selfcheck.trial import Function, arguments_of, attempt

Checksums = Mapping[str, Sequence[Sequence[float]]]  # by words, example and output
SECONDS = 1.0  # for all of one exercise's
FEWEST_FAILURES = 3
DIGITS = 7
# Each finishes the words "as if `x` …".
OF_NUMBERS: dict[str, Callable[[Any], Any]] = {
    "were 0": lambda value: value * 0,
    "were 1": lambda value: value * 0 + 1,
    "were 2": lambda value: value * 0 + 2,
    "had no sign": abs,
}
OF_ARRAYS: dict[str, Callable[[Any], Any]] = {
    "were all zeros": np.zeros_like,
    "were all ones": np.ones_like,
    "had all its entries equal to their mean": lambda a: np.full(a.shape, a.mean()),
    "were the identity matrix": lambda a: _identity(a) + 0 * a,
    "were 0 off its diagonal": lambda a: _identity(a) * a,
    "had 0 in place of each NaN": lambda a: np.where(np.isnan(a), 0, a),
    "had 0 in place of each negative entry": lambda a: np.maximum(a, 0),
    "had no signs": np.abs,
    "were in increasing order": np.sort,
    "held each value only once": lambda a: np.unique(a) if a.ndim == 1 else a,
    "lacked its last entry": lambda a: a[:-1],
    "lacked its first entry": lambda a: a[1:],
}


def _identity(matrices: Any) -> Any:
    rows, columns = matrices.shape[-2:]
    return np.eye(rows, columns)


def _parts(result: Any) -> list[Any]:
    if isinstance(result, dict):
        return list(result.values())
    return result if isinstance(result, list) and 1 < len(result) <= 5 else [result]


def _checksum(part: Any) -> float:
    values = np.nan_to_num(list(numbers_of(part)), nan=7.3, posinf=11.7, neginf=-13.1)
    total = np.arcsinh(values) @ (2 + np.sin(np.arange(len(values))))
    return float(f"{total:.{DIGITS}g}")


def _checksums(result: Any) -> list[float]:
    return [_checksum(part) for part in _parts(result)]


def _options(
    inputs: Sequence[Mapping[str, Any]],
) -> Iterator[tuple[str, str, Function]]:
    for name in inputs[0]:
        values = [each.get(name) for each in inputs]
        if all(isinstance(v, np.ndarray) and v.dtype.kind in "iuf" for v in values):
            yield from ((name, words, f) for words, f in OF_ARRAYS.items())
        elif "seed" not in name and all(
            isinstance(v, int | float | np.number) for v in values
        ):
            yield from ((name, words, f) for words, f in OF_NUMBERS.items())


def simplified_results(
    solution: Function, inputs: Sequence[Mapping[str, Any]], probe: str
) -> Checksums:
    """The solution's checksums under each simplification, where it changes them."""
    scope: dict[str, Any] = {"__name__": "__main__"}
    exec(probe, scope)
    inputs = [arguments_of(each) for each in inputs]
    right = [
        _checksums(attempt(solution, each, scope.get("_probe"))) for each in inputs
    ]
    found, watch = {}, Stopwatch()
    for name, words, simplify in _options(inputs):
        rows: list[list[float]] = [[] for _ in inputs]
        with contextlib.suppress(OutOfTime), time_limit(SECONDS / 5):
            for place, given in enumerate(inputs):
                with contextlib.suppress(
                    Exception
                ):  # many make no sense for an exercise
                    simpler = simplify(given[name])
                    if not np.array_equal(simpler, given[name], equal_nan=True):
                        result = attempt(
                            solution, given | {name: simpler}, scope.get("_probe")
                        )
                        if not any(map(math.isnan, numbers_of(result))):
                            sums = _checksums(result)
                            rows[place] = sums if sums != right[place] else []
        if sum(map(bool, rows)) >= FEWEST_FAILURES:
            found[f"`{name}` {words}"] = rows
        if watch.seconds() > SECONDS:
            break
    return found


def _wrong_checksums(trial: Trial) -> dict[int, tuple[float, float]] | None:
    """By output, the checksums of what the answer gave and of what it should have."""
    got, right = _parts(trial.got), _parts(trial.expected)
    if len(got) != len(right):
        return None
    return {
        place: (_checksum(mine), _checksum(theirs))
        for place, (mine, theirs) in enumerate(zip(got, right, strict=True))
        if trial.compare.difference(mine, theirs)
    }


def _same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=10.0 ** (2 - DIGITS), abs_tol=1e-12)


def _would_fail(trial: Trial, simplified: Sequence[float]) -> bool:
    """Whether a simplification plainly changes a result that the answer has right."""
    if trial.problem or not simplified:
        return False
    pairs = zip(_checksums(trial.got), simplified, strict=False)
    return not all(math.isclose(*pair, rel_tol=1e-3, abs_tol=1e-3) for pair in pairs)


def as_if(trials: Sequence[Trial], known: Checksums) -> Iterator[str]:
    """Name the simplifications that give every wrong output, if those vary enough."""
    failed = {place: trial for place, trial in enumerate(trials) if trial.problem}
    if not known or any(isinstance(trial.got, Raised) for trial in failed.values()):
        return
    sums = {place: _wrong_checksums(trial) or {} for place, trial in failed.items()}
    given = {got for wrong in sums.values() for got, _ in wrong.values()}
    if len(given) < FEWEST_FAILURES or not all(sums.values()):
        return
    fitting = [
        words
        for words, rows in known.items()
        if all(
            part < len(rows[place])
            and _same(got, rows[place][part])
            and not _same(got, right)
            for place, wrong in sums.items()
            for part, (got, right) in wrong.items()
        )
        and not any(map(_would_fail, trials, rows))
    ]
    # Two simplifications of one input that both fit say the same thing.
    by_input = {words.split()[0]: words for words in reversed(fitting)}
    if by_input:
        cases = listed(sorted(by_input.values()), "or as if")
        yield f"Wherever it is wrong, your answer computes as if {cases}."
