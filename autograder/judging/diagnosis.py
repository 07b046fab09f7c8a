"""Tell a student what is wrong with an answer, without showing a marked input."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.authoring.exercise import Exercise
from autograder.files import digest
from autograder.judging.criteria import FORGED, sentence
from autograder.judging.key import Reference
from autograder.results import CriterionMark
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.runner import Probe
from probbook.selfcheck.diagnosis import Match, known_mistake, observations
from probbook.selfcheck.display import pasteable
from probbook.selfcheck.examples import Mistake, Raised, Trial
from probbook.selfcheck.plain import describe
from probbook.selfcheck.report import smallest, wrong_parts
from probbook.selfcheck.trial import arguments_of, unwrapped

LOCATOR = "from probbook.selfcheck.notebook import lines_at_fault as _probe"
SEARCH_SECONDS = 0.4  # of CPU time for one answer's repairs; the self-check searches for longer
LONGEST_HINT = 800


def matching_mistake(trials: Sequence[Trial], mistakes: Sequence[Mistake]) -> Match | None:
    with suppress(*FORGED):
        return known_mistake(trials, mistakes)
    return None


def observed(exercise: Exercise, marked: Sequence[Trial], shown: Sequence[Trial]) -> list[str]:
    """What holds of the marked failures and of unmarked ones too, so that it betrays no input."""
    if any(trial.problem for trial in shown):
        with suppress(*FORGED):
            return observations([*marked, *shown], measured=bool(exercise.measure_function))
    return []


def locator(exercise: Exercise, reference: Reference, failed: set[str], seconds: float) -> Probe:
    """A search for the lines at fault. It is given the self-check, which students have anyway."""
    inputs = {"packed": reference.selfcheck, "titles": sorted(failed), "seconds": SEARCH_SECONDS}
    return Probe(exercise.name, [inputs], seconds + SEARCH_SECONDS, LOCATOR)


def located(call: Outcome) -> list[str]:
    hints = call.value if isinstance(call.value, list) else []
    texts = (hint[:LONGEST_HINT] for hint in hints[:4] if isinstance(hint, str))
    return ["".join(filter(str.isprintable, text)) for text in texts]


def signature(trials: Sequence[Trial]) -> str:
    def rounded(value: Any) -> Any:
        if isinstance(value, dict | list):
            return [
                rounded(item) for item in (value.values() if isinstance(value, dict) else value)
            ]
        if isinstance(value, np.ndarray):
            return [value.shape, rounded(value.ravel()[:100].tolist())]
        if isinstance(value, Raised):
            return value.error
        return f"{value:.5g}" if isinstance(value, float) else value

    return digest([rounded(trial.got) for trial in trials])


def illustrated(
    exercise: Exercise, criterion: CriterionMark, shown: Sequence[Trial], calls: Sequence[Outcome]
) -> CriterionMark:
    """`criterion` with its smallest failing case, from cases that carry no marks."""
    own = [trial for trial in shown if trial.example.title == criterion.name and trial.problem]
    own = [trial for trial in own if not trial.broken_rule]
    if not own:
        return criterion
    trial = smallest(own)
    call = next(call for other, call in zip(shown, calls, strict=True) if other is trial)
    inputs = arguments_of(trial.example.inputs)
    paste = pasteable("" if exercise.probe_source else exercise.name, inputs)
    example = {"Input": paste} if paste else {k: describe(value) for k, value in inputs.items()}
    got, expected = wrong_parts(trial.compare, trial.got, trial.expected)
    if call.failed:
        example |= {"Expected": describe(expected), "Your code": "\n".join(call.traceback())}
        return replace(criterion, example=example)
    if isinstance(got, Raised):
        example["You gave"] = describe(unwrapped(call.value)[0])
    else:
        example |= {"Expected": describe(expected), "You gave": describe(got)}
    return replace(criterion, problem=sentence(trial.problem or ""), example=example)
