"""Say what is wrong with a wrong answer: the mistake that it matches, and a failing example."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.authoring.exercise import Case, Exercise
from autograder.files import digest
from autograder.judging.criteria import difference, problem
from autograder.judging.key import Reference
from autograder.results import CriterionMark
from autograder.sandbox.failures import Failure
from autograder.sandbox.outcome import Outcome
from probbook.selfcheck import AtLeast, AtMost, Close
from probbook.selfcheck.plain import describe


def _alike(case: Case, first: Outcome, second: Outcome) -> bool:
    if first.failed or second.failed:
        return (first.failure, first.exception) == (second.failure, second.exception)
    compare = case.criterion.compare
    if isinstance(compare, AtLeast | AtMost):
        compare = Close(0, compare.margin)
    return not difference(compare, first.value, second.value)


def _is_distinctive(case: Case, value: Any) -> bool:
    """Many different mistakes give NaN, a flag, a count or a poor score. Few give equal reals."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return any(_is_distinctive(case, part) for part in parts)
    array = np.asarray(value)
    return (
        isinstance(case.criterion.compare, Close)
        and array.dtype.kind == "f"
        and bool(np.isfinite(array).all() and (array != array.round()).any())
    )


def diagnose(
    exercise: Exercise, cases: Sequence[Case], outcomes: Sequence[Outcome], reference: Reference
) -> int | None:
    """The index of the known mistake that these outcomes match best, if any matches.

    A match is on every case, or on every case of a criterion where the wrong values are telling.
    """
    right = [
        _alike(*row) for row in zip(cases, outcomes, map(Outcome, reference.marked), strict=True)
    ]
    best, most = None, 0
    for index, known in enumerate(reference.mistakes):
        alike = [_alike(*row) for row in zip(cases, outcomes, known, strict=True)]
        telling = {
            case.criterion.name
            for case, theirs, is_right in zip(cases, known, right, strict=True)
            if not is_right and not theirs.failed and _is_distinctive(case, theirs.value)
        }
        telling -= {
            case.criterion.name for case, same in zip(cases, alike, strict=True) if not same
        }
        if (all(alike) or telling) and sum(alike) > most:
            best, most = index, sum(alike)
    return best


def signature(outcomes: Sequence[Outcome]) -> str:
    def rounded(value: Any) -> Any:
        if isinstance(value, dict | list):
            return [
                rounded(item) for item in (value.values() if isinstance(value, dict) else value)
            ]
        if isinstance(value, np.ndarray):
            return [value.shape, rounded(value.ravel()[:100].tolist())]
        return f"{value:.5g}" if isinstance(value, float) else value

    return digest([(str(o.failure), o.exception, o.stopped, rounded(o.value)) for o in outcomes])


def illustrated(
    exercise: Exercise,
    criterion: CriterionMark,
    cases: Sequence[Case],
    outcomes: Sequence[Outcome],
    expected: Sequence[Any],
) -> CriterionMark:
    """`criterion` with its smallest failing case, from cases that carry no marks."""
    examples = []
    for case, outcome, value in zip(cases, outcomes, expected, strict=True):
        if case.criterion.name != criterion.name or not problem(exercise, case, outcome, value):
            continue
        example = case.in_words | {"Expected": describe(value)}
        words = criterion.problem
        if outcome.failed and outcome.failure is not Failure.MALFORMED:
            example["Your code"] = "\n".join(outcome.traceback())
        else:
            example["You gave"] = describe(outcome.value)
            if not outcome.failed:
                found = difference(case.criterion.compare, outcome.value, value) or ""
                words = f"{found[:1].upper()}{found[1:]}."
        examples.append((sum(map(len, example.values())), words, example))
    if not examples:
        return criterion
    _, words, example = min(examples, key=lambda entry: entry[0])
    return replace(criterion, problem=words, example=example)
