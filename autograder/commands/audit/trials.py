"""Mark right answers, empty answers and known mistakes on one seed and in the self-check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from autograder.assignment.assignment import Assignment
from autograder.authoring.exercise import Case, Exercise
from autograder.errors import CourseError
from autograder.judging.criteria import judge, mistake_from, probe_for, trials_of
from autograder.judging.diagnosis import matching_mistake
from autograder.judging.key import Grader
from autograder.preparation.references import examples_from, public_seconds, run_on_key
from autograder.sandbox.outcome import Outcome
from probbook.selfcheck.examples import Example, Trial
from probbook.selfcheck.packing import unpack
from probbook.selfcheck.plain import describe

BROKEN = ("NameError", "SyntaxError", "IndentationError")  # the author's slip, not a student's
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
    SELFCHECK = "self-check"


@dataclass(frozen=True)
class Miss:
    exercise: str
    column: Column | None
    what: str
    detail: str = ""


def _zeros_like(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _zeros_like(item) for key, item in value.items()}
    return (
        [_zeros_like(item) for item in value] if isinstance(value, list) else np.zeros_like(value)
    )


def _first_failure(trials: Sequence[Trial], calls: Sequence[Outcome]) -> tuple[str, str] | None:
    for trial, call in zip(trials, calls, strict=True):
        if trial.problem:
            gave = " ".join(call.traceback()) if call.failed else describe(trial.got, 200)
            return trial.example.title, f"expected {describe(trial.expected, 200)}, got {gave}"
    return None


def _label(description: str) -> str:
    return f"“{description[:60]}”"


def _right_answers(assignment: Assignment, exercise: Exercise) -> dict[str, str]:
    solution = assignment.solution(exercise.name)
    others = {
        _label(v.description): v.source(exercise.name, solution) for v in exercise.alternatives
    }
    return {"the solution": solution} | others


def _misdiagnosed(
    exercise: Exercise, examples: Sequence[Example], replies: Sequence[Sequence[Outcome]]
) -> Iterator[Miss]:
    variants = exercise.mistakes
    results = [trials_of(exercise, examples, calls) for calls in replies]
    known = [mistake_from(v.description, t) for v, t in zip(variants, results, strict=True)]
    for index, (variant, trials, calls) in enumerate(zip(variants, results, replies, strict=True)):
        what = detail = ""
        if not known[index].results:
            what = "loses no points"
        elif all(call.exception in BROKEN for call in calls):
            what, detail = "does not run", calls[0].traceback()[-1]
        elif (
            match := matching_mistake(trials, known)
        ) is None or match.diagnosis != variant.description:
            what = f"is diagnosed as {_label(match.diagnosis) if match else 'nothing'}"
        if what:
            yield Miss(
                exercise.name, Column.MISTAKES, f"{_label(variant.description)} {what}", detail
            )


def _misses(grader: Grader, exercise: Exercise, seed: int) -> Iterator[Miss]:
    assignment, name = grader.assignment, exercise.name
    cases, seconds = exercise.draw(seed, "marks"), assignment.seconds(name)
    right = _right_answers(assignment, exercise)
    wrong = [mistake.source(name, assignment.solution(name)) for mistake in exercise.mistakes]
    sources = ["", *right.values(), *wrong, *(t.format(name=name) for t in WORTHLESS.values())]
    probes = [probe_for(exercise, cases, seconds, source) for source in sources]
    written = [Case(title, inputs, exercise.compare) for title, inputs in exercise.examples]
    probes.append(probe_for(exercise, written, seconds))
    key, *others, visible = run_on_key(assignment, grader.launcher, probes)
    try:
        examples = examples_from(exercise, cases, key)
    except CourseError as error:
        yield Miss(name, Column.RIGHT, "the solution fails", str(error))
        return
    replies = iter(others)

    for label, calls in zip(right, replies, strict=False):
        if failure := _first_failure(trials_of(exercise, examples, calls), calls):
            yield Miss(name, Column.RIGHT, f"{label} fails “{failure[0]}”", failure[1])
    yield from _misdiagnosed(exercise, examples, [next(replies) for _ in wrong])

    worthless = dict(zip(WORTHLESS, replies, strict=True))
    worthless["zeros of the right shape"] = [Outcome(_zeros_like(call.value)) for call in key]
    for case, call in zip(written, visible, strict=True):
        worthless[f"the memorised value of “{case.title}”"] = [call] * len(cases)
    for label, calls in worthless.items():
        for mark in judge(exercise, trials_of(exercise, examples, calls)):
            if mark.earned:
                share = "" if mark.passed else "a share of "
                yield Miss(name, Column.WORTHLESS, f"{label} earns {share}“{mark.name}”")

    shown = exercise.draw(seed, "shown")
    for criterion in exercise.criteria:
        marked, public = (
            {describe(case.inputs, 10_000) for case in draw if case.title == criterion.name}
            for draw in (cases, shown)
        )
        if marked <= public:
            what = f"feedback shows the marked inputs of “{criterion.name}”"
            yield Miss(name, Column.WORTHLESS, what)


def _selfcheck_misses(grader: Grader, exercise: Exercise) -> Iterator[Miss]:
    """The self-check must pass right answers, and fail and name each known mistake."""
    assignment, name = grader.assignment, exercise.name
    suite = unpack(grader.key.references[name].selfcheck, with_code=False)
    for criterion in exercise.criteria:
        if all(example.title != criterion.name for example in suite.examples):
            why = "Its inputs are fixed, too large, or not literals, arrays and generators."
            yield Miss(name, Column.SELFCHECK, f"it has no example of “{criterion.name}”", why)
    right = _right_answers(assignment, exercise)
    wrong = [mistake.source(name, assignment.solution(name)) for mistake in exercise.mistakes]
    seconds = public_seconds(assignment, name, len(suite.examples))
    probes = [probe_for(exercise, suite.examples, seconds, s) for s in (*right.values(), *wrong)]
    replies = iter(run_on_key(assignment, grader.launcher, probes))
    for label, calls in zip(right, replies, strict=False):
        if failure := _first_failure(trials_of(exercise, suite.examples, calls), calls):
            what = f"{label} fails the self-check's “{failure[0]}”"
            yield Miss(name, Column.SELFCHECK, what, failure[1])
    for variant, calls in zip(exercise.mistakes, replies, strict=True):
        trials = trials_of(exercise, suite.examples, calls)
        if not any(trial.problem for trial in trials):
            yield Miss(
                name, Column.SELFCHECK, f"{_label(variant.description)} passes the self-check"
            )
        elif (
            match := matching_mistake(trials, suite.mistakes)
        ) is None or match.diagnosis != variant.description:
            yield Miss(
                name,
                Column.SELFCHECK,
                f"the self-check does not name {_label(variant.description)}",
            )


def try_seed(grader: Grader, job: tuple[str, int | None]) -> list[Miss]:
    """A job without a seed is about the self-check, whose examples are the same for all."""
    name, seed = job
    exercise = grader.assignment.exercises[name]
    if seed is None:
        return list(_selfcheck_misses(grader, exercise))
    return list(_misses(grader, exercise, seed))
