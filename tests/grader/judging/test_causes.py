"""Whose error an exception is said to be."""

import pytest

from autograder.authoring import Exercise
from autograder.judging.criteria import trials_of
from autograder.sandbox.failures import Failure
from autograder.sandbox.outcome import Outcome
from probbook.selfcheck import Example


def differentiate(answer):
    return answer().backward()


@pytest.mark.parametrize(
    ("exception", "trace", "words"),
    [
        ("RuntimeError", ["line 2, in f: x.backward()"], "Your code raised RuntimeError."),
        ("RuntimeError", [], "The check could not use your answer or its result."),
        ("NotImplementedError", [], "Not attempted."),
    ],
)
def test_an_error_in_the_probe_is_not_called_the_students(exception, trace, words):
    exercise = Exercise("f")
    exercise.probe(differentiate)
    call = Outcome(failure=Failure.RAISED, exception=exception, trace=trace)
    (trial,) = trials_of(exercise, [Example("gradients", {}, 1.0)], [call])
    assert trial.problem == words
