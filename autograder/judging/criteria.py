"""Judge an answer's outputs against the solution's, outside the sandbox."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.authoring.exercise import Case, Exercise
from autograder.results import CriterionMark
from autograder.sandbox.failures import Failure
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.runner import Probe
from probbook.selfcheck import Comparison
from probbook.selfcheck.plain import plain
from probbook.selfcheck.trial import public


def probe_for(exercise: Exercise, cases: Sequence[Case], seconds: float, source: str = "") -> Probe:
    inputs = [public(case.inputs) for case in cases]
    return Probe(exercise.name, inputs, seconds, exercise.probe_source, exercise.forbid, source)


def measured(exercise: Exercise, cases: Sequence[Case], calls: Sequence[Outcome]) -> list[Outcome]:
    """Reduce each output to what is compared."""
    outcomes = []
    for case, call in zip(cases, calls, strict=True):
        if exercise.measure_function and not call.failed:
            try:
                with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                    value = plain(exercise.measure_function(call.value, case.inputs))
                call = replace(call, value=value)
            except Exception as error:
                call = Outcome(call.value, failure=Failure.MALFORMED, message=f"{error!r}")
        outcomes.append(call)
    return outcomes


def difference(compare: Comparison, got: Any, expected: Any) -> str | None:
    try:
        return compare.difference(got, expected)
    except (TypeError, ValueError, OverflowError):  # only a forged reply gets here
        return "the result has the wrong form"


def problem(exercise: Exercise, case: Case, outcome: Outcome, expected: Any) -> str | None:
    """What is wrong with one outcome, in words that give away nothing about its inputs."""
    if outcome.failure is Failure.UNDEFINED:
        return f"The notebook does not define {exercise.name}."
    if outcome.failure is Failure.MALFORMED:
        return "The result does not have the form that the exercise asks for."
    if outcome.failure is Failure.FORBIDDEN:
        call = outcome.message if outcome.message in exercise.forbid else "a call that you made"
        return f"This exercise does not allow {call}."
    if outcome.failed:
        return outcome.cause()
    return difference(case.criterion.compare, outcome.value, expected) and "The result is wrong."


def judge(
    exercise: Exercise, cases: Sequence[Case], outcomes: Sequence[Outcome], expected: Sequence[Any]
) -> list[CriterionMark]:
    # One forbidden call is enough to show that the exercise was not done as set.
    barred = next((o for o in outcomes if o.failure is Failure.FORBIDDEN), None)
    problems: dict[str, str] = {}
    for case, outcome, value in zip(cases, outcomes, expected, strict=True):
        if found := problem(exercise, case, barred or outcome, value):
            problems.setdefault(case.criterion.name, found)
    return [
        CriterionMark(c.name, c.points, c.name not in problems, problems.get(c.name, ""))
        for c in exercise.criteria
    ]


def score_of(criteria: Sequence[CriterionMark]) -> float:
    return float(sum(criterion.points for criterion in criteria if criterion.passed))
