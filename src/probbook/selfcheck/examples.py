"""An exercise's examples, and what comes of trying an answer on one."""

import dis
import traceback
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from probbook.selfcheck.comparison import Close, Comparison
from probbook.selfcheck.display import form
from probbook.selfcheck.forbidden import ForbiddenCallError
from probbook.selfcheck.plain import NotPlainError, named, plain
from probbook.selfcheck.source import Line, line_of_error
from probbook.selfcheck.trial import Function, IgnoredGeneratorError, attempt, public

MALFORMED = "malformed"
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


def reduced(result: Any, inputs: Mapping[str, Any], measure: Function | None) -> Any:
    """Apply `measure` to a plain result, or raise `MalformedError`."""
    if measure is None:
        return result
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return plain(measure(result, inputs))
    except Exception as error:
        words = str(error) if _is_deliberate(error, measure) else WRONG_FORM
        raise MalformedError(words.rstrip(".")) from error


def with_forms(problem: str, result: Any, example: Example) -> str:
    """Add what the answer returned and what it should have, if they differ in kind."""
    if form(result) == example.form:
        return problem
    right = f", and a right answer gives {example.form}" if example.form else ""
    return f"{problem}. Yours gives {form(result)}{right}"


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

    def run(self, answer: Function, example: Example, **watch: Any) -> Trial:
        """Try one example. A blank answer or a forbidden call raises its error."""
        compare = example.compare or self.compare
        expected = named(plain(example.expected), self.outputs)
        result = line = None
        got: Any
        try:
            inputs = public(example.inputs)
            result = attempt(answer, inputs, self.probe, self.forbid, **watch)
            got = named(reduced(result, example.inputs, self.measure), self.outputs)
            problem = compare.difference(got, expected)
            if problem and self.measure is not None:
                if isinstance(got, str) and not isinstance(expected, str):
                    raise MalformedError(got)
                if example.form and isinstance(compare, Close):
                    problem = with_forms(problem, result, example)
        except ForbiddenCallError:
            raise
        except MalformedError as error:
            got, problem = Raised(MALFORMED), with_forms(str(error), result, example)
        except (NotPlainError, IgnoredGeneratorError) as error:
            got, problem = Raised(type(error).__name__), str(error)
        except (Exception, SystemExit) as error:
            if is_blank(error):
                raise
            got, line = Raised(type(error).__name__), line_of_error(answer, error)
            problem = self._in_words(error, line)
        return Trial(example, compare, expected, got, problem, line)

    def _in_words(self, error: BaseException, line: Line | None) -> str:
        words = traceback.format_exception_only(error)[-1].strip()[:500]
        if line is None and self.probe is not None and isinstance(error, Exception):
            if _is_deliberate(error, self.probe):
                return str(error)
            return f"the check could not use your answer or its result ({words})"
        return words


def is_blank(error: BaseException) -> bool:
    """Whether `error` comes from an untouched stub. A library's would give a reason."""
    if not isinstance(error, NotImplementedError):
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return not (error.args and frames and frames[-1].f_globals.get("__package__"))
