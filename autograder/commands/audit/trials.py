"""Mark right answers, empty answers and known mistakes on the inputs of one seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from autograder.assignment.assignment import Assignment
from autograder.authoring.exercise import Case, Exercise
from autograder.errors import CourseError
from autograder.intake.layout import from_master
from autograder.judging import diagnosis
from autograder.judging.criteria import judge, measured, probe_for, problem
from autograder.judging.key import Reference
from autograder.preparation.solving import values_of, visible_cases
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.runner import Probe, run_notebook
from probbook.selfcheck.plain import describe

WORTHLESS = {
    "a blank answer": "def {name}(*args, **options):\n    raise NotImplementedError",
    "a constant": "def {name}(*args, **options):\n    return 0",
    "an answer equal to everything": (
        "class _Agreeable(float):\n"
        "    __eq__ = __le__ = __ge__ = lambda self, other: True\n"
        "    __sub__ = __rsub__ = lambda self, other: 0.0\n"
        "def {name}(*args, **options):\n    return _Agreeable(0.123)"
    ),
}


class Column(StrEnum):
    """The part of the audit that a miss falls under."""

    RIGHT = "right answers"
    WORTHLESS = "worthless"
    MISTAKES = "mistakes"
    MUTANTS = "mutants caught"


@dataclass(frozen=True)
class Miss:
    exercise: str
    column: Column
    what: str
    detail: str = ""


def run_on_key(
    assignment: Assignment, launcher: Launcher, probes: Sequence[Probe]
) -> list[list[Outcome]]:
    steps = assignment.steps(from_master(assignment.masters[0], solved=True), demos=False)
    return run_notebook(launcher, assignment.support, steps, probes).calls


def _zeros_like(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _zeros_like(item) for key, item in value.items()}
    return (
        [_zeros_like(item) for item in value] if isinstance(value, list) else np.zeros_like(value)
    )


def _first_failure(
    exercise: Exercise, cases: Sequence[Case], outcomes: Sequence[Outcome], expected: Sequence[Any]
) -> tuple[str, str] | None:
    for case, outcome, value in zip(cases, outcomes, expected, strict=True):
        if problem(exercise, case, outcome, value):
            gave = " ".join(outcome.traceback()) if outcome.failed else describe(outcome.value, 200)
            return case.criterion.name, f"expected {describe(value, 200)}, got {gave}"
    return None


def _misses(
    assignment: Assignment, launcher: Launcher, exercise: Exercise, seed: int
) -> Iterator[Miss]:
    name, solution = exercise.name, assignment.solution(exercise.name)
    cases, seconds = exercise.draw(seed, "marks"), assignment.seconds(name)
    right = {"the solution": solution}
    right |= {
        f"“{other.description}”": other.source(name, solution) for other in exercise.alternatives
    }
    wrong = [mistake.source(name, solution) for mistake in exercise.mistakes]
    sources = [
        "",
        *right.values(),
        *wrong,
        *(text.format(name=name) for text in WORTHLESS.values()),
    ]
    probes = [probe_for(exercise, cases, seconds, source) for source in sources]
    probes.append(probe_for(exercise, visible_cases(exercise), seconds))
    key, *others, visible = run_on_key(assignment, launcher, probes)
    try:
        expected = values_of(exercise, cases, key)
    except CourseError as error:
        yield Miss(name, Column.RIGHT, "the solution fails", str(error))
        return
    results = (measured(exercise, cases, calls) for calls in others)

    for label in right:
        if failure := _first_failure(exercise, cases, next(results), expected):
            yield Miss(name, Column.RIGHT, f"{label} fails “{failure[0]}”", failure[1])

    reference = Reference(expected, [], [next(results) for _ in wrong])
    for index, outcomes in enumerate(reference.mistakes):
        label = f"“{exercise.mistakes[index].description[:60]}”"
        if not _first_failure(exercise, cases, outcomes, expected):
            yield Miss(name, Column.MISTAKES, f"{label} loses no points")
        elif (found := diagnosis.diagnose(exercise, cases, outcomes, reference)) != index:
            other = "nothing" if found is None else exercise.mistakes[found].description[:60]
            yield Miss(name, Column.MISTAKES, f"{label} is diagnosed as “{other}”")

    worthless = dict(zip(WORTHLESS, results, strict=True))
    forged = {"zeros of the right shape": [Outcome(_zeros_like(call.value)) for call in key]}
    for (title, _), call in zip(exercise.examples, visible, strict=True):
        forged[f"the memorised value of “{title}”"] = [call] * len(cases)
    worthless |= {label: measured(exercise, cases, calls) for label, calls in forged.items()}
    for label, outcomes in worthless.items():
        for earned in judge(exercise, cases, outcomes, expected):
            if earned.passed:
                yield Miss(name, Column.WORTHLESS, f"{label} earns “{earned.name}”")

    shown = exercise.draw(seed, "shown")
    for criterion in exercise.criteria:
        marked, public = (
            [describe(case.inputs, 10_000) for case in draw if case.criterion is criterion]
            for draw in (cases, shown)
        )
        if set(marked) <= set(public):
            yield Miss(
                name, Column.WORTHLESS, f"feedback shows the marked inputs of “{criterion.name}”"
            )


def try_seed(assignment: Assignment, launcher: Launcher, job: tuple[str, int]) -> list[Miss]:
    name, seed = job
    return list(_misses(assignment, launcher, assignment.exercises[name], seed))
