"""Point at the part of the student's code that is at fault, by running it again.

A line is named if one small change to it makes every example pass, or if its arithmetic
breaks down on the examples that fail and on no others. The change is never shown.
"""

import contextlib
import dis
import inspect
import io
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from probbook.selfcheck.clock import OutOfTime, time_limit
from probbook.selfcheck.comparison import Close
from probbook.selfcheck.diagnosis import (
    LOOK,
    MISREAD,
    has_broken_down,
    listed,
    numbers_of,
)
from probbook.selfcheck.display import size_of
from probbook.selfcheck.examples import STOPPED, Example, Raised, Suite, Trial
from probbook.selfcheck.repairs import ROUNDS, Repair, Search
from probbook.selfcheck.simplified import as_if
from probbook.selfcheck.source import Line, codes_in, own_line
from probbook.selfcheck.trial import ChangedInputError, Function, IgnoredGeneratorError

SECONDS = 2.0  # of CPU time, for the whole search
GRACE_SECONDS = 1.0
FEWEST_NUMBERS = 4  # to be matched; with fewer, some change would fit by luck
MOST_LINES = 3
NOT_HARMLESS = "is no harmless safeguard"
NUDGE, NUDGES = 1e-13, 8  # a relative change to the inputs, and how many are tried
FLOAT_ERRORS = {
    "overflow": "a number overflows to infinity",
    "underflow": "a number underflows to 0",
    "divide by zero": "there is a division by 0, or a logarithm of 0",
    "invalid value": "a NaN arises, as from 0/0, 0 × ∞ or a negative number's root",
}
Event = tuple[str, Line]


def _float_errors(answer: Function, suite: Suite, trial: Trial) -> list[Event]:
    events: list[Event] = []

    def note(kind: str, _flag: int) -> None:
        if len(events) < 50:
            stack = traceback.walk_stack(inspect.currentframe())
            if line := own_line(answer, stack):
                events.append((kind, line))

    suite.run(answer, trial.example, on_float_error=note)
    return events


def _breakdown(
    answer: Function, suite: Suite, trials: Sequence[Trial]
) -> Iterator[str]:
    """The first floating-point error that every failure has, and no success.

    Sound code has such errors too, so the results must show the damage.
    """
    failed = [trial for trial in trials if trial.problem]
    if not all(map(has_broken_down, failed)):
        return
    shared = _float_errors(answer, suite, failed[0])
    for trial in sorted(trials, key=lambda trial: not trial.problem)[1:]:
        if shared:
            events = _float_errors(answer, suite, trial)
            shared = [e for e in shared if (e in events) == bool(trial.problem)]
    # Most underflows are harmless, so the line named is the one where harm is done.
    harmful = [event for event in shared if event[0] != "underflow"]
    for kind, line in harmful[:1] or shared[-1:]:
        before = f"{FLOAT_ERRORS['underflow']}, and then " * (shared[0][0] != kind)
        yield f"On just the examples that fail, {before}{FLOAT_ERRORS[kind]} in {line}."


def _nudged(example: Example, rng: np.random.Generator) -> Example:
    """Each float input times a number near 1, so that its equal entries stay equal."""
    inputs = dict(example.inputs)
    for name, value in inputs.items():
        if isinstance(value, float) or getattr(value, "dtype", None) == np.float64:
            inputs[name] = value * (1 + NUDGE * rng.uniform(-1, 1))
    return replace(example, inputs=inputs)


def _is_noise(answer: Function, suite: Suite, trial: Trial) -> bool:
    """Whether nudges scatter a result as widely as it errs. A tie gives two values."""
    rng = np.random.default_rng(0)
    runs = [suite.run(answer, _nudged(trial.example, rng)).got for _ in range(NUDGES)]
    rows = [list(numbers_of(result)) for result in (trial.expected, trial.got, *runs)]
    if len({len(row) for row in rows}) > 1 or not np.isfinite(rows).all():
        return False
    table = np.array(rows)
    wrong = ~trial.compare.accepts(table[1], table[0])
    errors = np.abs(table[1] - table[0])[wrong]
    gaps = np.diff(np.sort(table[1:, wrong], axis=0), axis=0)
    return bool(wrong.any() and ((gaps > errors / 20).sum(axis=0) >= 2).mean() >= 0.5)


def _unstable(answer: Function, suite: Suite, failed: Sequence[Trial]) -> Iterator[str]:
    tried = failed[:6] if suite.measure is None else []
    noisy = sum(_is_noise(answer, suite, trial) for trial in tried)
    if 2 * noisy > len(tried):
        yield (
            "Rounding error swamps your result: it jumps about when the inputs change "
            "in their 13th digit. Look for a step that cancels digits, such as a "
            "difference of two large and nearly equal numbers."
        )


def _unused(answer: Function) -> Iterator[str]:
    code = getattr(answer, "__code__", None)
    if code is None or "locals" in code.co_names:
        return
    steps = (step for inner in codes_in(code) for step in dis.get_instructions(inner))
    read: set[str] = set()
    for step in steps:
        if "LOAD" in step.opname and step.opcode in (*dis.haslocal, *dis.hasfree):
            read.update(
                step.argval if isinstance(step.argval, tuple) else [step.argval]
            )
    required = code.co_varnames[: code.co_argcount - len(answer.__defaults__ or ())]
    if unused := [f"`{name}`" for name in required if name not in read]:
        yield f"Your code never uses {listed(unused, 'or')}."


def _where(repair: Repair) -> str:
    first = repair.lines[0]
    if len(repair.lines) == 1:
        return str(first)
    numbers = listed([str(line.number) for line in repair.lines])
    return f"lines {numbers} of `{first.function}`"


def _in_words(repairs: Sequence[Repair]) -> Iterator[str]:
    if epsilon := next((repair for repair in repairs if repair.removes_epsilon), None):
        yield (
            f"The small constant in {_where(epsilon)}, {NOT_HARMLESS}: every "
            "example passes once it is gone or far smaller."
        )
    elif len(repairs) == 1:
        (repair,) = repairs
        narrower = repair.part != repair.lines[0].text and len(repair.part) < 60
        look = f"{LOOK}`{repair.part}`." * narrower
        change = "One small change" if len(repair.lines) == 1 else "The same change"
        yield f"{change} to {_where(repair)}, makes every example pass.{look}"
    elif 1 < len(repairs) <= MOST_LINES:
        lines = "; or to ".join(map(_where, repairs))
        yield f"Every example passes after one small change to {lines}."


def _mended(search: Search, failed: Sequence[Trial]) -> Iterator[str]:
    """The quick rounds go first. A misreading may explain more than an edit does."""
    if not search.begin():
        return
    repairs = search.repairs(ROUNDS[:1])
    # An input that is sorted already would only hide a sort in place.
    errors = {trial.got.error for trial in failed if isinstance(trial.got, Raised)}
    is_explained = ChangedInputError.__name__ in errors or any(
        repair.removes_epsilon for repair in repairs
    )
    constant = None if repairs else search.decisive_constant(failed)
    if not (is_explained or constant) and (words := search.misreading()):
        yield f"{MISREAD}{words}."
    if constant:
        yield (
            "On every example that fails, your result depends on the small constant in "
            f"{_where(constant)}."
        )
    else:
        yield from _in_words(repairs or search.repairs(ROUNDS[1:]))


def locate(
    answer: Function, suite: Suite, trials: Sequence[Trial], seconds: float = SECONDS
) -> list[str]:
    """Sentences that point at the code behind the failures in `trials`."""
    failed = [trial for trial in trials if trial.problem]
    errors = {t.got.error if isinstance(t.got, Raised) else "" for t in failed}
    if STOPPED in errors:
        return []
    hints = list(_unused(answer)) or list(as_if(trials, suite.simplified))
    if errors == {IgnoredGeneratorError.__name__}:
        return hints
    # Changed code can run on in a library, where the search does not see the clock.
    backstop = suite.seconds and seconds + GRACE_SECONDS
    suite = replace(suite, forbid=(), seconds=None)  # both cost time on every call
    # Many changes would lift a study past its target, and none need be the fault.
    is_exact = all(isinstance(trial.compare, Close) for trial in failed)
    quiet = io.StringIO()
    with contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet):
        breakdown = list(_breakdown(answer, suite, trials))
        mended: list[str] = []
        if is_exact and size_of([trial.expected for trial in trials]) >= FEWEST_NUMBERS:
            search = Search(answer, suite, trials, seconds)
            with (
                search.isolated(),
                contextlib.suppress(OutOfTime),
                time_limit(backstop),
            ):
                mended += _mended(search, failed)
                if not (mended or breakdown):
                    mended += _unstable(answer, suite, failed)
    if any(NOT_HARMLESS in hint for hint in mended):
        breakdown = []  # it goes with the constant, so it is an effect and no cause
    return [*hints, *breakdown, *mended]
