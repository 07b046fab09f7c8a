"""An exercise's examples, and what comes of trying an answer on one."""

import dis
import math
import re
import traceback
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from probbook.selfcheck.clock import OutOfTime, time_limit
from probbook.selfcheck.comparison import Close, Comparison
from probbook.selfcheck.display import form
from probbook.selfcheck.forbidden import ForbiddenCallError
from probbook.selfcheck.plain import NotPlainError, named, plain
from probbook.selfcheck.source import Line, line_of_error
from probbook.selfcheck.trial import (
    ADVICE,
    UNCHANGED,
    WATCHED,
    Function,
    RuleError,
    attempt,
    public,
    unwrapped,
)

MALFORMED, STOPPED = "malformed", "stopped"
WRONG_FORM = "the result does not have the form that the exercise asks for"


@dataclass(frozen=True)
class Example:
    """Named inputs, in the order of the answer's parameters, and the right result.

    Examples with one `title` are reported together. `compare` replaces the check's own
    comparison. `form` describes a right result as it is before any measure reduces it.
    """

    title: str
    inputs: Mapping[str, Any]
    expected: Any
    compare: Comparison | None = None
    form: str = ""


@dataclass(frozen=True)
class Raised:
    """Stands for the result of a call that raised this type of exception, or any."""

    error: str
    wording: str = ""  # of its message, without the numbers, which vary with the input


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer, and its wrong results by the place of their examples."""

    diagnosis: str
    results: Mapping[int, Any]


@dataclass(frozen=True)
class Trial:
    """What an answer gave on one example, and what is wrong with that, if anything."""

    example: Example
    compare: Comparison
    expected: Any
    got: Any
    problem: str | None
    line: Line | None = None
    broken_rule: str = ""  # the name of its error, if the result itself is right

    @property
    def was_stopped(self) -> bool:
        """Whether the call ran out of time."""
        return isinstance(self.got, Raised) and self.got.error == STOPPED


class MalformedError(Exception):
    """A measure could make nothing of a result. The message is fit for a student."""


def _is_deliberate(error: Exception, function: Function) -> bool:
    """Whether a `raise` in `function` itself wrote this error, and not NumPy."""
    last = error.__traceback__
    while last is not None and last.tb_next is not None:
        last = last.tb_next
    return (
        last is not None
        and last.tb_frame.f_code.co_filename == function.__code__.co_filename
        and last.tb_frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]
    )


def reduced(
    result: Any,
    inputs: Mapping[str, Any],
    measure: Function | None,
    outputs: Sequence[str],
) -> Any:
    """What is compared of a plain result. May raise `MalformedError`."""
    if measure is not None:
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                result = plain(measure(result, inputs))
        except Exception as error:
            words = str(error) if _is_deliberate(error, measure) else WRONG_FORM
            raise MalformedError(words.rstrip(".")) from error
    return named(result, outputs)


def _with_forms(problem: str, result: Any, example: Example) -> str:
    """Add what the answer returned, where that may be the trouble."""
    is_ours = problem == WRONG_FORM
    if form(result) == example.form or not (is_ours or "shape" in problem):
        return problem
    right = f", and a right answer gives {example.form}" * bool(
        is_ours and example.form
    )
    return f"{problem}. Yours gives {form(result)}{right}"


def _is_misshapen(result: Any, example: Example) -> bool:
    """Whether the one array that was due came with its axes rearranged.

    Another size is no fault in itself: a study may leave the size to the student.
    """
    due = re.fullmatch(r"[a-z ]+ of shape \((.*)\)", example.form)
    if due is None or not isinstance(result, np.ndarray):
        return False
    shape = tuple(map(int, re.findall(r"\d+", due[1])))
    return shape != result.shape and math.prod(shape) == result.size


@dataclass(frozen=True)
class Suite:
    """Everything that it takes to check one answer."""

    examples: Sequence[Example]
    compare: Comparison = field(default_factory=Close)
    probe: Function | None = None
    measure: Function | None = None
    forbid: Sequence[str] = ()
    outputs: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    seconds: float | None = None  # the time limit in marking, for all of its cases
    marked_cases: int = 0
    simplified: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)
    given_modules: Sequence[str] = ()

    def _expectation(self, example: Example) -> tuple[Example, Comparison, Any]:
        expected = named(plain(example.expected), self.outputs)
        return example, example.compare or self.compare, expected

    def judge(self, example: Example, result: Any) -> Trial:
        """Compare the plain result of a call with the right one."""
        result, rule = unwrapped(result)
        trial = self._compared(example, result)
        if trial.problem or not rule:
            return trial
        return replace(self.failed(example, rule, ADVICE[rule]), broken_rule=rule)

    def _compared(self, example: Example, result: Any) -> Trial:
        _, compare, expected = self._expectation(example)
        try:
            got = reduced(result, example.inputs, self.measure, self.outputs)
            if self.measure and isinstance(got, str) and not isinstance(expected, str):
                raise MalformedError(got)
        except MalformedError as error:
            words = _with_forms(str(error), result, example)
            return self.failed(example, MALFORMED, words, str(error))
        problem = compare.difference(got, expected)
        exact = self.measure is not None and isinstance(compare, Close)
        if problem and exact and _is_misshapen(result, example):
            problem = _with_forms(WRONG_FORM, result, example)
            return self.failed(example, MALFORMED, problem, WRONG_FORM)
        return Trial(example, compare, expected, got, problem)

    def failed(
        self,
        example: Example,
        error: str,
        problem: str,
        message: str = "",
        line: Line | None = None,
    ) -> Trial:
        """The trial of a call that gave nothing to compare."""
        wording = " ".join(re.findall(r"[A-Za-z]{2,}", message[:500])[:8])
        return Trial(*self._expectation(example), Raised(error, wording), problem, line)

    def run(self, answer: Function, example: Example, **watch: Any) -> Trial:
        """Try one example. A blank answer or a forbidden call raises its error."""
        try:
            inputs = public(example.inputs)
            if any(UNCHANGED in other.inputs for other in self.examples):
                inputs[WATCHED] = True
            with time_limit(self.seconds):
                result = attempt(
                    answer,
                    inputs,
                    self.probe,
                    self.forbid,
                    given_modules=self.given_modules,
                    **watch,
                )
        except ForbiddenCallError:
            raise
        except OutOfTime as error:
            words = "it ran too long, and was stopped"
            return self.failed(
                example, STOPPED, words, line=line_of_error(answer, error)
            )
        except (NotPlainError, RuleError) as error:
            return self.failed(example, type(error).__name__, str(error), str(error))
        except (Exception, SystemExit) as error:
            if is_blank(error):
                raise
            line = line_of_error(answer, error)
            words = self._in_words(error, line)
            return self.failed(example, type(error).__name__, words, str(error), line)
        return self.judge(example, result)

    def _in_words(self, error: BaseException, line: Line | None) -> str:
        words = traceback.format_exception_only(error)[-1].strip()[:500]
        if line is None and self.probe is not None and isinstance(error, Exception):
            if _is_deliberate(error, self.probe):
                return str(error)
            return f"the check could not use your answer or its result ({words})"
        return words


def is_blank(error: BaseException | None) -> bool:
    """Whether `error` comes from an untouched stub. A library's would give a reason."""
    if not isinstance(error, NotImplementedError):
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return not (error.args and frames and frames[-1].f_globals.get("__package__"))
