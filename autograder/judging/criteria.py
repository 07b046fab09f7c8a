"""Judge an answer's outputs against the solution's, outside the sandbox."""

import re
from collections.abc import Sequence

from autograder.authoring.exercise import Case, Criterion, Exercise
from autograder.results import CriterionMark
from autograder.sandbox.failures import Failure
from autograder.sandbox.outcome import EXPLAINED, Outcome
from autograder.sandbox.runner import Probe
from probbook.selfcheck import Example
from probbook.selfcheck.examples import MALFORMED, WRONG_FORM, Mistake, Raised, Suite, Trial
from probbook.selfcheck.trial import ADVICE, ENFORCED_BY, WATCHED, public

# What the code that compares and diagnoses may raise on a reply that a sandbox has forged.
FORGED = (TypeError, ValueError, OverflowError, IndexError)


def probe_for(
    exercise: Exercise, cases: Sequence[Case | Example], seconds: float, source: str = ""
) -> Probe:
    watch = {WATCHED: True} if any(c.unchanged for c in exercise.criteria) else {}
    inputs = [public(case.inputs) | watch for case in cases]
    return Probe(
        exercise.name,
        inputs,
        seconds,
        exercise.probe_source,
        exercise.forbid,
        source,
        exercise.given_modules,
    )


def _cause(exercise: Exercise, call: Outcome) -> str:
    if call.failure is Failure.UNDEFINED:
        return f"The notebook does not define {exercise.name}."
    if call.failure is Failure.FORBIDDEN:
        used = call.message if call.message in exercise.forbid else "a call that you made"
        return f"This exercise does not allow {used}."
    if call.exception in ADVICE:
        return ADVICE[call.exception]
    # With none of the student's lines in its traceback, the error may be the probe's own.
    is_outside = call.failure is Failure.RAISED and exercise.probe_source and not call.trace
    if is_outside and call.exception not in EXPLAINED:
        return "The check could not use your answer or its result."
    return call.cause()


def trials_of(
    exercise: Exercise, examples: Sequence[Example], calls: Sequence[Outcome]
) -> list[Trial]:
    """Compare each call with its example, by the code that the self-check uses."""
    suite = Suite(examples, measure=exercise.measure_function, outputs=list(exercise.outputs))
    # One forbidden call is enough to show that the exercise was not done as set.
    if barred := next((call for call in calls if call.failure is Failure.FORBIDDEN), None):
        calls = [barred] * len(calls)
    trials = []
    for example, call in zip(examples, calls, strict=True):
        if call.failed:
            error = call.exception or str(call.failure)
            message = "" if call.stopped else call.message
            trials.append(suite.failed(example, error, _cause(exercise, call), message))
            continue
        try:
            trials.append(suite.judge(example, call.value))
        except FORGED:
            trials.append(suite.failed(example, MALFORMED, WRONG_FORM))
    return trials


def mistake_from(diagnosis: str, trials: Sequence[Trial]) -> Mistake:
    return Mistake(diagnosis, {place: t.got for place, t in enumerate(trials) if t.problem})


def sentence(words: str) -> str:
    is_name = re.match(r"\w+: ", words)  # of an output, whose letter case matters
    return (words if is_name else words[:1].upper() + words[1:]).removesuffix(".") + "."


def _in_general(trial: Trial) -> str:
    """What is wrong, in words that give away nothing about a marked input."""
    if not isinstance(trial.got, Raised):
        return "The result is wrong."
    if trial.got.error == MALFORMED:  # a measure's own words could quote the input
        return (
            "The result could not be scored: its form or its values break a rule of the exercise."
        )
    return sentence(trial.problem or "")


def _right_outputs(exercise: Exercise, trial: Trial) -> set[str]:
    """The named outputs that a failing trial has right. A wrong part with no name spoils all."""
    got, expected = trial.got, trial.expected
    if not (isinstance(got, dict) and isinstance(expected, dict) and got.keys() == expected.keys()):
        return set()
    try:
        wrong = {key for key in expected if trial.compare.difference(got[key], expected[key])}
    except FORGED:
        return set()
    return exercise.weights.keys() - wrong if wrong <= exercise.weights.keys() else set()


def _mark(exercise: Exercise, criterion: Criterion, failed: Sequence[Trial]) -> CriterionMark:
    if not failed:
        return CriterionMark(criterion.name, criterion.points, True)
    weights = exercise.weights if criterion.split else {}
    right = set(weights).intersection(*(_right_outputs(exercise, trial) for trial in failed))
    share = sum(weights[name] for name in weights if name in right) / (sum(weights.values()) or 1)
    partial = round(criterion.points * share, 2)
    return CriterionMark(
        criterion.name, criterion.points, False, _in_general(failed[0]), partial=partial
    )


def _charged_to(trial: Trial, trials: Sequence[Trial]) -> set[str]:
    """The criteria that a failure costs. A broken rule costs those that enforce it."""
    flag = ENFORCED_BY.get(trial.broken_rule)
    return {t.example.title for t in trials if flag in t.example.inputs} or {trial.example.title}


def judge(exercise: Exercise, trials: Sequence[Trial]) -> list[CriterionMark]:
    failed = [(trial, _charged_to(trial, trials)) for trial in trials if trial.problem]
    return [
        _mark(exercise, criterion, [t for t, titles in failed if criterion.name in titles])
        for criterion in exercise.criteria
    ]


def score_of(criteria: Sequence[CriterionMark]) -> float:
    if any(criterion.partial for criterion in criteria):
        return round(sum(criterion.earned for criterion in criteria), 6)
    return float(sum(criterion.earned for criterion in criteria))
