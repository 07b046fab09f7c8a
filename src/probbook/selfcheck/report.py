"""Run an answer on examples and tell the student what happened."""

import contextlib
import io
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from probbook.selfcheck.clock import Stopwatch
from probbook.selfcheck.comparison import Close, Comparison
from probbook.selfcheck.diagnosis import in_order, known_mistake, observations
from probbook.selfcheck.display import pasteable, size_of
from probbook.selfcheck.examples import Example, Mistake, Raised, Suite, Trial
from probbook.selfcheck.forbidden import ForbiddenCallError
from probbook.selfcheck.locating import locate
from probbook.selfcheck.plain import describe, named, plain
from probbook.selfcheck.source import Line
from probbook.selfcheck.trial import Function, arguments_of

WIDTH = 88
PRINTED_CHARACTERS = 2000


class SelfCheckError(AssertionError):
    """An answer did not pass its self-check."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the checker."""
        return [str(self)]


@dataclass(frozen=True)
class Row:
    """How the answer did on the examples that share a title."""

    title: str
    passed: int
    total: int
    problem: str = ""


@dataclass(frozen=True)
class Failure:
    """The smallest example that failed. `paste` is Python that repeats the call."""

    title: str
    problem: str
    inputs: dict[str, str]
    paste: str
    expected: str
    got: str  # empty if the call raised an exception
    line: Line | None  # where it did so
    printed: str = ""


@dataclass(frozen=True, repr=False)
class Report:
    """The outcome of a self-check. A notebook shows it as text."""

    passed: bool
    text: str
    verdict: Literal["passed", "failed", "blank", "forbidden"] = "failed"
    rows: list[Row] = field(default_factory=list)
    failure: Failure | None = None
    hints: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return self.text

    def as_dict(self) -> dict[str, Any]:
        """The whole report as data that JSON can hold, for a page to lay out."""
        return asdict(self)

    def require(self) -> None:
        """Print the report if it passed, and raise `SelfCheckError` if not."""
        if not self.passed:
            raise SelfCheckError(self.text)
        print(self.text)


def smallest(trials: Sequence[Trial]) -> Trial:
    """The failing trial with the fewest numbers to read."""
    failed = (trial for trial in trials if trial.problem)
    # A rule's own examples say the most about it.
    return min(
        failed,
        key=lambda t: (bool(t.broken_rule), size_of([t.example.inputs, t.expected])),
    )


def _rows(trials: Sequence[Trial]) -> Iterator[Row]:
    for title in dict.fromkeys(trial.example.title for trial in trials):
        own = [trial for trial in trials if trial.example.title == title]
        passed = sum(not trial.problem for trial in own)
        problem = smallest(own).problem if passed < len(own) else ""
        yield Row(title, passed, len(own), problem or "")


def wrong_parts(compare: Comparison, got: Any, expected: Any) -> tuple[Any, Any]:
    """Both results, without the named outputs on which they agree."""
    both = isinstance(got, dict) and isinstance(expected, dict)
    if not both or got.keys() != expected.keys():
        return got, expected
    keys = [key for key in expected if compare.difference(got[key], expected[key])]
    return {key: got[key] for key in keys}, {key: expected[key] for key in keys}


def _failure(answer: Function, suite: Suite, trial: Trial, printed: str) -> Failure:
    inputs = arguments_of(trial.example.inputs)
    name = getattr(answer, "__name__", "")
    function = name if suite.probe is None and name.isidentifier() else ""
    got, expected = wrong_parts(trial.compare, trial.got, trial.expected)
    return Failure(
        trial.example.title,
        trial.problem or "",
        {name: describe(value) for name, value in inputs.items()},
        pasteable(function, inputs),
        describe(expected),
        "" if isinstance(got, Raised) else describe(got),
        trial.line,
        printed[:PRINTED_CHARACTERS].rstrip(),
    )


def _labelled(label: str, text: str) -> str:
    return f"    {label}: {textwrap.indent(text, ' ' * (len(label) + 6)).lstrip()}"


def _wrapped(text: str, indent: str = "") -> str:
    """Break lines between words, but not inside a piece of code."""
    kept = re.sub(r"`[^`]*`", lambda code: code[0].replace(" ", "\0"), text)
    wrapper = textwrap.TextWrapper(
        WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(kept).replace("\0", " ")


def _lines(
    rows: Sequence[Row], failure: Failure | None, hints: Sequence[str]
) -> Iterator[str]:
    for row in rows:
        if not row.problem:
            yield f"✓ {row.title}"
            continue
        share = f" ({row.total - row.passed} of {row.total})" * (row.total > 1)
        yield _wrapped(f"✗ {row.title}{share}: {row.problem}", "    ")
    if failure is None:
        return
    if hints:
        yield ""
        yield from (_wrapped(f"→ {hint}", "  ") for hint in hints)
    yield f"\nThe smallest example that fails ({failure.title}):"
    if failure.paste:
        yield textwrap.indent(failure.paste, "    ") + "\n"
    else:
        yield from (_labelled(name, text) for name, text in failure.inputs.items())
    if failure.line:
        yield f"    It stops at {failure.line}"
        yield _labelled("with", failure.problem)
    else:
        yield _labelled("expected", failure.expected)
    if failure.got:
        yield _labelled("you gave", failure.got)
    if failure.printed:
        yield _labelled("printed", failure.printed)
    yield ""


def check_suite(
    answer: Function, suite: Suite, note: str = "", hint: str = ""
) -> Report:
    """Try `answer` on the whole suite. If it fails, diagnose it, and add `hint`."""
    trials: list[Trial] = []
    printed, watch = {}, Stopwatch()
    for example in suite.examples:
        stopped = [trial for trial in trials if trial.was_stopped]
        if len(stopped) > 1 or any(t.example.title == example.title for t in stopped):
            continue  # it would only keep the student waiting
        try:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                trials.append(suite.run(answer, example))
        except NotImplementedError:
            return Report(False, "Not attempted yet.", "blank")
        except ForbiddenCallError as call:
            return Report(False, f"✗ This exercise does not allow {call}.", "forbidden")
        printed[id(trials[-1])] = output.getvalue()
    if suite.seconds and len(trials) == len(suite.examples):
        needed = watch.seconds() * suite.marked_cases / len(trials)
        if needed > suite.seconds:
            note += f" At this speed they will take {needed:.1f} s, "
            note += f"and the limit is {suite.seconds:g} s."
    passes = sum(not trial.problem for trial in trials)
    rows, failure, hints = list(_rows(trials)), None, []
    if passes < len(trials):
        worst = smallest(trials)
        failure = _failure(answer, suite, worst, printed[id(worst)])
        match = known_mistake(trials, suite.mistakes)
        if match and match.proven:  # a simpler question could then fit only by the way
            suite = replace(suite, simplified={})
        hints = in_order(
            match,
            observations(trials, measured=suite.measure is not None),
            locate(answer, suite, trials),
        ) + [hint] * bool(hint)
    lines = [*_lines(rows, failure, hints)]
    if failure is None and (first := next(iter(printed.values()), "").rstrip()):
        lines.append(_labelled("printed", first[:PRINTED_CHARACTERS]))
    lines.append(f"{passes} of {len(suite.examples)} examples passed.")
    text = "\n".join(lines + [_wrapped(note)] * bool(note))
    verdict: Literal["passed", "failed"] = "failed" if failure else "passed"
    return Report(failure is None, text, verdict, rows, failure, hints)


def _mistake(suite: Suite, diagnosis: str, results: Sequence[Any]) -> Mistake:
    wrong = {}
    for place, (example, result) in enumerate(
        zip(suite.examples, results, strict=True)
    ):
        got, right = (
            named(plain(x), suite.outputs) for x in (result, example.expected)
        )
        if (example.compare or suite.compare).difference(got, right):
            wrong[place] = Raised("") if result is None else got
    return Mistake(diagnosis, wrong)


def check(
    answer: Function,
    examples: Sequence[Example],
    *,
    compare: Comparison | None = None,
    probe: Function | None = None,
    measure: Function | None = None,
    forbid: Sequence[str] = (),
    outputs: Sequence[str] = (),
    mistakes: Mapping[str, Sequence[Any]] | None = None,
    hint: str = "",
    hidden: str = "",
) -> Report:
    """Try `answer` on each example, and say what is wrong if one fails.

    `compare` defaults to `Close()`. `probe(answer, **inputs)` calls the answer, if a
    plain call will not do. `measure(result, inputs)` reduces the result to what is
    compared. `forbid` lists library calls that the answer may not make, `outputs`
    names the items of a tuple that it returns, and `hidden` says what the marked
    checks add. `mistakes` maps a diagnosis to a wrong answer's result on each example,
    with None where it raises an exception. `hint` is shown after any failure.

    >>> from probbook.selfcheck import Example, check
    >>> check(lambda x: 2 * x, [Example("a whole number", {"x": 3}, expected=6)])
    ✓ a whole number
    1 of 1 examples passed.
    """
    suite = Suite(examples, compare or Close(), probe, measure, forbid, outputs)
    known = [_mistake(suite, *entry) for entry in (mistakes or {}).items()]
    note = f"Marking uses other inputs, and checks: {hidden}." if hidden else ""
    return check_suite(answer, replace(suite, mistakes=known), note, hint)
